"""Where in the user's program a call came from."""

from __future__ import annotations

import linecache
import sys
from functools import lru_cache
from typing import NamedTuple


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
    if error is not None:
        import traceback

        for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
            if not _is_library(frame.f_globals.get("__name__")):
                return Location(frame.f_code.co_filename, line, frame.f_code.co_name)
    frame = sys._getframe(1)
    while _is_library(frame.f_globals.get("__name__")) and frame.f_back:
        frame = frame.f_back
    return Location(frame.f_code.co_filename, frame.f_lineno, frame.f_code.co_name)


@lru_cache(maxsize=1024)
def _is_library(module: str | None) -> bool:
    return str(module).partition(".")[0] in ("gumathpy", "numpy", "contextlib")
