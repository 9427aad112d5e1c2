"""The case on which an implementation's splits and folds are tried with groups and time."""

import inspect
from typing import Any

import numpy as np

from labelspec.data import Dataset
from labelspec.fields import Ints
from labelspec.kinds.implementation import Implementation
from labelspec.records import record


@record
class HoldoutCase:
    dataset: Dataset
    """It has groups, time or both."""

    share: float
    folds: int
    seed: int

    def split(self, subject: Implementation) -> tuple[Ints, Ints]:
        train, held_out = self._ask(subject, "split_rows", self.share)
        return np.asarray(train, int), np.asarray(held_out, int)

    def each_fold(self, subject: Implementation) -> list[tuple[Ints, Ints]]:
        folds = self._ask(subject, "fold_rows", self.folds)
        return [(np.asarray(seen, int), np.asarray(unseen, int)) for seen, unseen in folds]

    def _ask(self, subject: Implementation, name: str, amount: float) -> Any:
        """Call the subject's function, if it takes this case's groups and time.

        Folds, groups and time are optional: an implementation offers those that it names.
        """
        parts = {"groups": self.dataset.groups, "time": self.dataset.time}
        given = {part: cells for part, cells in parts.items() if cells is not None}
        function = getattr(subject, name, None)
        if function is None or not given.keys() <= inspect.signature(function).parameters.keys():
            raise NotImplementedError(f"it has no {name} that takes {' and '.join(given)}")
        return function(len(self.dataset), amount, self.seed, **given)
