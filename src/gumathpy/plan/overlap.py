"""Whether writing one operand can change what is still to be read from another."""

from __future__ import annotations

import math

from .form import Form


def overlaps(first: Form, second: Form, distance: int) -> bool:
    """Whether two arrays may share a byte, when `second` starts `distance` bytes after `first`."""
    (low, high), (other_low, other_high) = first.span, second.span
    if not (
        first.size and second.size and low < other_high + distance and other_low + distance < high
    ):
        return False
    # Interleaved arrays, such as a[::2] and a[1::2], or a matrix's left and right halves, keep to
    # different bytes of some period.
    strides = (*first.strides, *second.strides)
    for period in {math.gcd(*strides), *map(abs, strides)}:
        if period > first.dtype.itemsize:
            (low, high), (start, stop) = _span_within(first, period), _span_within(second, period)
            if high - low <= (start + distance - low) % period <= period - (stop - start):
                return False
    return True


def _span_within(form: Form, period: int) -> tuple[int, int]:
    """`form.span`, less the axes that move by whole periods."""
    reaches = [(n - 1) * step for n, step in zip(form.shape, form.strides) if step % period]
    return sum(x for x in reaches if x < 0), sum(x for x in reaches if x > 0) + form.dtype.itemsize


def clobbers(source: Form, target: Form, distance: int) -> bool:
    """Whether an elementwise call could write to `target` what it has yet to read of `source`.

    Working in place is safe: each element is read before it, and only it, is written.
    """
    if not overlaps(source, target, distance):
        return False
    ndim = len(target.shape)
    in_place = (
        distance == 0
        and source.dtype.itemsize == target.dtype.itemsize
        and source.strides_for(ndim) == target.strides_for(ndim)
    )
    return not in_place
