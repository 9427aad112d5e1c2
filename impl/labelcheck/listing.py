"""The laws as text: an overview, one law in full, and the manual's catalogue."""

import inspect
import textwrap
from collections.abc import Iterable
from itertools import groupby

from labelspec.law import Law
from labelspec.laws import SECTIONS

_INTRODUCTION = """\
# The laws

Each law's claim. `labelbudget laws NAME` adds why it matters, and its source;
[checking.md](checking.md) says how to run them. An opt-in law is one that sound code may break: it
runs with `--also NAME`. This page is the output of `labelbudget laws --markdown`."""


def overview(laws: Iterable[Law]) -> str:
    return "\n\n".join(
        "\n".join(
            [title, *(f"  {law.name}{_opt_in(law)}\n{_wrapped(law.claim, 6)}" for law in group)]
        )
        for title, group in groupby(laws, _title)
    )


def one_law(law: Law) -> str:
    parts = [f"{law.name}{_opt_in(law)}, a law of the kind {law.kind}", law.claim, law.why]
    source = inspect.getsource(law.statement).rstrip()
    return "\n\n".join([*(_wrapped(part, 0) for part in parts if part), source])


def page(laws: Iterable[Law]) -> str:
    parts = [_INTRODUCTION]
    for title, group in groupby(laws, _title):
        items = [f"- `{law.name}`{_opt_in(law)}: {law.claim}" for law in group]
        parts += [f"## {title}", "\n".join(items)]
    return "\n\n".join(parts)


def _title(law: Law) -> str:
    return f"{SECTIONS[law.section]} (`--as {law.kind}`)"


def _opt_in(law: Law) -> str:
    return " (opt-in)" if law.opt_in else ""


def _wrapped(text: str, indent: int) -> str:
    return textwrap.indent(textwrap.fill(text, 100 - indent), " " * indent)
