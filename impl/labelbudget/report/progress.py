"""A progress bar, shown only if stderr is a terminal."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

Step = TypeVar("Step")

QUIET_SECONDS = 0.5
"""Work that ends sooner shows no bar."""


class _Bar(tqdm):  # type: ignore[misc]
    monitor_interval = 0  # Or tqdm starts a thread, which lives until the interpreter ends.


def with_progress(steps: Iterable[Step], total: int, unit: str) -> Iterator[Step]:
    yield from _Bar(steps, total=total, unit=unit, disable=None, leave=False, delay=QUIET_SECONDS)
