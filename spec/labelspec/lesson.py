"""The lesson's settings, as values of the spec's records.

A water utility suspects some subscribers of illicit use, and a label costs one door visit.
`lesson_data` generates the subscribers, `streams` gives the random draws, and `lesson_figures` the
results. Several settings are unsafe on other data, which is why they are not the records' defaults.
"""

from collections.abc import Mapping
from types import MappingProxyType

from attrs import evolve

from labelspec.learners import Committee, KMeans
from labelspec.regimes import Regime, Reinforcement, SemiSupervised, Supervised, Unsupervised
from labelspec.tree import TreeSettings

SEED = 20260218

DRAWS = 5
"""The supervised table averages this many draws, seeded SEED, SEED + 1, ..."""

BUDGETED = tuple(
    Supervised(budget=budget, learner=TreeSettings(3, max(12, budget // 20)), streams="lesson")
    for budget in (30, 60, 150, 400, 883)
)

SUPERVISED = Supervised(learner=TreeSettings(3, 40), streams="lesson")

CLUSTERED = tuple(
    Unsupervised(
        clustering=KMeans(clusters=clusters, rounds=20, start="any"),
        named_by="random",
        learner=TreeSettings(),
        streams="lesson",
    )
    for clusters in (2, 6)
)

UNSUPERVISED = CLUSTERED[-1]

SEMI_SUPERVISED = SemiSupervised(
    budget=60,
    clustering=UNSUPERVISED.clustering,
    unbought_cluster="zero",
    learner=TreeSettings(3, 40),
    streams="lesson",
)

SCOUT = Committee(
    trees=5, tree=TreeSettings(3, 10), columns="all", bins=50_000, votes="whole", linear_weight=0
)
"""Bagging: each tree is the plain tree of its resample. A row's score is how many predict 1."""

REINFORCEMENT = Reinforcement(
    budget=120,
    batch=20,
    opening="uniform",
    ties="first",
    scout=SCOUT,
    presumption=None,
    curiosity=None,
    learner=TreeSettings(3, 20),
    streams="lesson",
)

REGIMES = (SUPERVISED, UNSUPERVISED, SEMI_SUPERVISED, REINFORCEMENT)

BY_KIND: Mapping[type, Regime] = MappingProxyType({type(regime): regime for regime in REGIMES})


def covers(regime: Regime) -> bool:
    """Whether a regime is one of the lesson's four, but for its sizes and its streams.

    The sizes are the budget, the batch, the numbers of clusters, rounds and trees, and a tree's
    depth and minimum size. `check --profile lesson` tries these regimes only, on two classes.
    """
    model, learners = BY_KIND.get(type(regime)), regime.learners
    if model is None or not isinstance(learners["learner"], TreeSettings):
        return False
    free = {name: getattr(regime, name, None) for name in ("budget", "batch", "learner", "streams")}
    if regime.k_means:
        free["clustering"] = evolve(regime.k_means, start="any")
    if isinstance(scout := learners.get("scout"), Committee):
        free["scout"] = evolve(SCOUT, trees=scout.trees, tree=scout.tree)
    return regime == model.having(**free)
