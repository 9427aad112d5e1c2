"""Records are valid, immutable and compared by value."""

import copy
import importlib
import pickle
import pkgutil

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import labelspec
from labelbudget import fit_tree
from labelspec import (
    Branch,
    Clustering,
    Committee,
    Dataset,
    InputError,
    KMeans,
    Leaf,
    Ledger,
    Oracle,
    Outcome,
    Reinforcement,
    SelfSupervised,
    SemiSupervised,
    Split,
    Supervised,
    TreeSettings,
    Unsupervised,
)  # fmt: skip
from labelspec import strategies as ours
from labelspec.study import INTERVAL, Plan

TWO = Dataset([[0], [1]], [0, 1])

records = st.one_of(
    ours.datasets(), ours.splits(), ours.tree_settings(), ours.trees(), ours.committees(),
    ours.k_means(), ours.splits().flatmap(ours.regimes), ours.splits().flatmap(ours.plans),
    ours.ledgers(), ours.clusterings(), ours.differences(),
    ours.outcomes(st.just(fit_tree(TWO.features, TWO.labels))),
)  # fmt: skip


@given(records)
def test_a_copy_is_equal_and_as_immutable(record):
    for twin in record, copy.deepcopy(record), pickle.loads(pickle.dumps(record)):
        assert twin == record
        assert hash(twin) == hash(record)
        assert not hasattr(twin, "__dict__")
        for name, value in attrs.asdict(twin, recurse=False).items():
            with pytest.raises(attrs.exceptions.FrozenInstanceError):
                setattr(twin, name, value)
            if isinstance(value, np.ndarray):
                with pytest.raises(ValueError, match="WRITEABLE"):
                    value.setflags(write=True)


def test_arrays_are_not_shared_with_the_caller():
    features = np.zeros((2, 1), order="F")
    dataset = Dataset(features, [0, 1])
    features[0] = 5
    assert dataset == Dataset([[0], [-0.0]], [0, 1]) != Dataset(features, [0, 1])


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: Dataset([[np.nan]], [0]), "Dataset.features"),
        (lambda: Dataset([1, 2], [0, 1]), "Dataset.features"),
        (lambda: Dataset(np.empty((0, 1)), []), "Dataset.features"),
        (lambda: Dataset([[1]], [0, 1]), "Dataset.labels"),
        (lambda: Dataset([[1]], [-1]), "Dataset.labels"),
        (lambda: Dataset([[1]], [0.5]), "whole numbers"),
        (lambda: Dataset([[1, 2]], [0], ["a", "a"]), "Dataset.columns"),
        (lambda: Dataset([[1]], [2], classes=["no", "yes"]), "Dataset.classes"),
        (lambda: Split(TWO, [0, 1], [1]), "exactly once"),
        (lambda: Split(TWO, [0], []), "exactly once"),
        (lambda: Split(TWO, [], [0, 1]), "Split.train"),
        (lambda: TreeSettings(depth=-1), "TreeSettings.depth"),
        (lambda: TreeSettings(min_size=True), "TreeSettings.min_size"),
        (lambda: Branch(0, 1.0, Leaf(1), Leaf(1)), "Branch.right"),
        (lambda: Branch(0, np.inf, Leaf(0), Leaf(1)), "Branch.threshold"),
        (lambda: Committee(linear_weight=2), "Committee.linear_weight"),
        (lambda: KMeans(clusters=0), "KMeans.clusters"),
        (lambda: Supervised(budget=0), "Supervised.budget"),
        (lambda: Supervised(learner="tree"), "Supervised.learner"),
        (lambda: Unsupervised(named_by="luck"), "Unsupervised.named_by"),
        (lambda: SemiSupervised(budget=1.5), "SemiSupervised.budget"),
        (lambda: Reinforcement(batch=0), "Reinforcement.batch"),
        (lambda: SelfSupervised(series=[0]), "two columns"),
        (lambda: SelfSupervised(series=[0, 1], gaps=[1]), "distinct"),
        (lambda: Ledger([3, 3], [0, 0], [2]), "Ledger.rows"),
        (lambda: Ledger([3], [], [1]), "Ledger.labels"),
        (lambda: Ledger([3], [0], [2]), "Ledger.rounds"),
        (lambda: Ledger([3], [0], [1, 0]), "Ledger.rounds"),
        (lambda: Ledger([3, 4], [0, 0], [1]), "Ledger.rounds"),
        (lambda: Oracle([0], -1), "Oracle.budget"),
        (lambda: Oracle([0], 1, known=[1]), "Oracle.known"),
        (lambda: Oracle([0], 1, known=[-1]), "Oracle.known"),
        (lambda: Oracle([0], 1, known=[[0]]), "Oracle.known"),
        (lambda: Clustering([0], [1], [[0], [1]], [1, 1], [0, 0]), "Clustering.members"),
        (lambda: Clustering([0], [0], [[0]], [0], [0]), "Clustering.scale"),
        (lambda: Outcome("model", Ledger()), "Outcome.model"),
        (lambda: Plan([Supervised(), Supervised()]), "Plan.regimes"),
        (lambda: Plan([Supervised()], repeats=0), "Plan.repeats"),
    ],
)
def test_an_invalid_record_cannot_be_built(build, cause):
    with pytest.raises(InputError, match=cause):
        build()


def test_mappings_are_read_only():
    plan = Plan([Reinforcement()])
    for mapping in INTERVAL.label_sway, plan.arms, plan.campaigns, plan.comparisons:
        with pytest.raises(TypeError):
            mapping[next(iter(mapping))] = 9
    assert pickle.loads(pickle.dumps(INTERVAL)) == INTERVAL
    assert hash(copy.deepcopy(plan)) == hash(plan)


def _constants():
    """Each record that a module of the spec holds, and one of each kind that none holds."""
    for module in pkgutil.iter_modules(labelspec.__path__):
        for value in vars(importlib.import_module(f"labelspec.{module.name}")).values():
            yield from value if isinstance(value, tuple) else [value]
    yield from (TWO, Split(TWO, [0], [1]), Ledger(), Plan([Supervised()]), labelspec.Workflow())
    yield from (labelspec.Lean(), labelspec.Presumption(), labelspec.Curiosity(), KMeans())
    yield from (labelspec.Ranking([1], [1]), labelspec.Residuals([1], [1]), labelspec.Linear())
    yield from (labelspec.ConfusionMatrix([[1]]), SelfSupervised(series=[0, 1]), labelspec.Audit())
    yield from (Clustering([0], [1], [[0]], [0], [0]), Reinforcement().by_rule(0), Leaf(0))
    yield from (labelspec.Skill(0, 0, 1), labelspec.Diagnosis(None, None))


EXAMPLES = {
    type(one): one
    for one in _constants()
    if attrs.has(type(one)) and not isinstance(one, labelspec.Kind)
}


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=lambda one: type(one).__name__)
def test_a_wrong_type_is_refused_by_the_name_of_its_field(example):
    for field in attrs.fields(type(example)):
        for wrong in object(), [object()], {object(): object()}:
            with pytest.raises(InputError, match=rf"\.{field.name}\b"):
                attrs.evolve(example, **{field.name: wrong})
