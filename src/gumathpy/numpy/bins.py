"""The bins of a histogram: how many, where their edges are, and which one each value is in."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np

from ..array import Array, asarray
from ..creation import linspace
from ..dtypes import BFLOAT16, BOOL, FLOAT32, FLOAT64, UINT8, DType, as_dtype
from ..expr import Complex, greater_of, lesser_of
from ..expr.reducer import Reducer, State
from ..ufuncs.axiswise import Work, repeat_key, repeated, run
from .even_bins import EvenBins
from .integers import difference
from .operands import as_type, inexact, require, type_of

Use = Literal["histogram", "edges", "axis"]
"""On an axis of `histogramdd`, the values' type has no say in that of the edges."""


class Bins(NamedTuple):
    edges: Any
    places: Any = None
    """What `place_of` gives, if that is known."""

    def place_of(self, x: Any) -> Any:
        """For each value: 0 below the edges, then the bins from 1, then one more for the rest."""
        if self.places is not None:
            return self.places
        return self.edges.searchsorted(x, "right") - (x == self.edges[-1])


def bins_for(x: Array, bins: Any, limits: Any, place: str, use: Use) -> Bins:
    """The bins that NumPy's `bins=` and `range=` ask for, for the vector `x`."""
    if not isinstance(bins, str) and np.ndim(bins):
        edges = asarray(bins, device=place)
        if edges.ndim != 1:
            raise ValueError(f"histogram: bins must be a vector; got shape {edges.shape}")
        require(
            ~(edges[:-1] > edges[1:]), ValueError, "histogram: bins must increase monotonically"
        )
        return Bins(edges)
    if type_of(x).kind == "c":
        raise TypeError(f"histogram takes real numbers; got {x.dtype}")
    x = as_type(x, {BOOL: UINT8, BFLOAT16: FLOAT32}.get(type_of(x), type_of(x)))
    low, high = _limits(x, limits)
    if isinstance(bins, str):
        inside = x if limits is None else x[(x >= low) & (x <= high)]
        count = _estimated_count(inside, bins, low, high)
    elif (count := operator.index(bins)) < 1:
        raise ValueError(f"histogram: the number of bins must be positive; got {count}")
    return _even(x, low, high, count, place, use)


def _limits(x: Array, given: Any) -> tuple[Any, Any]:
    """The outer edges, as Python's or NumPy's scalars."""
    if given is None:
        given = _extremes(x) if x.size else (0, 1)
    low, high = (y.to_numpy()[()] if isinstance(y, Array) else y for y in given)
    if low > high or not (math.isfinite(low) and math.isfinite(high)):
        raise ValueError(f"histogram: the range [{low}, {high}] is not finite and increasing")
    return (low - 0.5, high + 0.5) if low == high else (low, high)


def _extremes(x: Array) -> tuple[Any, Any]:
    """Those of floats take one pass and one wait, as the two parts of a complex number."""
    if (dtype := type_of(x)) not in (FLOAT32, FLOAT64):
        return x.min(), x.max()
    if (both := repeated(key := repeat_key(_extremes, x, None, False), x)) is None:
        both = run(Work("histogram", _both_extremes(dtype), (0,)), [(x, x._form)], key=key)
    both = both.to_numpy()[()]
    return both.real, both.imag


@cache
def _both_extremes(dtype: DType) -> Reducer:
    def join(a: State, b: State) -> State:
        return lesser_of(a[0], b[0]), greater_of(a[1], b[1])

    return Reducer.of([dtype], lambda x: (x, x), join, lambda both: [Complex(*both)], merge=join)


def _even(x: Array, low: Any, high: Any, count: int, place: str, use: Use) -> Bins:
    own = [x.dtype] * (use != "axis")
    dtype = inexact(as_dtype(np.result_type(low, high, *own)))
    if even := EvenBins.between(low, high, count, dtype):
        places = None if use == "edges" else even.place_of(x)  # first, to keep a GPU busy
        return Bins(even.edges(place), places)
    scalar = np.result_type(low, high, 1.0).type
    with np.errstate(all="ignore"):
        ends = scalar(low), scalar(high)
        edges, step = np.linspace(*ends, count + 1, retstep=True, dtype=dtype.numpy)
    if not np.isfinite(step):  # the range is wider than the type
        edges = linspace(low, high, count + 1, dtype=dtype, device="cpu").to_numpy()
    if not (edges[:-1] < edges[1:]).all():
        raise ValueError(f"histogram: {dtype} has no {count} bins from {low} to {high}")
    return Bins(asarray(edges, device=place))


def _estimated_count(x: Any, rule: str, low: Any, high: Any) -> int:
    if rule not in _WIDTHS:
        raise ValueError(f"histogram: bins={rule!r} is not one of {', '.join(_WIDTHS)}")
    if not x.size:
        return 1
    # The rules see values scaled to a span near 1, so that no power overflows.
    whole, span = type_of(x).is_integer, _span(x.min().item(), x.max().item())
    if not span:
        return 1
    unit = 2.0 ** math.frexp(span)[1] / 2
    y = difference(x, x.min()) / unit if whole else x.astype(FLOAT64) / unit
    width = _WIDTHS[rule](y, span / unit, (x, (low, high))) * unit
    if not width:
        return 1
    return math.ceil(_span(low, high) / (max(width, 1) if whole else width))


def _span(low: Any, high: Any) -> float:
    return float(np.asarray(high).item() - np.asarray(low).item())


def _freedman_diaconis(x: Any, span: float, _: Any) -> float:
    upper, lower = np.percentile(x, [75, 25]).tolist()
    return float(2 * (upper - lower) * x.size ** (-1 / 3))


def _doane(x: Any, span: float, _: Any) -> float:
    if (n := x.size) <= 2:
        return 0
    skew = float((((x - x.mean()) / x.std()) ** 3).mean())
    spread = math.sqrt(6 * (n - 2) / ((n + 1) * (n + 3)))
    return span / (1 + math.log2(n) + math.log2(1 + abs(skew) / spread))


def _stone(x: Any, span: float, original: Any) -> float:
    """The width with the least error by leave-one-out cross-validation."""
    n, (values, limits) = x.size, original

    def risk(count: int) -> float:
        shares = np.histogram(values, count, limits)[0] / n
        return float(2 - (n + 1) * (shares * shares).sum()) / (span / count)

    return span / min(range(1, max(100, math.isqrt(n)) + 1), key=risk)


def _auto(x: Any, span: float, _: Any) -> float:
    least = _WIDTHS["sqrt"](x, span, _) / 2
    return min(max(_freedman_diaconis(x, span, _), least), _WIDTHS["sturges"](x, span, _))


_WIDTHS: dict[str, Callable[[Any, float, Any], float]] = {
    "auto": _auto,
    "doane": _doane,
    "fd": _freedman_diaconis,
    "rice": lambda x, span, _: span / (2 * x.size ** (1 / 3)),
    "scott": lambda x, span, _: (24 * math.pi**0.5 / x.size) ** (1 / 3) * float(x.std()),
    "sqrt": lambda x, span, _: span / math.sqrt(x.size),
    "stone": _stone,
    "sturges": lambda x, span, _: span / (math.log2(x.size) + 1),
}
