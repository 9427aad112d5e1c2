"""What a law may ask of whatever runs it."""

from collections.abc import Callable

from labelspec.law import given_that

process_runner: Callable[..., object] | None = None
"""Calls a function in a new Python process. Importing `labelcheck.fresh_process` sets it."""


def in_another_process(function: Callable[..., object], *arguments: object) -> object:
    """The function's result in a new Python process, with another hash seed."""
    given_that(process_runner, "only the checker can start another process")
    assert process_runner
    return process_runner(function, *arguments)
