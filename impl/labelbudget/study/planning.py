"""`compare`: from a user's table and a few choices to a study."""

import inspect
import math
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from attrs import evolve

from labelbudget.holdout import settle
from labelbudget.report.sections import as_json
from labelbudget.study import refusals
from labelbudget.study.repeat import first_train_rows
from labelbudget.study.results import Study
from labelbudget.study.running import run_study
from labelbudget.study.source import table_of
from labelbudget.tables import OPTIONS, Table
from labelcheck.text import check_keywords
from labelspec.fields import InputError, require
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

BUDGET, ROUNDS = 120, 6
"""By default a budgeted regime buys so many labels, and a campaign takes so many rounds."""

SHORT_CURVE, LONG_CURVE = (1 / 4, 1 / 2), (1 / 4, 1 / 2, 3 / 2, 2, 3, 4, 6, 8)
"""The further budgets tried, as multiples of the budget: by default, and to choose among them."""

MOST_GUESSES = 400
"""The most pseudo-labelled rows that semi-supervised fits on. More add time, not accuracy."""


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
    check_keywords(reading, [*inspect.signature(compare).parameters, *OPTIONS], "compare has")
    refusals.check_goals(accuracy, cost, worth)
    refusals.check_count("workers", workers, 1)
    refusals.check_count("budget", budget, 1)
    refusals.check_count("known", known, 0)
    require(rule is not None or not lowest_first, "rule", "given along with lowest_first", rule)
    plan = Plan([BASELINE] if regimes is None else regimes, repeats, seed)
    own = _given(learner=learner, regimes=None if regimes is None else plan.regimes)
    series = _names(series)
    table = table_of(data, _given(target=target, positive=positive, **reading), bool(series))
    table, holding_out = settle(table, plan.held_out, seed)

    train = first_train_rows(table, plan)
    budget = budget or min(BUDGET, math.ceil(len(train) / 2))
    if budgets is None:
        factors = SHORT_CURVE if accuracy is None and cost is None else LONG_CURVE
        budgets = [n for factor in factors if (n := math.ceil(budget * factor)) <= len(train)]
    chosen = [*plan.regimes]
    if regimes is None:
        chosen = _default_regimes(table, budget, aim, KMeans(clusters=clusters), series)
    shared = _given(learner=learner, known_cases=known)
    if regimes is None or positive is not None or isinstance(data, Table):
        shared["positive"] = len(table.classes) - 1  # Where reading has put it.
    chosen = [regime.having(**shared) for regime in chosen]
    if known or rule is not None:
        search = _search(chosen)
        if rule is not None:
            chosen.append(search.by_rule(table.ordered_column(rule, "rule"), not lowest_first))
    plan = evolve(plan, regimes=chosen, budgets=budgets)
    refusals.check_fits(plan, table, train, known)

    settings = _given(
        target=target if np.isscalar(target) else None, positive=positive, **reading,
        budget=budget, budgets=plan.budgets, repeats=repeats, seed=seed, aim=aim,
        clusters=clusters, series=series or None, known=known, rule=rule,
        lowest_first=lowest_first or None, accuracy=accuracy, cost=cost, worth=worth,
    )  # fmt: skip
    return evolve(
        run_study(table, plan, workers),
        holding_out=holding_out,
        settings=as_json(settings) | own,
        wanted_accuracy=accuracy,
        cost=cost,
        worth=worth,
    )


def _given(**settings: Any) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


def _names(columns: object) -> list[str]:
    if isinstance(columns, Iterable) and not isinstance(columns, str):
        return [*map(str, columns)]
    return [] if columns is None else [str(columns)]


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
        columns = [table.ordered_column(name, "series") for name in series]
        regimes.append(SelfSupervised(budget=budget, series=columns))
    return regimes


def _search(regimes: Sequence[Regime]) -> Campaign:
    for regime in regimes:
        if isinstance(regime, Campaign):
            return regime
    raise InputError("known and rule need a search, such as Reinforcement(), among the regimes")
