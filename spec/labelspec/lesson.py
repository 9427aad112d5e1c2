"""The lesson, as values of the spec's records.

A water utility suspects some subscribers of illicit use, and a label costs one door visit. These
are the settings that reproduce the published figures. Several of them are unsafe on other data,
which is why they are not the records' defaults.
"""

from labelspec.learners import Committee, KMeans
from labelspec.regimes import Reinforcement, SemiSupervised, Supervised, Unsupervised
from labelspec.tree import TreeSettings

SEED = 20260218

DRAWS = 5
"""The supervised table averages this many draws, seeded S, S + 1, ..."""

BUDGETED = tuple(
    Supervised(budget=budget, learner=TreeSettings(3, max(12, budget // 20)), streams="lesson")
    for budget in (30, 60, 150, 400, 883)
)

SUPERVISED = Supervised(learner=TreeSettings(3, 40), streams="lesson")

CLUSTERED = tuple(
    Unsupervised(
        clustering=KMeans(clusters=clusters, rounds=20, start="any"),
        named_by="random",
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

REINFORCEMENT = Reinforcement(
    budget=120,
    batch=20,
    opening="uniform",
    ties="first",
    scout=Committee(
        trees=5, tree=TreeSettings(3, 10), columns="all", votes="whole", linear_weight=0
    ),
    presumption=None,
    curiosity=None,
    learner=TreeSettings(3, 20),
    streams="lesson",
)

REGIMES = (SUPERVISED, UNSUPERVISED, SEMI_SUPERVISED, REINFORCEMENT)
