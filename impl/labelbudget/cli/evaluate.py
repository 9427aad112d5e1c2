import argparse
import json
import sys

from attrs import evolve

from labelbudget.cli import holdout_options, report_option, table_options
from labelspec.workflow import Workflow

FILE_OPTIONS = "id", "sheet", "separator", "encoding", "header", "decimal", "dates"
"""The reading options that hold for the file to predict, too."""


def declare(parser: argparse.ArgumentParser) -> None:
    table_options.declare(parser)
    holdout_options.declare(parser)
    option = parser.add_argument
    option("--positive", metavar="VALUE", help="the class sought (default: the last in order)")
    option("--task", choices=["classification", "regression"], help="default: from the target")
    option(
        "--technique",
        dest="techniques",
        metavar="NAME",
        action="append",
        help="baseline, linear[:RIDGE], tree:DEPTH[:MIN_SIZE] or committee[:DEPTH]; repeatable",
    )
    option(
        "--held-out",
        metavar="SHARE",
        type=float,
        help="the test rows' share (default: 0.4, or 0.2 from 1,000 rows on)",
    )
    option("--no-stratify", dest="stratify", action="store_false", help="partition blind to class")
    option("--folds", metavar="K", type=int, help="for cross-validation (default: 5)")
    option(
        "--metric",
        choices=["squared-error", "error-rate"],
        help="the loss that picks the winner (default: squared-error, the Brier score for classes)",
    )
    option("--threshold", metavar="T", type=float, help="the least positive score (default: 0.5)")
    option("--seed", metavar="S", type=int, help="default: 0")
    output = parser.add_mutually_exclusive_group().add_argument
    output("--json", action="store_true", help="print the result as JSON")
    output("--predict", metavar="FILE", help="print the winner's predictions for this file, as CSV")
    report_option.declare(parser)


def run(options: argparse.Namespace) -> None:
    from labelbudget.evaluation.wording import READING
    from labelbudget.evaluation.workflow import CHOICES, evaluate
    from labelbudget.report.sections import as_text

    reading, given = table_options.given(options), vars(options)
    choices = {name: given[name] for name in CHOICES if given.get(name) is not None}
    Workflow(**choices)  # Refuses a bad choice before a long file is read.
    report_option.check(options)
    result = evaluate(table_options.read(options, task=options.task), **choices)
    result = evolve(result, reading=reading | result.reading)
    # How the table was read is on stderr already.
    text = as_text(section for section in result.sections() if section.title != READING)
    if options.predict is not None:
        shared = {name: reading[name] for name in FILE_OPTIONS if name in reading}
        listed = result.model.to_csv(options.predict, **shared)
        print(text, file=sys.stderr)
        print(listed, end="")
    else:
        print(json.dumps(result.to_json(), indent=2) if options.json else text)
    report_option.write(options, result)
