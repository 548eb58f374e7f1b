"""Compiled kernels on disk. The cache is disposable: any fault in it means compiling again.

An entry is named by a hash of everything that went into it, and starts with a checksum of that
name and its contents. It is written under a temporary name and then renamed, so that readers in
other processes see all of it or nothing. Entries are code, so only those that nobody but this user
could have written are read. The least recently used go when the folder outgrows `MOST_BYTES`.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import stat
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

MOST_BYTES = 512 << 20
_LARGEST_ENTRY = 64 << 20
_CHECKSUM_SIZE = hashlib.sha256().digest_size
_ABANDONED_SECONDS = 3600

_written: dict[Path, int] = {}
"""Bytes that this process has put in a folder since it last measured it."""


def directory() -> Path:
    """`GUMATHPY_CACHE_DIR`, or else `gumathpy` in the user's cache folder."""
    if chosen := os.environ.get("GUMATHPY_CACHE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "gumathpy")


def key_of(*ingredients: str) -> str:
    """The name of the entry made from `ingredients`: source, compiler, options and target."""
    return hashlib.sha256("\0".join(ingredients).encode()).hexdigest()[:40]


def fetch(key: str, build: Callable[[], bytes]) -> bytes:
    """The entry `key`. If it is missing or damaged, `build` makes it."""
    path = directory() / f"{key}.kernel"
    with contextlib.suppress(OSError):
        stored = _read(path)
        binary = stored[_CHECKSUM_SIZE:]
        if stored[:_CHECKSUM_SIZE] == _checksum(key, binary):
            return binary
    binary = build()
    if _CHECKSUM_SIZE + len(binary) <= _LARGEST_ENTRY:
        with contextlib.suppress(OSError):
            _make_room(path.parent, len(binary))
            _write(path, _checksum(key, binary) + binary)
    return binary


def _checksum(key: str, binary: bytes) -> bytes:
    return hashlib.sha256(key.encode() + binary).digest()


def _read(path: Path) -> bytes:
    status = path.stat()
    is_private = os.name != "posix" or (
        status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    )
    if not is_private or not stat.S_ISREG(status.st_mode) or status.st_size > _LARGEST_ENTRY:
        return b""
    with path.open("rb") as file:
        if not os.path.samestat(status, os.fstat(file.fileno())):
            return b""
        with contextlib.suppress(OSError):  # a read-only cache is still of use
            os.utime(path)
        return file.read(status.st_size)


def _make_room(folder: Path, size: int) -> None:
    """At a process's first write, and after each sixteenth of the limit."""
    _written[folder] = _written.get(folder, MOST_BYTES) + size
    if _written[folder] < MOST_BYTES // 16:
        return
    _written[folder], entries = 0, []
    for path in (*folder.glob("*.kernel"), *folder.glob("*.kernel.partial")):
        with contextlib.suppress(OSError):  # another process may be tidying too
            status = path.stat()
            if path.suffix == ".kernel":
                entries.append((status.st_mtime_ns, status.st_size, path))
            elif time.time() - status.st_mtime > _ABANDONED_SECONDS:
                path.unlink()
    total = size
    for _, used, path in sorted(entries, reverse=True):
        if used <= _LARGEST_ENTRY:  # else it is no entry of ours, and must not push those out
            total += used
        if used > _LARGEST_ENTRY or total > MOST_BYTES * 7 // 8:
            with contextlib.suppress(OSError):
                path.unlink()


def _write(path: Path, contents: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, suffix=".kernel.partial")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(contents)
        os.replace(temporary, path)
    except BaseException:
        os.unlink(temporary)
        raise
