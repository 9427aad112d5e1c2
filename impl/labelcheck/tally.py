"""Counts the cases of one stratum, and says whether they were enough."""

import hashlib
from collections import Counter

from attrs import Factory, define

TRIES_PER_EXAMPLE, SPARE_TRIES = 2, 300
"""A search tries at most so many cases for each that it seeks, and so many more."""

FRUITLESS_TRIES = 60
"""A stratum is given up once the subject was given so many cases, and none met the conditions."""

NOT_IMPLEMENTED = "the subject does not implement it"


@define
class Tally:
    """The counts of one group of cases."""

    name: str
    sought: int
    attempts: int = 0
    cases: int = 0
    skipped: Counter[str] = Factory(Counter)
    """By reason."""

    seen: Counter[bytes] = Factory(Counter)
    """How often each case was drawn, by its digest. Only the first time counts."""

    def is_repeat(self, case: bytes) -> bool:
        self.seen[digest := hashlib.sha1(case, usedforsecurity=False).digest()] += 1
        return self.seen[digest] > 1

    def has_enough(self, enough: int) -> bool:
        """Fewer will do if there are no more: every case was met, and drawn again and again."""
        has_all = not self.skipped and self.seen.total() >= max(enough, 3 * self.cases)
        return self.cases >= enough or (self.cases > 0 and has_all)

    @property
    def tries(self) -> int:
        return self.cases + self.skipped.total()

    @property
    def is_exhausted(self) -> bool:
        is_fruitless = not self.cases and self.attempts >= FRUITLESS_TRIES
        return is_fruitless or self.seen.total() >= SPARE_TRIES + TRIES_PER_EXAMPLE * self.sought

    @property
    def is_unimplemented(self) -> bool:
        return not self.cases and NOT_IMPLEMENTED in self.skipped

    def shortfall(self) -> str:
        name = f"{self.name}: " if self.name else ""
        reason = "".join(f" ({why})" for why, _ in self.skipped.most_common(1) if why)
        return f"{name}{self.cases} of {self.tries} cases met its conditions{reason}"
