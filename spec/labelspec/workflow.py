"""The supervised workflow: partition, choose inside train, fit, and score the test rows once."""

import copy
import re
from collections.abc import Iterable
from numbers import Real
from typing import Any, Literal

from attrs import field, frozen, validators

from labelspec.fields import is_whole, must_be, one_of, require, whole
from labelspec.learners import Estimator
from labelspec.tree import TreeSettings

Technique = Literal["baseline", "linear"] | TreeSettings | Estimator
"""One way to fit a model.

"baseline" predicts train's commonest class, or its mean. "linear" is least squares for a number,
and a ridge logistic model for classes. A tree may be spelled "tree:DEPTH[:MIN_SIZE]".
"""

Metric = Literal["squared-error", "error-rate"]

TECHNIQUES = (
    "baseline", "tree:1:2", "linear", "tree:2:2", "tree:3:2",
    "tree:4:20", "tree:6:20", "tree:8:20", "tree:12:20",
)  # fmt: skip
"""What is tried unless told otherwise. The simplest come first, so they win ties."""

MUCH_DATA = 1000
"""From this many rows on, a fifth is held out. With fewer, two fifths."""


def _technique(given: Any) -> Technique:
    if isinstance(given, str) and re.fullmatch("tree(:[0-9]{1,9}){1,2}", given):
        return TreeSettings(*map(int, given.split(":")[1:]))
    known = isinstance(given, TreeSettings | Estimator) and not isinstance(given, type)
    kinds = "'baseline', 'linear', 'tree:DEPTH[:MIN_SIZE]', TreeSettings or an estimator"
    require(known or given in ("baseline", "linear"), "a technique", kinds, given)
    technique: Technique = copy.deepcopy(given)
    return technique


def _techniques(given: Iterable[Technique | str]) -> tuple[Technique, ...]:
    listed = isinstance(given, Iterable) and not isinstance(given, str | Estimator)
    techniques = tuple(map(_technique, given)) if listed else ()
    require(techniques, "Workflow.techniques", "a list of one or more", given)
    return techniques


def spelled(technique: Technique) -> str:
    """A technique's name. Except for an estimator's, it can be given in place of the technique."""
    if isinstance(technique, TreeSettings):
        return f"tree:{technique.depth}:{technique.min_size}"
    own_words = isinstance(technique, str) or hasattr(technique, "get_params")
    return " ".join(str(technique).split()) if own_words else type(technique).__name__


def _is_share(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) <= 1


_a_switch = must_be("True or False", lambda it: isinstance(it, bool))


@frozen(kw_only=True)
class Workflow:
    """How a model is chosen and scored. Where a field is None, the table settles it.

    Whatever is learned from rows (encoding, filling, standardising, the model) is learned from
    training rows alone, and afresh in each fold.
    """

    techniques: tuple[Technique, ...] = field(
        default=TECHNIQUES, converter=_techniques, eq=lambda them: tuple(map(spelled, them))
    )
    """The candidates. The lowest cross-validated loss wins, and the earliest on a tie."""

    held_out: float | None = field(
        default=None,
        validator=validators.optional(
            must_be("a share between 0 and 1", lambda it: _is_share(it) and 0 < it < 1)
        ),
    )
    """The share of rows kept for the test, to the nearest row. By default, see `MUCH_DATA`."""

    stratify: bool = field(default=True, validator=_a_switch)
    """Whether each class gives that share of its own rows. A numeric target has no classes."""

    folds: int = field(default=5, validator=whole(2))
    """Train is cut into this many parts, and each is predicted by a model fitted on the others."""

    metric: Metric | None = field(
        default=None, validator=validators.optional(one_of("squared-error", "error-rate"))
    )
    """The loss by which techniques are compared, and the winner diagnosed.

    For classes, squared error is the Brier score: half the squared distance from a row's predicted
    class shares to its true class. It is the default, since it still tells models apart where a
    class is rare. But if a technique gives no shares, the default is the error rate.
    """

    threshold: float | None = field(
        default=None, validator=validators.optional(must_be("from 0 to 1", _is_share))
    )
    """For two classes: a score at or above this, by default 0.5, is positive. It moves the
    winner's decisions, and has no say in which technique wins or in the diagnosis."""

    standardise: bool = field(default=True, validator=_a_switch)
    """Whether an estimator gets standardised columns. "linear" always does; a tree needs none."""

    seed: int = field(
        default=0, validator=must_be("a whole number", lambda it: is_whole(it, -(2**63)))
    )
    """Settles the partition, the folds and any estimator's own draws."""
