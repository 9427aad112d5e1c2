"""For each false claim, an example that is worked out afresh. The names are the claims'."""

from typing import NamedTuple

import numpy as np
from attrs import evolve

from labelbudget.learners.tree import fit_tree
from labelbudget.lesson.draws import Draw
from labelbudget.regimes.scoring import confusion, decide
from labelbudget.regimes.steps import run
from labelspec.lesson import BUDGETED, SUPERVISED, UNSUPERVISED
from labelspec.metrics import ConfusionMatrix
from labelspec.regimes import BASELINE
from labelspec.tree import TreeSettings

EXAMPLE = ConfusionMatrix([[55, 3], [9, 33]])


class Counterexample(NamedTuple):
    refutes: bool
    shows: str


def baseline_is_free(draw: Draw) -> Counterexample:
    dataset = draw.split.dataset
    flipped = evolve(draw.split, dataset=evolve(dataset, labels=1 - dataset.labels))
    before, after = (
        dataset.classes[run(BASELINE, split).model.predict(dataset.features)[0]]
        for split in (draw.split, flipped)
    )
    return Counterexample(
        before != after,
        f'It predicts "{before}". With the same features and every label flipped, it predicts '
        f'"{after}".',
    )


def error_rate_is_22(_: Draw) -> Counterexample:
    return Counterexample(
        EXAMPLE.accuracy == 0.88 and EXAMPLE.error_rate != 0.22,
        "With 55 true negatives, 3 false negatives, 9 false positives and 33 true positives, "
        f"accuracy is {EXAMPLE.accuracy:.0%} and the error rate {EXAMPLE.error_rate:.0%}.",
    )


def precision_is_share_right(_: Draw) -> Counterexample:
    return Counterexample(
        EXAMPLE.precision() != EXAMPLE.accuracy,
        f"In the 55/3/9/33 matrix, accuracy is {EXAMPLE.accuracy:.4f} and precision "
        f"{EXAMPLE.precision():.4f}.",
    )


def higher_threshold_misses_fewer(draw: Draw) -> Counterexample:
    split, dataset = draw.split, draw.split.dataset
    tree = fit_tree(split.train_features, split.train_labels, TreeSettings(5, 40))
    scores, truth = tree.shares(dataset.features[split.held_out]), dataset.labels[split.held_out]
    lax, strict = (confusion(truth, decide(scores[:, 1], at)).counts[0, 1] for at in (0.5, 0.65))
    return Counterexample(
        strict > lax,
        f"A tree of depth 5 misses {lax} held-out positives at 0.5, and {strict} at 0.65.",
    )


def large_samples_overfit(draw: Draw) -> Counterexample:
    few, every = draw.row(BUDGETED[0]).gap, draw.row(BUDGETED[-1]).gap
    wider = draw.with_noise(30).row(BUDGETED[0]).gap
    return Counterexample(
        every < few < wider,
        f"Train accuracy is above held-out by {every:.4f} with every label, by {few:.4f} with 30, "
        f"and by {wider:.4f} with 30 labels and 30 more columns of noise.",
    )


def zero_error_proves_overfitting(draw: Draw) -> Counterexample:
    dataset = draw.split.dataset
    has_a_zero = dataset.features[:, dataset.columns.index("zero_readings")] > 0
    separable = evolve(draw.split, dataset=evolve(dataset, labels=has_a_zero))
    tree = Draw(separable, draw.seed).score(SUPERVISED)
    return Counterexample(
        tree.train == tree.held_out == 1,
        "Relabel the subscribers by whether they have a zero reading. The tree scores "
        f"{tree.train:.4f} on train and {tree.held_out:.4f} on held-out rows.",
    )


def training_score_validates(draw: Draw) -> Counterexample:
    shallow = draw.score(SUPERVISED)
    deep = draw.score(evolve(SUPERVISED, learner=TreeSettings(depth=30, min_size=2)))
    return Counterexample(
        deep.train > shallow.train and deep.held_out < shallow.held_out,
        f"A fully grown tree beats the lesson's on train, {deep.train:.4f} to {shallow.train:.4f}, "
        f"and loses to it on held-out rows, {deep.held_out:.4f} to {shallow.held_out:.4f}.",
    )


def only_supervised_goes_on_learning(draw: Draw) -> Counterexample:
    features, changed = draw.split.dataset.features, []
    for regime in (SUPERVISED, UNSUPERVISED):
        model = draw.outcome(regime).model
        before = model.predict(features)
        model.predict(10 * features)
        changed.append(np.count_nonzero(model.predict(features) != before))
    return Counterexample(
        not any(changed),
        f"After being shown {len(features):,} new rows, the tree changes {changed[0]} of its "
        f"earlier answers, and the six clusters change {changed[1]}.",
    )
