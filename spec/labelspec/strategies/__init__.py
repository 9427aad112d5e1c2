"""Hypothesis strategies for the records, and for the cases on which laws are tried."""

from labelspec.strategies.records import (
    clusterings,
    committees,
    differences,
    k_means,
    ledgers,
    outcomes,
    plans,
    regimes,
    splits,
    strategy_for,
    tree_settings,
    trees,
)
from labelspec.strategies.tables import datasets, larger_datasets, samples, seeds, tiny_datasets

__all__ = [
    "clusterings",
    "committees",
    "datasets",
    "differences",
    "k_means",
    "larger_datasets",
    "ledgers",
    "outcomes",
    "plans",
    "regimes",
    "samples",
    "seeds",
    "splits",
    "strategy_for",
    "tiny_datasets",
    "tree_settings",
    "trees",
]
