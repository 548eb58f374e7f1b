"""Enters functions in the table of `gumathpy.special`."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from ...dtypes import FLOAT64, FLOATS, common_type
from ...expr import Value
from ...typetable import TABLE, Function, Types
from ..declare import Body, function

SPECIAL: dict[str, Function] = {}
"""The special functions by name. They are apart from `TABLE`, so users may take these names."""

Ranges = Iterable[tuple[float, float]]

TWELVE_DIGITS = 4096
"""This many ULPs of a float64 are a relative error of under 1e-12."""


def _promote(types: Types) -> Types:
    """Floats keep their common type. Integers and bools give float64, however narrow they are."""
    common = common_type(*types)
    return (common if common.kind in "fc" else FLOAT64,) * len(types)


def special(*, ranges: Ranges, ulp: float = 4, **details: Any) -> Callable[[Body], Body]:
    """Declare a function of the four real float types; see `function`."""
    return function(FLOATS, ulp=ulp, ranges=ranges, table=SPECIAL, promote=_promote, **details)


def special_in_float64(
    *, ranges: Ranges, ulp: float, ulp_of: str = "the result", **attributes: Any
) -> Callable[[Body], Body]:
    """Declare a function that sums a series, or magnifies its errors too much for float32.

    The body gets float64 whatever the signature, and `ulp` is the bound in that type. Narrower
    results are rounded from it.
    """

    def declare(body: Body) -> Body:
        @wraps(body)
        def widened(*arguments: Value) -> Any:
            return body(*(x.to(FLOAT64) for x in arguments))

        shared: dict[str, Any] = {"ranges": ranges, "ulp_of": ulp_of, "table": SPECIAL}
        function([FLOAT64], ulp=ulp, promote=_promote, **shared, **attributes)(body)
        narrower = [((t,) * body.__code__.co_argcount, (t,)) for t in FLOATS if t is not FLOAT64]
        function(narrower, ulp=0.501, **shared)(widened)
        return body

    return declare


def rename(built_in: str, name: str) -> None:
    """Enter the signatures of a built-in function under SciPy's name for it."""
    SPECIAL[name] = dataclasses.replace(TABLE[built_in], name=name, aliases=(), promote=_promote)
