"""What a law may ask of whatever runs it. Importing `labelcheck.environment` provides it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from labelspec.law import given_that

process_runner: Callable[..., object] | None = None
folder_maker: Callable[[], AbstractContextManager[str]] | None = None


def in_another_process(function: Callable[..., object], *arguments: object) -> object:
    """The function's result in a new Python process, with another hash seed."""
    given_that(process_runner, "only the checker can start another process")
    assert process_runner
    return process_runner(function, *arguments)


@contextmanager
def scratch_file(name: str) -> Iterator[Path]:
    """A path of this name in an empty folder, which is removed when the block ends."""
    given_that(folder_maker, "only the checker can make a temporary folder")
    assert folder_maker
    with folder_maker() as folder:
        yield Path(folder, name)
