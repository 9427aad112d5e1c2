"""Laws of a workflow that is given a raw table: it neither flatters a model nor belittles it."""

from labelspec.data import Columns
from labelspec.kinds.workflow import EvaluationResult, Evaluator, optional
from labelspec.law import expect, law
from labelspec.strategies.raw_tables import coarse_tables, copied_noise, rare_classes
from labelspec.tree import TreeSettings
from labelspec.workflow import Technique

DEEP_TREE = TreeSettings(depth=30, min_size=2)


def _evaluate(subject: Evaluator, columns: Columns, technique: Technique) -> EvaluationResult:
    table = optional(subject, "read_table")(columns, target="y")
    return subject.evaluate(table, techniques=[technique])


@law("workflow", cases=copied_noise, examples=6)
def copies_of_a_row_win_nothing(subject: Evaluator, case: Columns) -> None:
    """Equal or nearly equal rows with random labels earn no accuracy, in the folds or the test.

    With copies on both sides, a deep tree is right about nine times in ten.
    """
    result = _evaluate(subject, case, DEEP_TREE)
    accuracies = 1 - (result.candidates[0].error_rate or 0), result.test.accuracy
    expect(max(accuracies) < 0.72, observed=accuracies, expected="about 0.5")


@law("workflow", cases=coarse_tables, examples=6)
def coarse_columns_keep_their_score(subject: Evaluator, case: Columns) -> None:
    """Where a few coarse columns make equal rows natural, a rule that they follow earns its score.

    New rows will repeat the old ones too, so keeping equal rows apart would understate it.
    """
    accuracy = _evaluate(subject, case, DEEP_TREE).test.accuracy
    expect(accuracy > 0.8, observed=accuracy, expected="nearly 1")


@law("workflow", cases=rare_classes, examples=6)
def a_good_ranking_of_a_rare_class_is_no_underfit(subject: Evaluator, case: Columns) -> None:
    """A model that ranks a rare class well is not said to underfit.

    Its accuracy and its Brier score are all but the baseline's, however useful it is.
    """
    result = _evaluate(subject, case, "linear")
    auc, verdict = optional(result, "ranking").auc, optional(result, "diagnosis").verdict
    expect(auc < 0.78 or verdict != "underfits", observed=verdict, expected="another", auc=auc)
