"""Bytes as text, and the refusals that keep an assumed encoding from deciding a result."""

import codecs
import re
import unicodedata

import numpy as np
from numpy.typing import NDArray

from labelbudget.tables.cells import Cells
from labelbudget.tables.request import Request
from labelcheck.text import plain, quoted
from labelspec.fields import InputError

NAME_THE_ENCODING = (
    "the file is not valid UTF-8, so its encoding was assumed: give --encoding, such as "
    "windows-1252, cp1250, cp1251, gbk or utf-8"
)

_REPLACED = "\N{REPLACEMENT CHARACTER}"


def to_utf8(raw: bytes, request: Request) -> tuple[bytes, str, bool]:
    """The text as UTF-8, the encoding that it had, and whether that was assumed."""
    if raw.isascii() and not request.encoding:
        return raw, "utf-8", False
    try:
        text, encoding = _decode(raw, request.encoding and codecs.lookup(request.encoding).name)
    except (LookupError, UnicodeError) as error:
        raise InputError(f"the file cannot be read with this --encoding: {plain(error)}") from None
    assumed = not (request.encoding or encoding.startswith("utf"))
    if assumed and _is_damaged_utf8(raw.removeprefix(codecs.BOM_UTF8)):
        line = raw.decode(errors="replace").partition(_REPLACED)[0].count("\n") + 1
        raise InputError(
            f"the file is mostly UTF-8, but line {line:,} is not: give --encoding utf-8 to read "
            f"each bad byte as {_REPLACED}, or name the true encoding"
        )
    for word in request.words() if assumed else []:
        typed = r"\s+".join(map(re.escape, unicodedata.normalize("NFC", word).split()))
        if not word.isascii() and not re.search(typed, text, re.IGNORECASE):
            raise InputError(f"nothing matches {quoted(word)}, and {NAME_THE_ENCODING}")
    return text.encode(), encoding, assumed


def _decode(raw: bytes, named: str | None) -> tuple[str, str]:
    """The text and its encoding.

    Valid UTF-8 outranks a named code page, so that one option serves all of a run's files.
    """
    from bs4 import UnicodeDammit

    if named and named.startswith(("utf", "iso2022")):
        errors = "replace" if _is_damaged_utf8(raw) else "strict"
        return raw.decode(named, errors).removeprefix("\ufeff"), named
    read = UnicodeDammit(raw, user_encodings=["utf-8", named or "windows-1252", "latin-1"])
    if named and read.original_encoding == "latin-1":
        raise UnicodeError(f"it has bytes that are not {named}")
    return str(read.unicode_markup), str(read.original_encoding)


def _is_damaged_utf8(raw: bytes) -> bool:
    """Whether the bytes that continue a UTF-8 character outnumber those that fit none."""
    text = raw.decode(errors="replace")
    return len(raw) - len(text) >= text.count(_REPLACED) > 0


def not_ascii(cells: Cells) -> NDArray[np.bool_]:
    """Which cells would be other text in another encoding."""
    return cells.as_text().series.str.contains(r"[^\x00-\x7f]").fill_null(False).to_numpy()
