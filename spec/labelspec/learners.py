"""What a regime learns with: the tree, a linear model, a committee, k-means, or your own."""

import copy
import io
import math
import pickle
from contextlib import suppress
from types import FunctionType
from typing import Any, Literal, Protocol, runtime_checkable

from attrs import evolve, field
from attrs.validators import optional

from labelspec.fields import must_be, number_from, whole
from labelspec.records import record
from labelspec.tree import TreeSettings

_positive = must_be("a number above 0", lambda value: isinstance(value, int | float) and value > 0)


@record(kw_only=True)
class Linear:
    """A weight for each standardised column, and a constant.

    For a number it is least squares. For two classes it is a logistic model. For more there is one
    for each class against the rest, and a row's chances are scaled to sum to 1.
    """

    ridge: float = field(default=1, validator=number_from(0))
    """Half of this times the squared weights is added to the log loss, or to half the squared
    error. It is 1 / C in scikit-learn's terms."""

    constant_ridge: float = field(default=0.1, validator=_positive)
    """The same for a logistic model's constant, so that a class with no row has a finite one."""

    clip: float = field(default=3, validator=_positive)
    """A logistic model clips cells at so many deviations: one wild cell should not decide a row."""


@record(kw_only=True)
class Committee:
    """Trees fitted on resamples of the known rows, and a linear model, scoring rows together."""

    trees: int = field(default=30, validator=whole(1))
    """How many trees. Each is fitted on m rows drawn with replacement from the m known."""

    tree: TreeSettings = TreeSettings(depth=5, min_size=4)
    """How far each may grow."""

    columns: Literal["some", "all"] = "some"
    """Whether each node tries a random few of the columns that vary in it, or all of them."""

    column_factor: float = field(default=1.5, validator=number_from(0))
    """Of d columns, "some" is this times the root of d. A table's category counts as one."""

    bins: int = field(default=128, validator=whole(2))
    """A column with more values than this is cut into so many runs of about as many rows each, and
    is split only between them."""

    thresholds: Literal["value", "midway"] = "value"
    """Whether a threshold is a value in the column, as a tree's is, or midway between two."""

    most_rows: int = field(default=50_000, validator=whole(1))
    """No tree draws more rows than this, however many are known."""

    votes: Literal["shared", "whole"] = "shared"
    """Whether a tree divides its vote as its leaf's classes are divided, or gives it to one."""

    linear: Linear = Linear(ridge=6)
    """With few labels most columns are noise, so it is held back."""

    linear_weight: float = field(default=0.5, validator=number_from(0, 1))
    """The linear model's part in a score. The trees' votes make up the rest."""

    linear_rows: int | None = field(default=None, validator=optional(whole(1)))
    """With more known rows than this, that part shrinks in proportion, as trees go on learning.
    The linear model then sees every k-th row, for the least k that leaves no more than this."""

    halved_above: int | None = field(default=None, validator=optional(whole(1)))
    """With more known rows than this, half of the trees are grown, which halves the work. To make
    up for that, their `min_size` is tripled and their `column_factor` is 1.5 times as large."""

    def for_rows(self, rows: int) -> "Committee":
        """The settings that apply with so many rows known."""
        if rows <= (self.halved_above or rows):
            return self
        return evolve(
            self,
            trees=math.ceil(self.trees / 2),
            tree=TreeSettings(self.tree.depth, 3 * self.tree.min_size),
            column_factor=1.5 * self.column_factor,
            halved_above=None,
        )

    def tried(self, columns: int) -> int:
        """How many of so many columns a node tries."""
        some = round(self.column_factor * math.sqrt(columns))
        return columns if self.columns == "all" else min(max(some, 1), columns)

    def linear_part(self, rows: int) -> float:
        """The linear model's part in a score, with so many rows known."""
        return self.linear_weight * min(1, (self.linear_rows or rows) / rows)


FINAL = Committee(
    trees=28,
    tree=TreeSettings(depth=24, min_size=3),
    column_factor=1,
    thresholds="midway",
    linear_rows=550,
    halved_above=400,
)
"""What every regime ends with by default, so that regimes differ only in their labels."""


@record(kw_only=True)
class KMeans:
    """Lloyd's k-means, on columns standardised by train's mean and population deviation.

    During the rounds, a centre with no member stays where it is. After the last, and for as long
    as a cluster is empty, its centre is rescued: it moves onto the row farthest from any centre.
    So every cluster has a member. Fewer distinct rows than clusters raise `TooFewDistinctRows`.
    """

    clusters: int = field(default=6, validator=whole(1))
    """K, the number of clusters."""

    rounds: int = field(default=20, validator=whole(0))
    """How many times rows go to their nearest centre and centres move to their members' mean."""

    start: Literal["distinct", "any"] = "distinct"
    """The first centres are random rows. With "any" they may repeat, which wastes a cluster."""


@runtime_checkable
class Estimator(Protocol):
    """A scikit-learn classifier. It is copied for each fit, and seeded unless it has a seed."""

    def fit(self, X: Any, y: Any) -> Any: ...
    def predict(self, X: Any) -> Any: ...


Settings = TreeSettings | Linear | Committee
Learner = Settings | Estimator


def estimator_type(estimator: Any) -> str | None:
    """What it says that it is, such as "regressor": by its tags, or as before scikit-learn 1.6."""
    with suppress(AttributeError):
        if tagged := estimator.__sklearn_tags__().estimator_type:
            return str(tagged)
    return getattr(estimator, "_estimator_type", None)


class _Describer(pickle.Pickler):
    """Writes equal objects as equal bytes, though they share no string and their class is local."""

    def persistent_id(self, value: Any) -> object:
        if isinstance(value, type | FunctionType):
            return id(value)
        return value.encode(errors="surrogatepass") if isinstance(value, str) else None


def identity_of(learner: object) -> object:
    """Equal for two learners only if they are of one class and hold the same state."""
    if isinstance(learner, Settings):
        return learner
    state = io.BytesIO()
    _Describer(state).dump(learner)
    return state.getvalue()


def _own_copy(learner: Learner) -> Learner:
    return learner if isinstance(learner, Settings) else copy.deepcopy(learner)


def learner_field(default: Learner = FINAL) -> Any:
    return field(
        default=default,
        converter=_own_copy,
        validator=must_be(
            "TreeSettings, Linear, a Committee or a classifier with fit and predict",
            lambda learner: isinstance(learner, Learner) and not isinstance(learner, type),
        ),
        eq=identity_of,
    )
