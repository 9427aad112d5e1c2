"""One adapter for each library. Each recognises some calls, and turns them into events."""

from collections.abc import Callable, Iterable
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

from labelcheck.script.records import Site
from labelcheck.script.watching.adapters import (
    active,
    boosters,
    by_hand,
    estimators,
    frames,
    metrics,
    monitors,
    neural,
    parallel,
    plots,
    statsmodels,
    validation,
)
from labelcheck.script.watching.adapters.call import Call, Callee
from labelcheck.script.watching.tracing import Arguments, Tracer

_ADAPTERS = [parallel, frames, metrics, plots, validation, boosters, statsmodels, active, neural]
_ADAPTERS += [estimators]
"""The first that recognises a call handles it."""

_FUNCTIONS = FunctionType | MethodType | BuiltinFunctionType | type


def watched(
    tracer: Tracer, site: Site, function: Any, stay: Callable[[Site], None], receiver: Any = None
) -> Any:
    """The function itself, or one that calls it and records what it does.

    `receiver` is what stands before the dot, which may be a wrapper of the method's own object.
    """
    target = _target(site, function)
    if target.owner is not None and (found := tracer.tags.get(receiver)) and found.node.fits:
        target.owner = receiver
    handler = next(filter(None, (adapter.handler(tracer, target) for adapter in _ADAPTERS)), None)
    handler = handler or frames.fallback(tracer, target)
    if "random" in target.module or target.name == "sample":
        tracer.align(site, "before")
    by_hand.note_call(tracer, site)
    if not handler:
        return function

    def watch(*arguments: Any, **keywords: Any) -> Any:
        call = Call(tracer, target, [*arguments], dict(keywords), rewatch)
        events = len(tracer.recording.fits) + len(tracer.recording.scores)
        try:
            tracer.align(site, "call")
            return handler(call)
        except Exception as error:
            if error is call.error:
                raise
            tracer.recording.unwatched.append(
                f"labelbudget failed to follow the call at {site.place}; please report it"
            )
        finally:
            tracer.align(site, "after")
            if events != len(tracer.recording.fits) + len(tracer.recording.scores):
                stay(site)
        return call.results[-1] if call.results else function(*arguments, **keywords)

    def rewatch(other: Any) -> Any:
        return watched(tracer, site, other, stay)

    return watch


def _target(site: Site, function: Any) -> Callee:
    if isinstance(function, _FUNCTIONS):
        owner = None if isinstance(function, type) else getattr(function, "__self__", None)
        name, module = function.__name__, function.__module__ or type(owner).__module__
    elif type(function).__module__.startswith(("numpy", "_cython", "builtins")):
        owner, name = getattr(function, "__self__", None), site.name
        module = getattr(function, "__module__", None) or type(owner).__module__
    else:
        owner, name, module = function, "__call__", type(function).__module__
    return Callee(site, function, owner, name, str(module))


def looped(tracer: Tracer, site: Site, items: Iterable[Any]) -> Iterable[Any]:
    """The items of a `for` loop, tagged as they come if they are parts of a table."""
    return neural.batches(tracer, site, frames.groups(tracer, site, items))


def follow(tracer: Tracer, site: Site, value: Any, arguments: Arguments) -> Any:
    """Tag the value of any expression, and see whether it is a score."""
    frames.note_changes(tracer, site, arguments)
    value = tracer.derive(site, value, arguments, **frames.role(site))
    neural.note_loader(tracer, site, value)
    validation.note_reported(tracer, site, arguments)
    monitors.note_read(tracer, site, arguments)
    value = by_hand.by_arithmetic(tracer, site, value, arguments)
    return by_hand.by_function(tracer, site, value, arguments)
