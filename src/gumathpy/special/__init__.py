"""The special functions of `scipy.special`, with its names, argument order and special values.

They take float16, bfloat16, float32 and float64, on any device. Integers give float64. Each is a
`gumathpy.Ufunc` but `zeta`, which chooses between two.
"""

# ruff: noqa: F403, F405
from typing import Any as _Any

from . import _functions
from ._functions import *

__all__ = ["zeta"]
__all__ += _functions.__all__


def zeta(x: _Any, q: _Any = None, out: _Any = None) -> _Any:
    """`riemann_zeta(x)`, or with `q`, `hurwitz_zeta(x, q)`: the sum of (q + k)**-x from k = 0."""
    keywords = {} if out is None else {"out": out}
    return riemann_zeta(x, **keywords) if q is None else hurwitz_zeta(x, q, **keywords)
