"""The usual cases of the four plain kinds of subject."""

import numpy as np
from hypothesis import strategies as st

from labelspec.data import Dataset
from labelspec.fields import UNKNOWN
from labelspec.kinds.cases import LearnerCase, PipelineCase, QueryCase, SplitterCase
from labelspec.law import Cases
from labelspec.strategies.tables import seeds

Tables = st.SearchStrategy[Dataset]


def _up_to(rng: np.random.Generator, most: int) -> int:
    """A count from 1 to `most`, often at either end."""
    least, highest = [(1, min(most, 4)), (1, most), (1, most), (most, most)][rng.integers(4)]
    return int(rng.integers(least, highest + 1))


@st.composite
def _tables_and_generators(draw: st.DrawFn, tables: Tables) -> tuple[Dataset, np.random.Generator]:
    """Hypothesis repeats its draws, so the table is mixed into the seed to keep cases apart."""
    table = draw(tables)
    return table, np.random.default_rng([draw(seeds()), *table.labels.tolist()])


@st.composite
def query_cases(draw: st.DrawFn, tables: Tables) -> QueryCase:
    """Every stage of a campaign: no labels, one class seen, midway, and the pool's last rows."""
    table, rng = draw(_tables_and_generators(tables))
    rows = rng.permutation(len(table))
    known = rows[: _up_to(rng, len(table) - 1)]
    stage = rng.choice(["no labels", "one class", "any"], p=[0.12, 0.12, 0.76])
    if stage == "no labels":
        known = known[:0]
    elif stage == "one class":
        known = known[table.labels[known] == table.labels[known[0]]]
    labels = np.full(len(table), UNKNOWN)
    labels[known] = table.labels[known]
    batch = _up_to(rng, min(len(table) - len(known), rng.choice([8, 8, 30])))
    return QueryCase(table.features, labels, batch, draw(st.just(0) | seeds()))


@st.composite
def pipeline_cases(draw: st.DrawFn, tables: Tables) -> PipelineCase:
    """A fifth to a half of the rows held out, anywhere in the table, and any affordable budget."""
    table, rng = draw(_tables_and_generators(tables))
    held_out = rng.permutation(len(table)) < max(1, int(len(table) * rng.uniform(0.2, 0.5)))
    budget = _up_to(rng, int((~held_out).sum()))
    return PipelineCase(table.features, table.labels, held_out, budget, draw(st.just(0) | seeds()))


def splitter_cases(tables: Tables) -> st.SearchStrategy[SplitterCase]:
    """Shares that divide the rows exactly, and shares that do not."""
    sizes = st.integers(2, 40) | st.integers(2, 1500) | tables.map(len)
    fractions = st.sampled_from([0.5, 0.25, 0.75, 0.2]) | st.integers(1, 99).map(lambda k: k / 100)
    return st.builds(SplitterCase, sizes, fractions, st.just(0) | seeds())


@st.composite
def learner_cases(draw: st.DrawFn, tables: Tables) -> LearnerCase:
    """Rows to predict that are fitted rows, or made of their cells. Often a class is missing."""
    table, rng = draw(_tables_and_generators(tables))
    X, y = table.features, table.labels
    missing = rng.integers(0, 6)
    X_new = np.vstack([rng.permutation(X)[:15], rng.permuted(X, axis=0)[:15]])
    return LearnerCase(X, y + (y >= missing), X_new)


USUAL_CASES: dict[str, Cases] = {
    "query": query_cases,
    "pipeline": pipeline_cases,
    "splitter": splitter_cases,
    "learner": learner_cases,
}
