"""The field loop: the reinforcement regime, with a person as the oracle."""

import csv
import io
import re
from typing import Any, Literal

import numpy as np
from attrs import field, frozen

from labelbudget.regimes.pool import Pool
from labelbudget.regimes.scout import Scout
from labelbudget.report.sections import Section
from labelbudget.report.shown import Shown
from labelbudget.tables import Encoder, Table, plain, read_table
from labelspec.fields import UNKNOWN, Floats, Ints, is_whole, require
from labelspec.regimes import Reinforcement
from labelspec.text import counted, quoted

_FORMULA = re.compile(r"(?![+-]?[0-9.]+$)\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")


@frozen(repr=False)
class Visits(Shown):
    """Whom to visit, best first."""

    id_name: str
    ids: tuple[str, ...]
    rows: tuple[int, ...]
    """Positions in the table."""
    scores: tuple[float | None, ...]
    """For ranking, from 0 to 1. None while the labels so far give nothing to rank by."""
    summary: str
    notes: tuple[str, ...] = field(eq=False)

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self._header(), it, strict=True)) for it in self._pairs()]

    def sections(self) -> list[Section]:
        rows = [(id, "" if score is None else f"{score:.4f}") for id, score in self._pairs()]
        return [Section("Visit next", self._header(), rows, self.summary)]

    def to_csv(self) -> str:
        """A cell that a spreadsheet would run as a formula gets an apostrophe in front."""
        table = self.sections()[0]
        rows = [
            ["'" * bool(_FORMULA.match(cell)) + cell for cell in map(plain, row)]
            for row in (table.header, *table.rows)
        ]
        # Where spreadsheets part cells at semicolons, an unquoted one would start a new cell.
        quoting: Any = csv.QUOTE_ALL if any(";" in row[0] for row in rows) else csv.QUOTE_MINIMAL
        text = io.StringIO()
        csv.writer(text, lineterminator="\n", quoting=quoting).writerows(rows)
        return text.getvalue()

    def _header(self) -> tuple[str, str]:
        return self.id_name, "visit_score" if self.id_name == "score" else "score"

    def _pairs(self) -> list[tuple[str, float | None]]:
        return list(zip(self.ids, self.scores, strict=True))


def choose(
    features: Floats, labels: Ints, count: int, seed: int, regime: Reinforcement
) -> tuple[Ints, Floats | None]:
    """One round of the regime. `labels` is UNKNOWN for each row not yet visited."""
    visited = np.flatnonzero(labels != UNKNOWN)
    count = min(count, len(labels) - len(visited))
    pool = Pool(features)
    rows, scorer, _ = Scout(regime, pool, seed).choose(visited, labels[visited], count)
    scores = scorer(pool.compact.take(rows)) if scorer else None
    return (rows, None) if scores is None else (rows[np.argsort(-scores)], -np.sort(-scores))


def next_visits(
    data: Any,
    *,
    target: Any = None,
    positive: object = None,
    visits: int = 20,
    seed: int = 0,
    aim: Literal["finds", "accuracy"] = "finds",
    **reading: Any,
) -> Visits:
    """Choose among rows whose target is blank. `reading`, such as `id`, goes to `read_table`."""
    require(is_whole(visits, 1), "visits", "a whole number of at least 1", visits)
    sought = isinstance(data, Table) or positive is not None
    require(sought, "positive", "the target value that counts as a find", positive)
    table = read_table(data, target=target, positive=positive, unvisited=True, **reading)
    regime = Reinforcement(positive=len(table.classes) - 1, aim=aim)
    rows, scores = choose(Encoder.fit(table).transform(table), table.target, visits, seed, regime)
    return Visits(
        table.id_name or "row",
        tuple(map(str, rows if table.ids is None else table.ids[rows])),
        tuple(rows.tolist()),
        (None,) * len(rows) if scores is None else tuple(scores.clip(0, 1).tolist()),
        _summary(table, regime, visits, ranked=scores is not None),
        table.notes,
    )


def _summary(table: Table, regime: Reinforcement, asked: int, ranked: bool) -> str:
    visited, found = np.sum(table.target != UNKNOWN), np.sum(table.target == regime.positive)
    left = len(table) - int(visited)
    lines = [f"Visited so far: {visited:,}, with {found:,} {quoted(table.classes[-1])}."]
    if visited:
        lines[0] += " Visits are targeted, so that is not the population's rate."
    if left < asked:
        lines.append(f"Only {counted(left, 'row')} left to visit, of the {asked:,} asked for.")
    if left and ranked:
        meaning = (
            "how likely a find is" if regime.aim == "finds" else "how much a label would teach"
        )
        lines.append(f"Scores rank rows by {meaning}. They are not probabilities.")
    elif left:
        leaning = ", leaning to unusual rows" if regime.opening == "outlying" else ""
        lines.append(f"Scores need two kinds of outcome, so this list is drawn at random{leaning}.")
    return "\n".join(lines)
