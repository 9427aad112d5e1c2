"""Has the operating system refuse writes to the user's files, and proves that it does."""

import ctypes
import errno
import os
import platform
import re
import shutil
import struct
import sys
from collections.abc import Iterable
from pathlib import Path

# From linux/landlock.h and linux/prctl.h. The calls have these numbers on every architecture.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _PATH_BENEATH, _SET_NO_NEW_PRIVILEGES = 1, 1, 38
_WRITE_FILE, _REMOVE_AND_MAKE, _REFER, _TRUNCATE = 1 << 1, 0b1_1111_1111 << 4, 1 << 13, 1 << 14
_RIGHTS_BY_VERSION = [_WRITE_FILE | _REMOVE_AND_MAKE, _REFER, _TRUNCATE]

_DEVICES = re.compile(r"null|zero|full|u?random|tty|ptmx|pts|nvidia.*|dri|kfd|dxg")
_SHARED_MEMORY = Path("/dev/shm")  # Process pools keep their locks here.

_SEATBELT_PROFILE = """(version 1) (allow default) (deny file-write*)
(allow file-write* (subpath (param "WRITABLE")) (regex #"^/dev/(null|zero|tty|ptmx|fd/|dtrace)"))"""

_REFUSALS = [errno.EACCES, errno.EPERM, errno.EXDEV, errno.EOVERFLOW]
_REFUSAL = re.compile(
    "|".join([*map(os.strerror, _REFUSALS), "readonly database", "unable to open database"])
)


def sandbox_command(writable: Path) -> list[str]:
    """On macOS, the start of a command that may write only under this folder. Elsewhere empty."""
    if platform.system() == "Darwin" and (program := shutil.which("sandbox-exec")):
        return [program, "-D", f"WRITABLE={writable}", "-p", _SEATBELT_PROFILE]
    return []


def apply_landlock(writable: Iterable[Path]) -> None:
    """Where Linux has Landlock, this process and its children may now write only under these."""
    libc = ctypes.CDLL(None)
    if sys.platform != "linux":
        return
    version = libc.syscall(_CREATE_RULESET, None, 0, _ASK_VERSION)
    if version < 1:
        return
    everything = sum(_RIGHTS_BY_VERSION[:version])
    rules = libc.syscall(_CREATE_RULESET, struct.pack("=Q", everything), 8, 0)
    allowed = {
        path: _WRITE_FILE for path in Path("/dev").iterdir() if _DEVICES.fullmatch(path.name)
    }
    allowed |= dict.fromkeys([*writable, _SHARED_MEMORY], everything)
    for path in filter(Path.exists, allowed):
        beneath = os.open(path, os.O_PATH)
        libc.syscall(_ADD_RULE, rules, _PATH_BENEATH, struct.pack("=Qi", allowed[path], beneath), 0)
        os.close(beneath)
    libc.prctl(_SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    libc.syscall(_RESTRICT_SELF, rules, 0)
    os.close(rules)


def is_confined(root: int, canary: Path) -> bool:
    """Whether the system refuses a write to the canary, a file of ours under this open root."""
    try:
        os.close(os.open(f".{canary}", os.O_WRONLY, dir_fd=root))
    except PermissionError:
        return True
    return False


def is_refusal(error: BaseException | None) -> bool:
    """Whether a refused write caused this. Compiled libraries tell only by their message."""
    for _ in range(10):  # A chain of exceptions may be a circle.
        if error is None:
            break
        if _REFUSAL.search(str(error)):
            return True
        error = error.__cause__ or error.__context__
    return False
