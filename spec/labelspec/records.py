"""`@record`: an attrs class that is frozen to the bottom, and checked against its annotations."""

from collections.abc import Callable, Mapping
from functools import partial
from numbers import Integral, Real
from types import MappingProxyType, NoneType, UnionType
from typing import TYPE_CHECKING, Any, Literal, Union, get_args, get_origin

import attrs

from labelspec.fields import InputError, must_be

__all__ = ["rebuilt_from_fields", "record"]

_SCALARS: Mapping[object, tuple[str, Callable[[Any], object]]] = MappingProxyType({
    int: ("a whole number", lambda it: isinstance(it, int | Integral) and type(it) is not bool),
    float: ("a number", lambda it: isinstance(it, float | Real) and type(it) is not bool),
    bool: ("True or False", lambda it: isinstance(it, bool)),
    str: ("a string", lambda it: isinstance(it, str)),
    NoneType: ("None", lambda it: it is None),
})  # fmt: skip


def _requirement(annotation: Any) -> tuple[str, Callable[[Any], object]]:
    """What an annotation asks of a value, in words and as a test."""
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if origin in _SCALARS:
        return _SCALARS[origin]
    if origin is Literal:
        return " or ".join(map(repr, arguments)), lambda it: it in arguments
    if origin in (Union, UnionType):
        choices, tests = zip(*map(_requirement, arguments), strict=True)
        return " or ".join(choices), lambda it: any(test(it) for test in tests)
    if origin is tuple and arguments[1:] == (...,):
        each, test = _requirement(arguments[0])
        return f"a tuple, each item {each}", lambda it: isinstance(it, tuple) and all(map(test, it))
    if origin is Mapping:
        (keys, is_key), (values, is_value) = map(_requirement, arguments)
        words = f"a mapping from {keys} to {values}"
        return (
            words,
            lambda it: (
                isinstance(it, Mapping) and all(is_key(key) and is_value(it[key]) for key in it)
            ),
        )
    if origin is Any or not isinstance(origin, type) or getattr(origin, "_is_protocol", False):
        return "any value", lambda it: True  # The field's own validator has to say.
    return f"of the type {origin.__name__}", lambda it: isinstance(it, origin)


def _checked(kind: type, field: "attrs.Attribute[Any]") -> "attrs.Attribute[Any]":
    """The field with its annotation enforced, a mapping made read-only, and errors that name it."""
    if field.inherited:  # type: ignore[attr-defined]
        return field
    if get_origin(field.type) is Mapping and not field.converter:
        field = field.evolve(converter=_read_only, eq_key=lambda it: frozenset(it.items()))
    convert: Any = field.converter
    requirement, test = _requirement(field.type)

    def converted(value: Any) -> Any:
        name = f"{kind.__name__}.{field.name}"
        try:
            return convert(value)
        except (TypeError, ValueError, OverflowError) as error:
            if isinstance(error, InputError) and name in str(error):
                raise
            raise InputError(f"{name} cannot be {value!r:.80}: {error}") from error

    validators = filter(None, [field.validator, must_be(requirement, test)])
    return field.evolve(
        converter=converted if convert else None, validator=attrs.validators.and_(*validators)
    )


def _read_only(mapping: Mapping[Any, Any]) -> Mapping[Any, Any]:
    return MappingProxyType({**mapping})


def rebuilt_from_fields(instance: Any) -> tuple[Any, ...]:
    """A `__reduce__` by which a copy or an unpickled record is validated and sealed afresh."""
    values = attrs.asdict(instance, recurse=False)
    thawed = {name: {**it} for name, it in values.items() if isinstance(it, MappingProxyType)}
    return _rebuild, (type(instance), values | thawed)


def _rebuild(kind: type, values: dict[str, Any]) -> Any:
    return kind(**values)


def _transformed(kind: type, fields: "list[attrs.Attribute[Any]]") -> "list[attrs.Attribute[Any]]":
    kind.__reduce__ = rebuilt_from_fields  # type: ignore[assignment,method-assign]
    return [_checked(kind, field) for field in fields]


if TYPE_CHECKING:  # Type checkers know attrs' own decorator, and no wrapper of it.
    from attrs import frozen as record
else:
    record = partial(attrs.frozen, field_transformer=_transformed)
