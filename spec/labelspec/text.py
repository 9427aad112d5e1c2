"""A user's words: how they are compared, ordered and shown."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence

# Control characters, line breaks, marks that reverse the writing direction, and lone surrogates.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: object) -> str:
    """The text with its control characters spelled out, so that a terminal only shows it."""
    return _ACTIVE.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def quoted(text: object) -> str:
    """A name or a cell, as a message shows it."""
    shown = plain(text)
    return f"'{shown if len(shown) <= 60 else shown[:57] + '...'}'"


def listed(words: Sequence[str], most: int = 8) -> str:
    more = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def folded(text: object) -> str:
    """What is left of a word when case and stray spaces do not count."""
    return " ".join(unicodedata.normalize("NFKC", str(text)).casefold().split())


def natural(text: str) -> list[str | int]:
    """A sort key that puts x2 before x10."""
    parts = re.split(r"([0-9]{1,30})", folded(text))
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def suggestion(word: object, choices: Iterable[str]) -> str:
    """The end of a message about a word that is not among the choices."""
    spelled = {folded(choice): quoted(choice) for choice in choices}
    if close := difflib.get_close_matches(folded(word), spelled, n=1):
        return f"did you mean {spelled[close[0]]}?"
    return f"found {listed([*spelled.values()])}"
