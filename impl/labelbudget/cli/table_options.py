"""The options that say which table to read and how, shared by every command that reads one."""

import argparse
import sys
from typing import TYPE_CHECKING, Any

from labelbudget.cli import holdout_options

if TYPE_CHECKING:
    from labelbudget.tables import Table

_ONCE = {
    "sheet": ("NAME", "the workbook's sheet (default: the one that names the target)"),
    "separator": ("CHAR", "what parts the cells, or 'tab' or 'space' (default: as in the file)"),
    "encoding": ("NAME", "of text that is not UTF-8 or UTF-16 (default: windows-1252)"),
    "decimal": ("point|comma", "the decimal mark, where 1,234 could be read either way"),
    "dates": ("day-first|month-first", "the order, where 01/02/2024 could be read either way"),
}
_REPEATED = {
    "drop": ("COL", "leave this column out"),
    "keep": ("COL", "use this column even if it looks like an id or a copy of the target"),
    "blank": ("VALUE", "a target that means 'no label', such as n/a"),
    "skip": ("VALUE", "a target that means 'no label, and not to be listed', such as pending"),
    "outcome": ("VALUE", "a target that is a real class, though it looks like a blank or a typo"),
}


def declare(
    parser: argparse.ArgumentParser,
    *,
    optional: bool = False,
    id_required: bool = False,
    flag: str | None = None,
) -> None:
    """Add FILE, --target, --id and the reading options. --positive is the command's own."""
    kinds = "a CSV, TSV, Excel, Parquet or JSON Lines file"
    if flag:
        parser.add_argument(flag, dest="file", metavar="FILE", help=kinds)
    else:
        parser.add_argument("file", metavar="FILE", nargs="?" if optional else None, help=kinds)
    parser.add_argument("--target", metavar="COL", required=not optional, help="the label column")
    parser.add_argument("--id", metavar="COL", required=id_required, help="the column naming rows")
    summary = "filled-in worksheets of next, whose outcomes count as the target; repeatable"
    parser.add_argument("--results", metavar="FILE", nargs="+", action="extend", help=summary)
    group = parser.add_argument_group("reading the table")
    for name, (metavar, summary) in _REPEATED.items():
        group.add_argument(
            f"--{name}", metavar=metavar, action="append", default=[], help=f"{summary}; repeatable"
        )
    for name, (metavar, summary) in _ONCE.items():
        group.add_argument(f"--{name}", metavar=metavar, help=summary)
    summary = "whether a row names the columns; with none, they are x0, x1, ..."
    group.add_argument("--header", action=argparse.BooleanOptionalAction, help=summary)


def given(options: argparse.Namespace) -> dict[str, Any]:
    """The keywords of `read_table` that the command line sets."""
    names = ["target", "positive", "id", "results", "header", *_REPEATED, *_ONCE]
    values = {name: getattr(options, name, None) for name in (*names, *holdout_options.NAMES)}
    return {name: value for name, value in values.items() if value not in (None, [])}


def read(options: argparse.Namespace, **overrides: Any) -> "Table":
    """Read the table, and say on stderr how. The overrides go to `read_table`."""
    from labelbudget.tables import read_table

    table = read_table(options.file, **given(options) | overrides)
    print(*table.notes, sep="\n", file=sys.stderr)
    return table
