"""A time limit on each call of a subject, however a law makes that call."""

import faulthandler
import gc
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import IO, Any

from labelcheck.addresses import OUR_FOLDERS

SECONDS_BETWEEN_LOOKS = 0.1


def watched(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call it. Whatever it calls outside this package is then under the time limit."""
    return function(*arguments)


@contextmanager
def watchdog(seconds: float, trace: IO[str]) -> Iterator[None]:
    """Write the stack to `trace` if one call under `watched` lasts this long.

    The alarm is faulthandler's, which rings even while compiled code holds the interpreter. A
    thread puts it off whenever it sees that another call has begun.
    """
    done, thread = threading.Event(), threading.get_ident()

    def look() -> None:
        last = None
        while True:
            call = _call_in_progress(thread)
            if call is None or call != last:
                faulthandler.dump_traceback_later(seconds + SECONDS_BETWEEN_LOOKS, file=trace)
            last = call
            if done.wait(SECONDS_BETWEEN_LOOKS):
                return

    looker = threading.Thread(target=look, daemon=True)
    looker.start()
    try:
        yield
    finally:
        done.set()
        looker.join()
        faulthandler.cancel_dump_traceback_later()


def _call_in_progress(thread: int) -> object:
    """Something that stays equal while one call lasts. None between calls."""
    frames = _stack(thread)
    codes = [frame.f_code for frame in frames]
    if watched.__code__ not in codes:
        return None
    for frame in frames[codes.index(watched.__code__) + 2 :]:
        if not frame.f_code.co_filename.startswith(OUR_FOLDERS):
            return frame
    return frames[-1], frames[-1].f_lasti  # A compiled subject has no frame of its own.


def _stack(thread: int) -> list[FrameType]:
    """Outermost first.

    In Python 3.11 a collection may start while a frame is being fetched, and let the other thread
    free that frame. The process then crashes, which would be blamed on the subject.
    """
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return [frame for frame, _ in traceback.walk_stack(sys._current_frames()[thread])][::-1]
    finally:
        if was_collecting:
            gc.enable()
