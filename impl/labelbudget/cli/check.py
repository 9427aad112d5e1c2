"""`labelbudget check`: exit 0 if the laws hold, 1 if one is violated, 2 if it could not tell."""

import argparse

from labelbudget.checks.running import check
from labelbudget.cli import table_options
from labelspec.kind import kinds
from labelspec.kinds.needs import TABLE_NEEDS

_REPEATED = {
    "needs": ("NEED", f"a precondition of the subject: {', '.join(TABLE_NEEDS)}"),
    "waive": ("LAW=REASON", "excuse a law that the subject is known to break"),
    "also": ("LAW", "run this opt-in law too"),
    "only": ("LAW", "run this law and no others"),
    "laws": ("FILE.py", "a file that defines further laws"),
}


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("subject", metavar="FILE.py:NAME", nargs="?", help="what to check (default: our own code)")
    add("--as", dest="kind", metavar="KIND", help=f"{', '.join(kinds())}, or one from --laws")
    for name, (metavar, summary) in _REPEATED.items():
        add(
            f"--{name}", metavar=metavar, action="append", default=[], help=f"{summary}; repeatable"
        )
    add("--examples", metavar="N", type=int, help="cases per law (default: each law's own number)")
    add("--seconds", metavar="S", type=float, default=10, help="when a law settles for 20 cases")
    add("--timeout", metavar="S", type=float, help="how long one call of the subject may take")
    add("--seed", metavar="S", type=int, default=0, help="another seed tries other cases")
    table_options.declare(parser, optional=True, flag="--data")
    add("--positive", metavar="VALUE", help="the target's value that becomes the last class")


def run(options: argparse.Namespace) -> int:
    report = check(
        options.subject,
        options.kind,
        data=table_options.read(options) if options.file else None,
        target=options.target,
        laws=options.laws,
        needs=options.needs,
        waive={law: why for law, _, why in (waiver.partition("=") for waiver in options.waive)},
        also=options.also,
        only=options.only,
        examples=options.examples,
        seconds=options.seconds,
        timeout=options.timeout,
        seed=options.seed,
    )
    print(report)
    return 1 if report.violated else 2 if report.unchecked else 0
