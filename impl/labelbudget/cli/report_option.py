"""--report, shared by the commands that can write a page."""

import argparse
import os
import sys
from typing import TYPE_CHECKING

from labelspec.fields import InputError

if TYPE_CHECKING:
    from labelbudget.report.shown import Shown


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--report", metavar="FILE.html", help="also write a page with charts")


def check(options: argparse.Namespace) -> None:
    """Refuse a bad destination before the work is done, not after."""
    if options.report is not None:
        from labelbudget.report.page import check_destination

        place, table = check_destination(options.report), getattr(options, "file", None)
        if table and place.exists() and os.path.samefile(table, place):
            raise InputError(f"the report would overwrite the input, {table!r}")


def write(options: argparse.Namespace, result: "Shown") -> None:
    if options.report is not None:
        result.save_report(options.report, options.command_line)
        print(f"Wrote {options.report!r}.", file=sys.stderr)
