"""One call that the user's code makes to a library."""

import inspect
from contextlib import suppress
from typing import Any

from attrs import frozen

from labelcheck.script.watching.tracing import Tracer


@frozen
class Call:
    tracer: Tracer
    function: Any

    redirected: Any
    """The same function, with any paths led into the scratch copy."""

    owner: Any
    """The object whose method it is."""

    name: str
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]

    def argument(self, position: int, *names: str) -> Any:
        """None if it was given neither at this position nor by one of these names or its own."""
        if position < len(self.arguments):
            return self.arguments[position]
        if self.keywords:
            with suppress(ValueError):  # Compiled code may have no signature to read.
                names += tuple(inspect.signature(self.function).parameters)[position : position + 1]
        return next((self.keywords[name] for name in names if name in self.keywords), None)

    def run(self) -> Any:
        """Make the call, unwatched within."""
        return self.unwatched(self.redirected, *self.arguments, **self.keywords)

    def unwatched(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        self.tracer.is_inside_library = True
        try:
            return function(*arguments, **keywords)
        finally:
            self.tracer.is_inside_library = False
