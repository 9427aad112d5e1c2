"""Turns the differences between two runs into leaks, each with its line and its remedy."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from attrs import define

from labelcheck.script import tables
from labelcheck.script.judging.differences import Differences
from labelcheck.script.judging.findings import Finding, Remedy
from labelcheck.script.judging.lineage import contributors, culprits, learns_from, moved_rows
from labelcheck.script.judging.sources import LAGS
from labelcheck.script.records import Edit, Recording, Traced
from labelcheck.text import counted
from labelspec.fields import Ints
from labelspec.kinds.script import Leak, Moved, Place

_LAG = re.compile(rf"\b({'|'.join(LAGS)})\b")


@define
class Namer:
    found: Differences

    control: Recording
    """An unchanged run, in which the same tables were hashed as in the changed one."""

    meets_an_encoder: bool = False
    """Whether a difference begins at an encoder, which may only have met new values."""

    def findings(self) -> list[Finding]:
        return [*self._of_tables(), *self._of_filters(), *self._of_own_rows(), *self._of_models()]

    def first_difference(self) -> str:
        each = self.found.each
        return f"the model fitted at {each.fits[-1].place}" if each.fits else "the prediction"

    def _finding(
        self, place: Place, moved: Moved, effect: str, remedy: Remedy, applier: Traced | None = None
    ) -> Finding:
        found = self.found
        detail = (
            f"Changing the {found.changed} of {counted(len(found.rows), 'row')} that "
            f"{found.each.score.place} scores {effect}"
        )
        if applier and f"{applier.site.place} " not in f"{place} {detail} ":
            detail += f", by way of {applier.site.place}"
        return Finding(Leak(place, found.changed, moved, f"{detail}."), found.each, remedy)

    @property
    def _model(self) -> str:
        fits = self.found.each.fits
        return f"the {fits[-1].model} of {fits[-1].place}" if fits else "the model"

    def _of_tables(self) -> Iterator[Finding]:
        found = self.found
        sides: list[tuple[Moved, list[int], Ints, str]] = [
            ("fit", found.fit_inputs[:3], found.train_rows, f"what {self._model} is fitted on"),
            ("other rows", found.other_inputs[:3], found.other_rows, "other held-out rows"),
        ]
        for moved, steps, rows, what in sides:
            named: set[Traced] = set()
            for step in steps:
                causes = culprits(self.control, found.second, step, rows, found.rows)
                for cause, node in causes.items():
                    place = cause.site.place
                    nearby = [cause, node, *(self.control.nodes[it] for it in node.inputs)]
                    is_encoder = any(it.role == "encodes" for it in nearby)
                    self.meets_an_encoder |= is_encoder or "Encoder" in place.code
                    remedy = self._remedy(cause, named)
                    if moved == "other rows" and _LAG.search(place.code):
                        yield self._finding(place, "own row", "moves earlier rows here", remedy)
                    else:
                        yield self._finding(place, moved, f"moves {what}", remedy, node)

    def _remedy(self, node: Traced, named: set[Traced]) -> Remedy:
        """Hide the held-out rows from whatever learned from them on the way to this step."""
        found, first = self.found, self.found.each.first
        if (
            found.sources.is_lagged
            and not found.sources.is_in_order
            and _LAG.search(node.site.place.code)
        ):
            ids = np.union1d(found.each.rows, found.each.fitted)
            return Remedy(order=pd.Series(found.sources.moments(ids), ids))
        learners = [
            it for it in contributors(first, [node.step]) if learns_from(first, it, found.rows)
        ]
        learners = [it for it in learners if it.role != "encodes" or it.step == node.step]
        learners = [it for it in learners if it not in named]
        named.update(learners)
        plain = [it for it in learners if first.nodes[it.inputs[0]].is_table or it.role == "ranks"]
        if (
            not learners
            and found.changed == "features"
            and node.is_table
            and node.site.name.isidentifier()
        ):
            plain = [node]  # One function both learns and applies, as `scale` does.
        is_hidden = bool(plain) and len(plain) == len(learners)
        blanks_labels = found.changed == "labels" and not is_hidden
        return Remedy(frozenset(it.site.id for it in plain), blanks_labels=blanks_labels)

    def _of_filters(self) -> Iterator[Finding]:
        for node, moved in self.found.filters.items():
            effect = "changes which rows are kept here"
            yield self._finding(
                node.site.place, moved, effect, Remedy(unfiltered=frozenset([node.step]))
            )

    def _of_own_rows(self) -> Iterator[Finding]:
        found = self.found
        if not found.own:
            return
        place, remedy = found.each.score.place, Remedy(blanks_labels=True)
        if len(found.own_columns):
            place = self._own_line()
            edit = _unlinking(found.own_columns, is_shifted=bool(_LAG.search(place.code)))
            steps = [*found.inputs, *(fit.inputs[0] for fit in found.each.fits)]
            remedy = Remedy(edits=dict.fromkeys(steps, edit))
        names = found.each.first.nodes[found.inputs[0]].columns if found.inputs else None
        columns = ", ".join(repr(names[at]) for at in found.own_columns[:3]) if names else ""
        through = f", through {columns}" if columns else ""
        yield self._finding(place, "own row", f"moves their own predictions{through}", remedy)

    def _own_line(self) -> Place:
        """Where the label goes into a feature, or else where the features' columns are picked."""
        found, control = self.found, self.control

        def has_moved(node: Traced) -> bool:
            moved = moved_rows(node, found.second.nodes.get(node.step), found.own_rows)
            return moved is None or bool(moved.any())

        path = contributors(control, found.inputs[:1], has_moved)
        labels = {node.step for node in contributors(control, [found.each.score.labels])}
        names = control.nodes[found.each.score.labels].columns
        written = [
            it for it in path if it.written and it.written != names and it.hashes is not None
        ]
        picked = [it for it in path if it.is_table and it.width > 1 and it.step not in labels]
        return (written or picked or path[-1:])[0].site.place

    def _of_models(self) -> Iterator[Finding]:
        found, each = self.found, self.found.each
        for node in found.rankings:
            if not found.fit_inputs:
                effect = f"changes the ranking by which {self._model} gets its columns"
                yield self._finding(
                    self._applied_at(node), "fit", effect, self._remedy(node, set())
                )
        if found.settings and not found.fit_inputs:
            inputs = each.first.nodes[each.fits[-1].step].inputs
            told = contributors(each.first, [it for it in inputs if it not in each.fits[-1].inputs])
            learners = [it for it in told if it.role and learns_from(each.first, it, found.rows)]
            node = learners[0] if learners else each.first.nodes[each.fits[-1].step]
            effect = f"changes the settings of {self._model}"
            yield self._finding(node.site.place, "fit", effect, self._remedy(node, set()))
        if not found.unexplained:
            return
        if found.is_monitored:
            sites = frozenset(each.first.nodes[fit.step].site.id for fit in each.fits)
            effect = "changes the model, which monitors those rows to stop early"
            yield self._finding(each.fits[-1].place, "choice", effect, Remedy(revalidated=sites))
            return
        scored = each.node.inputs[-1]
        causes = culprits(self.control, found.second, scored, found.other_rows, found.rows)
        is_fitted = not each.predicts or found.changed == "labels"
        for node, applier in [*causes.items()][:1] or [(each.node, each.node)]:
            effect = "moves the predictions of other rows"
            moved: Moved = "fit" if is_fitted else "other rows"
            remedy = (
                Remedy(blanks_labels=True)
                if found.changed == "labels"
                else self._remedy(node, set())
            )
            yield self._finding(node.site.place, moved, effect, remedy, applier)

    def _applied_at(self, ranking: Traced) -> Place:
        """Where the data is first cut to the columns that a ranking picks."""
        each, made = self.found.each, {ranking.step}
        for node in each.ancestors:
            if made & {*node.inputs}:
                if node.is_table and np.isin(each.fitted[:1], node.ids).all():
                    is_transformed = "transform" in node.site.name
                    return (ranking if is_transformed else node).site.place
                made.add(node.step)
        return ranking.site.place


def _unlinking(columns: Ints, is_shifted: bool) -> Edit:
    """Give each row the previous row's values in these columns, or else any other row's."""

    def unlinked(table: Any, ids: Ints) -> Any:
        rows = np.arange(len(ids))
        order = (rows - 1).clip(min=0) if is_shifted else np.random.default_rng(0).permutation(rows)
        return tables.with_columns(
            table, {at: tables.column_of(table, at)[order] for at in columns}
        )

    return unlinked
