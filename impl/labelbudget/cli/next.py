import argparse
import sys

from labelbudget.cli import report_option, table_options

_PASSED_ON = (
    "visits", "audit", "reasons", "seed", "aim", "worksheet", "none_removed", "rule",
    "lowest_first", "cost", "worth",
)  # fmt: skip


def declare(parser: argparse.ArgumentParser) -> None:
    table_options.declare(parser, id_required=True)
    add = parser.add_argument
    add("--positive", metavar="VALUE", required=True, help="the target value that is a find")
    add("--visits", metavar="N", type=int, default=20, help="how many to list (default: 20)")
    add("--worksheet", metavar="FILE", help="also write the list as a new .csv or .xlsx to fill in")
    add("--audit", metavar="N", type=int, default=0, help="how many of them are a uniform sample")
    add("--none-removed", action="store_true", help="no visited row has left the table")
    add("--reasons", action="store_true", help="say which cells raised each row's score")
    add("--group", metavar="COL", help="the rows' entity: listed once, and not after a find")
    add("--rule", metavar="COL", help="start from the rows with the highest values of this column")
    add("--lowest-first", action="store_true", help="the rule starts from its lowest values")
    add("--cost", metavar="AMOUNT", type=float, help="of a visit, to tell if the round will pay")
    add("--worth", metavar="AMOUNT", type=float, help="of a find, for the same")
    add("--seed", metavar="S", type=int, default=0, help="settles the random choices (default: 0)")
    add("--aim", choices=["finds", "accuracy"], default="finds", help="what the visits are for")
    report_option.declare(parser)


def run(options: argparse.Namespace) -> None:
    from labelbudget.fieldwork.visits import next_visits

    report_option.check(options)
    asked = {name: getattr(options, name) for name in _PASSED_ON}
    visits = next_visits(options.file, **table_options.given(options), **asked)
    print(*visits.notes, visits.summary, sep="\n", file=sys.stderr)
    print(visits.to_csv(), end="")
    report_option.write(options, visits)
