"""Refusals that point at the user's line."""

from __future__ import annotations

from ..array.host import BRANCH, NUMBER
from ..locations import Location, caller

_UNREAD = "where the function's source cannot be read, or in a comprehension, a try or a library"
ADVICE = {
    BRANCH: (
        f"a branch on a value (if, while, and, or, min, max) {_UNREAD}",
        "write np.where(condition, a, b), & and |, or np.minimum and np.maximum",
    ),
    NUMBER: (
        f"the use of a value as a Python number, such as a size, or math.sin(x) {_UNREAD}",
        "write NumPy's function, such as np.sin(x), or x.astype(dtype); a size must be a constant",
    ),
}
OUTSIDE = "call it outside the fused function"
NEEDS_AN_AXIS = f"use gumathpy.gufunc, or {OUTSIDE}"


def untraceable(problem: str, advice: str, place: Location | None = None) -> TypeError:
    return TypeError(f"cannot trace {problem}: {advice}\n{place or caller()}")


class Unreachable(Exception):
    """Every path to here has raised, in the kernel. Its argument is the last such exception."""
