"""What must be true of learning under a label budget.

Read in this order: `data`, `oracle`, `regimes`, `tree`, `learners`, `outcome`, then `laws`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from labelspec.claims import Claim
from labelspec.data import Dataset, Split
from labelspec.diagnosis import Diagnosis, Skill
from labelspec.fields import UNKNOWN, InputError
from labelspec.learners import Committee, KMeans
from labelspec.metrics import ConfusionMatrix, Residuals
from labelspec.oracle import Ledger, Oracle, RefusedSale
from labelspec.outcome import Clustering, Outcome, TooFewDistinctRows
from labelspec.regimes import (
    BASELINE,
    Regime,
    Reinforcement,
    SelfSupervised,
    SemiSupervised,
    Supervised,
    Unsupervised,
)
from labelspec.tree import Branch, Leaf, TreeSettings
from labelspec.workflow import Workflow

if TYPE_CHECKING:
    from labelspec.checking import check, parametrize_with_laws

__all__ = [
    "BASELINE",
    "UNKNOWN",
    "Branch",
    "Claim",
    "Clustering",
    "Committee",
    "ConfusionMatrix",
    "Dataset",
    "Diagnosis",
    "InputError",
    "KMeans",
    "Leaf",
    "Ledger",
    "Oracle",
    "Outcome",
    "RefusedSale",
    "Regime",
    "Reinforcement",
    "Residuals",
    "SelfSupervised",
    "SemiSupervised",
    "Skill",
    "Split",
    "Supervised",
    "TooFewDistinctRows",
    "TreeSettings",
    "Unsupervised",
    "Workflow",
    "check",
    "parametrize_with_laws",
]


def __getattr__(name: str) -> Any:
    # Checking needs Hypothesis, which running a regime must not have to import.
    if name in __all__:
        return getattr(import_module("labelspec.checking"), name)
    raise AttributeError(f"module 'labelspec' has no attribute {name!r}")
