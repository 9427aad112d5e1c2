"""Measuring every claim, and writing the result as a Markdown page."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import get_args

import numpy as np
from numpy.typing import NDArray
from tabulate import tabulate

from labelbudget.lesson import counterexamples, tendencies
from labelbudget.lesson.draws import MOST_DRAWS, STRIDE, Afresh, Draw, published, redrawn
from labelbudget.report.progress import with_progress
from labelspec.claims import CLAIMS, CONCLUSIONS, DRAWS, RULES_OF_THUMB, Claim
from labelspec.fields import Floats, is_whole, require
from labelspec.lesson import SEED

TENDENCIES = tuple(claim for claim in CLAIMS if claim.standing == "tendency")

_OPENING = """\
# Claims, tested

`labelbudget lesson` shows one draw. This page says how far each conclusion from it, and each rule
of thumb about supervised learning, holds beyond that draw. Six clusters, for instance, beat the
baseline on the published draw and lose to it on {losses:.0%} of the draws with new labels.
`labelbudget claims` prints the page.

- A **law** holds on every case. `labelbudget laws NAME` shows it.
- A **tendency** holds in some share of independent draws, which may be a small one.
- A **false** claim has a counterexample, worked out on the published draw and run as a test.

Each tendency is measured with the lesson's own settings on {draws:,} draws, in two ways:

| Column | Drawn afresh | Kept |
| --- | --- | --- |
| New labels | which rows are bought, the first centres, the resamples | the published subscribers and split |
| New population | all of those, the subscribers and the split | only the process that generates them |

A cell gives the share of draws in which the claim holds and, in brackets, the share in which the
opposite does. The rest are ties. A share is good to about {error:.0f} points either way, at worst.
A tree on every label has no purchase to redraw, so new labels leave it as it is.

Draw k has the seed {seed} + {stride:,} k, so that no two draws share a random stream.
`labelbudget lesson --seed {first}` shows the first new population. As in the lesson, a score
at a budget of 30, 60, 150 or 400 labels is the mean of five purchases."""  # noqa: E501


def differences(draw: Draw) -> Floats:
    """Each tendency's difference, rounded so that equal scores tie however they were added up."""
    return np.array([round(getattr(tendencies, claim.name)(draw), 12) for claim in TENDENCIES])


def holds(claim: Claim, difference: Floats) -> NDArray[np.bool_]:
    return difference >= 0 if claim.ties_hold else difference > 0


def measure(draws: int, afresh: Afresh) -> Floats:
    """Draws by tendencies: their differences."""
    fits = is_whole(draws, 1) and draws <= MOST_DRAWS
    require(fits, "draws", f"a whole number from 1 to {MOST_DRAWS:,}", draws)
    lesson = published()
    numbers = with_progress(range(1, draws + 1), draws, "draw")
    return np.array([differences(redrawn(number, afresh, lesson)) for number in numbers])


def page(draws: int = DRAWS) -> str:
    """The page, with each tendency measured on so many draws of each kind."""
    lesson, measured = published(), [measure(draws, afresh) for afresh in get_args(Afresh)]
    cells = {
        claim: [
            "holds" if holds(claim, difference) else "fails",
            *(_shares(claim, sample[:, place]) for sample in measured),
        ]
        for place, (claim, difference) in enumerate(
            zip(TENDENCIES, differences(lesson), strict=True)
        )
    }
    six = [claim.name for claim in TENDENCIES].index("six_clusters_beat_baseline")
    opening = _OPENING.format(
        losses=np.mean(measured[0][:, six] < 0),
        draws=draws,
        error=100 / math.sqrt(draws),
        seed=SEED,
        stride=STRIDE,
        first=SEED + STRIDE,
    )
    blocks = [opening, "## The lesson's conclusions", *_tables(CONCLUSIONS, cells, lesson)]
    return "\n\n".join([*blocks, "## Rules of thumb", *_tables(RULES_OF_THUMB, cells, lesson)])


def _shares(claim: Claim, sample: Floats) -> str:
    return f"{holds(claim, sample).mean():.1%} ({np.mean(sample < 0):.1%})"


def _tables(claims: Sequence[Claim], cells: dict[Claim, list[str]], lesson: Draw) -> Iterator[str]:
    yield _table(
        ("Tendency", "Published draw", "New labels", "New population"),
        ([claim.says, *cells[claim]] for claim in claims if claim in cells),
    )
    if laws := [[claim.says, f"`{claim.name}`"] for claim in claims if claim.standing == "law"]:
        yield _table(("Law", "Name"), laws)
    yield _table(
        ("False", "In truth", "Counterexample"),
        (_refutation(claim, lesson) for claim in claims if claim.standing == "false"),
    )


def _refutation(claim: Claim, lesson: Draw) -> list[str]:
    truth = f"{claim.truth} Law: `{claim.law}`." if claim.law else claim.truth
    return [claim.says, truth, getattr(counterexamples, claim.name)(lesson).shows]


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return tabulate(rows, header, "github", stralign=None, disable_numparse=True)
