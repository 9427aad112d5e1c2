"""What came of trying one law on one subject."""

import pickle
import traceback
from typing import Any, Literal, Self

import cloudpickle
from attrs import field, frozen

from labelcheck.addresses import OUR_FOLDERS
from labelcheck.showing import as_written
from labelspec.law import Law, Violation

Status = Literal["held", "violated", "unchecked", "waived", "inapplicable"]


def pickled(value: object) -> bytes:
    """The value as it leaves a worker. If it cannot be pickled, its description goes instead."""
    try:
        return bytes(cloudpickle.dumps(value))
    except Exception:
        return pickle.dumps(repr(value))


@frozen
class Failure:
    """A case on which a law did not hold."""

    case: Any

    evidence: dict[str, str]
    """What happened, in words: at least what was observed and what was expected."""

    crash: str
    """How and where the subject raised, hung or died. Empty if it answered, but wrongly."""

    _error: bytes = field(repr=False)

    @property
    def is_crash(self) -> bool:
        return bool(self.crash)

    @property
    def error(self) -> BaseException:
        """The law's `Violation`, or whatever the subject raised. This may import its module."""
        error: BaseException = pickle.loads(self._error)
        return error

    @classmethod
    def of(cls, case: Any, error: BaseException) -> Self:
        if isinstance(error, Violation):
            evidence = {name: as_written(value) for name, value in error.evidence.items()}
            return cls(case, evidence, "", pickled(error))
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if not frame.filename.startswith(OUR_FOLDERS)]
        places = [f"  at {at.filename}:{at.lineno}: {at.line}" for at in theirs]
        told = "".join(traceback.format_exception_only(error)).strip()
        observed = "\n".join([told, *places[:2], *places[2:][-2:]])
        crash = " ".join([type(error).__name__, *places[-1:]])
        return cls(case, {"observed": observed, "expected": "no exception"}, crash, pickled(error))


@frozen
class Finding:
    """What a search found."""

    bites: int = 0
    """How many cases the law had something to say about."""

    raised: int = 0
    """How many more it passed over, because the subject raised on them."""

    failure: Failure | None = None
    """The simplest failing case that was found."""

    doubt: str = ""
    """Why it cannot be said that the law held, though no case failed. Empty if it can."""

    applies: bool = True
    """False if the law is about something that this subject does not do."""

    is_trial: bool = False
    """True if it ended while the subject was being shown each form, as it is before any law."""


@frozen(kw_only=True)
class Verdict(Finding):
    """A finding, with what it is about."""

    law: Law
    subject: Any

    waiver: str
    """The reason for which the law is excused. Empty if it is not."""

    @property
    def status(self) -> Status:
        if not self.applies:
            return "inapplicable"
        if not (self.failure or self.doubt):
            return "held"
        if self.waiver:
            return "waived"
        return "violated" if self.failure else "unchecked"
