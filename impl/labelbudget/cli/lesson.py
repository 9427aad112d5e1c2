import argparse

from labelspec.lesson import SEED


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=SEED, help="default: the published figures'")


def run(options: argparse.Namespace) -> None:
    from labelbudget.lesson import run_lesson

    print(run_lesson(options.seed))
