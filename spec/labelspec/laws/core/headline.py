"""The four headline invariants."""

import random

import numpy as np
from hypothesis import strategies as st

from labelspec import lesson
from labelspec.kinds.cases import seed_global_generators
from labelspec.kinds.implementation import (
    ClusterCase,
    Implementation,
    RunCase,
    SplitCase,
    clustering_of,
)
from labelspec.law import Cases, Profile, Strata, expect_equal, law
from labelspec.lesson_data import lesson_split
from labelspec.lesson_figures import figures
from labelspec.lesson_scoring import LessonRun
from labelspec.regimes import Unsupervised
from labelspec.strategies.implementation import cluster_cases, run_cases, split_cases


def _all_that_draws(profile: Profile) -> dict[str, Cases]:
    alone = {"split_rows": split_cases, "cluster": cluster_cases().of(profile)["cluster"]}
    return {**run_cases().of(profile), **alone}


@law("implementation", cases=Strata(_all_that_draws), examples=90)
def same_seed_same_outcome(
    subject: Implementation, case: RunCase | SplitCase | ClusterCase
) -> None:
    """The same seed gives the same outcome, whatever the global random state, which is left alone.

    A figure that cannot be computed again cannot be checked.
    """
    seen = []
    for global_seed in (1, 2):
        seed_global_generators(global_seed)
        undisturbed = random.random(), np.random.random()
        seed_global_generators(global_seed)
        seen.append(case.observe(subject))
        expect_equal((random.random(), np.random.random()), undisturbed, of="the next global draws")
    expect_equal(*seen)


@law("implementation", cases=split_cases, examples=60)
def train_and_held_out_cover_the_data(subject: Implementation, case: SplitCase) -> None:
    """Train and held-out are disjoint, and together they hold every row.

    A row on both sides is scored by a model that has seen it.
    """
    train, held_out = case.observe(subject).values()
    expect_equal(sorted({*train} & {*held_out}), [], of="the rows on both sides")
    expect_equal(sorted(train + held_out), [*range(case.rows)], of="the rows on either side")


@law("implementation", cases=run_cases(Unsupervised), examples=40)
def naming_buys_one_label_per_cluster(subject: Implementation, case: RunCase) -> None:
    """Naming K clusters buys exactly K labels, one of a member of each.

    The structure is free, but turning it into a decision is not.
    """
    outcome = case.run(subject)
    named = clustering_of(outcome).members[outcome.ledger.rows]
    clusters = [*range(case.regime.clustering.clusters)]
    expect_equal(sorted(named), clusters, of="the bought rows' clusters")


def _each_regimes_name(_: Profile) -> dict[str, Cases]:
    return {type(it).__name__: lambda _, it=it: st.just(it.name) for it in lesson.REGIMES}  # type: ignore[misc]


@law("implementation", cases=Strata(_each_regimes_name), examples=1)
def the_lessons_figures_are_reproduced(subject: Implementation, regime: str) -> None:
    """With the lesson's data, settings and seed, each regime gives the published figures.

    One wrong draw or tie moves them. They are listed in `labelspec.lesson_figures`.
    """
    run = LessonRun(subject.run, lesson_split(), lesson.SEED)
    for figure in figures(run, regime):
        expect_equal(figure.observed, figure.published, figure=figure.name)
