"""Each claim has its evidence, and the published page is what the code gives."""

import inspect
import re
from pathlib import Path

import numpy as np
import pytest

from labelbudget.cli import main
from labelbudget.lesson import counterexamples, tendencies
from labelbudget.lesson.claims import TENDENCIES, differences, holds, page
from labelbudget.lesson.draws import published, redrawn
from labelbudget.lesson.figures import run_lesson
from labelspec import lesson
from labelspec.claims import CLAIMS, DRAWS, Claim
from labelspec.fields import InputError
from labelspec.laws import catalogue

PAGE = (Path(__file__).parents[2] / "docs" / "claims.md").read_text(encoding="utf-8")
FALSE = [claim.name for claim in CLAIMS if claim.standing == "false"]
FEW = 100


@pytest.fixture(scope="module")
def short_page():
    return page(FEW)


def test_every_law_that_is_named_exists():
    named = {claim.name if claim.standing == "law" else claim.law for claim in CLAIMS} - {""}
    assert named
    assert named <= catalogue().keys()


@pytest.mark.parametrize(
    ("module", "standing"), [(tendencies, "tendency"), (counterexamples, "false")]
)
def test_claims_and_their_evidence_pair_off(module, standing):
    defined = [
        name
        for name, function in inspect.getmembers(module, inspect.isfunction)
        if function.__module__ == module.__name__ and not name.startswith("_")
    ]
    assert defined == sorted(claim.name for claim in CLAIMS if claim.standing == standing)


@pytest.mark.parametrize("name", FALSE)
def test_the_counterexample_refutes(name):
    example = getattr(counterexamples, name)(published())
    assert example.refutes, example.shows


def test_every_tendency_holds_on_the_published_draw():
    assert all(map(holds, TENDENCIES, differences(published())))


def test_a_new_population_is_the_lesson_at_its_seed():
    draw = redrawn(1, "population", published())
    tables = run_lesson(draw.seed)
    assert tuple(map(draw.row, lesson.BUDGETED)) == tables.budgeted
    for regime in lesson.REGIMES:
        assert draw.accuracy(regime) == tables.regimes[regime.name].held_out
    found = tables.outcomes["reinforcement"].returns[-1]
    assert tendencies.directed_visits_find_more(draw) == found - tables.random_returns[-1]


def test_new_labels_keep_the_split_and_share_no_purchase_order():
    first = published()
    draws = [first, redrawn(1, "labels", first), redrawn(2, "labels", first)]
    assert all(draw.split == first.split for draw in draws)
    ledgers = {
        draw.outcome(lesson.BUDGETED[0], repeat).ledger
        for draw in draws
        for repeat in range(lesson.DRAWS)
    }
    assert len(ledgers) == len(draws) * lesson.DRAWS


def test_the_page_is_current_but_for_its_shares(short_page):
    """If this fails: labelbudget claims > docs/claims.md"""

    def masked(text):
        measured = r"[\d.]+% \([\d.]+%\)|\d+% of the draws|[\d,]+ draws|\d+ points"
        return re.sub(measured, "#", text).strip().splitlines()

    assert masked(PAGE) == masked(short_page)
    assert f"on {DRAWS:,} draws" in PAGE


def test_the_pages_shares_agree_with_fewer_draws(short_page):
    def shares(text):
        return np.array(re.findall(r"([\d.]+)% \(([\d.]+)%\)", text), float) / 100

    stated, measured = shares(PAGE), shares(short_page)
    assert stated.shape == (2 * len(TENDENCIES), 2)
    assert (abs(measured - stated) <= 3.5 * np.sqrt(stated * (1 - stated) / FEW) + 1 / FEW).all()


def test_the_command_prints_the_page(capsys):
    assert main(["claims", "--draws", "2"]) == 0
    assert capsys.readouterr().out == page(2) + "\n"


@pytest.mark.parametrize("draws", ["0", "50000"])
def test_an_impossible_number_of_draws_is_refused(capsys, draws):
    assert main(["claims", "--draws", draws]) == 2
    assert "draws must be" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("standing", "more"),
    [
        ("false", {}),
        ("law", {"truth": "No."}),
        ("tendency", {"law": "some_law"}),
        ("law", {"ties_hold": True}),
        ("rumour", {}),
    ],
)
def test_an_incoherent_claim_cannot_be_built(standing, more):
    with pytest.raises(InputError, match=r"Claim\."):
        Claim("name", standing, "It is so.", **more)
