"""The usual cases of a kind of subject."""

import zlib
from typing import Any

import numpy as np
from hypothesis import strategies as st

from labelspec.data import Dataset
from labelspec.kind import CaseMaker
from labelspec.strategies.tables import seeds


@st.composite
def cases(draw: st.DrawFn, make: CaseMaker, tables: st.SearchStrategy[Dataset]) -> Any:
    """Hypothesis repeats its draws, so the table is mixed into the seed to keep cases apart."""
    table = draw(tables)
    return make(
        table,
        np.random.default_rng(
            [draw(seeds()), zlib.crc32(table.features.tobytes()), *table.labels.tolist()]
        ),
    )
