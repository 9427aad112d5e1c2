"""`compare`: from a user's table and a few choices to a study."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from attrs import evolve

from labelbudget.lesson.subscribers import subscriber_table
from labelbudget.regimes.splitting import held_out_rows
from labelbudget.report.sections import as_json
from labelbudget.study.results import Study
from labelbudget.study.running import run_study
from labelbudget.tables import Table, read_table
from labelspec.data import Dataset
from labelspec.fields import InputError, is_whole, require
from labelspec.learners import KMeans, Learner
from labelspec.lesson_data import CLASSES, FEATURES, READINGS
from labelspec.regimes import (
    Regime,
    Reinforcement,
    SelfSupervised,
    SemiSupervised,
    Supervised,
    Unsupervised,
)
from labelspec.study import HELD_OUT, Plan
from labelspec.text import folded, quoted, suggestion

BUDGET, ROUNDS = 120, 6

_SHORT_CURVE, _LONG_CURVE = (1 / 4, 1 / 2), (1 / 4, 1 / 2, 3 / 2, 2, 3, 4, 6, 8)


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
    series: Sequence[str] = (),
    learner: Learner | None = None,
    regimes: Iterable[Regime] | None = None,
    budgets: Iterable[int] | None = None,
    accuracy: float | None = None,
    cost: float | None = None,
    worth: float | None = None,
    workers: int | None = None,
    **reading: Any,
) -> Study:
    """Run the regimes side by side on a file, a frame, a matrix or, with none, the lesson's data.

    `budget` is 120, or half of train if that is less. `series` names the columns that add the
    self-supervised regime. `learner` stands in for every final model, and `regimes` replaces the
    regimes altogether. `accuracy` asks for the fewest labels that reach it, and `cost` and `worth`
    for the net return; either widens the default `budgets`. `reading` goes to `read_table`.
    """
    series = (series,) if isinstance(series, str) else tuple(series)
    accuracy, cost, worth = (None if it is None else float(it) for it in (accuracy, cost, worth))
    require(accuracy is None or 0 < accuracy <= 1, "accuracy", "above 0 and at most 1", accuracy)
    require((cost is None) == (worth is None), "cost and worth", "given together", (cost, worth))
    for name, price in {"cost": cost, "worth": worth}.items():
        require(price is None or 0 <= price <= 1e100, name, "from 0 to 1e100", price)
    table = _table(data, target, positive, bool(series), reading)
    train = len(table) - held_out_rows(len(table), HELD_OUT)
    budget = min(BUDGET, math.ceil(train / 2)) if budget is None else budget
    require(is_whole(budget, 1), "budget", "a whole number of at least 1", budget)
    if budgets is None:
        factors = _SHORT_CURVE if accuracy is None and cost is None else _LONG_CURVE
        budgets = [n for factor in factors if (n := math.ceil(budget * factor)) <= train]
    own = regimes is not None or learner is not None
    if regimes is None:
        regimes = _regimes(table, budget, aim, KMeans(clusters=clusters), series)
    if learner is not None:
        regimes = [_with_learner(regime, learner) for regime in regimes]
    plan = Plan(regimes, repeats, seed, budgets=budgets)
    most = max(*plan.budgets, *(getattr(it, "budget", None) or 0 for it in plan.regimes), 0)
    if most > train:
        raise InputError(
            f"a budget of {most:,} is above the pool of {train:,} train rows "
            f"({plan.held_out:.0%} of the {len(table):,} rows are held out)"
        )
    settings = {
        "target": target if np.isscalar(target) else None, "positive": positive, **reading,
        "budget": budget, "budgets": plan.budgets, "repeats": repeats, "seed": seed, "aim": aim,
        "clusters": clusters, "series": series or None, "accuracy": accuracy, "cost": cost,
        "worth": worth, "regimes": repr(plan.regimes) if own else None,
    }  # fmt: skip
    return evolve(
        run_study(table, plan, workers),
        settings=as_json({name: it for name, it in settings.items() if it is not None}),
        wanted_accuracy=accuracy,
        cost=cost,
        worth=worth,
    )


def _table(data: Any, target: Any, positive: object, series: bool, reading: Any) -> Table:
    if data is None:
        given = {"target": target, "positive": positive, **reading}
        unused = [name for name, value in given.items() if value is not None]
        require(not unused, "a table", f"given along with {' and '.join(unused)}", data)
        people, names = subscriber_table(), (*FEATURES, *READINGS * series)
        return Table.of(np.array([people[n] for n in names]).T, people["suspicion"], names, CLASSES)
    if isinstance(data, Dataset):
        return Table.from_dataset(data)
    sought = isinstance(data, Table) or positive is not None
    require(sought, "positive", "the target value that counts as a find", positive)
    table = read_table(data, target=target, positive=positive, **reading)
    labelled = table.task == "classification" and table.target.min() >= 0
    require(labelled, "the target", "a class for every row", table.target_name)
    return table


def _regimes(
    table: Table, budget: int, aim: Literal["finds", "accuracy"], k: KMeans, series: Sequence[str]
) -> list[Regime]:
    batch, positive = math.ceil(budget / ROUNDS), len(table.classes) - 1
    regimes = [
        Supervised(),
        Unsupervised(clustering=k),
        SemiSupervised(budget=budget, clustering=k),
        Reinforcement(budget=budget, batch=batch, positive=positive, aim=aim),
    ]
    if series:
        regimes.append(SelfSupervised(budget=budget, series=[_column(table, n) for n in series]))
    return regimes


def _with_learner(regime: Any, learner: Learner) -> Any:
    return evolve(regime, learner=learner) if hasattr(regime, "learner") else regime


def _column(table: Table, name: str) -> int:
    numbers = {it.name: place for place, it in enumerate(table.columns) if it.kind != "category"}
    for known, place in numbers.items():
        if folded(known) == folded(name):
            return place
    hint = suggestion(name, numbers)
    raise InputError(
        f"the series needs number columns in use, and {quoted(name)} is not one; {hint}"
    )
