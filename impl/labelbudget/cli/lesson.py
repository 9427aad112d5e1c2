import argparse

from labelbudget.cli import report_option
from labelspec.lesson import SEED


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", metavar="S", type=int, default=SEED, help=f"default: {SEED}")
    report_option.declare(parser)


def run(options: argparse.Namespace) -> None:
    from labelbudget.lesson.figures import run_lesson

    report_option.check(options)
    lesson = run_lesson(options.seed)
    print(lesson)
    report_option.write(options, lesson)
