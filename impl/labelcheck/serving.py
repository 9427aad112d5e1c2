"""A worker's main loop: it calls each function that the checker sends, and replies."""

import faulthandler
import gc
import os
import pickle
import shutil
import sys
import threading
import time
import traceback
from pathlib import Path

from labelcheck.processes import adopt_orphans, kill_tree
from labelcheck.watchdog import STACK_SIGNAL, TRACE
from labelspec.fields import InputError


class Unsendable(Exception):
    """The objects cannot be pickled in the checker, or not unpickled in a worker."""


def serve(folder: str, parent: int) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    _silence()
    sys.argv = sys.argv[:1]
    gc.set_threshold(50_000)  # Drawing cases makes many small objects, and few cycles.
    trace = Path(folder, TRACE).open("w")  # noqa: SIM115
    faulthandler.enable(trace)
    if STACK_SIGNAL:
        faulthandler.register(STACK_SIGNAL, trace)
    adopt_orphans()
    threading.Thread(target=_end_with, args=(parent, folder), daemon=True).start()
    while requests.peek(1):
        try:
            reply = True, pickle.load(requests)()
        except (InputError, Unsendable) as error:
            reply = False, error
        except BaseException:
            reply = False, RuntimeError(f"a worker failed:\n{traceback.format_exc()}")
        pickle.dump(reply, replies)
        replies.flush()
    _end(folder)


def _silence() -> None:
    """Send the standard streams to the null device, so that a subject cannot use ours."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in range(3):
        os.dup2(nowhere, descriptor)
    sys.stdout = sys.stderr = os.fdopen(nowhere, "w", encoding="utf-8", errors="replace")


def _end_with(parent: int, folder: str) -> None:
    """Exit and clean up once the parent process has ended.

    The checker cannot clean up after SIGKILL.
    """
    while os.getppid() == parent:
        time.sleep(0.2)
    _end(folder)


def _end(folder: str) -> None:
    kill_tree(os.getpid())
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)  # Python would wait for any thread that a subject left running.
