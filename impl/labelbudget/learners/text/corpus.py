"""A table's texts, tokenised once for all the fits that follow."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray

from labelspec.fields import Floats

Sparse = Any
"""A SciPy CSR matrix of rows by terms."""

Hashes = NDArray[np.uint32]


def squared(matrix: Sparse) -> Sparse:
    """SciPy's own `power` would sort the matrix's indices first."""
    return type(matrix)((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)


@frozen
class Corpus:
    """The distinct texts of a table's free-text columns, whose cells are positions in `texts`."""

    texts: tuple[str, ...] = field(repr=False)

    terms: Hashes = field(eq=False, repr=False)
    """The hashes of the terms that occur, in order."""

    counts: Sparse = field(eq=False, repr=False)
    """Texts by terms, and last an empty row for blank cells."""

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Corpus":
        from scipy.sparse import csr_matrix

        from labelbudget.learners.text.tokens import HASH_BITS, count_terms

        sizes, hashes, counts = [np.zeros(1, np.int64)], [], []
        occurs = np.zeros(2**HASH_BITS, bool)
        for found in count_terms([*texts, ""]):
            sizes.append(np.diff(found.ends, prepend=0))
            hashes.append(found.hashes.copy())
            counts.append(found.counts.astype(np.uint16))
            occurs[found.hashes] = True
        terms, places = np.flatnonzero(occurs), np.empty(len(occurs), np.int32)
        places[terms] = np.arange(len(terms))
        indices = np.concatenate([places[hashes.pop(0)] for _ in counts])
        parts = np.concatenate(counts), indices, np.concatenate(sizes).cumsum()
        return cls(
            (*texts,), terms.astype(np.uint32), csr_matrix(parts, (len(texts) + 1, len(terms)))
        )

    def counted(self, cells: Floats) -> Sparse:
        """Rows by terms, for these rows by free-text columns."""
        first, *others = np.nan_to_num(cells, nan=len(self.texts)).astype(np.int64).T
        return sum((self.counts[column] for column in others), self.counts[first])

    def spelled(self, cells: Floats) -> dict[int, str]:
        """Each term of these cells, by its hash."""
        from labelbudget.learners.text.tokens import spellings

        return spellings([self.texts[int(cell)] for cell in cells[~np.isnan(cells)]])
