"""`compare`: from a user's table and a few choices to a study."""

import inspect
import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any, Literal

import numpy as np
from attrs import evolve

from labelbudget.holdout import settle
from labelbudget.lesson.subscribers import subscriber_table
from labelbudget.report.sections import as_json
from labelbudget.study.repeat import first_train_rows
from labelbudget.study.results import Study
from labelbudget.study.running import run_study
from labelbudget.tables import OPTIONS, Table, read_table
from labelspec import lesson_data
from labelspec.data import Dataset
from labelspec.fields import InputError, Ints, is_whole, require
from labelspec.learners import KMeans, Learner
from labelspec.regimes import (
    BASELINE,
    Campaign,
    Regime,
    Reinforcement,
    SelfSupervised,
    SemiSupervised,
    Supervised,
    Unsupervised,
)
from labelspec.study import Plan
from labelspec.text import folded, quoted, suggestion

BUDGET, ROUNDS = 120, 6
"""By default a budgeted regime buys so many labels, and a campaign takes so many rounds."""

SHORT_CURVE, LONG_CURVE = (1 / 4, 1 / 2), (1 / 4, 1 / 2, 3 / 2, 2, 3, 4, 6, 8)
"""The further budgets tried, as multiples of the budget: by default, and to choose among them."""

MOST_GUESSES = 400
"""The pseudo-labelled rows that semi-supervised fits on. More cost time, and add no accuracy."""

LARGEST_PRICE = 1e100


def compare(
    data: Any = None,
    *,
    target: Any = None,
    positive: object = None,
    budget: int | None = None,
    repeats: int = 100,
    seed: int = 0,
    aim: Literal["finds", "accuracy"] = "finds",
    clusters: int = 6,
    series: str | Sequence[str] | None = None,
    known: int | None = None,
    rule: str | None = None,
    lowest_first: bool = False,
    learner: Learner | None = None,
    regimes: Iterable[Regime] | None = None,
    budgets: int | Iterable[int] | None = None,
    accuracy: float | None = None,
    cost: float | None = None,
    worth: float | None = None,
    workers: int | None = None,
    **reading: Any,
) -> Study:
    """Run the regimes side by side on a file, a frame, a matrix or, with none, the lesson's data.

    `budget` is 120, or half of train if that is less. `series` names the columns that add the
    self-supervised regime. Campaigns start from `known` positives, and `rule` adds one that visits
    by that column, from its highest unless `lowest_first`. `learner` stands in for every final
    model, and `regimes` replaces the default ones. `accuracy` asks for the fewest labels that
    reach it, and `cost` and `worth` for the net return; either widens the default `budgets`.
    `reading` goes to `read_table`.
    """
    _refuse_unknown(reading)
    _check_goals(accuracy, cost, worth)
    require(workers is None or is_whole(workers, 1), "workers", "at least 1", workers)
    require(budget is None or is_whole(budget, 1), "budget", "a whole number of at least 1", budget)
    require(known is None or is_whole(known), "known", "a whole number of at least 0", known)
    require(rule is not None or not lowest_first, "rule", "given along with lowest_first", rule)
    plan = Plan([BASELINE] if regimes is None else regimes, repeats, seed)
    series = _names(series)
    table = _table(data, target, positive, bool(series), reading)
    table, holding_out = settle(table, plan.held_out, seed)

    train = first_train_rows(table, plan)
    budget = budget or min(BUDGET, math.ceil(len(train) / 2))
    if budgets is None:
        factors = SHORT_CURVE if accuracy is None and cost is None else LONG_CURVE
        budgets = [n for factor in factors if (n := math.ceil(budget * factor)) <= len(train)]
    chosen = [*plan.regimes]
    if regimes is None:
        chosen = _default_regimes(table, budget, aim, KMeans(clusters=clusters), series)
    shared: dict[str, Any] = {"learner": learner, "known_cases": known}
    if regimes is None or positive is not None or isinstance(data, Table):
        shared["positive"] = len(table.classes) - 1  # Where reading has put it.
    chosen = [regime.having(**_given(shared)) for regime in chosen]
    if known or rule is not None:
        search = _search(chosen)
        if rule is not None:
            chosen.append(search.by_rule(_column(table, rule, "the rule"), not lowest_first))
    plan = evolve(plan, regimes=chosen, budgets=budgets)
    _check_fits(plan, table, train, known or 0)

    settings = {
        "target": target if np.isscalar(target) else None, "positive": positive, **reading,
        "budget": budget, "budgets": plan.budgets, "repeats": repeats, "seed": seed, "aim": aim,
        "clusters": clusters, "series": series or None, "known": known, "rule": rule,
        "lowest_first": lowest_first or None, "accuracy": accuracy, "cost": cost, "worth": worth,
        "regimes": None if regimes is None and learner is None else repr(plan.regimes),
    }  # fmt: skip
    return evolve(
        run_study(table, plan, workers),
        holding_out=holding_out,
        settings=as_json(_given(settings)),
        wanted_accuracy=accuracy,
        cost=cost,
        worth=worth,
    )


def _given(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


def _names(columns: object) -> list[str]:
    if columns is None:
        return []
    is_several = isinstance(columns, Iterable) and not isinstance(columns, str)
    return [*map(str, columns)] if is_several else [str(columns)]  # type: ignore[call-overload]


def _refuse_unknown(reading: Iterable[str]) -> None:
    if unknown := [name for name in reading if name not in OPTIONS]:
        hint = suggestion(unknown[0], [*inspect.signature(compare).parameters, *OPTIONS])
        raise InputError(f"compare has no option {quoted(unknown[0])}; {hint}")


def _check_goals(accuracy: Any, cost: Any, worth: Any) -> None:
    is_share = isinstance(accuracy, Real) and 0 < float(accuracy) <= 1
    require(accuracy is None or is_share, "accuracy", "above 0 and at most 1", accuracy)
    require((cost is None) == (worth is None), "cost and worth", "given together", (cost, worth))
    for name, price in _given({"cost": cost, "worth": worth}).items():
        is_price = isinstance(price, Real | Decimal) and 0 <= float(price) <= LARGEST_PRICE
        require(is_price, name, f"a number from 0 to {LARGEST_PRICE:g}", price)


def _check_fits(plan: Plan, table: Table, train: Ints, known: int) -> None:
    if plan.largest_budget > len(train):
        raise InputError(
            f"a budget of {plan.largest_budget:,} is above the pool of {len(train):,} train rows "
            f"({plan.held_out:.0%} of the {len(table):,} rows are held out)"
        )
    for name, sought in plan.campaigns.items():
        classes = f"one of the {len(table.classes)} classes, numbered from 0"
        require(sought < len(table.classes), f"the positive of {name}", classes, sought)
        positives = np.count_nonzero(table.target[train] == sought)
        fewer = f"below the {positives:,} positives in train, so that some are left to find"
        require(not known or known < positives, "known", fewer, known)


def _table(data: Any, target: Any, positive: object, readings: bool, reading: Any) -> Table:
    if data is None:
        unused = _given({"target": target, "positive": positive, **reading})
        require(not unused, "a table", f"given along with {' and '.join(unused)}", data)
        return _subscribers(readings)
    sought = isinstance(data, Table | Dataset) or positive is not None
    require(sought, "positive", "the target value that counts as a find", positive)
    table = read_table(data, target=target, positive=positive, **reading)
    labelled = table.task == "classification" and table.target.min() >= 0
    require(labelled, "the target", "a class for every row", table.target_name)
    return table


def _subscribers(with_readings: bool) -> Table:
    people = subscriber_table()
    names = [*lesson_data.FEATURES, *(lesson_data.READINGS if with_readings else ())]
    features = np.array([people[name] for name in names]).T
    table = Table.of(features, people[lesson_data.TARGET], names, lesson_data.CLASSES)
    return evolve(table, target_name=lesson_data.TARGET)


def _default_regimes(
    table: Table, budget: int, aim: Literal["finds", "accuracy"], k: KMeans, series: Sequence[str]
) -> list[Regime]:
    regimes = [
        Supervised(),
        Unsupervised(clustering=k),
        SemiSupervised(budget=budget, clustering=k, most_guesses=MOST_GUESSES),
        Reinforcement(budget=budget, batch=math.ceil(budget / ROUNDS), aim=aim),
    ]
    if series:
        columns = [_column(table, name, "the series") for name in series]
        regimes.append(SelfSupervised(budget=budget, series=columns))
    return regimes


def _search(regimes: Sequence[Regime]) -> Campaign:
    for regime in regimes:
        if isinstance(regime, Campaign):
            return regime
    raise InputError("known and rule need a search, such as Reinforcement(), among the regimes")


def _column(table: Table, name: object, role: str) -> int:
    """A column whose values have an order, as two levels do."""
    ordered = {one.name: place for place, one in enumerate(table.columns) if len(one.levels) <= 2}
    for spelled, place in ordered.items():
        if folded(spelled) == folded(name):
            return place
    raise InputError(
        f"{role} needs a column in use of numbers, dates or two values, and {quoted(name)} is not "
        f"one; {suggestion(name, ordered)}"
    )
