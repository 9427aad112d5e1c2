"""Refuses the writes that `scratch` did not redirect, so that they fail and alter nothing."""

import ctypes
import os
import struct
import sys
from pathlib import Path
from typing import Any

from labelcheck.script.safety.scratch import DEVICE, WRITING

# From linux/landlock.h and linux/prctl.h. The calls have these numbers on every architecture.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH, _SET_NO_NEW_PRIVILEGES = 1, 1, 38
_WRITE_FILE, _REMOVE_AND_MAKE, _REFER, _TRUNCATE = 1 << 1, 0b1_1111_1111 << 4, 1 << 13, 1 << 14
_RIGHTS_BY_VERSION = [_WRITE_FILE | _REMOVE_AND_MAKE, _REFER, _TRUNCATE]

_STARTS_A_PROGRAM = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.forkpty"}


def confine(folder: Path) -> None:
    """From now on this process may write only under the folder."""
    if not _confine_by_the_kernel(folder):
        confine_by_python(folder)


def _confine_by_the_kernel(folder: Path) -> bool:
    """Linux's Landlock binds compiled code and other programs too. False if it is not there."""
    if sys.platform != "linux":
        return False
    libc = ctypes.CDLL(None)
    version = libc.syscall(_CREATE_RULESET, None, 0, _ASK_VERSION)
    if version < 1:
        return False
    everything = sum(_RIGHTS_BY_VERSION[:version])
    rules = libc.syscall(_CREATE_RULESET, struct.pack("=Q", everything), 8, 0)
    # Worker processes keep their locks in /dev/shm.
    allowed = {folder: everything, Path("/dev/shm"): everything, Path("/dev"): _WRITE_FILE}
    for path in filter(Path.exists, allowed):
        rule = struct.pack("=Qi", allowed[path], os.open(path, os.O_PATH))
        libc.syscall(_ADD_RULE, rules, _PATH_BENEATH, rule, 0)
    libc.prctl(_SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    return bool(libc.syscall(_RESTRICT_SELF, rules, 0) == 0)


def confine_by_python(folder: Path) -> None:
    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _STARTS_A_PROGRAM:
            raise PermissionError("without Landlock, a checked file may not start a program")
        if event == "open" and arguments[2] & WRITING and not isinstance(arguments[0], int):
            path = os.path.realpath(os.fsdecode(arguments[0]))
            if not (path.startswith(f"{folder}/") or DEVICE.match(path)):
                raise PermissionError(f"a checked file may not write to {path}")

    sys.addaudithook(audit)
