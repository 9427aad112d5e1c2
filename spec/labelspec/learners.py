"""What a regime learns with: the tree, a committee of trees, k-means, or your own classifier."""

import copy
from typing import Any, Literal, Protocol, runtime_checkable

from attrs import field, frozen

from labelspec.fields import must_be, one_of, whole
from labelspec.tree import TreeSettings


@frozen(kw_only=True)
class Committee:
    """Trees fitted on resamples of the known rows, and a logistic model, scoring rows together."""

    trees: int = field(default=30, validator=whole(1))
    """How many trees. Each is fitted on m rows drawn with replacement from the m known."""

    tree: TreeSettings = field(
        default=TreeSettings(depth=5, min_size=4),
        validator=must_be("TreeSettings", lambda it: isinstance(it, TreeSettings)),
    )
    """How far each may grow."""

    columns: Literal["some", "all"] = field(default="some", validator=one_of("some", "all"))
    """Whether each level of a tree tries a random few of the columns, or all of them."""

    votes: Literal["shared", "whole"] = field(default="shared", validator=one_of("shared", "whole"))
    """Whether a tree divides its vote as its leaf's classes are divided, or gives it to one."""

    linear_weight: float = field(
        default=0.5, validator=must_be("from 0 to 1", lambda weight: 0 <= weight <= 1)
    )
    """The logistic model's part in a score. The trees' votes make up the rest."""


@frozen(kw_only=True)
class KMeans:
    """Lloyd's k-means, on columns standardised by train's mean and population deviation.

    A cluster that ends empty is rescued: its centre moves onto the row farthest from any centre.
    So every cluster has a member, and a table with fewer distinct rows than clusters is refused.
    """

    clusters: int = field(default=6, validator=whole(1))
    """K, the number of clusters."""

    rounds: int = field(default=20, validator=whole(0))
    """How many times rows go to their nearest centre and centres move to their members' mean."""

    start: Literal["distinct", "any"] = field(
        default="distinct", validator=one_of("distinct", "any")
    )
    """The first centres are random rows. With "any" they may repeat, which wastes a cluster."""


@runtime_checkable
class Estimator(Protocol):
    """A scikit-learn classifier. It is copied for each fit, and seeded unless it has a seed."""

    def fit(self, X: Any, y: Any) -> Any: ...
    def predict(self, X: Any) -> Any: ...


Learner = TreeSettings | Committee | Estimator


def _settings_of(learner: Any) -> object:
    if hasattr(learner, "get_params"):
        return type(learner), repr(learner.get_params())
    return learner if isinstance(learner, TreeSettings | Committee) else type(learner)


def _own_copy(learner: Learner) -> Learner:
    return learner if isinstance(learner, TreeSettings | Committee) else copy.deepcopy(learner)


def learner_field(default: Learner) -> Any:
    return field(
        default=default,
        converter=_own_copy,
        validator=must_be(
            "TreeSettings, a Committee or a classifier with fit and predict",
            lambda it: isinstance(it, Learner) and not isinstance(it, type),
        ),
        eq=_settings_of,
    )
