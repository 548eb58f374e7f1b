"""Compiled kernels on disk. The cache is disposable: any fault in it means compiling again.

An entry is named by a hash of everything that went into it, and starts with a checksum of that
name and its contents. It is written under a temporary name and then renamed, so that readers in
other processes see all of it or nothing.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

_CHECKSUM_SIZE = hashlib.sha256().digest_size

compiling = threading.RLock()
"""Held while a kernel is built or loaded, and across a fork, so no child inherits half a kernel."""

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=compiling.acquire,
        after_in_parent=compiling.release,
        after_in_child=compiling.release,
    )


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
        stored = path.read_bytes()
        binary = stored[_CHECKSUM_SIZE:]
        if stored[:_CHECKSUM_SIZE] == _checksum(key, binary):
            return binary
    binary = build()
    with contextlib.suppress(OSError):
        _write(path, _checksum(key, binary) + binary)
    return binary


def _checksum(key: str, binary: bytes) -> bytes:
    return hashlib.sha256(key.encode() + binary).digest()


def _write(path: Path, contents: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, suffix=".partial")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(contents)
        os.replace(temporary, path)
    except BaseException:
        os.unlink(temporary)
        raise
