"""A private copy-on-write view of the files, made by the kernel from overlay mounts.

It serves every library and program alike. It needs Linux, and root or a user namespace.
"""

import ctypes
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

# From linux/sched.h and linux/mount.h.
_NEW_MOUNTS, _NEW_USER, _RECURSIVE, _PRIVATE = 0x20000, 0x10000000, 1 << 14, 1 << 18
_NOT_FILES = {Path("/proc"), Path("/sys"), Path("/dev"), Path("/run")}


def enter_namespace() -> bool:
    """Give this process mounts of its own. False if the system does not allow that."""
    if sys.platform != "linux":
        return False
    libc, user, group = ctypes.CDLL(None), os.geteuid(), os.getegid()
    if libc.unshare(_NEW_MOUNTS) != 0:
        if libc.unshare(_NEW_MOUNTS | _NEW_USER) != 0:
            return False
        try:
            Path("/proc/self/setgroups").write_text("deny")
            Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
            Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
        except OSError:
            return False
    return bool(libc.mount(None, b"/", None, _RECURSIVE | _PRIVATE, None) == 0)


def mount_overlays(store: Path, used: Iterable[Path]) -> list[Path]:
    """Cover every folder that can be covered, keeping changes in memory. Returns those folders.

    Call it only after `enter_namespace`. In a user namespace an overlay cannot copy another
    user's folder, so each such folder on the way to a `used` one gets an overlay of its own.
    """
    table = os.fsdecode(Path("/proc/self/mounts").read_bytes())
    points = [Path(_unescape(line.split(" ")[1])) for line in table.split("\n") if line]
    above_mounts = {parent for point in points for parent in point.parents}
    folders = {*_without_mounts(Path("/"), above_mounts), Path("/dev/shm")}
    for folder in (step for path in used for step in [path, *path.parents]):
        if os.geteuid() and folder not in above_mounts and not _is_ours(folder):
            folders.add(folder)

    store.mkdir()
    if ctypes.CDLL(None).mount(b"tmpfs", os.fsencode(store), b"tmpfs", 0, b"size=10%") != 0:
        return []

    # All layers are opened first, since each mount hides the folders beneath it.
    layers = {}
    for number, folder in enumerate(sorted(folders)):
        upper, work = store / f"upper{number}", store / f"work{number}"
        upper.mkdir()
        work.mkdir()
        with suppress(OSError):
            layers[folder] = [os.open(path, os.O_PATH) for path in (folder, upper, work)]
    return [folder for folder, opened in layers.items() if _mount(folder, opened)]


def _mount(folder: Path, layers: list[int]) -> bool:
    paths = (f"/proc/self/fd/{layer}" for layer in layers)
    options = "lowerdir={},upperdir={},workdir={},userxattr".format(*paths)
    mount = ctypes.CDLL(None).mount
    status = mount(b"overlay", os.fsencode(folder), b"overlay", 0, options.encode())
    for layer in layers:
        os.close(layer)
    return bool(status == 0)


def _without_mounts(folder: Path, above_mounts: set[Path]) -> Iterator[Path]:
    """The largest folders with no mount beneath them, which an overlay would hide."""
    if folder not in above_mounts:
        yield folder
        return
    with suppress(OSError):
        for child in folder.iterdir():
            if child not in _NOT_FILES and os.path.isdir(child) and not child.is_symlink():
                yield from _without_mounts(child, above_mounts)


def _is_ours(folder: Path) -> bool:
    with suppress(OSError):
        status = folder.stat()
        return (status.st_uid, status.st_gid) == (os.geteuid(), os.getegid())
    return True


def _unescape(point: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda found: chr(int(found[1], 8)), point)
