"""A user's words: how they are compared, ordered and shown."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

from labelspec.escaping import plain as plain
from labelspec.fields import InputError

LONGEST_QUOTE = 60


def quoted(text: object) -> str:
    """A name or a cell, as a message shows it."""
    shown = plain(text)
    return f"'{shown if len(shown) <= LONGEST_QUOTE else shown[: LONGEST_QUOTE - 3] + '...'}'"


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


def check_keywords(given: Iterable[str], options: Collection[str], lead: str = "there is") -> None:
    for name in given:
        if name not in options:
            raise InputError(f"{lead} no option {quoted(name)}; {suggestion(name, options)}")


class Names:
    """Finds a name whatever its case, unless only case tells two apart."""

    def __init__(self, names: Sequence[str], noun: str = "column") -> None:
        self.names, self.noun = names, noun
        self.alike: dict[str, dict[str, int]] = {}
        for place, name in enumerate(names):
            self.alike.setdefault(folded(name), {})[name] = place

    def find(self, name: object, role: str) -> int:
        alike = self.alike.get(folded(name), {})
        if len(alike) == 1 or str(name) in alike:
            return alike.get(str(name), min(alike.values()))
        if alike:
            raise InputError(f"{role}: {quoted(name)} could be {' or '.join(map(quoted, alike))}")
        hint = suggestion(name, self.names)
        raise InputError(f"{role}: no {self.noun} is named {quoted(name)}; {hint}")
