"""The lesson's profile passes a sound implementation that is not ours, and catches its faults."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

import labelminimal
from labelcheck import check, parametrize_with_laws
from lesson import outside
from lesson.faults import FAULTS


@parametrize_with_laws(labelminimal, "implementation", profile="lesson", workers=0)
def test_the_minimal_implementation(law):
    law()


def test_a_sound_outside_implementation_needs_no_waiver(command):
    code, out, _ = command(
        "check", outside.__file__, "--as", "implementation", "--profile", "lesson"
    )
    assert code == 0, out


def test_beyond_the_profile_it_is_unchecked_but_not_violated():
    report = check(outside, "implementation", examples=10, shrink=False)
    assert report.violated == []
    assert report["unbought_labels_change_nothing"].coverage["Reinforcement"] >= 10


def planted(fault, folder):
    old, new, _ = FAULTS[fault]
    source = Path(outside.__file__).read_text()
    assert source.count(old) == 1
    (file := folder / "planted.py").write_text(source.replace(old, new))
    return file


def verdict_on(fault, law, folder, **options):
    subject = str(planted(fault, folder))
    if law == "same_outcome_in_another_process":
        return check(subject, "implementation", profile="lesson", only=[law], **options)[law]
    loaded = SimpleNamespace(**runpy.run_path(subject))
    return check(loaded, "implementation", profile="lesson", only=[law], workers=0, **options)[law]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_caught(fault, tmp_path):
    verdict = verdict_on(fault, FAULTS[fault][-1], tmp_path, shrink=False)
    assert verdict.status == "violated"
    assert not verdict.failure.is_crash, verdict.failure.error


def test_a_failure_names_the_figure(tmp_path):
    fault, law = "campaign ties go to the highest", "the_lessons_figures_are_reproduced"
    evidence = verdict_on(fault, law, tmp_path).failure.evidence
    assert evidence["figure"] == "positives found after each round"


def test_a_campaigns_failure_shrinks_to_a_handful_of_rows(tmp_path):
    verdict = verdict_on("last round overspends", "a_regime_pays_its_price", tmp_path)
    assert verdict.failure.case.split.dataset.features.size <= 6
