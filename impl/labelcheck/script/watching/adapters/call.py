"""A call in the user's code, as an adapter sees it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from attrs import Factory, define

from labelcheck.script.records import Repair, Site
from labelcheck.script.tables import is_table, length, take
from labelcheck.script.watching import seeding
from labelcheck.script.watching.locating import Operand, selection
from labelcheck.script.watching.rewriting import HOOK
from labelcheck.script.watching.tracing import Arguments, Tracer
from labelspec.fields import Ints


@define
class Callee:
    """What is about to be called."""

    site: Site
    function: Any

    owner: Any
    """The object whose method it is, if any."""

    name: str
    module: str

    @property
    def library(self) -> str:
        return self.module.partition(".")[0]

    @property
    def is_the_users(self) -> bool:
        return HOOK in getattr(getattr(self.function, "__code__", None), "co_names", ())

    def is_of(self, *libraries: str) -> bool:
        """Whether the owner's class, or one of its bases, comes from one of the libraries."""
        return any(str(it.__module__).startswith(libraries) for it in type(self.owner).__mro__)


Slot = int | str
"""Where an argument stands: its position or its keyword."""


@define
class Call:
    tracer: Tracer
    target: Callee
    arguments: list[Any]
    keywords: dict[str, Any]

    rewatch: Callable[[Any], Any]
    """Wraps a function that this call is going to call."""

    results: list[Any] = Factory(list)

    error: BaseException | None = None
    """What the call itself raised, as against what an adapter did."""

    @property
    def site(self) -> Site:
        return self.target.site

    @property
    def owner(self) -> Any:
        return self.target.owner

    @property
    def repair(self) -> Repair | None:
        return self.tracer.plan.repair if self.tracer.plan else None

    def run(self) -> Any:
        """Make the call. The user's own functions are traced inside, and a library's are not."""
        try:
            if self.target.is_the_users:
                self.results.append(self.target.function(*self.arguments, **self.keywords))
            else:
                self.results.append(
                    self.untraced(self.target.function, *self.arguments, **self.keywords)
                )
        except BaseException as error:
            self.error = error
            raise
        return self.results[-1]

    def untraced(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        self.tracer.thread.depth += 1
        try:
            return function(*arguments, **keywords)
        finally:
            self.tracer.thread.depth -= 1

    def aside(self, function: Callable[..., Any], /, *arguments: Any) -> Any:
        """A call of our own, which must not use up the script's random numbers."""
        saved = seeding.states()
        try:
            return self.untraced(function, *arguments)
        finally:
            seeding.restore(saved)

    def slots(self) -> list[Slot]:
        return [*range(len(self.arguments)), *self.keywords]

    def slot(self, position: int, *keywords: str) -> Slot | None:
        """Where a table is given: at this position or by one of these keywords."""
        found = [it for it in self.slots() if it == position or it in keywords]
        return next((it for it in found if is_data(self[it])), None)

    def get(self, position: int, *keywords: str) -> Any:
        return next((self[it] for it in self.slots() if it == position or it in keywords), None)

    def __getitem__(self, slot: Slot) -> Any:
        return self.arguments[slot] if isinstance(slot, int) else self.keywords[slot]

    def __setitem__(self, slot: Slot, value: Any) -> None:
        holder: Any = self.arguments if isinstance(slot, int) else self.keywords
        holder[slot] = value

    def named(self) -> Arguments:
        return [
            ("owner", self.owner),
            *((None, it) for it in self.arguments),
            *self.keywords.items(),
        ]

    def operands(self) -> list[Operand]:
        return self.tracer.operands(self.named())

    def select(self, positions: Ints, count: int) -> None:
        """Hand over only these rows of each table that has `count` of them."""
        for slot in self.slots():
            if is_data(self[slot]) and length(self[slot]) == count:
                self[slot] = self.selected(self[slot], positions)

    def selected(self, table: Any, positions: Ints) -> Any:
        found = self.tracer.known(self.site, table)
        location = selection(found, positions)
        return self.tracer.table(self.site, take(table, positions), [found], location, "selected")

    def visible(self, rows: Ints) -> Ints | None:
        """The positions that this call may learn from, if a repair hides the others from it."""
        if not self.repair or self.site.id not in self.repair.hidden_from:
            return None
        is_hidden = np.isin(rows, self.repair.held_out)
        return np.flatnonzero(~is_hidden) if is_hidden.any() else None

    def amplified(self, table: Any, rows: Ints) -> Ints | None:
        """Positions that repeat the changed rows until they outnumber the others."""
        plan = self.tracer.plan
        if plan and not len(plan.amplified):
            return None
        if not self.tracer.is_changed(self.site, table) or not plan:
            return None
        changed = np.flatnonzero(np.isin(rows, plan.amplified))
        if not len(changed):
            return None
        return np.append(np.arange(len(rows)), np.resize(changed, 2 * len(rows)))


Handler = Callable[[Call], Any]


def is_data(value: Any) -> bool:
    return is_table(value) or (type(value) in (list, tuple) and len(value) > 0)
