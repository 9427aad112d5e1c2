"""A pipeline's calling convention: X, y and held_out by position, and the rest by name."""

from inspect import BoundArguments, Parameter, Signature, signature
from types import MappingProxyType
from typing import Any

ROLES = MappingProxyType(
    {
        **{role: role for role in ("budget", "seed", "groups", "time")},
        **{"random_state": "seed", "group": "groups", "times": "time"},
    }
)
"""The argument that a parameter of each name gets."""


def named_roles(subject: Any) -> set[str]:
    shape = _signature(subject)
    return {ROLES[name] for name in [*shape.parameters][3:] if name in ROLES} if shape else set()


def bind(
    subject: Any, X: Any, y: Any, held_out: Any, budget: Any, seed: Any, groups: Any, time: Any
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """The arguments of a call. Under other names, the fourth is the budget and the next the seed.

    It raises TypeError if the subject wants more, or has no place for a budget that is given.
    """
    if not (shape := _signature(subject)):
        return (X, y, held_out, *([seed] if budget is None else [budget, seed])), {}
    values = {"budget": budget, "seed": seed, "groups": groups, "time": time}
    given = {role: value for role, value in values.items() if value is not None}
    unnamed = [role for role in ("budget", "seed") if role in given.keys() - named_roles(subject)]
    arguments = dict(shape.bind_partial(X, y, held_out).arguments)
    for place, (name, parameter) in enumerate([*shape.parameters.items()][3:]):
        role = ROLES.get(name)
        is_wanted = parameter.default is Parameter.empty or budget is not None
        is_positional = parameter.kind <= Parameter.POSITIONAL_OR_KEYWORD
        if not role and unnamed and is_wanted and is_positional and place <= (unnamed[0] == "seed"):
            role = unnamed.pop(0)
        if role in given:
            arguments[name] = given[role]
    if "budget" in unnamed:
        raise TypeError("it takes no budget")
    bound = BoundArguments(shape, arguments)
    shape.bind(*bound.args, **bound.kwargs)
    return bound.args, bound.kwargs


def _signature(subject: Any) -> Signature | None:
    """None for compiled code, or for a wrapper that hides the signature of what it wraps."""
    for follow_wrapped in (False, True):
        try:
            shape = signature(subject, follow_wrapped=follow_wrapped)
        except ValueError:
            return None
        if all(one.kind != Parameter.VAR_POSITIONAL for one in shape.parameters.values()):
            return shape
    return None
