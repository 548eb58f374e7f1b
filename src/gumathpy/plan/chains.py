"""The order in which our own matrix products add, and their layout as the kernels take it.

The inner dimension is cut into blocks of `CHAIN`. Each is one chain of fused multiply-adds, from
zero and in index order. The chains are joined by the tree of pairs, as the leaves of a reduction
are, and +0 is added last, so that padding with zeros changes nothing. A complex block is four real
chains, which are combined before the tree: (rr - ii) + (ri + ir) j.

So any aligned span of 2**n blocks can be summed on its own, and the factors can change places.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..dtypes import BOOL, UINT32, DType
from .layout import Axis, merged
from .products import Product
from .shapes import dense_strides

CHAIN = 128
"""Part of the results' definition: with another length they would have other bits."""


def sum_type(dtype: DType) -> DType:
    """The type that products of `dtype` are added in."""
    return dtype.working if dtype.kind in "fc" or dtype.bits == 64 else UINT32


class Factor(NamedTuple):
    """The rows of a, or the columns of b: `count` lines along the inner dimension."""

    count: int  # type: ignore[assignment]
    stride: int
    """Bytes from a line to the next."""
    step: int
    """Bytes from an element of a line to the next."""
    result_stride: int
    """Bytes from the results of a line to those of the next."""


class Join(NamedTuple):
    """The tree over partial sums. Those of one piece are dense, and in the order of `axes`."""

    pieces: int
    piece_bytes: int
    axes: tuple[Axis, ...]
    """With the strides of the partial sums and of the results."""
    wide: bool
    """Whether the results are written in the type of the sums."""


class Chains(NamedTuple):
    """A batch of products."""

    dtype: DType
    """The factors' type. Integers are unsigned, as the bits of a product are the same."""
    rows: Factor
    columns: Factor
    length: int
    span: int
    """How much of `length` one step of the batch sums."""
    batch: tuple[Axis, ...]
    """With the strides of the rows, the columns, the results, and the inner index."""
    wide: bool
    """Whether the results are written in the type of the sums."""

    @classmethod
    def of(cls, product: Product) -> Chains:
        a, b, c, batch = product
        dtype = a.dtype.unsigned if a.dtype.is_integer else a.dtype
        (m, length), n = a.shape, b.shape[1]
        return cls(
            dtype,
            Factor(m, a.strides[0] * (m > 1), a.strides[1], c.strides[0] * (m > 1)),
            Factor(n, b.strides[1] * (n > 1), b.strides[0], c.strides[1] * (n > 1)),
            length,
            length,
            tuple(Axis(extent, (*strides, 0)) for extent, strides in batch),
            dtype is not BOOL and c.dtype.itemsize == sum_type(dtype).itemsize,
        )

    @property
    def levels(self) -> int:
        """The most sums that wait for their neighbours in the tree."""
        return (max(self.span - 1, 0) // CHAIN).bit_length()

    def is_along(self, factor: Factor) -> bool:
        """Whether each line is contiguous. Otherwise the lines lie side by side."""
        return factor.step == self.dtype.itemsize

    def transposed(self) -> Chains:
        """The same results, as c.T = b.T @ a.T."""
        batch = tuple(Axis(extent, (b, a, c, k)) for extent, (a, b, c, k) in self.batch)
        return self._replace(rows=self.columns, columns=self.rows, batch=batch)

    def split(self, pieces: int) -> tuple[Chains, Join | None]:
        """About so many products over pieces of the inner dimension, and what joins them."""
        span = CHAIN << (max(self.length - 1, 0) // (CHAIN * pieces)).bit_length()
        if span >= self.length:
            return self, None
        rows, columns, pieces = self.rows, self.columns, -(-self.length // span)
        results = [Axis(extent, strides[2:3]) for extent, strides in self.batch]
        results += [Axis(side.count, (side.result_stride,)) for side in (rows, columns)]
        shape = (pieces, *(axis.extent for axis in results))
        piece_bytes, *dense = dense_strides(shape, sum_type(self.dtype).itemsize)
        batch: Sequence[Axis] = [
            *(Axis(n, (a, b, c, 0)) for (n, (a, b, _, _)), c in zip(self.batch, dense)),
            Axis(pieces, (span * rows.step, span * columns.step, piece_bytes, span)),
        ]
        partial = self._replace(
            rows=rows._replace(result_stride=dense[-2]),
            columns=columns._replace(result_stride=dense[-1]),
            span=span,
            batch=merged(batch, 4),
            wide=True,
        )
        axes = merged((Axis(n, (step, *to)) for (n, to), step in zip(results, dense)), 2)
        return partial, Join(pieces, piece_bytes, axes, self.wide)
