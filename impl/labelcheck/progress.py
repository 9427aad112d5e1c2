"""A progress bar, on a terminal only."""

import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

_FORMAT = "[{elapsed}] {n}/{total_fmt} laws |{bar:10}| {desc}"


@contextmanager
def progress_bar(is_wanted: bool) -> Iterator[Any]:
    """A tqdm bar that is redrawn twice a second, so that it moves during one slow law too."""
    is_shown = is_wanted and bool(sys.stderr and sys.stderr.isatty())
    done = threading.Event()
    columns, rows = shutil.get_terminal_size()  # tqdm draws nothing on a terminal of unknown size.
    options = {"bar_format": _FORMAT, "ncols": columns - 1, "nrows": rows, "leave": False}
    with tqdm(desc="loading", disable=not is_shown, **options) as bar:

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
