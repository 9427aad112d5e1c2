"""`labelbudget check`: exit 0 if the laws hold, 1 if one is violated, 2 if it could not tell."""

import argparse
import sys
from contextlib import redirect_stdout
from functools import partial
from typing import get_args

from labelbudget.checks.running import check
from labelbudget.cli import table_options
from labelspec.kind import kinds
from labelspec.kinds.needs import TABLE_NEEDS
from labelspec.law import Profile

_REPEATED = {
    "needs": ("NEED", f"a precondition of the subject: {', '.join(TABLE_NEEDS)}"),
    "waive": ("LAW=REASON", "excuse a law that the subject is known to break"),
    "also": ("LAW", "run this opt-in law too"),
    "only": ("LAW", "run this law and no others"),
    "laws": ("FILE.py", "a file that defines further laws or kinds"),
}


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "subject",
        metavar="FILE.py:NAME",
        nargs="?",
        help="or MODULE[:NAME], or a script's FILE.py or FILE.ipynb (default: our own code)",
    )
    add("--as", dest="kind", metavar="KIND", help=f"{', '.join(kinds())}, or one from --laws")
    for name, (metavar, summary) in _REPEATED.items():
        add(
            f"--{name}", metavar=metavar, action="append", default=[], help=f"{summary}; repeatable"
        )
    add("--examples", metavar="N", type=int, help="cases per law (default: each law's own number)")
    add("--seconds", metavar="S", type=float, help="cut a law's search short, leaving it unchecked")
    add("--timeout", metavar="S", type=float, help="how long one call may take (default: 30)")
    add("--seed", metavar="S", type=int, default=0, help="another seed tries other cases")
    add("--workers", metavar="N", type=int, help="processes (default: one a core; 0: no other)")
    add("--json", action="store_true", help="write each law's verdict, case and reproduction")
    add("--profile", choices=get_args(Profile), help="lesson: only the core laws, on its settings")
    add("--budget", metavar="N", type=int, help="a script's scores may rest on N train labels")
    add(
        "--independent",
        action="store_true",
        default=None,
        help="the rows that a script loads are independent",
    )
    add("--unconfined", action="store_true", help="run a script that the system cannot confine")
    table_options.declare(parser, optional=True, flag="--data")
    add("--group", metavar="COL", help="the column of entities, in --data or a script's table")
    add("--time", metavar="COL", help="the column of moments, likewise")
    add("--task", choices=["classification", "regression"], help="default: as the target looks")
    add("--positive", metavar="VALUE", help="the target's value that becomes the last class")


def run(options: argparse.Namespace) -> int:
    show = None if options.json else partial(print, file=sys.stdout, flush=True)
    with redirect_stdout(sys.stderr):  # A file of laws may print as it loads.
        report = check(
            options.subject,
            options.kind,
            data=options.file,
            laws=options.laws,
            tell=print,
            show=show,
            needs=options.needs,
            waive={law: why for law, _, why in (one.partition("=") for one in options.waive)},
            also=options.also,
            only=options.only,
            examples=options.examples,
            seconds=options.seconds,
            timeout=options.timeout,
            seed=options.seed,
            workers=options.workers,
            profile=options.profile,
            budget=options.budget,
            unconfined=options.unconfined,
            task=options.task,
            **table_options.given(options),
        )
    print(report.to_json() if options.json else report.ending())
    if report.violated:
        return 1
    return 2 if report.unchecked else 0
