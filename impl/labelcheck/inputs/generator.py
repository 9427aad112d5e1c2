"""Generates tables of one form and size: synthetic ones, or samples of the user's."""

from collections.abc import Iterator, Sequence
from importlib.util import find_spec

import numpy as np
from attrs import evolve, frozen

from labelcheck.inputs.table import InputTable
from labelspec.data import Dataset
from labelspec.kinds.forms import Form

SIZES = (1, 7), (1, 30), (5, 30), (16, 7)
"""The sizes that are offered to a subject in turn, as a multiple of the usual rows and a width."""

GROWTH = 5
"""Each sample of a user's table that is offered has this many times the rows of the last."""

ROWS_A_GROUP = 8

TYPICAL_NUMBER = 5000
"""The size of a synthetic numeric target, which no class or share comes near."""


@frozen(kw_only=True)
class TableGenerator:
    rows: int
    """A typical table has from four fifths of this many rows to all of them."""

    width: int = SIZES[0][1]

    shares: tuple[tuple[float, ...], ...] = ((0.5, 0.5),)
    """A typical table's classes have one of these sets of shares. With none, `y` is numbers."""

    has_groups: bool = False
    has_time: bool = False
    form: Form = Form()

    own: InputTable | None = None
    """The user's table, of which every table is then a sample."""

    def typical(self, rng: np.random.Generator) -> InputTable:
        count = int(self.rows * rng.uniform(0.8, 1))
        if self.own:
            return self._finished(self.own.sample(count, rng), "sample", rng)
        shares = self.shares[rng.integers(len(self.shares))] if self.shares else ()
        return self._finished(self._synthetic(count, shares, rng), "typical", rng)

    def corner(self, table: Dataset, rng: np.random.Generator) -> InputTable:
        """An edge case: the drawn table or as small a sample, or one of other classes and signs."""
        is_drawn = rng.random() < 0.5
        if self.own and is_drawn:
            return self._finished(self.own.sample(len(table), rng), "corner", rng)
        if self.own:
            return self._finished(self.own.sample(self.rows, rng).undersampled(rng), "corner", rng)
        if is_drawn:
            y = table.labels if self.shares else table.labels + rng.random(len(table)).round(2)
            return self._finished(InputTable(table.features, y), "corner", rng)
        shares = rng.dirichlet([4] * rng.integers(2, 4)) if self.shares else ()
        rows = self._synthetic(int(self.rows * rng.uniform(0.2, 1)), [*shares], rng)
        return self._finished(
            evolve(rows, X=(rows.X - rows.X.mean(axis=0)).round(2)), "corner", rng
        )

    def _synthetic(
        self, count: int, shares: Sequence[float], rng: np.random.Generator
    ) -> InputTable:
        """Positive columns on several scales. Rows of a group are alike, as are those of a day."""
        causes, groups = rng.normal(size=(count, self.width + 1)), None
        if self.has_time:
            for row in range(1, count):
                causes[row] = 0.7 * causes[row - 1] + 0.7 * causes[row]
        if self.has_groups:
            groups = _groups(count, rng)
            causes = 0.7 * causes + 0.7 * rng.normal(size=causes.shape)[groups]
        weights = np.r_[rng.permutation(0.8 ** np.arange(self.width)), 0.5]  # The last is unseen.
        signal = causes @ (weights * rng.choice([-1, 1], len(weights))) / np.linalg.norm(weights)
        if self.has_time:  # As in forecasting, tomorrow's columns would be worth having.
            signal = 0.4 * signal + 0.7 * np.r_[signal[1:], 0]
        X = (causes - causes.min(axis=0) + 1)[:, :-1] * rng.choice([1, 1, 3, 10], self.width)
        if shares:
            y = np.searchsorted(np.quantile(signal, np.cumsum(shares)[:-1]), signal)
            return InputTable(X.round(2), y, groups=groups)
        return InputTable(X.round(2), (TYPICAL_NUMBER * np.exp(signal / 4)).round(2), groups=groups)

    def _finished(self, rows: InputTable, origin: str, rng: np.random.Generator) -> InputTable:
        if self.has_groups and rows.groups is None:
            rows = evolve(rows, groups=_groups(len(rows), rng))
        if self.has_time and rows.time is None:
            rows = evolve(rows, time=np.arange(len(rows)))
        return evolve(rows, form=evolve(self.form, columns=rows.form.columns, origin=origin))  # type: ignore[arg-type]

    def variants(self, data: Sequence[InputTable]) -> Iterator[list["TableGenerator"]]:
        """For each size in turn, the forms that a subject might take, the likeliest first."""
        if not data:
            targets = dict.fromkeys([self.shares, ()])
            forms = [Form(), *_frames(Form(library="pandas")), *_frames(Form(library="polars"))]
            for times, width in SIZES:
                sized = evolve(self, rows=self.rows * times, width=width)
                yield [evolve(sized, form=form, shares=one) for one in targets for form in forms]
            return
        *frames, matrix = data
        offers = [(frame, form) for frame in frames for form in _frames(frame.form)]
        offers.append((matrix, matrix.form))
        for frame in frames:
            other = "pandas" if frame.form.library == "polars" else "polars"
            offers += [(frame, form) for form in _frames(evolve(frame.form, library=other))]  # type: ignore[arg-type]
        rows = self.rows
        while True:
            # A sample may be a fifth short, so the last size is more than the table has.
            rows = rows if rows < len(data[0]) else max(rows, 2 * len(data[0]))
            yield [
                evolve(self, rows=rows, own=own, form=evolve(form, columns=(), labels=labels))
                for own, form in offers
                for labels in _labellings(form)
            ]
            if rows >= len(data[0]):
                return
            rows *= GROWTH


def _frames(form: Form) -> list[Form]:
    if not find_spec(form.library):
        return []
    if form.library != "pandas":
        return [form]
    with_series = evolve(form, y_is_series=True)
    return [form, with_series, evolve(with_series, keys_are_series=True)]


def _labellings(form: Form) -> list[tuple[object, ...]]:
    """The classes' numbers, then the user's own names for them if those differ."""
    return [()] if form.labels == tuple(range(len(form.labels))) else [(), form.labels]


def _groups(count: int, rng: np.random.Generator) -> np.ndarray:
    """Two groups at least, of uneven sizes, whose rows are scattered."""
    groups = rng.integers(max(2, count // ROWS_A_GROUP), size=count)
    groups[:2] = 0, 1
    return rng.permutation(groups)


def up_to(rng: np.random.Generator, most: int) -> int:
    """A count from 1 to `most`, often at either end."""
    least, highest = [(1, min(most, 4)), (1, most), (1, most), (most, most)][rng.integers(4)]
    return int(rng.integers(least, highest + 1))


def some_seed(rng: np.random.Generator) -> int:
    """Often 0, which code may take for no seed, and small enough to derive further seeds from."""
    return int(rng.integers(2) * rng.integers(10_000))
