"""Which of a subject's exceptions are no fault of its own."""

import re
import traceback
from functools import cache
from pathlib import Path
from types import FrameType


def is_library_file(file: str) -> bool:
    """Whether it is in a folder of installed distributions, and not just one of such a name."""
    return any(_has_distributions(file[: it.end()]) for it in re.finditer("-packages", file))


@cache
def _has_distributions(folder: str) -> bool:
    return any(Path(folder).glob("*.*-info"))


def library_declined(error: BaseException, subject: object = None) -> bool:
    """Whether a library refused the table, as too small or too imbalanced for its work.

    The package of the `subject`, if one is given, is no library even where it is installed.
    """
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    own = str(getattr(getattr(subject, "func", subject), "__module__", "")).partition(".")[0]
    is_a_librarys = is_library_file(frames[-1].f_code.co_filename) and _package(frames[-1]) != own
    return isinstance(error, ValueError | RuntimeError) and is_a_librarys


def is_about_form(error: BaseException, subject: object = None) -> bool:
    """Whether it is what sound code raises when it is given other columns than it expects."""
    if isinstance(error, LookupError | AttributeError | TypeError | AssertionError):
        return True
    line = traceback.extract_tb(error.__traceback__)[-1].line
    is_deliberate = not line or re.search(r"\braise\b", line)
    return library_declined(error, subject) or (isinstance(error, ValueError) and not is_deliberate)


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]
