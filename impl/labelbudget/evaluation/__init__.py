"""The supervised workflow. This package is the subject of the laws of the kind "workflow"."""

from labelbudget.evaluation.result import Evaluation
from labelbudget.evaluation.workflow import evaluate
from labelbudget.learners.linear import least_squares
from labelbudget.regimes.scoring import confusion, decide
from labelbudget.tables import read_table
from labelspec.diagnosis import skill
from labelspec.metrics import Ranking as ranking
from labelspec.metrics import Residuals as residuals

__all__ = [
    "Evaluation", "confusion", "decide", "evaluate", "least_squares", "ranking", "read_table",
    "residuals", "skill",
]  # fmt: skip
