"""Where in the user's program a call came from."""

from __future__ import annotations

import linecache
import sys
import traceback
from itertools import chain
from typing import NamedTuple

_LIBRARIES = ("gumathpy", "numpy", "contextlib")


class Location(NamedTuple):
    path: str
    line: int
    function: str

    @property
    def source(self) -> str:
        return linecache.getline(self.path, self.line).strip()

    def __str__(self) -> str:
        place = f'  File "{self.path}", line {self.line}, in {self.function}'
        return f"{place}\n    {self.source}".rstrip()


def caller(error: BaseException | None = None) -> Location:
    """The innermost line that is not in gumathpy or NumPy: now, or when `error` was raised."""
    frames = traceback.walk_stack(sys._getframe(1))
    if error is not None:
        frames = chain(reversed(list(traceback.walk_tb(error.__traceback__))), frames)
    for frame, line in frames:  # noqa: B007
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _LIBRARIES:
            break
    return Location(frame.f_code.co_filename, line, frame.f_code.co_name)
