"""Stateful laws: a Hypothesis state machine as the body of a law."""

from collections.abc import Callable

import hypothesis
from hypothesis.errors import Flaky
from hypothesis.stateful import RuleBasedStateMachine, run_state_machine_as_test

from labelspec.law import UnmetCondition, showing


def search_settings(examples: int) -> hypothesis.settings:
    """Settings that depend on no profile, database or clock."""
    return hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=examples,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
    )


def run_machine(
    make: Callable[[], RuleBasedStateMachine], *, seed: int, runs: int = 3, steps: int = 12
) -> None:
    """Run new machines, each for up to `steps` steps. A failure shows its shortest sequence."""
    settings = hypothesis.settings(search_settings(runs), stateful_step_count=steps)
    try:
        run_state_machine_as_test(hypothesis.seed(seed)(lambda: make()), settings=settings)  # type: ignore[arg-type]
    except (UnmetCondition, NotImplementedError):
        raise
    except Exception as error:
        failure = error.exceptions[0] if isinstance(error, ExceptionGroup) else error
        if isinstance(failure, Flaky):
            raise UnmetCondition("the subject's answers vary by chance") from None
        taken = [note for note in getattr(error, "__notes__", []) if "state." in note]
        with showing(steps="".join(f"\n  {step}" for step in taken if "teardown" not in step)):
            raise failure from None
