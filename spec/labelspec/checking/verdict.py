"""What came of trying one law on one subject."""

import traceback
from typing import Any, Literal

from attrs import frozen

from labelspec.law import Law, Violation

Status = Literal["held", "violated", "unchecked", "waived"]


@frozen
class Failure:
    """A case on which a law did not hold."""

    case: Any

    error: BaseException
    """The law's `Violation`, or whatever the subject raised."""

    @property
    def is_crash(self) -> bool:
        return not isinstance(self.error, Violation)

    @property
    def cause(self) -> tuple[object, ...]:
        """Equal for failures that are the same exception from the same line."""
        *_, (frame, line) = traceback.walk_tb(self.error.__traceback__)
        return type(self.error), frame.f_code.co_filename, line


@frozen
class Verdict:
    law: Law
    subject: Any

    bites: int
    """How many cases the law had something to say about."""

    raised: int
    """How many more it passed over, because the subject raised on them."""

    failure: Failure | None
    """The simplest failing case that was found."""

    doubt: str
    """Why too few cases bit to say that the law held. Empty if enough did."""

    waiver: str
    """The reason for which the law is excused. Empty if it is not."""

    @property
    def status(self) -> Status:
        if not (self.failure or self.doubt):
            return "held"
        if self.waiver:
            return "waived"
        return "violated" if self.failure else "unchecked"
