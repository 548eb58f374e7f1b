"""Bins of one width. Kernels work out NumPy's edges as they need them, so none is uploaded."""

from __future__ import annotations

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..array import Array
from ..backends import get_device
from ..dtypes import INT16, INT32, INT64, DType, as_dtype
from ..expr import Element, Value, cast_real, rint, select
from ..graph.call import Call, mapping
from ..interop.operands import new_form
from ..plan.cache import plans, remember
from ..plan.form import IMMEDIATE, Form, shared_form
from ..plan.operations import Map


class EvenBins(NamedTuple):
    """Edge `i` is `i * step + start`, computed in the type `scalar` and rounded to `dtype`."""

    total: int
    scalar: DType
    dtype: DType
    numbers: tuple[bytes, ...]
    """The start, the step, the stop and the total."""

    @classmethod
    def between(cls, low: Any, high: Any, total: int, dtype: DType) -> EvenBins | None:
        """None, unless all rounding errors together are under a quarter of a bin."""
        scalar = as_dtype(np.result_type(low, high, 1.0))
        make, (eps, tiny) = scalar.numpy.type, _coarser(scalar, dtype)
        with np.errstate(all="ignore"):
            start, stop = make(low), make(high)
            step, size = (stop - start) / total, max(abs(float(low)), abs(float(high)), tiny)
            fits = math.isfinite(dtype.numpy.type(size))
        if not (fits and 16 * eps * size < float(step) < math.inf and total < 2**30):
            return None
        return cls(total, scalar, dtype, tuple(map(_bytes, (start, step, stop, make(total)))))

    def edges(self, place: str) -> Any:
        if (call := plans.get(key := (EvenBins, place, *self[:3]))) is None:
            shape = (self.total + 1,)
            sources = [Form(IMMEDIATE, INT64, shape, (1,), counts=True), *_forms(self.scalar)]
            target = new_form(place, self.dtype, shape).held_by(Array)
            op = _edges(self.scalar, self.dtype)
            call = remember(key, Call(op, get_device(place), sources, [target]))
        return call.run(0, *self.numbers)

    def place_of(self, x: Array) -> Any:
        """See `Bins.place_of`."""
        word = INT16 if self.total < INT16.max else INT32  # they are written, and read again
        op = _places(x._form.dtype, self.scalar, self.dtype, word)
        return mapping(op, (x, *self.numbers), (x._form, *_forms(self.scalar)))


def _bytes(x: Any) -> bytes:
    return bytes(memoryview(x))


@cache
def _coarser(a: DType, b: DType) -> tuple[float, float]:
    info = np.finfo(min(a, b, key=lambda dtype: dtype.bits).numpy)
    return float(info.eps), float(info.tiny)


@cache
def _forms(scalar: DType) -> tuple[Form, ...]:
    return (shared_form(IMMEDIATE, scalar, (), ()),) * 4


def _rounded(x: Value, dtype: DType) -> Value:
    return cast_real(cast_real(x, dtype), dtype.working)


def _edge(i: Value, start: Value, step: Value, scalar: DType) -> Value:
    return _rounded(_rounded(i * step, scalar) + start, scalar)


@cache
def _edges(scalar: DType, dtype: DType) -> Map:
    def body(*operands: Value) -> list[Element]:
        i, start, step, stop, total = (cast_real(x, scalar.working) for x in operands)
        return [cast_real(select(i == total, stop, _edge(i, start, step, scalar)), dtype)]

    return Map("the edges of bins", body, (INT64, *[scalar] * 4), (dtype,))


@cache
def _places(given: DType, scalar: DType, dtype: DType, word: DType) -> Map:
    """A quotient finds the nearest edge, and a comparison the side of it."""

    def body(value: Value, *numbers: Value) -> list[Element]:
        start, step, stop, total = (cast_real(x, scalar.working) for x in numbers)
        x = _rounded(value, dtype)
        i = rint((cast_real(x, scalar.working) - start) / step)
        i = select(i > 0, select(i < total, i, total - 1), 0)
        place = select(x < _rounded(_edge(i, start, step, scalar), dtype), i, i + 1)
        return [cast_real(select(x <= _rounded(stop, dtype), place, total + 1), word)]

    return Map("the bin of a value", body, (given, *[scalar] * 4), (word,))
