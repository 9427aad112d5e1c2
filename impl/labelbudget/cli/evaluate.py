import argparse
import json

from labelbudget.cli import report_option, table_options
from labelspec.workflow import Workflow


def declare(parser: argparse.ArgumentParser) -> None:
    table_options.declare(parser)
    option = parser.add_argument
    option("--positive", metavar="VALUE", help="the class sought (default: the last in order)")
    option("--task", choices=["classification", "regression"], help="default: from the target")
    option(
        "--technique",
        dest="techniques",
        metavar="NAME",
        action="append",
        help="baseline, linear or tree:DEPTH[:MIN_SIZE]; repeatable (default: several of these)",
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
    option("--json", action="store_true", help="print the result as JSON")
    report_option.declare(parser)


def run(options: argparse.Namespace) -> None:
    from labelbudget.evaluation.workflow import CHOICES, READING, evaluate
    from labelbudget.report.sections import as_text

    given = {name: it for name, it in vars(options).items() if it not in (None, [])}
    choices, reading = (
        {it: given[it] for it in names if it in given} for names in (CHOICES, READING)
    )
    Workflow(**choices)  # Refuses a bad choice before a long file is read.
    report_option.check(options)
    result = evaluate(table_options.read(options, task=options.task), **reading, **choices)
    if options.json:
        print(json.dumps(result.to_json(), indent=2))
    else:  # The first section, on how the table was read, has gone to stderr already.
        print(as_text(result.sections()[1:]))
    report_option.write(options, result)
