"""Checks a script or a notebook by running it.

running/   makes one confined run of the file
watching/  turns that run into events, and alters it as an `Intervention` says
judging/   decides which runs to make, and what their differences mean
"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from labelspec.escaping import plain
from labelspec.fields import is_whole, require
from labelspec.kinds.script import ScriptCase

if TYPE_CHECKING:
    from labelcheck.script.running import Runner


def script_case(
    file: Path,
    seconds: float,
    *,
    budget: int | None = None,
    group: str | None = None,
    time: str | None = None,
    independent: bool = False,
    unconfined: bool = False,
) -> ScriptCase:
    """Run the file as often as the laws need. Raises `InputError` if it fails by itself."""
    from labelcheck.script.running import in_worker

    require(budget is None or is_whole(budget, 1), "budget", "a whole number from 1", budget)
    for name, column in {"group": group, "time": time}.items():
        require(column is None or isinstance(column, str), name, "a column's name", column)
        require(not (column and independent), name, "left out if rows are independent", column)
    print(
        plain(f"{Path(file).name} is run several times, with whatever else it does."),
        file=sys.stderr,
    )
    declared = budget, group, time, independent
    return in_worker(_examine, Path(file), seconds, *declared, unconfined=unconfined)


def _examine(runner: "Runner", *declared: object) -> ScriptCase:
    """Imports pandas only in the worker."""
    from labelcheck.script.judging.examining import examine
    from labelcheck.script.records import Declarations

    return examine(runner, Declarations(*declared))  # type: ignore[arg-type]
