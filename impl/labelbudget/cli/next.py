import argparse
import sys

from labelbudget.cli import table_options


def declare(parser: argparse.ArgumentParser) -> None:
    table_options.declare(parser, id_required=True)
    add = parser.add_argument
    add("--positive", metavar="VALUE", required=True, help="the target value that is a find")
    add("--visits", metavar="N", type=int, default=20, help="how many to list (default: 20)")
    add("--audit", metavar="N", type=int, default=0, help="how many of them are a uniform sample")
    add("--reasons", action="store_true", help="say which cells raised each row's score")
    add("--group", metavar="COL", help="the rows' entity: listed once, and not after a find")
    add("--seed", metavar="S", type=int, default=0, help="keep the same one through a campaign")
    add("--aim", choices=["finds", "accuracy"], default="finds", help="what the visits are for")


def run(options: argparse.Namespace) -> None:
    from labelbudget.fieldwork.visits import next_visits

    asked = {name: getattr(options, name) for name in ("visits", "audit", "reasons", "seed", "aim")}
    visits = next_visits(table_options.read(options, unvisited=True), **asked)
    print(visits.summary, file=sys.stderr)
    print(visits.to_csv(), end="")
