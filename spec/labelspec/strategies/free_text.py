"""Tables with a column of free text."""

import numpy as np
from hypothesis import strategies as st

from labelspec.data import Columns
from labelspec.strategies.tables import seeds

ROWS = 200

CUE = "refund"
"""The word that the positive rows have, and no other row."""

_WORDS = tuple(
    first + last
    for first in ["ba", "de", "fi", "go", "hu", "ka", "le", "mo", "nu", "ri"]
    for last in "lmnprstvxz"
)


def _notes(seed: int) -> Columns:
    rng = np.random.default_rng(seed)
    positive = rng.random(ROWS) < 0.3
    words = rng.choice(_WORDS, (ROWS, 8)).astype(object)
    words[positive, rng.integers(8)] = CUE
    notes = [" ".join(row) for row in words]
    return {
        "day": [*range(ROWS)],
        "notes": notes,
        "found": np.where(positive, "yes", "no").tolist(),
    }


def tables_with_notes(_: object) -> st.SearchStrategy[Columns]:
    """Columns by name: a row's `day`, its `notes` of eight words, and whether it was `found`."""
    return seeds().map(_notes)
