"""Tell an exception in a user's law from one in the subject."""

import inspect
import traceback
from types import FrameType
from typing import Any

from attrs import evolve

from labelcheck.addresses import OUR_FOLDERS, is_installed
from labelcheck.text import plain
from labelspec.fields import InputError
from labelspec.kinds.cases import Malformed
from labelspec.law import Law


def is_the_laws_mistake(error: BaseException, law: Law, subject: Any) -> bool:
    """Whether a user's law raised outside any call of the subject. An `assert` states a claim."""
    if law.section != "user" or isinstance(error, AssertionError | Malformed):
        return False
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    if any(_is_the_subjects(frame, law, subject) for frame in frames):
        return False
    # A case's method may fail on what the subject returned, or on a change that the law asked for.
    is_a_bad_change = any(frame.f_code is evolve.__code__ for frame in frames)
    return is_a_bad_change or not any(_calls(frame, subject) for frame in frames)


def mistake_in(law: Law, error: BaseException) -> InputError:
    """The error for the user, which names the last line of theirs that ran."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [
        f"{frame.filename}, line {frame.lineno}: "
        for frame in frames
        if not (is_installed(frame.filename) or frame.filename.startswith((*OUR_FOLDERS, "<attrs")))
    ]
    cause = f"{type(error).__name__}: {error}"
    return InputError(plain(f"{''.join(places[-1:])}the law {law.name} could not be run: {cause}"))


def _calls(frame: FrameType, subject: Any) -> bool:
    """Whether it is a function of the spec that was given the subject, such as `case.call`."""
    is_the_specs = str(frame.f_globals.get("__name__")).startswith("labelspec.")
    return is_the_specs and any(value is subject for value in frame.f_locals.values())


def _is_the_subjects(frame: FrameType, law: Law, subject: Any) -> bool:
    module, code = frame.f_globals.get("__name__", ""), frame.f_code
    if code.co_filename.startswith((*OUR_FOLDERS, "<attrs")):
        return False
    definition = subject if hasattr(subject, "__name__") else type(subject)
    home = _home(definition)
    if module == law.statement.__module__:
        names = {definition.__name__, *(vars(subject) if inspect.ismodule(subject) else ())}
        is_named = code.co_qualname.partition(".")[0] in names - _names_used_by(law)
        return code is getattr(subject, "__code__", None) or (module == home and is_named)
    if module.partition(".")[0] == home.partition(".")[0]:
        return True
    helpers = {_home(value) for value in law.statement.__globals__.values()}
    return not (is_installed(code.co_filename) or module in helpers)


def _home(value: object) -> str:
    return str(getattr(value, "__name__" if inspect.ismodule(value) else "__module__", ""))


def _names_used_by(law: Law) -> set[str]:
    """The law's own name, and the global names that it calls as helpers."""
    return {law.name, *inspect.getclosurevars(law.statement).globals}
