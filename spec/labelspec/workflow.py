"""The supervised workflow: partition, choose inside train, fit, and score the test rows once."""

import copy
import re
from collections.abc import Iterable
from numbers import Real
from typing import Any, Literal

import numpy as np
from attrs import field, validators

from labelspec.fields import is_whole, must_be, require, whole
from labelspec.learners import Committee, Estimator, Learner, Linear, identity_of
from labelspec.records import record
from labelspec.tree import TreeSettings

Technique = Literal["baseline", "linear"] | Learner
"""One way to fit a model.

"baseline" predicts train's commonest class, or its mean. "linear" is least squares for a number,
and a logistic model with a ridge of 1 for classes. The learners may be spelled "linear:RIDGE",
"tree:DEPTH[:MIN_SIZE]", "committee", which is `DEEP_COMMITTEE`, and "committee:DEPTH",
which is `smooth_committee`.
"""

Metric = Literal["squared-error", "error-rate"]

TECHNIQUES = (
    "baseline", "tree:1:2", "linear", "linear:10", "linear:100", "linear:1000",
    "tree:2:2", "tree:3:2", "tree:4:20", "tree:6:20", "tree:8:20", "tree:12:20",
    "committee:7", "committee",
)  # fmt: skip
"""What is tried unless told otherwise. The simplest come first, so they win ties."""

THRESHOLD = 0.5
"""Of two classes, the likelier is predicted unless told otherwise."""

MUCH_DATA = 1000
SHARE_OF_MUCH, SHARE_OF_LITTLE = 0.2, 0.4
"""From this many rows on, a fifth is held out. With fewer, two fifths."""

DEEP_COMMITTEE = Committee(
    trees=28,
    tree=TreeSettings(depth=24, min_size=3),
    column_factor=1,
    thresholds="midway",
    linear_rows=300,
)
"""Fully grown trees, as in a random forest: where labels have little noise, it errs least."""


def smooth_committee(depth: int) -> Committee:
    """More trees, and shallower: where labels are noisy, its shares rank best."""
    tree = TreeSettings(depth, min_size=10)
    return Committee(
        trees=60,
        tree=tree,
        bins=64,
        thresholds="midway",
        linear=Linear(ridge=10),
        linear_weight=0.3,
    )


def _technique(given: Any) -> Technique:
    if isinstance(given, str):
        if re.fullmatch("tree(:[0-9]{1,9}){1,2}", given):
            return TreeSettings(*map(int, given.split(":")[1:]))
        if ridge := re.fullmatch(r"linear:([0-9]{1,9}(\.[0-9]+)?)", given):
            return Linear(ridge=float(ridge[1]))
        if committee := re.fullmatch("committee(:([0-9]{1,9}))?", given):
            return smooth_committee(int(committee[2])) if committee[2] else DEEP_COMMITTEE
    known = isinstance(given, Learner) and not isinstance(given, type)
    kinds = (
        "'baseline', 'linear[:RIDGE]', 'tree:DEPTH[:MIN_SIZE]', 'committee[:DEPTH]' or a learner"
    )
    require(known or given in ("baseline", "linear"), "a technique", kinds, given)
    technique: Technique = copy.deepcopy(given)
    return technique


def _techniques(given: Iterable[Technique | str]) -> tuple[Technique, ...]:
    listed = isinstance(given, Iterable) and not isinstance(given, str | Estimator)
    techniques = tuple(map(_technique, given)) if listed else ()
    require(techniques, "Workflow.techniques", "a list of one or more", given)
    return techniques


def as_option(technique: Technique) -> Technique | str:
    """The words that can be given in place of a technique or, if there are none, itself."""
    match technique:
        case TreeSettings():
            return f"tree:{technique.depth}:{technique.min_size}"
        case Linear() if technique == Linear(ridge=technique.ridge):
            return f"linear:{np.format_float_positional(technique.ridge, trim='-')}"
        case Committee() if technique == DEEP_COMMITTEE:
            return "committee"
        case Committee() if technique == smooth_committee(technique.tree.depth):
            return f"committee:{technique.tree.depth}"
    return technique


def spelled(technique: Technique) -> str:
    """A technique's name, on one line."""
    option = as_option(technique)
    nameless = isinstance(option, Estimator) and not hasattr(option, "get_params")
    return type(option).__name__ if nameless else " ".join(str(option).split())


def _is_share(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) <= 1


@record(kw_only=True)
class Workflow:
    """How a model is chosen and scored. Where a field is None, the table settles it.

    Whatever is learned from rows (encoding, filling, standardising, the model) is learned from
    training rows alone, and afresh in each fold. If the rows have groups or a time, both the
    partition and the folds keep to them.
    """

    techniques: tuple[Technique, ...] = field(
        default=TECHNIQUES,
        converter=_techniques,
        eq=lambda techniques: tuple(map(identity_of, techniques)),
    )
    """The candidates. The lowest cross-validated loss wins, and the earliest on a tie."""

    held_out: float | None = field(
        default=None,
        validator=validators.optional(
            must_be("a share between 0 and 1", lambda share: _is_share(share) and 0 < share < 1)
        ),
    )
    """The share of rows kept for the test, to the nearest row. By default, see `MUCH_DATA`."""

    stratify: bool = True
    """Whether each class gives that share of its own rows. A numeric target has no classes."""

    folds: int = field(default=5, validator=whole(2))
    """Train is cut into this many parts, and each is predicted by a model fitted on the others."""

    metric: Metric | None = None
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

    standardise: bool = True
    """Whether an estimator gets standardised columns. One that singles columns out never does."""

    seed: int = field(
        default=0, validator=must_be("a whole number", lambda seed: is_whole(seed, -(2**63)))
    )
    """Settles the partition, the folds and any estimator's own draws."""

    def share(self, rows: int) -> float:
        """The share that is held out of a table of so many rows."""
        return self.held_out or (SHARE_OF_MUCH if rows >= MUCH_DATA else SHARE_OF_LITTLE)
