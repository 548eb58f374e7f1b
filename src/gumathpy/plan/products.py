"""Batches of matrix products, in the terms of BLAS."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..dtypes import DType
from .form import Form
from .layout import Axis, axes_of, merged
from .shapes import Strides

if TYPE_CHECKING:
    from .device import Blas, Device

TINY, MANY = 8, 1024
"""Our kernels take a stack of so many matrices, of at most this extent, in less time than BLAS."""
THIN = 1 << 18
"""And on a GPU, so many elements times one such matrix, if that has at most 16 elements."""
_MOST_CALLS = 8
MOST_ELEMENTS = 2**31 - 1
"""BLAS counts rows, columns, leading dimensions and batches in 32 bits."""


class Matrix(NamedTuple):
    """A matrix whose rows, or else whose columns, are contiguous."""

    dtype: DType
    shape: tuple[int, int]
    by_rows: bool
    leading: int
    """Elements from the start of one such row or column to the next."""

    @property
    def strides(self) -> Strides:
        strides = (self.leading * self.dtype.itemsize, self.dtype.itemsize)
        return strides if self.by_rows else strides[::-1]


def as_matrix(
    dtype: DType, shape: Sequence[int], strides: Sequence[int], *, overlaps: bool = False
) -> Matrix | None:
    """The last two axes as BLAS takes them, or None if they would have to be copied."""
    if 0 in shape[-2:]:
        return Matrix(dtype, (shape[-2], shape[-1]), True, shape[-1])
    for by_rows, outer, inner in ((True, -2, -1), (False, -1, -2)):
        length, itemsize = shape[inner], dtype.itemsize
        leading, excess = divmod(strides[outer], itemsize) if shape[outer] > 1 else (length, 0)
        contiguous = length == 1 or strides[inner] == itemsize
        if (
            contiguous
            and not excess
            and (1 if overlaps else length) <= leading <= max(length, MOST_ELEMENTS)
        ):
            return Matrix(dtype, (shape[-2], shape[-1]), by_rows, leading)
    return None


def suits_blas(form: Form, *, overlaps: bool = False) -> bool:
    """Whether BLAS can walk a stack of matrices where it lies, given `Blas.overlaps`."""
    steps = (form.misalignment, *form.strides_for(len(form.shape)))
    whole_steps = all(step >= 0 and step % form.dtype.itemsize == 0 for step in steps)
    return whole_steps and bool(as_matrix(form.dtype, form.shape, form.strides, overlaps=overlaps))


def takes_many_calls(blas: Blas, form: Form) -> bool:
    """Whether a stack's matrices lie so unevenly that a copy of it is quicker to multiply."""
    shape = form.shape[:-2]
    loops = merged(axes_of(shape, [form.strides_for(len(form.shape))]), 1)
    extents = [axis.extent for axis in loops]
    return not blas.nests and math.prod(extents) > _MOST_CALLS * max(extents, default=1)


def is_thin(device: Device, a: Form, b: Form) -> bool:
    """See `THIN`."""
    if not device.coalesces or max(a.size, b.size) < THIN:
        return False
    extents = (a if a.size <= b.size else b).shape[-2:]
    return max(extents) <= TINY and math.prod(extents) <= 2 * TINY


def blas_for(device: Device, dtype: DType, a: Form, b: Form, *, reproducible: bool) -> Blas:
    """What multiplies two stacks in `dtype`: the vendor's library where it may and can, and is not
    many times slower."""
    library, extents = device.blas(), (*a.shape[-2:], *b.shape[-2:])
    in_reach = all(0 < extent <= MOST_ELEMENTS for extent in extents)
    are_tiny = max(extents) <= TINY and max(math.prod(x.shape[:-2]) for x in (a, b)) >= MANY
    is_ours = reproducible or ((are_tiny or is_thin(device, a, b)) and dtype.kind == "f")
    return library if dtype in library.types and in_reach and not is_ours else device.ordered_blas()


class Product(NamedTuple):
    """c = a @ b, at each step of some loops."""

    a: Matrix
    b: Matrix
    c: Matrix
    batch: tuple[Axis, ...]
    """With the strides of a, b and c."""

    @classmethod
    def of(cls, *forms: Form) -> Product:
        """The fewest and largest products for the stacks a, b and c, which all suit BLAS."""
        shape = forms[-1].shape
        axes = axes_of(shape[:-2], [form.strides_for(len(shape)) for form in forms])
        batch = merged(sorted(axes, key=lambda axis: -axis.strides[-1]), len(forms))
        a, b, c = (as_matrix(x.dtype, x.shape, x.strides, overlaps=True) for x in forms)
        assert a
        assert b
        assert c
        # Matrices that meet the same b are one taller matrix, and likewise for the same a.
        (count, (step_a, step_b, step_c)), rest = batch[-1], merged(batch[:-1], len(forms))
        tall_a, tall_c = _joined(a, 0, count, step_a), _joined(c, 0, count, step_c)
        if not step_b and tall_a and tall_c:
            return cls(tall_a, b, tall_c, rest)
        wide_b, wide_c = _joined(b, 1, count, step_b), _joined(c, 1, count, step_c)
        if not step_a and wide_b and wide_c:
            return cls(a, wide_b, wide_c, rest)
        return cls(a, b, c, batch)

    def __str__(self) -> str:
        counts = " x ".join(str(axis.extent) for axis in self.batch)
        return f"{counts} product(s) of {self.a.shape} and {self.b.shape} in {self.a.dtype}"


def _joined(matrix: Matrix, axis: int, count: int, step: int) -> Matrix | None:
    """`count` matrices, `step` bytes apart, as one that is longer along `axis`, if they are one."""
    shape, strides = list(matrix.shape), list(matrix.strides)
    if shape[axis] == 1:
        strides[axis] = step
    elif step != shape[axis] * strides[axis]:
        return None
    shape[axis] *= count
    return as_matrix(matrix.dtype, shape, strides) if shape[axis] <= MOST_ELEMENTS else None
