"""Gathering the texts of a table's free-text columns."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from labelbudget.tables.cells import Cells
from labelbudget.tables.features import BLANK_CELLS
from labelcheck.text import quoted
from labelspec.fields import Floats, InputError
from labelspec.free_text import FREE_TEXT

if TYPE_CHECKING:
    from labelbudget.learners.text.corpus import Corpus


class Texts:
    """Gathers the distinct texts of a table's free-text columns."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._characters = 0

    def add(self, cells: Cells) -> Floats:
        """Each cell's position among the texts, or NaN for a blank."""
        series = cells.as_text(BLANK_CELLS).series
        distinct, first = series.drop_nulls().unique(), len(self._texts)
        self._characters += int(distinct.str.len_chars().cast(pl.Int64).sum())
        if self._characters > FREE_TEXT.most_characters:
            raise InputError(
                f"with column {quoted(cells.name)}, the free text is over the limit of "
                f"{FREE_TEXT.most_characters:,} characters: --drop it, or use fewer rows"
            )
        self._texts += distinct.sort().to_list()
        return np.asarray(series.rank("dense").cast(pl.Float64).to_numpy() + (first - 1))

    def corpus(self) -> "Corpus | None":
        """None if there is no text."""
        if not self._texts:
            return None
        from labelbudget.learners.text.corpus import Corpus

        return Corpus.of(self._texts)
