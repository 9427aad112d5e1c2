"""What a whole implementation of the regimes offers, and the cases on which its laws are tried."""

from typing import Any, Protocol

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import ArrayLike, NDArray

from labelspec.data import Dataset, Split
from labelspec.fields import Floats, Ints
from labelspec.kind import Kind, offers
from labelspec.law import DoesNotBite, given_that
from labelspec.learners import Committee, KMeans, Learner
from labelspec.oracle import Oracle
from labelspec.outcome import Clustering, Model, Outcome, TooFewDistinctRows
from labelspec.regimes import BASELINE, Regime, Supervised
from labelspec.tree import Node, TreeSettings


class FittedTree(Model, Protocol):
    @property
    def root(self) -> Node: ...


class Implementation(Protocol):
    """A module will do. It may raise NotImplementedError for a regime or setting that it lacks.

    If it has an `Oracle` of its own, the oracle's laws are tried on that, and otherwise on ours.
    `split_rows` may also take the keywords `groups` and `time`, and there may be a
    `fold_rows(rows, folds, seed)` that takes them too and gives (seen, unseen) pairs.
    """

    def split_rows(self, rows: int, share: float, seed: int, /) -> tuple[Ints, Ints]:
        """Train and held-out row numbers."""

    def fit_tree(
        self, features: Floats, target: ArrayLike, settings: TreeSettings, /
    ) -> FittedTree:
        """A target of integers is classes, and one of floats is numbers."""

    def cluster(self, features: Floats, settings: KMeans, seed: int, /) -> Clustering:
        """The structure that the regimes use, under this seed and independent streams."""

    def learn(self, regime: Regime, features: Floats, oracle: Oracle, seed: int, /) -> Outcome:
        """A regime's work on train rows, with labels from this oracle alone."""

    def run(self, regime: Regime, split: Split, seed: int, /) -> Outcome:
        """The same, from a split. It is handed everything, so this is where a leak would be."""


IMPLEMENTATION = Kind(
    "implementation",
    "A module or object with the regimes' functions.",
    interface=offers("split_rows", "fit_tree", "cluster", "learn", "run"),
    may_be_incomplete=True,
)


@frozen
class RunCase:
    regime: Any
    split: Split
    seed: int

    def run(self, subject: Implementation, **changes: Any) -> Outcome:
        """The outcome, after these changes to the regime. A refusal has a law of its own."""
        try:
            return subject.run(evolve(self.regime, **changes), self.split, self.seed)
        except TooFewDistinctRows as refusal:
            raise DoesNotBite("there were too few distinct rows") from refusal

    def seen(self, outcome: Outcome) -> dict[str, object]:
        """All that can be seen of an outcome, with its model tried on this case's rows."""
        return {
            "bought": outcome.ledger.rows.tolist(),
            "rounds": outcome.ledger.rounds,
            "pseudo-labels": outcome.pseudo_labels.tolist(),
            "predictions": outcome.model.predict(self.split.dataset.features).tolist(),
        }

    def having(self, **changes: Any) -> "RunCase":
        """The same case, with these changes to its dataset."""
        return evolve(self, split=evolve(self.split, dataset=evolve(self.split.dataset, **changes)))


@frozen
class TreeCase:
    dataset: Dataset
    settings: TreeSettings
    numeric: bool = field(default=False)
    """Whether the labels are taken as numbers to estimate."""

    @property
    def target(self) -> NDArray[Any]:
        return self.dataset.labels.astype(float if self.numeric else int)

    def fit(self, subject: Implementation) -> FittedTree:
        return subject.fit_tree(self.dataset.features, self.target, self.settings)


@frozen
class CommitteeCase:
    dataset: Dataset
    settings: Committee
    seed: int

    def fit(self, subject: Implementation, **changes: Any) -> Any:
        """The committee of all rows, after these changes to its settings."""
        return self.fit_instead(subject, evolve(self.settings, **changes))

    def fit_instead(self, subject: Implementation, learner: Learner) -> Any:
        every_row = Split(self.dataset, range(len(self.dataset)), ())
        return subject.run(Supervised(learner=learner), every_row, self.seed).model

    def shares(self, subject: Implementation, rows: Any = None, **changes: Any) -> Floats:
        """Rows by classes: its scores of these rows, or of its own."""
        model = self.fit(subject, **changes)
        given_that(hasattr(model, "shares"), "the committee gives no shares")
        return np.asarray(model.shares(self.dataset.features if rows is None else rows))


@frozen
class ClusterCase:
    dataset: Dataset
    settings: KMeans
    seed: int

    def cluster(self, subject: Implementation, **changes: Any) -> Clustering:
        try:
            settings = evolve(self.settings, **changes)
            return subject.cluster(self.dataset.features, settings, self.seed)
        except TooFewDistinctRows as refusal:
            raise DoesNotBite("there were too few distinct rows") from refusal

    def standardised(self, found: Clustering) -> Floats:
        return (self.dataset.features - found.mean) / found.scale


@frozen
class SaleCase:
    labels: tuple[int, ...]
    budget: int
    orders: tuple[tuple[int, ...], ...]
    """The rows asked for, round by round. Some orders cannot be met."""

    def oracle(self, subject: Implementation) -> Oracle:
        if not hasattr(subject, "Oracle"):  # Ours stands in only if the subject does buy from it.
            subject.learn(BASELINE, np.zeros((1, 1)), Oracle([0], 1), 0)
        oracle: Oracle = getattr(subject, "Oracle", Oracle)(self.labels, self.budget)
        return oracle
