"""What a worker is asked to do: load a subject's file, or run a search."""

import functools
import os
import pickle
import sys
from pathlib import Path
from typing import Any

import cloudpickle
from attrs import evolve, frozen

from labelcheck.addresses import Address
from labelcheck.definitions import Definitions, registered
from labelcheck.harness import Harness
from labelcheck.payload import OUR_PACKAGES, Payload, own_modules, pickled
from labelcheck.runner import Search
from labelcheck.verdict import SearchResult
from labelcheck.watchdog import HEARTBEAT, heartbeat
from labelspec.kind import KINDS, Kind, kinds
from labelspec.law import LAWS

JOURNAL = "journal"
"""The file that holds a search's result so far, and the case that is being tried."""

_LOADED: dict[Address, tuple[Any, Definitions]] = {}
_DEFINING: list[Address] = []


@frozen
class WorkerState:
    """What earlier jobs have left in a worker, which decides whether it can be used again."""

    sources: frozenset[tuple[str, str, int]] = frozenset()
    """The name, file and modification time of each of the user's modules that it has imported."""

    defining: tuple[Address, ...] = ()
    """The subjects whose files have registered laws, kinds or regimes in it."""

    def suits(self, payload: Payload, addresses: list[Address]) -> bool:
        return {*self.defining} <= {*addresses} and all(
            payload.files.get(name, file) == file and _modified(file) == modified
            for name, file, modified in self.sources
        )


def state() -> WorkerState:
    return WorkerState(_sources(len(sys.modules)), (*_DEFINING,))


@functools.lru_cache(maxsize=1)
def _sources(module_count: int) -> frozenset[tuple[str, str, int]]:
    return frozenset(map(_as_first_seen, own_modules().items()))


@functools.cache
def _as_first_seen(module: tuple[str, str]) -> tuple[str, str, int]:
    return *module, _modified(module[1])


def _modified(file: str) -> int:
    return os.stat(file).st_mtime_ns if os.path.exists(file) else 0


def define(payload: Payload, address: Address) -> bytes:
    """The pickled `Definitions` of a subject's file. The payload has its kind, if that is known."""
    _register(*payload.open())
    return pickled(_load(address, payload)[1])


def _register(*sent: Kind) -> None:
    """Register unpickled kinds, but for those that this process defines itself."""
    KINDS.update({kind.name: kind for kind in sent} | kinds())


def _load(address: Address, payload: Payload) -> tuple[Any, Definitions]:
    """The subject, whose file runs once for each check."""
    if address not in _LOADED:
        _LOADED.clear()
        before = registered()
        try:
            subject = address.load()
        finally:
            if registered() != before:
                _DEFINING.append(address)
        files = {name: file for name, file in own_modules().items() if name not in payload.files}
        files = {name: file for name, file in files.items() if not name.startswith(OUR_PACKAGES)}
        for name in files:  # The checker must unpickle a case without importing these.
            cloudpickle.register_pickle_by_value(sys.modules[name])
        _LOADED[address] = subject, Definitions.since(before, files)
    return _LOADED[address]


@functools.lru_cache(maxsize=1)
def _searches(payload: Payload) -> list[Search]:
    """The payload's searches, with subjects loaded and real laws and kinds for stand-ins."""

    @functools.cache
    def loaded(harness: Harness) -> Harness:
        if not isinstance(harness.subject, Address):
            return harness
        if harness.kind not in harness.definitions.kinds:
            _register(harness.kind)  # The file may add laws to it.
        subject, name = _load(harness.subject, payload)[0], harness.kind.name
        kind = KINDS[name] if harness.kind in harness.definitions.kinds else harness.kind
        return evolve(harness, subject=subject, kind=kind)

    def resolved(search: Search) -> Search:
        harness, law = loaded(search.harness), search.law
        is_stand_in = any(law is one for one in search.harness.definitions.laws)
        return evolve(search, harness=harness, law=LAWS[law.name] if is_stand_in else law)

    return [*map(resolved, payload.open()[0])]


def search(payload: Payload, place: int, folder: Path, directory: str) -> SearchResult:
    """Run the search at this place in the payload. A failure's case comes back pickled."""
    os.chdir(directory)
    chosen = _searches(payload)[place]
    with (folder / JOURNAL).open("wb", buffering=0) as journal, heartbeat(folder / HEARTBEAT):

        def note(so_far: SearchResult, case: bytes) -> None:
            journal.seek(0)
            journal.write(pickle.dumps(_packed(so_far)) + case)

        return _packed(chosen.result(note))


def _packed(result: SearchResult) -> SearchResult:
    failure = result.failure
    return evolve(result, failure=failure and evolve(failure, case=pickled(failure.case)))
