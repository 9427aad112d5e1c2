"""Compiles the few hot loops. They are plain Python, and also run with NUMBA_DISABLE_JIT=1."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Loop = TypeVar("Loop", bound=Callable[..., Any])


def array(dtype: str, dimensions: int, *, written: bool = False, strided: bool = False) -> Any:
    layout = "A" if strided else "C"
    return numba.types.Array(getattr(numba, dtype), dimensions, layout, readonly=not written)


class _Notice(event.Listener):  # type: ignore[misc]
    given = False

    def on_start(self, _: object) -> None:
        if not _Notice.given:
            print("labelbudget: compiling the inner loops for this machine...", file=sys.stderr)
        _Notice.given = True

    def on_end(self, _: object) -> None:
        pass


def compiled(*arguments: Any) -> Callable[[Loop], Loop]:
    """Compile for these argument types alone, so that no input can set off a second compile."""
    types = tuple({int: numba.int64, float: numba.float64}.get(it, it) for it in arguments)

    def compile_loop(loop: Loop) -> Loop:
        options = {"nogil": True, "error_model": "numpy"}
        with event.install_listener("numba:compile", _Notice()):
            try:
                return cast(Loop, numba.njit(types, cache=True, **options)(loop))
            except RuntimeError:  # Numba found no writable folder for its cache.
                return cast(Loop, numba.njit(types, **options)(loop))

    return compile_loop
