"""The lesson's published figures: what `lesson` gives on `lesson_data`, at its seed.

They are regression points, and no more than one draw. `claims` says how far each holds beyond it.
"""

from attrs import frozen

from labelspec.tree import Branch, Leaf

DECIMALS = 4
"""Accuracies are published to this many places."""


@frozen
class Scored:
    """A row of one of the lesson's tables."""

    labels: int
    """How many labels were read."""

    train: float
    """Accuracy on all of train, against true labels. In BUDGETED, on the bought rows alone."""

    held_out: float
    """Accuracy on the held-out rows."""

    @property
    def gap(self) -> float:
        return self.train - self.held_out


FIRST_DRAWS = 0.9695386900566518, 0.6241345212329179, 0.7500231955200434
"""Of the stream keyed by the seed."""

SUBSCRIBERS, TRAIN, HELD_OUT, SUSPICIOUS = 1260, 883, 377, 327

FIRST_SUBSCRIBER = {
    "id": 10001,
    "region": "central",
    "reading_1": 30.09,
    "reading_2": 24.65,
    "reading_count": 2,
    "household_size": 3,
    "satisfaction": 4,
    "suspicion": 0,
}

BASELINE = Scored(883, 0.7350, 0.7533)
"""The lesson lists it at 0 labels, though it reads all of train's."""

BUDGETED = (
    Scored(30, 0.9400, 0.7745),
    Scored(60, 0.9267, 0.7841),
    Scored(150, 0.8947, 0.7873),
    Scored(400, 0.8725, 0.8419),
    Scored(883, 0.8709, 0.8594),
)
"""Supervised, as means of five purchases."""

BUDGETED_GAINS = 0.0212, 0.0308, 0.0340, 0.0886, 0.1061
"""Over the baseline, on held-out rows."""

ROOT = "drop", 0.4613851519681116
"""The first split of the tree on every label."""

CLUSTERED = Scored(2, 0.7350, 0.7533), Scored(6, 0.7780, 0.8117)
CLUSTERED_GAINS = 0.0, 0.0584

SIX_CLUSTERS = {268: 0, 157: 0, 147: 0, 131: 0, 102: 0, 78: 1}
"""Each cluster's size, and the class that it is named for."""

PSEUDO_LABELS_RIGHT, PSEUDO_LABELS = 633, 823

LABELLED_ALONE = Scored(60, 0.7792, 0.7905)
"""The semi-supervised regime's control."""

PSEUDO_LABEL_GAIN = 7 / 377
"""It was published as 0.0185, the difference of the rounded scores."""

SEMI_SUPERVISED_TREE = Branch(3, 1, Leaf(0), Leaf(1))
"""Suspicious are those with a zero reading."""

FIRST_VISITS = 11084, 10252, 11322, 10341, 10274
"""The ids that reinforcement opens with."""

RETURNS, RANDOM_RETURN = (4, 15, 23, 34, 53, 73), 25
"""The positives found after each round, and by as many random visits."""

REGIMES = {
    "supervised": Scored(883, 0.8709, 0.8594),
    "unsupervised": Scored(6, 0.7780, 0.8117),
    "semi-supervised": Scored(60, 0.7780, 0.8090),
    "reinforcement": Scored(120, 0.7973, 0.8090),
}
"""The closing table."""
