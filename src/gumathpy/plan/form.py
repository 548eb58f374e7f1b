"""All that planning needs to know of an operand: everything but its address and its values."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from math import gcd, prod
from typing import Any

from ..dtypes import DType
from ..forks import cached_property
from .shapes import (
    Shape,
    Strides,
    broadcast_strides,
    byte_span,
    dense_strides,
    has_overlap,
    is_dense,
    memory_order,
)

ALIGNMENT = 16
"""The widest access whose alignment any device cares about."""

MOST_RESIZED_AXES = 4

IMMEDIATE = "immediate"
"""The `device` of a single value that is handed to a kernel as `bytes`."""


@dataclass(eq=False, init=False)
class Form:
    """An operand's description. It never changes. Forms are shared, and hash by identity."""

    __slots__ = (
        *("__dict__", "_compiled_structure", "container", "counts", "device", "dtype"),
        *("itemsize", "misalignment", "readonly", "shape", "size", "strides"),
    )  # compiled methods read these

    device: str
    dtype: DType
    shape: Shape
    strides: Strides
    misalignment: int
    """The first element's address modulo `ALIGNMENT`, on a device where that matters."""
    container: type | None
    """The class of the user's array, which decides the class of the results."""
    readonly: bool
    """Whether writing through a `gumathpy.Array`, or to borrowed memory, is refused."""
    counts: bool
    """For an `IMMEDIATE` integer: whether each element is its own address. Such an operand is
    passed as any array is; at the address 0, with strides that count elements, it gives indices."""

    is_lent = False
    """Whether the operand is another library's memory, though its results are our arrays."""

    def __init__(
        self,
        device: str,
        dtype: DType,
        shape: Shape,
        strides: Strides,
        misalignment: int = 0,
        container: type | None = None,
        readonly: bool = False,
        counts: bool = False,
    ) -> None:
        self.device = device
        self.dtype = dtype
        self.shape = shape
        self.strides = strides
        self.misalignment = misalignment
        self.container = container
        self.readonly = readonly
        self.counts = counts
        self.size = prod(shape)
        self.itemsize = dtype.itemsize

    @cached_property
    def structure(self) -> Hashable:
        """All that decides a small call's loop and layout, and no size; None if it needs a plan."""
        shape, strides, size = self.shape, self.strides, self.itemsize
        kind = self.device, self.dtype, self.container, self.readonly
        if self.is_lent or len(shape) > MOST_RESIZED_AXES:
            return None
        if not shape:
            return kind, self.misalignment % size, self.counts
        if not (self.container and self.size) or self.misalignment % size:
            return None
        if len(shape) == 1:
            return None if strides[0] % size else (kind, _kind(shape[0], strides[0], size))
        kinds = tuple([_kind(extent, stride, size) for extent, stride in zip(shape, strides)])
        dense = (self.size - 1) * size
        orders = _nesting(shape[::-1], strides[::-1], dense), _nesting(shape, strides, dense)
        return (kind, kinds, orders) if any(orders) and not gcd(*strides) % size else None

    def held_by(self, container: type | None, readonly: bool | None = None) -> Form:
        """This form, for an array of another class."""
        flag = self.readonly if readonly is None else readonly
        geometry = self.device, self.dtype, self.shape, self.strides, self.misalignment
        return shared_form(*geometry, container, flag)

    def laid_out(self, shape: Shape, strides: Strides) -> Form:
        """This form, with other axes from the same first element."""
        kind = self.misalignment, self.container, self.readonly, self.counts
        return shared_form(self.device, self.dtype, shape, strides, *kind)

    @cached_property
    def lent(self) -> Form:
        form = replace(self)
        form.is_lent = True
        return form

    @cached_property
    def element(self) -> Form:
        """The form of the first element: all that a view inherits."""
        kind = self.misalignment, self.container, self.readonly
        return shared_form(self.device, self.dtype, (), (), *kind)

    @cached_property
    def span(self) -> tuple[int, int]:
        """The bytes that the operand reaches: from and up to, counted from its first element."""
        return byte_span(self.shape, self.strides, self.dtype.itemsize)

    def strides_for(self, ndim: int) -> Strides:
        """The strides, broadcast to `ndim` axes."""
        return broadcast_strides(self.shape, self.strides, ndim)

    @cached_property
    def axis_order(self) -> tuple[int, ...]:
        """The axes as they lie in memory, from slowest to fastest."""
        ndim = len(self.shape)
        return memory_order([self.strides_for(ndim)], ndim)

    def is_contiguous(self, order: str) -> bool:
        """Whether the elements lie side by side in order "C" or "F"."""
        if self.strides == (self.itemsize,):
            return True
        axes = range(len(self.shape))
        ordered = axes if order == "C" else axes[::-1]
        return is_dense(self.shape, self.strides, self.dtype.itemsize, ordered)

    @cached_property
    def is_c_order(self) -> bool:
        """Whether there are elements, and they are contiguous in C's order."""
        return self.size > 0 and self.is_contiguous("C")

    @cached_property
    def is_dense(self) -> bool:
        """Whether the elements are aligned and lie side by side, forwards, in any order of axes."""
        size = self.dtype.itemsize
        side_by_side = is_dense(self.shape, self.strides, size, self.axis_order)
        return side_by_side and self.misalignment % size == 0

    @cached_property
    def repeats(self) -> bool:
        """Whether broadcasting has made several elements share one address."""
        steps = zip(self.shape, self.strides)
        return self.size > 0 and any(extent > 1 and stride == 0 for extent, stride in steps)

    @cached_property
    def overlaps_itself(self) -> bool:
        """Whether two elements share a byte."""
        return self.size > 1 and has_overlap(self.shape, self.strides, self.dtype.itemsize)


def dense_form(
    device: str, dtype: DType, shape: Shape, container: Any, order: Sequence[int] | None = None
) -> Form:
    """The form of a new array of the class `container`, whose axes lie in memory in `order`."""
    strides = dense_strides(shape, dtype.itemsize, order)
    return shared_form(device, dtype, shape, strides, 0, container, False)


def _kind(extent: int, stride: int, itemsize: int) -> str:
    if extent == 1:
        return "one"
    if stride == itemsize:
        return "contiguous"
    return "forwards" if stride > 0 else "backwards" if stride else "repeated"


def _nesting(shape: Shape, strides: Strides, dense: int) -> str | None:
    """None unless each axis that moves steps over all that those before it reach.

    `dense` is how far they would all reach with no gaps.
    """
    reach = 0
    for extent, stride in zip(shape, strides):
        if extent > 1 and 0 < abs(stride) <= reach:
            return None
        reach += (extent - 1) * abs(stride)
    return "dense" if reach == dense else "with gaps"


_new_form: Any = partial(Form)

shared_form: Callable[..., Form] = lru_cache(maxsize=16384)(_new_form)
"""`Form`, giving the same object for the same arguments, so that plans are found again."""


def make_forms_with(constructor: Callable[..., Form]) -> None:
    """Have `shared_form` call a quicker equal of `Form`. The forms that it has stay."""
    _new_form.__setstate__((constructor, (), None, None))
