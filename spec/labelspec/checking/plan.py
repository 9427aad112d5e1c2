"""From subjects and options to the trials to run, refusing what cannot be checked."""

import inspect
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any, TypedDict

from attrs import fields_dict
from numpy.typing import ArrayLike

from labelspec.checking.needs import Need, precondition
from labelspec.checking.runner import Trial
from labelspec.data import Dataset
from labelspec.fields import InputError, is_whole, require
from labelspec.kinds.cases import PipelineCase, QueryCase, SplitterCase, new_learner
from labelspec.law import KINDS, Law
from labelspec.laws import catalogue, law_named
from labelspec.strategies import datasets, samples
from labelspec.strategies.subjects import USUAL_CASES

Data = Dataset | tuple[ArrayLike, ArrayLike]


class Options(TypedDict, total=False):
    """The keywords that every door takes, besides `data`."""

    needs: Collection[Need]
    """The subject's preconditions: names such as "two-classes", or functions of a case."""

    waive: Mapping[str, str]
    """The laws that the subject is known to break, each with the reason."""

    also: Collection[str]
    """Opt-in laws to run as well."""

    only: Collection[str]
    """Run these laws and no others."""

    examples: int | None
    """How many cases to seek for every law, in place of its own number."""

    seconds: float
    """How long a law may search before it settles for 20 cases."""

    shrink: bool
    """False reports the first failing case as it is, which is quicker."""

    seed: int
    """Another seed tries other cases."""


def plan(
    subjects: Mapping[str, Any],
    *,
    data: Data | None = None,
    needs: Collection[Need] = (),
    waive: Mapping[str, str] = {},
    also: Collection[str] = (),
    only: Collection[str] = (),
    examples: int | None = None,
    seconds: float = 10,
    shrink: bool = True,
    seed: int = 0,
) -> list[Trial]:
    """A trial for each law that applies. `subjects` maps a kind to a subject of that kind."""
    for kind, subject in subjects.items():
        _require_shape(subject, kind)
    for name, values in {"needs": needs, "also": also, "only": only}.items():
        require(not isinstance(values, str), name, "a list", values)
    require(isinstance(waive, Mapping), "waive", "a dict from law to reason", waive)
    require(examples is None or is_whole(examples, 1), "examples", "at least 1", examples)
    require(seconds >= 0, "seconds", "at least 0", seconds)
    for name in [*also, *only, *waive]:
        if (kind := law_named(name).kind) not in subjects:
            raise InputError(f"{name} is a law of the kind {kind}, which is not being checked")
    laws = [
        law
        for law in catalogue().values()
        if law.kind in subjects
        and (law.name in also or (law.name in only if only else not law.opt_in))
    ]
    if not laws:
        raise InputError(f"there are no laws of the kind {' or '.join(subjects)}")
    for name, reason in waive.items():
        require(isinstance(reason, str) and reason.strip(), f"{name}'s waiver", "a reason", reason)
        if law_named(name) not in laws:
            raise InputError(f"{name} is waived, but is not among the laws being run")
    tables = datasets() if data is None else samples(_dataset(data))

    def trial(law: Law) -> Trial:
        cases = (law.cases or USUAL_CASES.get(law.kind, lambda tables: tables))(tables)
        if law.prepare:
            cases = cases.map(law.prepare).filter(lambda case: case is not None)
        tests = [precondition(need, law.kind) for need in needs]
        return Trial(
            law,
            subjects[law.kind],
            cases,
            lambda case: all(test(case) for test in tests),
            waive.get(law.name, ""),
            examples or law.examples,
            seconds,
            shrink,
            seed,
        )

    return [trial(law) for law in laws]


def _dataset(data: Data) -> Dataset:
    is_pair = isinstance(data, tuple) and len(data) == 2
    require(is_pair or isinstance(data, Dataset), "data", "a Dataset or (X, y)", type(data))
    dataset = data if isinstance(data, Dataset) else Dataset(*data)
    require(len(dataset) >= 2, "data", "at least 2 rows", len(dataset))
    return dataset


_FUNCTIONS = {
    "implementation": ("split_rows", "fit_tree", "cluster", "learn", "run"),
    "workflow": ("confusion", "residuals", "decide", "least_squares", "evaluate"),
}


def _require_shape(subject: Any, kind: str) -> None:
    """A subject that could answer no case at all is a mistake in the request, not a violation."""
    require(kind in KINDS, "kind", f"one of {', '.join(KINDS)}", kind)
    calls = {"query": QueryCase, "pipeline": PipelineCase, "splitter": SplitterCase}
    try:
        if kind == "learner":
            learner = new_learner(subject)
            _bind(learner.fit, "X", "y")
            if hasattr(learner, "predict") or "predict" not in dir(type(learner)):
                _bind(learner.predict, "X")  # A stack of models hides it until it is fitted.
        elif kind in calls:
            _bind(subject, *fields_dict(calls[kind]))
        elif lacking := [name for name in _FUNCTIONS.get(kind, ()) if not hasattr(subject, name)]:
            raise AttributeError(f"it has no {', '.join(lacking)}")
    except Exception as error:
        raise InputError(f"the subject is not a {kind} ({error}). {KINDS[kind]}") from error


def _bind(function: Any, *arguments: str) -> None:
    with suppress(ValueError):  # Compiled code may have no signature to read.
        inspect.signature(function, follow_wrapped=False).bind(*arguments)
