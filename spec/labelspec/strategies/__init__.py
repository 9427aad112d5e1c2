"""Hypothesis strategies for the cases on which laws are tried."""

from labelspec.strategies.tables import datasets, larger_datasets, samples, seeds, tiny_datasets

__all__ = ["datasets", "larger_datasets", "samples", "seeds", "tiny_datasets"]
