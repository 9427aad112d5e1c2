"""Tables as a user has them: named columns with the target `y`, and nothing declared."""

import numpy as np
from hypothesis import strategies as st

from labelspec.data import Columns
from labelspec.strategies.tables import Tables, seeds


@st.composite
def copied_noise(draw: st.DrawFn, tables: Tables) -> Columns:
    """300 rows with a coin's toss for a label, each several times, exactly or with a jitter."""
    rng, jitter = np.random.default_rng(draw(seeds())), draw(st.sampled_from([0, 1e-3, 0.02]))
    rows = np.repeat(np.arange(300), draw(st.integers(3, 5)))
    features = rng.normal(size=(6, 300))[:, rows] + jitter * rng.normal(size=(6, len(rows)))
    return {**dict(zip("abcdef", features, strict=True)), "y": rng.integers(0, 2, 300)[rows]}


@st.composite
def coarse_tables(draw: st.DrawFn, tables: Tables) -> Columns:
    """Three columns of a few values. Each combination has its own label, and comes many times."""
    rng, levels = np.random.default_rng(draw(seeds())), draw(st.integers(3, 4))
    cells = rng.integers(0, levels, (3, 1200))
    labels = (rng.permutation(levels**3) % 2).reshape(levels, levels, levels)
    return {**dict(zip("abc", cells, strict=True)), "y": labels[(*cells,)]}


@st.composite
def rare_classes(draw: st.DrawFn, tables: Tables) -> Columns:
    """One or two rows in a hundred are positive, and a column ranks them with an AUC of 0.82."""
    rng, rows = np.random.default_rng(draw(seeds())), 10_000
    labels = rng.permutation(rows) < draw(st.sampled_from([100, 200]))
    return {"a": rng.normal(1.3 * labels), "b": rng.normal(size=rows), "y": labels * 1.0}
