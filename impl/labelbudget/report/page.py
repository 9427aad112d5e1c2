"""A result as one HTML page, with no script and nothing to fetch."""

import io
import os
import textwrap
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from labelbudget.report.sections import Chart, Section, as_html
from labelcheck.text import plain
from labelspec.fields import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 64rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h1 { font-size: 1.7rem; line-height: 1.2; }
h3 { margin: 2rem 0 .5rem; }
svg { width: 31rem; max-width: 100%; height: auto; }
table { display: block; overflow-x: auto; border-collapse: collapse;
        font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .8rem; border-bottom: 1px solid #ddd; text-align: right; }
td { white-space: nowrap; }
th:first-child, td:first-child { text-align: left; padding-left: 0; }
</style>
"""


def draw(chart: Chart) -> "Figure":
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 4.4), layout="constrained")
    title = textwrap.fill(chart.title, 56)
    axes = figure.add_subplot(title=title, xlabel=chart.x_name, ylabel=chart.y_name)
    for line in chart.lines:
        (drawn,) = axes.plot(line.x, line.y, line.style, label=line.name, markersize=4)
        if line.band and len(line.x) > 1:
            axes.fill_between(line.x, *line.band, color=drawn.get_color(), alpha=0.13, linewidth=0)
        elif line.band:
            axes.vlines(line.x, *line.band, color=drawn.get_color(), alpha=0.25, linewidth=6)
    if chart.log_x:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter("")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize="small")
    return figure


def _svg(chart: Chart) -> str:
    from matplotlib import style

    text = io.StringIO()
    # The salt makes the page repeatable, and keeps one chart's ids apart from another's.
    ours = {"svg.hashsalt": chart.title, "text.parse_math": False}
    with style.context(ours, after_reset=True):  # A user's own settings may need LaTeX.
        unsigned = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        draw(chart).savefig(text, format="svg", metadata=unsigned)
    return text.getvalue()[text.getvalue().index("<svg") :]


def page(title: str, sections: list[Section], charts: list[Chart], command: str) -> str:
    from importlib.metadata import version

    made = Section(f"Made by labelbudget {version('labelbudget')}", note=command)
    heading = escape(plain(title))
    first, *rest = sections
    return "\n".join(
        [
            f"{_HEAD}<title>{heading}</title>\n<h1>{heading}</h1>",
            as_html([first]),
            *map(_svg, charts),
            as_html([*rest, made]),
            "</html>\n",
        ]
    )


def check_destination(path: str | os.PathLike[str]) -> Path:
    """Refuse a path that is no writable .html file.

    Only a page is ever replaced, so a slip of the hand cannot destroy a table.
    """
    place = Path(path)
    if place.suffix.lower() not in (".html", ".htm") or place.is_dir():
        raise InputError(f"a report must be a file whose name ends in .html, got {str(place)!r}")
    if not (place.parent.is_dir() and os.access(place.parent, os.W_OK)):
        raise InputError(f"there is no writable folder {str(place.parent)!r} for the report")
    return place


def write_whole(path: str | os.PathLike[str], text: str) -> None:
    place = check_destination(path)
    with TemporaryDirectory(dir=place.parent, prefix=".report-") as folder:
        draft = Path(folder, "draft")
        draft.write_text(text, encoding="utf-8")
        draft.replace(place)
