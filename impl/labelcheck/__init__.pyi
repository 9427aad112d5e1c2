from .entry_points import check as check
from .entry_points import parametrize_with_laws as parametrize_with_laws
from .plan import Options as Options
from .report import Report as Report
from .verdict import Failure as Failure
from .verdict import Verdict as Verdict
