"""The regimes: what each may see, what it pays and what it promises.

Every regime sees the features of the train rows and an oracle. None sees a label that it has not
bought, or anything of a held-out row. The defaults are the safe ones for a table of your own;
`labelspec.lesson` holds the lesson's choices, as other values of the same fields.

Labels are a budget: regimes are compared by labels spent per unit of accuracy. What only scoring
reads (the baseline, accuracy on train, a control's labels) is on no regime's ledger.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Literal, Self

from attrs import evolve, field, fields_dict, validators

from labelspec.fields import is_whole, require, whole
from labelspec.learners import Committee, KMeans, Learner, learner_field
from labelspec.records import record
from labelspec.search import Curiosity, Lean, Presumption
from labelspec.tree import TreeSettings


@record(kw_only=True)
class Regime(ABC):
    """A way to turn train features, and the labels that it pays for, into a model."""

    name: ClassVar[str]

    nested: ClassVar[bool] = False
    """Whether a smaller budget buys the start of the same rows, and fits on those alone."""

    streams: Literal["independent", "lesson"] = "independent"
    """Where its random draws come from, as `labelspec.streams` defines. The lesson's are keyed by
    seed + offset, so neighbouring seeds share them and are not independent repeats."""

    @abstractmethod
    def price(self, rows: int) -> int:
        """Exactly how many labels it buys from a train set of this many rows."""

    def control(self) -> "Regime | None":
        """The plainer way to spend as many labels, which it has to beat to be worth its trouble."""
        return None

    @property
    def chosen_budget(self) -> int | None:
        """Its `budget`, if it has one that a study can vary."""
        return getattr(self, "budget", None)

    @property
    def sought(self) -> int | None:
        """The class that counts as a find, if it is judged by its finds."""
        return None

    @property
    def k_means(self) -> KMeans | None:
        """Its `clustering`, if it has one."""
        return getattr(self, "clustering", None)

    @property
    def learners(self) -> dict[str, Learner]:
        """What it fits on labels, by field."""
        return {name: getattr(self, name) for name in ("learner", "scout") if hasattr(self, name)}

    def having(self, **settings: Any) -> Self:
        """The same regime, with those of these settings that it has."""
        own = settings.keys() & fields_dict(type(self))
        return evolve(self, **{name: settings[name] for name in own})

    def encoded(self, place: Callable[[int], int], flag: Callable[[int], int | None]) -> Self:
        """The same regime once a table's columns have new places, and flags for their gaps."""
        return self


@record(kw_only=True)
class Supervised(Regime):
    """Every example's label is known, and the mapping from features to label is sought directly.

    It buys the labels of rows drawn uniformly, in one round, and fits its learner on those alone.
    """

    name: ClassVar[str] = "supervised"

    budget: int | None = field(default=None, validator=validators.optional(whole(1)))
    """How many labels it buys. With None, or with fewer rows than this, it buys them all."""

    learner: Learner = learner_field()
    """What is fitted on the bought rows."""

    def price(self, rows: int) -> int:
        return min(self.budget or rows, rows)

    def control(self) -> "Supervised":
        return evolve(self, learner=TreeSettings(depth=0))


BASELINE = Supervised(learner=TreeSettings(depth=0))
"""Predict train's commonest class. It reads every train label: a yardstick, not a free regime."""


@record(kw_only=True)
class Unsupervised(Regime):
    """No label is read. The result is a structure; making it a decision is a second job, which
    costs labels.

    It clusters the rows, then buys one member's label per cluster. A row is predicted to have the
    label bought for its nearest centre.
    """

    name: ClassVar[str] = "unsupervised"

    clustering: KMeans = KMeans()
    """How the structure is found."""

    named_by: Literal["central", "random"] = "central"
    """Which member's label names a cluster: the one nearest its centre, or a random one."""

    learner: Learner = learner_field()
    """What its control fits. It fits nothing itself."""

    def price(self, rows: int) -> int:
        return self.clustering.clusters

    def control(self) -> Supervised:
        return Supervised(
            budget=self.clustering.clusters, learner=self.learner, streams=self.streams
        )


@record(kw_only=True)
class SemiSupervised(Regime):
    """Few labelled rows plus many unlabelled ones; what the unlabelled rows add is a measurable
    number.

    It buys the rows that `Supervised` would, clusters all rows, and names each cluster by its
    bought members' commonest class, the lowest on a tie. Each unbought row takes its cluster's
    name as a pseudo-label. The number is its gain over a control with the bought rows alone.
    """

    name: ClassVar[str] = "semi-supervised"

    budget: int = field(default=120, validator=whole(1))
    """How many labels it buys; all, if there are fewer rows."""

    clustering: KMeans = KMeans()
    """How labels spread to unbought rows."""

    unbought_cluster: Literal["commonest", "zero"] = "commonest"
    """The name of a cluster with no bought member: the commonest class bought, or class 0."""

    most_guesses: int | None = field(default=None, validator=validators.optional(whole(0)))
    """How many pseudo-labelled rows the model is fitted on, drawn uniformly; with None, all."""

    learner: Learner = learner_field()
    """What is fitted on those and the bought rows."""

    def price(self, rows: int) -> int:
        return min(self.budget, rows)

    def control(self) -> Supervised:
        learner = self.learner
        if isinstance(learner, TreeSettings):  # A minimum size set for all rows would stunt it.
            learner = TreeSettings(learner.depth, min(learner.min_size, TreeSettings().min_size))
        return Supervised(budget=self.budget, learner=learner, streams=self.streams)


@record(kw_only=True)
class Campaign(Regime):
    """Visits in rounds, judged by their return, the positives found, against random visits.
    Accuracy is reported beside it.

    Where rows belong to groups, a round visits a group at most once, and a group with a find is
    not visited again. So the return counts distinct groups. A round is short, and the campaign
    ends below its price, only for want of rows that it may visit.
    """

    nested: ClassVar[bool] = True

    budget: int = field(default=120, validator=whole(1))
    """How many rows it visits; all, if there are fewer."""

    batch: int = field(default=20, validator=whole(1))
    """Visits per round. The last round takes what is left of the budget."""

    positive: int = field(default=1, validator=whole(0))
    """The class that counts as a find."""

    known_cases: int = field(default=0, validator=whole(0))
    """How many positives, drawn uniformly, the oracle names before the first round; all, if there
    are fewer. They are free, and neither they nor their groups are visited or count as finds."""

    ties: Literal["random", "first"] = "random"
    """Which of equally scored rows goes first. With "first" it is the lowest row number, so the
    return follows the file's order."""

    learner: Learner = learner_field()
    """What is fitted at the end, on the known cases and all visited rows."""

    @property
    def sought(self) -> int:
        return self.positive

    def price(self, rows: int) -> int:
        return min(self.budget, rows)

    def control(self) -> Regime:
        if self.known_cases:  # A sample would find them again.
            return evolve(self.by_rule(None), ties="random")
        return Supervised(budget=self.budget, learner=self.learner, streams=self.streams)

    def by_rule(self, column: int | None, descending: bool = True) -> "ByRule":
        """The same visits and the same start, but chosen by a column."""
        terms = {name: getattr(self, name) for name in fields_dict(Campaign)}
        return ByRule(column=column, descending=descending, **terms)


@record(kw_only=True)
class Reinforcement(Campaign):
    """A label is the return on an action. Only the visited row's label opens, and it informs the
    next choice. The field calls this active search, or active learning if the aim is accuracy.

    It opens with a draw. From then on each round fits the scout on the rows known so far, and
    visits the unvisited rows that the scout scores highest, best first. A round is one sale.
    """

    name: ClassVar[str] = "reinforcement"

    aim: Literal["finds", "accuracy"] = "finds"
    """What scores highest: the likeliest positive, or the row whose class is most in doubt."""

    opening: Literal["outlying", "uniform"] = field()
    """How it draws rows until it has something to learn from. Rare cases tend to be unusual, so a
    search for finds leans to rows far from the centre. That is no sample of the population."""

    lean: Lean = Lean()
    """How an outlying opening is drawn."""

    scout: Learner = learner_field(Committee(thresholds="midway"))
    """What scores the unvisited rows."""

    presumption: Presumption | None = Presumption()
    """How a search for finds learns from cases with few cleared rows beside them, if it does."""

    curiosity: Curiosity | None = Curiosity()
    """How a search for finds keeps from settling on its first luck, if it does."""

    @opening.default
    def _opening_for_the_aim(self) -> str:
        return "outlying" if self.aim == "finds" else "uniform"


@record(kw_only=True)
class ByRule(Campaign):
    """Visits in the order of one column, learning nothing: the rule that a search would replace."""

    name: ClassVar[str] = "rule"

    column: int | None = field(validator=validators.optional(whole(0)))
    """The column to rank by. With None, all rows tie."""

    descending: bool = True
    """Whether the highest values go first."""

    gap: int | None = field(default=None, validator=validators.optional(whole(0)))
    """A column that is not 0 where the value was filled in. Such rows go last."""

    def encoded(self, place: Callable[[int], int], flag: Callable[[int], int | None]) -> Self:
        if self.column is None:
            return self
        gap = flag(self.column) if self.gap is None else place(self.gap)
        return evolve(self, column=place(self.column), gap=gap)


def _positions(columns: Iterable[int]) -> tuple[int, ...]:
    return tuple(columns)


@record(kw_only=True)
class SelfSupervised(Regime):
    """A pretext task, which needs no label, gives the main task extra features.

    It fits, by least squares on all rows, the last value of a series from the earlier ones. Two
    columns are added to the table: that forecast, and the surprise (the last value less the
    forecast). Then it goes on as `Supervised`, which is also its control.
    """

    name: ClassVar[str] = "self-supervised"

    series: tuple[int, ...] = field(converter=_positions)
    """The columns that form the series, oldest first."""

    gaps: tuple[int, ...] = field(default=(), converter=_positions)
    """Columns that are not 0 where a value of the series was filled in. Such a row teaches the
    pretext task nothing, and its surprise is 0."""

    budget: int = field(default=120, validator=whole(1))
    """How many labels it buys; all, if there are fewer rows."""

    learner: Learner = learner_field()
    """What is fitted on the bought rows, with the two extra columns last."""

    def __attrs_post_init__(self) -> None:
        named = (*self.series, *self.gaps)
        distinct = all(map(is_whole, named)) and len({*named}) == len(named)
        require(distinct, "SelfSupervised.series and gaps", "distinct column positions", named)
        require(len(self.series) > 1, "SelfSupervised.series", "two columns or more", self.series)

    def price(self, rows: int) -> int:
        return min(self.budget, rows)

    def control(self) -> Supervised:
        return Supervised(budget=self.budget, learner=self.learner, streams=self.streams)

    def encoded(self, place: Callable[[int], int], flag: Callable[[int], int | None]) -> Self:
        flags = [column for column in map(flag, self.series) if column is not None]
        return evolve(self, series=map(place, self.series), gaps=[*map(place, self.gaps), *flags])
