"""Compiling inner loops with Numba. They are plain Python, and also run with NUMBA_DISABLE_JIT=1.

Compiled loops do no bounds checks, so callers validate their arguments.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable
from numpy.typing import NDArray

Loop = TypeVar("Loop", bound=Callable[..., Any])

Indices = NDArray[np.uint32]
"""Unsigned, so that Numba skips its test for negative indices."""


def array(dtype: str, dimensions: int = 1, *, written: bool = False) -> Any:
    return numba.types.Array(getattr(numba, dtype), dimensions, "C", readonly=not written)


FEATURES = array("float64", 2), array("int64")
"""The `cells` and `starts` of `Features`."""


class _Notice(event.Listener):  # type: ignore[misc]
    given = False

    def on_start(self, _: object) -> None:
        if not _Notice.given:
            print("labelbudget: compiling the inner loops for this machine...", file=sys.stderr)
        _Notice.given = True

    def on_end(self, _: object) -> None:
        pass


def _cached(loop: Loop, types: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """`njit(types, cache=True)`, but a loop that is in the cache loads without the compiler.

    Numba first imports every implementation that it has, SciPy's linear algebra included, which
    takes a third of our start-up. Machine code needs only its runtime. This uses private names, so
    if they have changed, Numba's own way is taken.
    """
    with suppress(ImportError, AttributeError, TypeError):
        from numba.core.runtime import rtsys

        dispatcher = numba.njit(cache=True, **options)(loop)
        cache = dispatcher._cache
        cache.load_overload = cache._load_overload
        rtsys.initialize(dispatcher.targetctx)
        dispatcher.compile(types)
        dispatcher.disable_compile()
        return dispatcher
    return numba.njit(types, cache=True, **options)(loop)


def compiled(*arguments: Any) -> Callable[[Loop], Loop]:
    """Compile eagerly for these argument types only, so that no input triggers a second compile."""
    types = tuple(
        {bool: numba.boolean, int: numba.int64, float: numba.float64}.get(kind, kind)
        for kind in arguments
    )
    options = {"nogil": True, "error_model": "numpy"}

    def compile_loop(loop: Loop) -> Loop:
        with event.install_listener("numba:compile", _Notice()):
            try:
                try:
                    return cast(Loop, _cached(loop, types, options))
                except (EOFError, UnpicklingError):  # A cache file is truncated.
                    numba.njit(cache=True)(loop).recompile()  # This empties the cache.
                    return cast(Loop, numba.njit(types, cache=True, **options)(loop))
            except (RuntimeError, OSError):  # There is no cache that can be written.
                return cast(Loop, numba.njit(types, **options)(loop))

    return compile_loop


def inlined(part: Loop) -> Loop:
    """A helper that is inlined into a compiled loop of the same file. It allocates no array."""
    return cast(Loop, register_jitable(error_model="numpy", forceinline=True)(part))


def vectorised(part: Loop) -> Loop:
    """A helper whose sums may be reordered, so that they can use SIMD instructions."""
    return cast(Loop, register_jitable(error_model="numpy", fastmath={"reassoc"})(part))
