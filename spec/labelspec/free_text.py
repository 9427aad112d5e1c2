"""How free text becomes a feature: a bag of words, and a ridge regression on it.

A row's free-text cells are read together. Its terms are its words, in lower case, and the pairs of
adjacent ones. A symbol, such as ? or £, is a word of its own, and so is each character of a script
that is written without spaces. The vocabulary and its weights are learned from train rows alone.
"""

from attrs import field

from labelspec.fields import number_from, whole
from labelspec.records import record


@record(kw_only=True)
class FreeText:
    """A term's value in a row is TF-IDF: (1 + log count) * (1 + log((1 + rows) / (1 + rows with
    the term))), over the row's length.

    Any learner is given the regression's out-of-fold estimate as one more column (stacking). A
    search for finds instead blends the regression with its scout, by the evidence for each.
    """

    most_characters: int = field(default=500_000_000, validator=whole(1))
    """A table whose distinct texts hold more than this is refused."""

    least_rows: int = field(default=2, validator=whole(1))
    """A term is in the vocabulary if so many train rows have it."""

    length_power: float = field(default=0.7, validator=number_from(0, 1))
    """A row's length is its Euclidean norm to this power, times train's mean norm to the rest.
    Below 1, a very short text cannot score highest on one word."""

    ridge: float = field(default=1, validator=number_from(0.001))
    """This times the squared weights is added to the squared error."""

    clear_from: float = field(default=7, validator=number_from(0))
    """A term's own link to the target is clear if its squared z-score is above this."""

    relief: float = field(default=2, validator=number_from(0))
    """Its penalty is then divided by 1 + this times the root of the excess (adaptive ridge), so
    that one telling word is not drowned by the many that say nothing."""

    folds: int = field(default=5, validator=whole(2))
    """Each known row's out-of-fold estimate comes from the others of so many folds."""

    pseudo_negatives: int = field(default=100, validator=whole(0))
    """A search also fits on so many random unvisited rows, as if they were no finds."""

    pseudo_weight: float = field(default=0.2, validator=number_from(0, 1))
    """What each of those weighs, where a visited row weighs 1."""

    length_bonus: float = field(default=0.05, validator=number_from(0))
    """A search adds this times a row's squared norm to its score: less is known of a long text."""

    topics: int = field(default=8, validator=whole(1))
    """Clustering has no label to regress on. It gets the text's first principal components, as
    many as bring the table up to this number of columns."""


FREE_TEXT = FreeText()
