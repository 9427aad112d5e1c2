"""A progress bar, on a terminal only."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

_FORMAT = "{desc} {bar:20} {n}/{total_fmt} laws [{elapsed}]"


@contextmanager
def progress_bar(is_wanted: bool) -> Iterator[Any]:
    """A tqdm bar that is redrawn twice a second, so that it moves during one slow law too."""
    is_shown = is_wanted and bool(sys.stderr and sys.stderr.isatty())
    done = threading.Event()
    with tqdm(desc="loading", bar_format=_FORMAT, leave=False, disable=not is_shown) as bar:

        def redraw() -> None:
            while is_shown and not done.wait(0.5):
                bar.refresh()

        drawing = threading.Thread(target=redraw, daemon=True)
        drawing.start()
        try:
            yield bar
        finally:
            done.set()
            drawing.join()
