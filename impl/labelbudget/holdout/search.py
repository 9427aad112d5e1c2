"""Finding the entity or the time by which a table must be held out, when none is declared."""

from labelbudget.holdout.suspects import TIMES, Sort, repeating_ids, suspects
from labelbudget.holdout.trial import Worse, try_out
from labelbudget.learners.streams import MIXING, stream
from labelbudget.tables.declaring import by_group, by_time
from labelbudget.tables.table import Table
from labelspec.fields import Ints

SCREENED = 20_000
"""Columns are screened on at most so many rows."""

TIME_MARGIN = 3
"""If an entity and a time both score worse, the time is taken if it loses so many times more."""


def search(table: Table, train: Ints, seed: int) -> tuple[Table, list[str]]:
    """The table with what was found, and the evidence. Only the targets of `train` are read."""
    screened = train[stream(seed, MIXING).permutation(len(train))[:SCREENED]]
    so_far, evidence = table, []
    if ids := repeating_ids(table, screened):
        so_far = by_group(table, ids)
        evidence.append(f"The ids in {ids.column.name} repeat")
    found = suspects(so_far, screened)

    def worst(*sorts: Sort) -> Worse | None:
        tried = (
            try_out(suspect, so_far, train, seed) for suspect in found if suspect.sort in sorts
        )
        return max(filter(None, tried), key=lambda worse: worse.loss, default=None)

    entity, time = worst("panel") or worst("name") or worst("code"), worst(*TIMES)
    if not (entity or time or ids):
        entity = worst("doubtful")
    for worse in filter(None, [entity, time]):
        evidence.append(
            f"Within train, a quick model has {worse.after} held out by "
            f"{worse.suspect.key.column.name}, and {worse.before} "
            + (f"by {ids.column.name}" if ids else "at random")
        )
    if time and not (entity and time.loss < TIME_MARGIN * entity.loss):
        return by_time(so_far, time.suspect.key), evidence
    return by_group(table, entity.suspect.key) if entity else so_far, evidence
