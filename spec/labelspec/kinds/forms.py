"""The form in which a subject takes a table and gives its predictions.

A case always holds a table as a matrix of floats, so that a law can perturb any table alike. Only
on its way to the subject does it become the frame that the subject wants.
"""

from typing import Any, Literal, Self

import numpy as np
from attrs import asdict, evolve
from numpy.typing import ArrayLike, NDArray

from labelspec.fields import Floats, by_value, floats, ints
from labelspec.kinds.cases import Answer, Case, Malformed
from labelspec.records import record

Library = Literal["numpy", "pandas", "polars"]
Gives = Literal["classes", "scores", "shares"]


@record
class FrameColumn:
    """One column of a user's frame."""

    name: Any

    role: Literal["number", "whole", "category", "text", "id", "groups", "time"]
    """Decides how a law may perturb it. The last three are never changed."""

    levels: tuple[Any, ...] = ()
    """Unless it is a number or whole: its values, in order. A cell is a position in this list."""

    dtype: str | None = None
    """Its pandas dtype, where pandas would infer another from the values."""

    def positions(self, cells: Floats) -> NDArray[np.int64]:
        """Each cell's position in `levels`, or -1 if it is missing. Other numbers wrap round."""
        return np.nan_to_num(cells.round() % len(self.levels), nan=-1).astype(np.int64)

    def values(self, cells: Floats) -> Any:
        if self.levels:
            return np.array([*self.levels, None], dtype=object)[self.positions(cells)]
        is_whole = self.role == "whole" and not np.isnan(cells).any()
        return cells.round().astype(np.int64) if is_whole else cells.copy()

    def among(self, cells: Floats) -> tuple[Self, Floats]:
        """The column with no levels but those of these cells, and the cells renumbered."""
        if not self.levels or np.isnan(cells).all():
            return evolve(self, levels=self.levels[:1]), cells
        used = np.unique(cells[~np.isnan(cells)])
        levels = tuple(self.levels[int(position)] for position in used)
        return evolve(self, levels=levels), np.searchsorted(used, cells) + 0 * cells


@record(kw_only=True)
class Form:
    library: Library = "numpy"
    """The library whose array or frame `X` is."""

    columns: tuple[FrameColumn, ...] = ()
    """The user's own columns. Without them, a frame's columns are the numbers x0, x1, ..."""

    labels: tuple[Any, ...] = ()
    """What `y` calls each class. Without them it calls them 0, 1, ..."""

    y_is_series: bool = False

    keys_are_series: bool = False
    """Whether `groups` and `time` are pandas Series too."""

    gives: Gives = "classes"
    """What the subject predicts. Scores are any numbers, and shares are a row of probabilities."""

    origin: Literal["typical", "sample", "corner"] = "corner"
    """A synthetic table that any subject must take, a sample of the user's, or an edge case."""

    def table(self, X: Floats) -> Any:
        if self.library == "numpy":
            return X.copy()
        columns = self.columns or [FrameColumn(f"x{at}", "number") for at in range(X.shape[1])]
        pairs = zip(columns, X.T, strict=True)
        if self.library == "polars":
            import polars as pl

            cells = {str(column.name): column.values(cells).tolist() for column, cells in pairs}
            return pl.DataFrame(cells, strict=False).fill_nan(None)
        import pandas as pd

        def series(column: FrameColumn, cells: Floats) -> Any:
            if not column.levels:
                return column.values(cells)
            levels = pd.Series(column.levels, dtype=column.dtype)
            return levels.reindex(column.positions(cells)).reset_index(drop=True)

        return pd.DataFrame({column.name: series(column, cells) for column, cells in pairs})

    def target(self, y: NDArray[Any]) -> Any:
        values = np.array(self.labels)[y] if self.labels else y.copy()
        return _series(values, "target") if self.y_is_series else values

    def key(self, role: str, X: Floats, cells: NDArray[Any] | None) -> Any:
        """The rows' groups or time: as the frame has them, if it does."""
        for at, column in enumerate(self.columns):
            if column.role == role:
                cells = evolve(self, columns=(column,)).table(X[:, [at]]).to_numpy()[:, 0]
        if cells is None:
            return None
        return _series(cells.copy(), role) if self.keys_are_series else cells.copy()

    def predictions(self, answer: Any, *lengths: int) -> list[Any]:
        """A class, a number or a list of shares for each row. Text becomes its class's number."""
        values = np.asarray(answer)
        if values.ndim == 2 and values.shape[1] == 1 and self.gives != "shares":
            values = values[:, 0]
        if values.ndim not in (1, 2) or len(values) not in lengths:
            rows = " or ".join(map(str, lengths))
            raise Malformed(
                f"predictions must be {rows} classes, numbers or rows of shares", answer
            )
        if values.dtype.kind not in "biuf":
            return [self._number(value) for value in values.tolist()]
        is_whole = values.ndim == 1 and (abs(values * 1.0) < 2**53).all() and not (values % 1).any()
        return list(values.astype(np.int64 if is_whole else np.float64).tolist())

    def _number(self, value: Any) -> Any:
        if value is None or isinstance(value, int | float | np.number):
            return np.nan if value is None else value
        if not self.labels:
            raise Malformed("predictions must be numbers", value)
        return self.labels.index(value) if value in self.labels else str(value)


def _series(values: NDArray[Any], name: str) -> Any:
    import pandas as pd

    return pd.Series(values, name=name)


class TableCase(Case[Answer]):
    """A case with a table `X`, which the subject gets in its `form`."""

    __slots__ = ()
    X: Floats
    form: Form

    def shown(self) -> dict[str, Any]:
        """The fields, with a user's columns under their names and in their own values."""
        fields = asdict(self, recurse=False)  # type: ignore[arg-type]
        if columns := self.form.columns:
            for name in {"X", "X_new"} & {*fields}:
                pairs = zip(columns, fields[name].T, strict=True)
                fields[name] = np.array([one.values(cells) for one, cells in pairs], object).T
            fields["columns"] = [column.name for column in columns]
        hidden = {"form", "has_shares"}
        return {name: one for name, one in fields.items() if name not in hidden and one is not None}

    def clamped(self) -> Self | None:
        """The case with its budget or batch cut to fit its rows. None if they are too few."""
        return self if len(self.X) >= 2 else None


def vector(values: ArrayLike | None) -> Any:
    """A field of whole numbers such as classes, or of floats. None stays None."""
    if values is None:
        return None
    return floats(values) if np.asarray(values).dtype.kind == "f" else ints(values)


def by_value_if_given(array: NDArray[Any] | None) -> object:
    return None if array is None else by_value(array)
