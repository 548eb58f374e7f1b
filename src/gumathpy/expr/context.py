"""What the code round a function tells the primitives that the function traces."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


class _Context(threading.local):
    mask: Any = None
    """A bool `Value`, false in the lanes whose results will be discarded; or None."""
    load: Callable[..., Any] | None = None
    """Stands in for `load`, where arrays are in registers and their addresses are made up."""


context = _Context()


@contextmanager
def setting(**settings: Any) -> Iterator[None]:
    """Change `context` for the block."""
    outer = {name: getattr(context, name) for name in settings}
    vars(context).update(settings)
    try:
        yield
    finally:
        vars(context).update(outer)
