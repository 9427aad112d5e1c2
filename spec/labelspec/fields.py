"""The kinds of field that records are made of, and the error for a value that does not fit."""

import sys
from collections.abc import Callable
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Validator = Callable[[Any, "attrs.Attribute[Any]", Any], None]

UNKNOWN = -1
"""Stands where a row's class is not known."""


class InputError(ValueError):
    """What was asked cannot be done with this input. The message names the cause."""


def require(holds: object, name: str, requirement: str, value: object) -> None:
    """Refuse a value, naming it, what it must be and what it is."""
    if not holds:
        raise InputError(f"{name} must be {requirement}, got {value!r}")


def must_be(requirement: str, test: Callable[[Any], object]) -> Validator:
    def validate(record: Any, field: "attrs.Attribute[Any]", value: Any) -> None:
        with suppress(TypeError, ValueError):  # A value of the wrong type may not even compare.
            if test(value):
                return
        require(False, f"{type(record).__name__}.{field.name}", requirement, value)

    return validate


def is_whole(value: object, least: int = 0) -> bool:
    return isinstance(value, int | Integral) and not isinstance(value, bool) and int(value) >= least


def whole(least: int) -> Validator:
    return must_be(f"a whole number of at least {least}", lambda value: is_whole(value, least))


def number_from(least: float, most: float = sys.float_info.max) -> Validator:
    span = f"of at least {least}" if most == sys.float_info.max else f"from {least} to {most}"
    return must_be(
        f"a number {span}", lambda value: isinstance(value, Real) and least <= float(value) <= most
    )


def finite(dimensions: int) -> Validator:
    return must_be(
        f"a {dimensions}-dimensional array of finite numbers",
        lambda array: array.ndim == dimensions and np.isfinite(array).all(),
    )


def vector_from(least: int) -> Validator:
    return must_be(
        f"a vector of whole numbers of at least {least}",
        lambda array: array.ndim == 1 and (not array.size or array.min() >= least),
    )


def _sealed(array: NDArray[Any]) -> NDArray[Any]:
    """A column-major copy over immutable bytes, which not even `setflags` can make writable."""
    if isinstance(array.base, bytes) and array.flags.f_contiguous:
        return array
    return np.ndarray(array.shape, array.dtype, array.tobytes("F"), order="F")


def floats(values: ArrayLike) -> Floats:
    return _sealed(np.asarray(values, dtype=np.float64))


def ints(values: ArrayLike) -> Ints:
    array = np.asarray(values)
    exact = array.dtype.kind in "biu" or (array.dtype.kind == "f" and (array % 1 == 0).all())
    require(exact, "rows and classes", "whole numbers", values)
    return _sealed(array.astype(np.int64, copy=False))


def by_value(array: NDArray[Any]) -> tuple[tuple[int, ...], bytes]:
    """The key by which an array field is compared and hashed. Adding 0 makes -0.0 equal 0.0."""
    return array.shape, (array + 0).tobytes()
