"""Plots, which later runs leave out."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from labelcheck.script.watching.adapters.call import Call, Callee, Handler
from labelcheck.script.watching.tracing import Tracer

_LIBRARIES = "matplotlib", "seaborn", "plotly", "missingno", "pandas.plotting", "mpl_toolkits"
_LIBRARIES += ("wordcloud", "mlxtend.plotting", "scikitplot", "xgboost.plotting")  # type: ignore[assignment]
_DATA = "matplotlib.image", "matplotlib.dates", "matplotlib.mlab", "matplotlib.cbook", "plotly.data"

MESH_POINTS = 50
"""How many points an axis of a mesh keeps after the first run. Changed rows would widen it."""


def handler(tracer: Tracer, target: Callee) -> Handler | None:
    if target.name in ("pause", "waitforbuttonpress") and target.library == "matplotlib":
        return lambda call: None
    if target.name == "meshgrid" and tracer.plan:
        return _coarse_mesh
    is_plot = target.module.startswith(_LIBRARIES) and not target.module.startswith(_DATA)
    is_plot |= target.library == "sklearn" and (
        target.name == "plot_tree" or "_plot" in target.module
    )
    return _draw if is_plot and target.name != "imread" else None


class Blank:
    """Stands for a figure or a part of one, and puts up with whatever is done to it."""

    def __getattr__(self, name: str) -> "Blank":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def _absorb(self, *arguments: Any, **keywords: Any) -> "Blank":
        return self

    def __exit__(self, *error: object) -> None:
        pass

    __call__ = __getitem__ = __setitem__ = __enter__ = __add__ = __truediv__ = _absorb


def _draw(call: Call) -> Any:
    """The first run notes the shape of the result. A later one gets blanks in that shape."""
    tracer = call.tracer
    if not tracer.plan:
        result = call.run()
        tracer.replay(tracer.step(call.site, "plot"), lambda: _blanked(result))
        return result
    return tracer.replay(tracer.step(call.site, "plot"), Blank)


def _blanked(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return (tuple if isinstance(value, tuple) else list)(map(_blanked, value))
    if isinstance(value, np.ndarray) and value.dtype == object:
        blanks = np.empty(value.shape, object)
        blanks.fill(Blank())
        return blanks
    return value if value is None or isinstance(value, np.ndarray | float | int | str) else Blank()


def _coarse_mesh(call: Call) -> Any:
    call.arguments = [axis[:: 1 + len(axis) // MESH_POINTS] for axis in call.arguments]
    return call.run()
