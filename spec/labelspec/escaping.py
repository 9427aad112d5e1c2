"""Users' text as our messages show it."""

import re

# Control characters, line breaks, marks that reverse the writing direction, and lone surrogates.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: object) -> str:
    """The text with its control characters escaped, so that it cannot steer a terminal."""
    return _ACTIVE.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))
