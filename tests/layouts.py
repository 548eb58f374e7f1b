"""Hypothesis strategies for arrays with any strides, which are the same on every device."""

from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

import gumathpy as gm
from gumathpy.array.views import restrided
from gumathpy.dtypes import as_dtype
from tests import floats, samples


@dataclass
class Strided:
    """An array inside a buffer of bytes."""

    dtype: str
    shape: tuple
    strides: tuple
    offset: int
    size: int
    seed: int

    def buffer(self):
        buffer = np.full(self.size, 0x5A, np.uint8)
        values = samples.ordinary(np.random.default_rng(self.seed), self.dtype, self.shape)
        self.within(buffer)[...] = values
        return buffer

    def within(self, buffer):
        """The array, as a view of a NumPy or gumathpy `buffer`."""
        if isinstance(buffer, gm.Array):
            return restrided(
                buffer, self.shape, self.strides, self.offset, dtype=as_dtype(self.dtype)
            )
        return np.ndarray(self.shape, floats.dtype(self.dtype), buffer, self.offset, self.strides)

    def host(self):
        return self.within(self.buffer())

    def on(self, device):
        return self.within(gm.asarray(self.buffer(), device=device))


@st.composite
def strided(draw, dtype, shape):
    """Axes in any order, with gaps, steps of either sign, and sometimes no alignment."""
    itemsize = floats.dtype(dtype).itemsize
    style = draw(st.sampled_from(["dense", "dense", "any", "any", "any", "unaligned"]))
    order = draw(st.permutations(range(len(shape)))) if draw(st.booleans()) else range(len(shape))
    start = 0 if style == "dense" else draw(st.integers(0, 3)) * itemsize + (style == "unaligned")
    strides, span, offset = [0] * len(shape), itemsize + (style == "unaligned"), start
    for axis in reversed(order):
        step = 1 if style == "dense" else draw(st.sampled_from([1, 1, 1, -1, 2, -3]))
        gap = 0 if style == "dense" else draw(st.sampled_from([0, 0, 1]))
        strides[axis] = span * step
        offset += max(-strides[axis] * max(shape[axis] - 1, 0), 0)
        span *= abs(step) * max(shape[axis], 1) + gap
    return Strided(
        dtype, tuple(shape), tuple(strides), offset, start + span + 16, draw(st.integers(0, 99))
    )


@st.composite
def shapes(draw, min_ndim=0, most=40_000, empty=True):
    """Shapes with extents on both sides of every vector width and tile."""
    extents = [1, 1, 2, 3, 4, 5, 8, 16, 17, 31, 64, 65, 130, 256, 257, 1031, 4096, 17_000]
    shape = []
    for _ in range(
        draw(st.sampled_from([n for n in (0, 1, 1, 2, 2, 2, 3, 3, 4) if n >= min_ndim]))
    ):
        shape.append(draw(st.sampled_from([n for n in extents if n <= most])))
        most //= shape[-1]
    if empty and shape and draw(st.integers(0, 15)) == 15:
        shape[draw(st.integers(0, len(shape) - 1))] = 0
    return tuple(draw(st.permutations(shape)))


@st.composite
def broadcasting_to(draw, shape):
    if draw(st.booleans()):
        return shape
    kept = shape[draw(st.integers(0, len(shape))) :]
    return tuple(extent if draw(st.booleans()) else 1 for extent in kept)
