"""A worker's heartbeat, which stops for as long as one call of the subject lasts.

The checker times the gaps. So the limit is on each call, however a law makes it, and holds even
while compiled code has the interpreter.
"""

import gc
import itertools
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any

SECONDS_BETWEEN_BEATS = 0.1

HEARTBEAT, TRACE = "heartbeat", "trace"
"""The files in a worker's folder that hold a count of its beats, and its stack when it was lost."""

STACK_SIGNAL = getattr(signal, "SIGUSR1", None)
"""Makes a worker write its stack."""

_NOT_THE_SUBJECT = "labelspec", "labelcheck", "hypothesis"
_BEATS = itertools.count()


def watched(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call it. Whatever it calls outside the spec and the checker is then under the time limit."""
    return function(*arguments)


@contextmanager
def heartbeat(file: Path) -> Iterator[None]:
    """Keep changing the file, except while this thread stays in one call under `watched`."""
    done, thread = threading.Event(), threading.get_ident()

    def beat() -> None:
        last = None
        with file.open("wb", buffering=0) as beats:
            while True:
                call = _call_in_progress(thread)
                if call is None or call != last:
                    beats.seek(0)
                    beats.write(b"%d" % next(_BEATS))
                last = call
                if done.wait(SECONDS_BETWEEN_BEATS):
                    return

    beating = threading.Thread(target=beat, daemon=True)
    beating.start()
    try:
        yield
    finally:
        done.set()
        beating.join()


def _call_in_progress(thread: int) -> object:
    """Something that stays equal while one call lasts. None between calls."""
    frames = _stack(thread)
    codes = [frame.f_code for frame in frames]
    if watched.__code__ not in codes:
        return None
    for frame in frames[codes.index(watched.__code__) + 2 :]:
        if str(frame.f_globals.get("__name__")).partition(".")[0] not in _NOT_THE_SUBJECT:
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
