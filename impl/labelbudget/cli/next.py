import argparse
import sys

from labelbudget.cli import table_options


def declare(parser: argparse.ArgumentParser) -> None:
    table_options.declare(parser, id_required=True)
    add = parser.add_argument
    add("--positive", metavar="VALUE", required=True, help="the target value that is a find")
    add("--visits", metavar="N", type=int, default=20, help="how many to list (default: 20)")
    add("--seed", metavar="S", type=int, default=0)
    add("--aim", choices=["finds", "accuracy"], default="finds", help="what the visits are for")


def run(options: argparse.Namespace) -> None:
    from labelbudget.fieldwork.visits import next_visits

    table = table_options.read(options, unvisited=True)
    visits = next_visits(table, visits=options.visits, seed=options.seed, aim=options.aim)
    print(visits.summary, file=sys.stderr)
    print(visits.to_csv(), end="")
