import argparse
import json

from attrs import evolve

from labelbudget.cli import holdout_options, report_option, table_options
from labelspec.fields import InputError

_PASSED_ON = (
    "budget", "repeats", "seed", "aim", "clusters", "series", "known", "rule", "lowest_first",
    "budgets", "accuracy", "cost", "worth", "workers",
)  # fmt: skip


def names(text: str) -> list[str]:
    return text.split(",")


def numbers(text: str) -> list[int]:
    return [int(word) for word in names(text)]


def declare(parser: argparse.ArgumentParser) -> None:
    table_options.declare(parser, optional=True)
    holdout_options.declare(parser)
    add = parser.add_argument
    add("--positive", metavar="VALUE", help="the target value that is a find")
    add("--budget", metavar="N", type=int, help="labels each budgeted regime buys (default: 120)")
    add("--repeats", metavar="R", type=int, help="independent splits and draws (default: 100)")
    add("--seed", metavar="S", type=int)
    add("--aim", choices=["finds", "accuracy"], help="what reinforcement's visits are for")
    add("--known", metavar="N", type=int, help="start the search from so many known positives")
    add("--rule", metavar="COL", help="also visit in the order of this column, highest first")
    add("--lowest-first", action="store_true", help="the rule starts from its lowest values")
    add("--clusters", metavar="K", type=int, help="default: 6")
    add("--series", metavar="COL,COL,...", type=names, help="oldest first; adds self-supervised")
    add("--budgets", metavar="N,N,...", type=numbers, help="further budgets to try")
    add("--accuracy", metavar="SHARE", type=float, help="find the fewest labels that reach this")
    add("--cost", metavar="AMOUNT", type=float, help="of a visit, for the net return")
    add("--worth", metavar="AMOUNT", type=float, help="of a find, for the net return")
    add("--workers", metavar="N", type=int, help="repeats run at once (default: all cores)")
    add("--json", action="store_true", help="print JSON in place of tables")
    report_option.declare(parser)


def run(options: argparse.Namespace) -> None:
    reading = table_options.given(options)
    if options.file is None and reading:
        raise InputError(f"--{next(iter(reading)).replace('_', '-')} needs a FILE")
    if options.file is not None and None in (options.target, options.positive):
        raise InputError(
            "a FILE needs --target COL and --positive VALUE; if it has no labels yet, add an "
            "empty column for them, and `labelbudget next` lists the rows to label"
        )
    report_option.check(options)
    table = None if options.file is None else table_options.read(options)

    from labelbudget.study.forking import forking
    from labelbudget.study.planning import compare

    given = {name: value for name in _PASSED_ON if (value := getattr(options, name)) is not None}
    with forking():
        study = compare(table, **given)
    study = evolve(study, settings=reading | study.settings)
    print(json.dumps(study.to_json(), indent=2) if options.json else study)
    report_option.write(options, study)
