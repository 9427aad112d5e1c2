"""The laws find real faults unaided. If a library mends one, drop it here and in docs/peers.md."""

import pytest

from checking import check_here as check
from peers import activeml, modal

REPEATS = "query_never_repeats_a_row"


@pytest.mark.parametrize(
    ("library", "name", "law"),
    [
        (activeml, "Badge", REPEATS),
        (activeml, "BatchBALD", REPEATS),
        (activeml, "TypiClust", "query_answers"),
        (activeml, "Clue", "query_repeats_with_its_seed"),
        (modal, "uncertainty_batch_sampling", REPEATS),
    ],
)
def test_a_known_fault_is_found(library, name, law):
    assert check(library.STRATEGIES[name], "query", only=[law], shrink=False).violated == [law]


@pytest.mark.parametrize(
    ("library", "name"), [(activeml, "UncertaintySampling"), (modal, "margin_sampling")]
)
def test_a_sound_strategy_passes(library, name):
    report = check(library.STRATEGIES[name], "query", examples=20)
    assert report.ok, report
