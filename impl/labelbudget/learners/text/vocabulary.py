"""TF-IDF: the vocabulary that train rows give, and rows as sparse vectors over it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from labelbudget.learners.text.corpus import Corpus, Hashes, Sparse, squared
from labelspec.fields import Floats
from labelspec.free_text import FREE_TEXT

_BLOCK = 10_000  # Rows whose counts are held at once.
_SAMPLE = 2000  # The most rows that the mean norm and the topics are taken from.
_POWER_ITERATIONS = 3


@frozen(eq=False, slots=False)
class Vocabulary:
    terms: Hashes
    """In order."""

    idf: NDArray[np.float32]

    mean_norm: float
    """Of the train rows that have a term."""

    length_power: float = FREE_TEXT.length_power

    sample: "tuple[Corpus, Floats] | None" = field(default=None, repr=False)
    """Some train rows, from which to learn topics if they are wanted. It is never stored."""

    @classmethod
    def fit(cls, corpus: Corpus, cells: Floats) -> "Vocabulary":
        """`cells` are the train rows by the free-text columns."""
        rows_with = np.zeros(len(corpus.terms), np.int64)
        for counts in _blocks(corpus, cells):
            rows_with += np.bincount(counts.indices, minlength=len(rows_with))
        kept = rows_with >= FREE_TEXT.least_rows
        idf = 1 + np.log((1 + len(cells)) / (1 + rows_with[kept]))
        sample = corpus, cells[:: 1 + len(cells) // _SAMPLE]
        unscaled = cls(corpus.terms[kept], idf.astype(np.float32), 1.0, sample=sample)
        norms = np.concatenate([*map(_norms, unscaled._unscaled(*sample))])
        return evolve(unscaled, mean_norm=float(norms[norms > 0].mean()) if norms.any() else 1.0)

    def encode(self, corpus: Corpus, cells: Floats) -> "TermVectors":
        from scipy.sparse import vstack

        blocks, power = [*self._unscaled(corpus, cells)], self.length_power
        for block in blocks:
            lengths = _norms(block) ** power * self.mean_norm ** (1 - power)
            block.data /= lengths.repeat(np.diff(block.indptr))
        return TermVectors(vstack(blocks, "csr"), self)

    def _unscaled(self, corpus: Corpus, cells: Floats) -> Iterator[Sparse]:
        _, own, theirs = np.intersect1d(self.terms, corpus.terms, True, return_indices=True)
        places = np.full(len(corpus.terms), -1, np.int32)
        places[theirs] = own
        for known in _blocks(corpus, cells):
            known.indices = places[known.indices]
            known.data *= known.indices >= 0
            known.eliminate_zeros()
            terms = known.indices
            values = (1 + np.log(known.data, dtype=np.float32)) * self.idf[terms]
            yield type(known)((values, terms, known.indptr), (known.shape[0], len(self.terms)))

    @staticmethod
    def topic_count(other_columns: int) -> int:
        return max(FREE_TEXT.topics - other_columns, 0)

    @cached_property
    def topics(self) -> NDArray[np.float32]:
        """Terms by topics: the sample's principal components, by subspace iteration."""
        assert self.sample, "a stored model has no use for topics"
        matrix = self.encode(*self.sample).matrix
        scores = np.random.default_rng(0).normal(size=(matrix.shape[0], 2 * FREE_TEXT.topics))
        for _ in range(_POWER_ITERATIONS):
            scores = matrix @ (matrix.T @ (scores - scores.mean(axis=0)).astype(np.float32))
            scores, sizes, _ = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False)
            scores = scores * (sizes > 1e-4 * max(sizes[0], 1))  # The rest is rounding.
        scores = np.pad(scores, [(0, 0), (0, FREE_TEXT.topics)])[:, : FREE_TEXT.topics]
        return np.asarray(matrix.T @ scores.astype(np.float32))


@frozen(eq=False, slots=False)
class TermVectors:
    """Some rows' free text."""

    matrix: Sparse
    vocabulary: Vocabulary

    def take(self, rows: NDArray[np.integer[Any]]) -> "TermVectors":
        return evolve(self, matrix=self.matrix[rows])

    @cached_property
    def squared_norms(self) -> NDArray[np.float32]:
        return _norms(self.matrix) ** 2

    def one_by_one(self) -> tuple[Hashes, "TermVectors"]:
        """Of a single row: its terms, and a row for each of them alone, then an empty one."""
        own = self.matrix
        ends, shape = np.append(np.arange(own.nnz + 1), own.nnz), (own.nnz + 1, own.shape[1])
        alone = type(own)((own.data, own.indices, ends), shape)
        return self.vocabulary.terms[own.indices], evolve(self, matrix=alone)

    def topics(self, other_columns: int) -> Floats:
        """Topics by rows, for a table with so many other columns."""
        if not (count := self.vocabulary.topic_count(other_columns)):
            return np.empty((0, self.matrix.shape[0]))
        return np.asarray((self.matrix @ self.vocabulary.topics[:, :count]).T, np.float64)


def _blocks(corpus: Corpus, cells: Floats) -> Iterator[Sparse]:
    return map(corpus.counted, np.split(cells, range(_BLOCK, len(cells), _BLOCK)))


def _norms(matrix: Sparse) -> NDArray[np.float32]:
    return np.asarray(np.sqrt(squared(matrix) @ np.ones(matrix.shape[1], np.float32)))
