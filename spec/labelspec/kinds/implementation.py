"""What an implementation of the regimes offers, and the cases on which its laws are tried."""

from typing import Any, ClassVar, Literal, Protocol, Self

import numpy as np
from attrs import evolve
from numpy.typing import ArrayLike, NDArray

from labelspec import lesson
from labelspec.data import Dataset, Split
from labelspec.fields import Floats, Ints
from labelspec.kind import Kind, offers
from labelspec.law import UnmetCondition, expect, given_that, subjects_own
from labelspec.learners import Committee, KMeans, Learner
from labelspec.oracle import Oracle
from labelspec.outcome import Clustering, Model, Outcome, TooFewDistinctRows
from labelspec.records import record
from labelspec.regimes import Regime, Supervised
from labelspec.tree import Node, TreeSettings


class FittedTree(Model, Protocol):
    @property
    def root(self) -> Node: ...


class Implementation(Protocol):
    """A module will do. It raises NotImplementedError for a regime or setting that it lacks.

    It may have an `Oracle` of its own, and is then held to the oracle's laws. `split_rows` may also
    take the keywords `groups` and `time`, and there may be a `fold_rows(rows, folds, seed)` that
    takes them too and gives (seen, unseen) pairs.
    """

    def split_rows(self, rows: int, share: float, seed: int, /) -> tuple[Ints, Ints]:
        """Train and held-out row numbers, with this share held out: exactly, or a draw a row."""

    def fit_tree(
        self, features: Floats, target: ArrayLike, settings: TreeSettings, /
    ) -> FittedTree:
        """A target of integers is classes, and one of floats is numbers."""

    def cluster(self, features: Floats, settings: KMeans, seed: int, /) -> Clustering:
        """k-means on its own, with first centres from any generator that the seed fixes."""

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


def all_train(dataset: Dataset) -> Split:
    return Split(dataset, np.arange(len(dataset)), ())


@record
class RunCase:
    """One run of one regime."""

    regime: Any
    split: Split
    seed: int

    def run(self, subject: Implementation, **changes: Any) -> Outcome:
        """The outcome, after these changes to the regime. A refusal has a law of its own."""
        regime = evolve(self.regime, **changes) if changes else self.regime
        try:
            return subject.run(regime, self.split, self.seed)
        except TooFewDistinctRows:
            raise UnmetCondition("there were too few distinct rows") from None

    def learn(self, subject: Implementation) -> tuple[Outcome, Oracle]:
        """The outcome of `learn`, and its oracle, which would have sold every label."""
        oracle = Oracle(self.split.train_labels, len(self.split.train))
        return subject.learn(self.regime, self.split.train_features, oracle, self.seed), oracle

    def observable(self, outcome: Outcome) -> dict[str, object]:
        """All that can be seen of an outcome, with its model tried on this case's rows."""
        seen: dict[str, Any] = {
            "bought": outcome.ledger.rows,
            "rounds": outcome.ledger.rounds,
            "clusters": outcome.clustering.members if outcome.clustering else (),
            "pseudo-labels": outcome.pseudo_labels,
            "returns": outcome.returns,
            "predictions": outcome.model.predict(self.split.dataset.features),
        }
        return {name: np.asarray(part).tolist() for name, part in seen.items() if len(part)}

    def observe(self, subject: Implementation) -> dict[str, object]:
        return self.observable(self.run(subject))

    def having(self, **changes: Any) -> Self:
        """The same case, with these changes to its dataset."""
        return evolve(self, split=evolve(self.split, dataset=evolve(self.split.dataset, **changes)))


@record
class FixedRunCase(RunCase):
    """A run whose table and sizes were made for one law, which says nothing of smaller ones."""

    shrinks: ClassVar[bool] = False


def clustering_of(outcome: Outcome) -> Clustering:
    expect(outcome.clustering, observed=None, expected="an outcome with a clustering")
    assert outcome.clustering
    return outcome.clustering


@record
class SplitCase:
    """One call of `split_rows`."""

    rows: int
    share: float
    seed: int

    def observe(self, subject: Implementation) -> dict[str, list[int]]:
        train, held_out = subject.split_rows(self.rows, self.share, self.seed)
        return {"train": np.asarray(train).tolist(), "held-out": np.asarray(held_out).tolist()}


@record
class TreeCase:
    """One call of `fit_tree`."""

    dataset: Dataset
    settings: TreeSettings
    numeric: bool = False
    """Whether the labels are taken as numbers to estimate."""

    @property
    def target(self) -> NDArray[Any]:
        return self.dataset.labels.astype(float if self.numeric else int)

    def fit(self, subject: Implementation) -> FittedTree:
        return subject.fit_tree(self.dataset.features, self.target, self.settings)


@record
class CommitteeCase:
    """A committee fitted on every row."""

    dataset: Dataset
    settings: Committee
    seed: int

    def fit(self, subject: Implementation, **changes: Any) -> Any:
        """The committee of all rows, after these changes to its settings."""
        return self.fit_instead(subject, evolve(self.settings, **changes))

    def fit_instead(self, subject: Implementation, learner: Learner) -> Any:
        return subject.run(Supervised(learner=learner), all_train(self.dataset), self.seed).model

    def shares(self, subject: Implementation, rows: Any = None, **changes: Any) -> Floats:
        """Rows by classes: its scores of these rows, or of its own."""
        model = self.fit(subject, **changes)
        given_that(hasattr(model, "shares"), "the committee gives no shares")
        return np.asarray(model.shares(self.dataset.features if rows is None else rows))


@record
class ClusterCase:
    """One clustering, by `cluster` itself or within a regime."""

    dataset: Dataset
    settings: KMeans
    seed: int

    within: Literal["Unsupervised", "SemiSupervised"] | None = None
    streams: Literal["independent", "lesson"] = "independent"
    """The regime's."""

    def cluster(self, subject: Implementation, **changes: Any) -> Clustering:
        """The clustering, after these changes to its settings."""
        settings = evolve(self.settings, **changes)
        if self.within:
            kind = lesson.UNSUPERVISED if self.within == "Unsupervised" else lesson.SEMI_SUPERVISED
            regime = kind.having(clustering=settings, learner=TreeSettings(0), streams=self.streams)
            return clustering_of(RunCase(regime, all_train(self.dataset), self.seed).run(subject))
        try:
            return subject.cluster(self.dataset.features, settings, self.seed)
        except TooFewDistinctRows:
            raise UnmetCondition("there were too few distinct rows") from None

    def observe(self, subject: Implementation) -> dict[str, object]:
        found = self.cluster(subject)
        return {"clusters": found.members.tolist(), "centres": found.centres.tolist()}

    def standardised(self, found: Clustering) -> Floats:
        return (self.dataset.features - found.mean) / found.scale


@record
class SaleCase:
    """A sequence of requests for labels, put to an oracle."""

    labels: tuple[int, ...]
    budget: int
    orders: tuple[tuple[int, ...], ...]
    """The rows asked for, round by round. Some orders cannot be met."""

    def oracle(self, subject: Implementation) -> Oracle:
        own: type[Oracle] = subjects_own(getattr(subject, "Oracle", None), "Oracle")
        return own(self.labels, self.budget)
