"""What a column's name suggests. Each pattern sees its words in lower case, however joined."""

import re

from labelbudget.tables.screening import ENTITIES
from labelbudget.tables.table import Key

_NUMBERED = "id|no|nr|num|number|code|index|idx|name"
_PERIOD = "timestamp|date|datetime|year|yr|quarter|month|week|day|period|wave|season|step|ts"
_TIME = f"{_PERIOD}|time|t"
_EVENT = "event|visit|order|sale|transaction|record|sample|obs|observation|log|calendar|study"

ENTITY = f"({ENTITIES}|id) ?({_NUMBERED})?|nr|name"

TIMELY = rf".*(\b({_TIME})\b|year(?!s)|\b.?date).*"
"""A time, if its values are a calendar's: `year`, `sale_date`, `fyear`."""

CLOCK = rf"(?!.*\b(per|of)\b)((.* )?({_PERIOD})|(({_EVENT}) )?time|t)( ({_NUMBERED}))?"
"""A time, if its values are evenly spread: `day`, `visit_day`; not `cook_time`, `cups_per_day`."""

TRAIT = ".*(birth|born|dob|built|founded|model).*"
"""A date that describes the row, as an age does, and not when it was recorded."""

OCCASION = rf"{TIMELY}|.*(day|week|month|hour|\b(visit|round|session|hr|dow|minute)\b).*"
"""What may number an entity's rows, or is a part of a date."""


def is_called(key: Key, pattern: str) -> bool:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", key.column.name)
    return bool(re.fullmatch(pattern, " ".join(words).lower()))
