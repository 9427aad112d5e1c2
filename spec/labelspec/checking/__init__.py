"""Running the laws on a subject: as a function that returns a report, or as pytest tests."""

from labelspec.checking.entry_points import check, parametrize_with_laws
from labelspec.checking.plan import Options, plan
from labelspec.checking.report import Report
from labelspec.checking.verdict import Failure, Verdict

__all__ = ["Failure", "Options", "Report", "Verdict", "check", "parametrize_with_laws", "plan"]
