"""Uniform, normal and exponential floats, and uniform integers."""

from __future__ import annotations

import builtins
import math
from typing import Any

import numpy as np

from ...array import Array
from ...dtypes import BOOL, FLOAT64, FLOATS, INT64, INTEGERS, UINT64
from .. import distributions
from ..arguments import (
    check_finite,
    check_option,
    check_ordered,
    check_within,
    read_out,
    read_real,
    read_size,
    read_whole,
    result_shape,
    result_type,
)
from .base import Sampler, Size


class Basic(Sampler):
    def random(self, size: Size = None, dtype: Any = None, out: Any = None) -> Array:
        """Uniform floats in [0, 1). 16-bit types get float32's values, rounded down."""
        return self._draw(distributions.RANDOM, *self._floats("random", size, dtype, out), out)

    def uniform(
        self,
        low: Any = 0.0,
        high: Any = 1.0,
        size: Size = None,
        *,
        dtype: Any = None,
        out: Any = None,
    ) -> Array:
        """Uniform floats in [low, high). None rounds up to `high`."""
        name = "uniform"
        limits = [read_real(name, *x, self.device) for x in (("low", low), ("high", high))]
        result, shape = self._floats(name, size, dtype, out, limits)
        check_finite(name, *limits, result)
        check_ordered(name, *limits, False)
        return self._draw(distributions.UNIFORM, result, shape, out, limits, result.working)

    def standard_normal(self, size: Size = None, dtype: Any = None, out: Any = None) -> Array:
        """Normal floats of mean 0 and standard deviation 1."""
        result, shape = self._floats("standard_normal", size, dtype, out)
        return self._draw(distributions.STANDARD_NORMAL, result, shape, out)

    def normal(
        self,
        loc: Any = 0.0,
        scale: Any = 1.0,
        size: Size = None,
        *,
        dtype: Any = None,
        out: Any = None,
    ) -> Array:
        """Normal floats of mean `loc` and standard deviation `scale`."""
        given = [read_real("normal", *x, self.device) for x in (("loc", loc), ("scale", scale))]
        result, shape = self._floats("normal", size, dtype, out, given)
        check_within("normal", "scale", given[1], 0, math.inf)
        return self._draw(distributions.NORMAL, result, shape, out, given, result.working)

    def exponential(
        self, scale: Any = 1.0, size: Size = None, *, dtype: Any = None, out: Any = None
    ) -> Array:
        """Exponential floats of mean `scale`."""
        scale = read_real("exponential", "scale", scale, self.device)
        result, shape = self._floats("exponential", size, dtype, out, [scale])
        check_within("exponential", "scale", scale, 0, math.inf)
        return self._draw(distributions.EXPONENTIAL, result, shape, out, [scale], result.working)

    def standard_exponential(
        self, size: Size = None, dtype: Any = None, method: str = "zig", out: Any = None
    ) -> Array:
        """Exponential floats of mean 1. Both of NumPy's methods, "zig" and "inv", give the same."""
        name = "standard_exponential"
        check_option(name, "method", method, ("zig", "inv"))
        result, shape = self._floats(name, size, dtype, out)
        return self._draw(distributions.EXPONENTIAL, result, shape, out, [1.0], result.working)

    def bytes(self, length: int) -> builtins.bytes:
        """Random bytes, on the host."""
        count = read_whole("bytes", "length", length, "cpu")
        (count,) = read_size("bytes", count)
        words = self._draw(distributions.WORDS, UINT64, (-(-count // 8),), None)
        return words.to_numpy().astype("<u8", copy=False).view(np.uint8)[:count].tobytes()

    def bernoulli(
        self, p: Any = 0.5, size: Size = None, *, dtype: Any = None, out: Any = None
    ) -> Array:
        """1 with probability `p`, to within 2**-32, and else 0. Any real type; bool by default."""
        name = "bernoulli"
        p, target = read_real(name, "p", p, self.device), read_out(name, out, self.device)
        result = result_type(name, dtype, target, BOOL, (BOOL, *INTEGERS, *FLOATS))
        shape = result_shape(name, size, target, [p])
        check_within(name, "p", p, 0, 1)
        return self._draw(distributions.BERNOULLI, result, shape, out, [p], FLOAT64)

    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Size = None,
        dtype: Any = None,
        endpoint: bool = False,
        *,
        out: Any = None,
    ) -> Array:
        """Equally likely integers in [low, high), or in [0, low). `endpoint` includes the top.

        The type, int64 by default, does not change the values.
        """
        name, closed = "integers", int(bool(endpoint))
        low, high = (0, low) if high is None else (low, high)
        limits = [read_whole(name, *x, self.device) for x in (("low", low), ("high", high))]
        target = read_out(name, out, self.device)
        result = result_type(name, dtype, target, INT64, (BOOL, *INTEGERS))
        shape = result_shape(name, size, target, limits)
        check_within(name, f"for {result}, low", limits[0], result.min, result.max)
        check_within(name, f"for {result}, high", limits[1], result.min, result.max + 1 - closed)
        if all(shape):
            check_ordered(name, *limits, not closed)
        given = [x % 2**64 if isinstance(x, int) else x for x in (*limits, closed)]
        return self._draw(distributions.INTEGERS, result, shape, out, given, UINT64)
