"""The laws and kinds that a subject's own file defines, for a checker that never imports it."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, NoReturn, Self
from unittest import mock

from attrs import field, frozen

from labelspec.kind import KINDS, Kind, kinds
from labelspec.law import LAWS, Law
from labelspec.laws import catalogue
from labelspec.strategies.records import REGIME_STRATEGIES

_ONE_AT_A_TIME = threading.RLock()


class Registered(NamedTuple):
    laws: list[Law]
    kinds: list[Kind]
    regimes: list[type]


def registered() -> Registered:
    return Registered([*catalogue().values()], [*kinds().values()], [*REGIME_STRATEGIES])


@frozen
class Definitions:
    """Stand-ins, which are enough to plan a check and to report it. Workers run the real ones."""

    laws: tuple[Law, ...] = ()
    kinds: tuple[Kind, ...] = ()

    files: Mapping[str, str] = field(factory=dict)
    """The file of each module that came in with the subject."""

    @classmethod
    def since(cls, before: Registered, files: Mapping[str, str]) -> Self:
        now = registered()
        laws = [_law_stand_in(law) for law in now.laws if law not in before.laws]
        new_kinds = [_kind_stand_in(kind) for kind in now.kinds if kind not in before.kinds]
        return cls((*laws,), (*new_kinds,), files)

    @contextmanager
    def standing_in(self) -> Iterator[None]:
        """In this block they are registered, but for any that this process has too."""
        with _ONE_AT_A_TIME:
            laws = {law.name: law for law in self.laws if law.name not in catalogue()}
            new_kinds = {kind.name: kind for kind in self.kinds if kind.name not in kinds()}
            LAWS.update(laws)
            KINDS.update(new_kinds)
            try:
                yield
            finally:
                for name in laws:
                    del LAWS[name]
                for name in new_kinds:
                    del KINDS[name]


def _only_in_a_worker(*arguments: Any) -> NoReturn:
    raise RuntimeError("this is defined in the subject's file, which only a worker loads")


def _law_stand_in(law: Law) -> Law:
    def statement(subject: Any, case: Any) -> None:
        _only_in_a_worker()

    for name in ("__name__", "__module__", "__doc__"):
        setattr(statement, name, getattr(law.statement, name))
    return Law(statement, law.kind, None, None, _only_in_a_worker, law.opt_in, law.examples)


def _kind_stand_in(kind: Kind) -> Kind:
    needs = dict.fromkeys(kind.needs, _only_in_a_worker)
    with mock.patch.dict(KINDS):  # Making a kind registers it.
        return Kind(kind.name, kind.description, needs=needs, timeout=kind.timeout, show=kind.show)
