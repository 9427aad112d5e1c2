"""What a kind's usual cases are made of."""

import zlib

from hypothesis import strategies as st

from labelspec.data import Dataset
from labelspec.strategies.tables import seeds


@st.composite
def seeded(draw: st.DrawFn, tables: st.SearchStrategy[Dataset]) -> tuple[Dataset, list[int]]:
    """A table and a seed. Hypothesis repeats its draws, so the table is mixed into the seed."""
    table = draw(tables)
    return table, [draw(seeds()), zlib.crc32(table.features.tobytes()), *table.labels.tolist()]
