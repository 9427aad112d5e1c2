"""The `labelbudget` command as a process. Each subcommand is a module with `declare` and `run`.

This module imports next to nothing, so that Ctrl-C is handled from the first moments.
"""

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from types import FrameType

BAD_INPUT, INTERRUPTED, READER_GONE = 2, 130, 141
"""Exit codes. The last two are what a shell gives for SIGINT and SIGPIPE."""


def main(argv: Sequence[str] | None = None) -> int:
    from labelbudget.cli.commands import parse
    from labelspec.fields import InputError

    try:
        options = parse(sys.argv[1:] if argv is None else argv)
        status: int = options.run(options) or 0
        print(end="", flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return READER_GONE
    except (InputError, OSError) as error:
        return _give_up(error, BAD_INPUT)
    except KeyboardInterrupt:
        return _give_up("interrupted", INTERRUPTED)
    return status


def script() -> int:
    """`main` as a whole process, with the garbage collector kept from its start and its end."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    if sys.stderr is None:  # It is closed, and `print(file=None)` would write to stdout.
        sys.stderr = open(os.devnull, "w", errors="ignore")  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    gc.set_threshold(50_000)
    status = main()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()
    return status


def _give_up(cause: object, status: int) -> int:
    print(f"labelbudget: {cause}", file=sys.stderr, flush=True)
    return status


def _interrupt(_: int, frame: FrameType | None) -> None:
    """Handle Ctrl-C: raise KeyboardInterrupt or, during an import, exit at once.

    A library that is half loaded may swallow the exception, or turn it into another one.
    """
    while frame is not None:
        if frame.f_code.co_filename == "<frozen importlib._bootstrap>":
            os._exit(_give_up("interrupted", INTERRUPTED))
        frame = frame.f_back
    raise KeyboardInterrupt
