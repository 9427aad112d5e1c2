"""One run of a file, as its observer and its caller see it."""

import ast
import sys
import traceback
from collections.abc import Callable
from types import CodeType, FrameType, ModuleType
from typing import Any, NoReturn, Protocol

from attrs import Factory, define, frozen

from labelcheck.script.running.sources import Source
from labelspec.kinds.script import Place


class Observer(Protocol):
    """Watches a run from inside its process."""

    def start(self, run: "Run", /) -> None:
        """Called once the process is confined, before any of the user's code."""

    def transform(self, tree: ast.Module, source: Source, /) -> ast.Module:
        """Rewrites a file, a cell or the code under a magic, just before it runs."""

    def result(self) -> Any:
        """Called when the run has ended, even by an exception. It must be picklable."""


@frozen
class RunResult:
    value: Any = None
    """The observer's result. None if the process ended before it could give one."""

    failure: str = ""
    """A sentence on why the run did not reach its end. Empty if it did."""

    failed_at: Place | None = None

    error: str = ""
    """The type and message of the exception that ended it, if one did."""

    was_refused: bool = False
    """That exception came from a write which the confinement refused."""

    timed_out: bool = False

    output: list[tuple[Place | None, str]] = Factory(list)
    """What was printed or displayed, and by which line."""


@define
class Run:
    """The run that is going on in this process."""

    observer: Observer | None

    stop: Callable[[], NoReturn]
    """Ends the run now, as a success."""

    main: ModuleType = Factory(lambda: ModuleType("__main__"))
    _sources: dict[str, Source] = Factory(dict)

    @property
    def namespace(self) -> dict[str, Any]:
        return self.main.__dict__

    def source_of(self, frame: FrameType) -> Source | None:
        """None for a frame that is not the user's."""
        return self._sources.get(frame.f_code.co_filename)

    def locate(self, frame: FrameType | None = None) -> tuple[Source, int] | None:
        """The source and line of the innermost of the user's frames, from this one outwards."""
        frame = frame or sys._getframe(1)
        while frame:
            if source := self.source_of(frame):
                return source, frame.f_lineno or 1
            frame = frame.f_back
        return None

    def place(self, frame: FrameType | None = None) -> Place | None:
        found = self.locate(frame)
        return found[0].place(found[1]) if found else None

    def place_of(self, error: BaseException) -> Place | None:
        if isinstance(error, SyntaxError) and (source := self._sources.get(error.filename or "")):
            return source.place(error.lineno or 1)
        for frame, line in reversed([*traceback.walk_tb(error.__traceback__)]):
            if source := self.source_of(frame):
                return source.place(line or 1)
        return None

    def register(self, source: Source) -> None:
        """From now on, frames of this source count as the user's."""
        self._sources[source.filename] = source

    def transform(self, tree: ast.Module, source: Source) -> ast.Module:
        if self.observer is None:
            return tree
        return ast.fix_missing_locations(self.observer.transform(tree, source))

    def compile(self, source: Source) -> CodeType:
        self.register(source)
        tree = self.transform(ast.parse(source.text, source.filename), source)
        return compile(tree, source.filename, "exec", dont_inherit=True)
