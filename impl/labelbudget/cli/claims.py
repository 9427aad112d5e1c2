import argparse

from labelspec.claims import DRAWS


def declare(parser: argparse.ArgumentParser) -> None:
    summary = f"how many draws each share is taken over (default: {DRAWS})"
    parser.add_argument("--draws", metavar="N", type=int, default=DRAWS, help=summary)


def run(options: argparse.Namespace) -> None:
    from labelbudget.lesson.claims import page

    print(page(options.draws))
