"""The lesson's tables, computed for any seed."""

from typing import Any

import numpy as np
from attrs import asdict, frozen

from labelbudget.lesson.draws import Draw
from labelbudget.regimes.scoring import tally
from labelbudget.report.sections import Chart, Curve, Section, matrix_section, settings_section
from labelbudget.report.shown import Shown
from labelspec import lesson as settings
from labelspec.data import Split
from labelspec.fields import Ints
from labelspec.lesson_data import lesson_split
from labelspec.lesson_figures import DECIMALS
from labelspec.lesson_scoring import Scored
from labelspec.outcome import Outcome
from labelspec.regimes import BASELINE


@frozen(repr=False)
class Lesson(Shown):
    seed: int
    split: Split
    baseline: Scored
    budgeted: tuple[Scored, ...]
    """Means over five draws. Train accuracy is on the bought rows here, and nowhere else."""
    clustered: tuple[Scored, ...]
    regimes: dict[str, Scored]
    outcomes: dict[str, Outcome]
    labelled_alone: Scored
    """The semi-supervised regime's control."""
    random_returns: tuple[int, ...]
    """Reinforcement's control: positives among the first rows of its pool, round by round."""
    pseudo_labels_right: tuple[int, int]
    """How many pseudo-labels are right, and out of how many."""

    def title(self) -> str:
        return "Types of learning, on a water utility's subscribers"

    def sections(self) -> list[Section]:
        dataset, scores = self.split.dataset, ("Labels", "Train", "Held-out")

        def gain(row: Scored, over: Scored = self.baseline) -> str:
            return f"{row.held_out - over.held_out:+.{DECIMALS}f}"

        named = self.outcomes["unsupervised"]
        assert named.clustering is not None
        sizes = np.bincount(named.clustering.members)
        right, guessed = self.pseudo_labels_right
        semi, alone = self.regimes["semi-supervised"], self.labelled_alone
        returns = self.outcomes["reinforcement"].returns
        rounds = zip(np.diff(returns, prepend=0), returns, self.random_returns, strict=True)
        return [
            Section(
                f"The lesson, seed {self.seed}",
                note=f"{len(dataset)} subscribers, {len(self.split.train)} train, "
                f"{len(self.split.held_out)} held-out, {dataset.labels.sum()} suspicious.",
            ),
            Section(
                "Supervised",
                (*scores, "Over baseline"),
                [
                    ["baseline", *_cells(self.baseline)[1:], f"{0:.{DECIMALS}f}"],
                    *([*_cells(row), gain(row)] for row in self.budgeted),
                ],
                "Means of five draws; train is scored on the bought rows.",
            ),
            Section(
                "Unsupervised",
                ("Clusters = labels", *scores[1:], "Over baseline"),
                [[*_cells(row), gain(row)] for row in self.clustered],
                f"Sizes at K = {len(sizes)}: {_descending(sizes)}. "
                f"Named suspicious: {_descending(sizes[named.ledger.labels == 1]) or 'none'}.",
            ),
            Section(
                "Semi-supervised",
                ("Fitted on", *scores, "Gain"),
                [
                    ["bought rows alone", *_cells(alone), ""],
                    [f"with {guessed} pseudo-labels", *_cells(semi), gain(semi, alone)],
                ],
                f"Of {guessed} pseudo-labels, {right} are right ({right / guessed:.4f}).",
            ),
            Section(
                "Reinforcement",
                ("Round", "Found", "Running total", "Random visits"),
                [list(map(str, (number, *row))) for number, row in enumerate(rounds, 1)],
                f"Found {returns[-1]}, against {self.random_returns[-1]} by random visits: "
                f"{returns[-1] - self.random_returns[-1]:+d}.",
            ),
            Section(
                "The four regimes",
                ("Regime", *scores),
                [[name, *_cells(row)] for name, row in self.regimes.items()],
                "This is one draw. `labelbudget compare` shows the range over many.",
            ),
            Section("The supervised tree", note=str(self.outcomes["supervised"].model)),
        ]

    def records(self) -> list[dict[str, Any]]:
        tables = {
            "baseline": [self.baseline],
            "supervised, mean of draws": self.budgeted,
            "clusters": self.clustered,
            "bought rows alone": [self.labelled_alone],
            **{name: [row] for name, row in self.regimes.items()},
        }
        return [{"model": name, **asdict(row)} for name, rows in tables.items() for row in rows]

    def charts(self) -> list[Chart]:
        curves = {name: (row,) for name, row in self.regimes.items()} | {
            "supervised": self.budgeted
        }
        accuracy = [
            Curve(name, [row.labels for row in rows], [row.held_out for row in rows])
            for name, rows in curves.items()
        ]
        ends = self.clustered[-1].labels, len(self.split.train)
        accuracy.append(Curve("baseline", ends, [self.baseline.held_out] * 2, style="k:"))
        campaign = self.outcomes["reinforcement"]
        visits = np.cumsum(campaign.ledger.rounds).tolist()
        finds = [
            Curve("reinforcement", visits, campaign.returns.tolist(), style="C3o-"),
            Curve("random", visits, self.random_returns, style="C7o-"),
        ]
        return [
            Chart("Accuracy on this draw", "Labels", "Held-out accuracy", accuracy, log_x=True),
            Chart("Finds on this draw", "Visits", "Found so far", finds),
        ]

    def details(self) -> list[Section]:
        dataset, held_out = self.split.dataset, self.split.held_out
        predicted = self.outcomes["supervised"].model.predict(dataset.features[held_out])
        counts = tally(dataset.labels[held_out], predicted, len(dataset.classes)).counts
        matrix = matrix_section("Its confusion matrix on held-out rows", counts, dataset.classes)
        return [matrix, settings_section({"seed": self.seed})]


def _cells(row: Scored) -> list[str]:
    return [str(row.labels), f"{row.train:.{DECIMALS}f}", f"{row.held_out:.{DECIMALS}f}"]


def _descending(sizes: Ints) -> str:
    return ", ".join(map(str, sorted(sizes, reverse=True)))


def run_lesson(seed: int = settings.SEED) -> Lesson:
    """Generate the subscribers from this seed and run every regime as the lesson does."""
    draw = Draw(lesson_split(seed), seed)
    return Lesson(
        seed,
        draw.split,
        baseline=draw.score(BASELINE),
        budgeted=tuple(map(draw.row, settings.BUDGETED)),
        clustered=tuple(map(draw.score, settings.CLUSTERED)),
        regimes={regime.name: draw.score(regime) for regime in settings.REGIMES},
        outcomes={regime.name: draw.outcome(regime) for regime in settings.REGIMES},
        labelled_alone=draw.score(settings.SEMI_SUPERVISED.control()),
        random_returns=draw.random_returns(),
        pseudo_labels_right=draw.pseudo_labels_right(),
    )
