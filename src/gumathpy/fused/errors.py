"""Refusals that point at the user's line."""

from __future__ import annotations

import inspect
import linecache
import traceback

_LIBRARIES = ("gumathpy", "numpy")


def untraceable(problem: str, advice: str) -> TypeError:
    """An error for the innermost line that is not in gumathpy or NumPy."""
    for frame, line in traceback.walk_stack(inspect.currentframe()):
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _LIBRARIES:
            path = frame.f_code.co_filename
            source = linecache.getline(path, line, frame.f_globals).strip()
            place = f'\n  File "{path}", line {line}, in {frame.f_code.co_name}\n    {source}'
            return TypeError(f"cannot trace {problem}: {advice}{place.rstrip()}")
    return TypeError(f"cannot trace {problem}: {advice}")
