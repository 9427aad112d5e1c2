"""Running repeats in forked processes, which share the table as threads do but have a GIL each.

Plain pipes are used, since Ctrl-C can leave a `ProcessPoolExecutor` deadlocked.
"""

import multiprocessing
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from itertools import cycle
from typing import Any

from labelspec.study import Repeat

RunRepeat = Callable[[int], Repeat]

may_fork = ContextVar("may_fork", default=False)


@contextmanager
def forking() -> Iterator[None]:
    """Let studies fork, on Linux. Only the command does: a user's threads could hang a child."""
    token = may_fork.set(sys.platform == "linux")
    try:
        yield
    finally:
        may_fork.reset(token)


@contextmanager
def in_forks(run: RunRepeat, seeds: list[int], workers: int) -> Iterator[Iterator[Repeat]]:
    """The workers take the seeds in turn. A full pipe keeps each from running far ahead."""
    context = multiprocessing.get_context("fork")
    with ExitStack() as cleanup:
        readers = []
        for first in range(workers):
            reader, writer = context.Pipe()
            readers.append(cleanup.enter_context(reader))
            job = run, seeds[first::workers], writer, readers
            worker = context.Process(target=_send_repeats, args=job, daemon=True)
            with writer:
                worker.start()
            cleanup.callback(worker.join)
            cleanup.callback(worker.kill)
        yield (_receive(reader, run, seed) for reader, seed in zip(cycle(readers), seeds))


def _send_repeats(run: RunRepeat, seeds: list[int], writer: Any, readers: list[Any]) -> None:
    with suppress(Exception, KeyboardInterrupt):  # The parent meets the same, and reports it.
        for reader in readers:  # So that sending fails once the parent is gone.
            reader.close()
        for seed in seeds:
            writer.send(run(seed))


def _receive(reader: Any, run: RunRepeat, seed: int) -> Repeat:
    """The worker's repeat. If the worker has failed or was killed, it is run here."""
    with suppress(EOFError, OSError):
        repeat: Repeat = reader.recv()
        return repeat
    return run(seed)
