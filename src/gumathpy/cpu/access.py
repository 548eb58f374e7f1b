"""Moves elements between memory and vectors. No address needs to be aligned."""

from __future__ import annotations

from collections.abc import Sequence

from ..dtypes import BOOL, DType
from .ir import Word
from .lower import Lanes, scalar_type


def stored_type(dtype: DType) -> str:
    """The LLVM type of one real part in memory."""
    return "i8" if dtype is BOOL else scalar_type(dtype.part)


def load(lanes: Lanes, dtype: DType, address: Word, stride: Word | None = None) -> list[str]:
    """A vector for each part of the elements at `address`: `stride` apart, or side by side."""
    scalar, parts = stored_type(dtype), len(dtype.parts)
    if stride is not None:
        return load_each(lanes, dtype, _addresses(address, stride, lanes.width))
    kind = f"<{parts * lanes.width} x {scalar}>"
    stored = address.load(kind)
    if parts == 1:
        return [_from_stored(lanes, dtype, stored)]
    return [lanes.shuffle(kind, stored, "poison", range(i, 2 * lanes.width, 2)) for i in (0, 1)]


def load_each(lanes: Lanes, dtype: DType, addresses: Sequence[Word]) -> list[str]:
    """`load`, with an address for each lane."""
    scalar = stored_type(dtype)
    return [
        _from_stored(lanes, dtype, lanes.gather(scalar, [(a + i).load(scalar) for a in addresses]))
        for i in _part_offsets(dtype)
    ]


def load_repeated(lanes: Lanes, dtype: DType, address: Word) -> list[str]:
    """`load`, with the one element at `address` in every lane."""
    scalar = stored_type(dtype)
    return [
        _from_stored(lanes, dtype, lanes.splat(scalar, (address + offset).load(scalar)))
        for offset in _part_offsets(dtype)
    ]


def store(
    lanes: Lanes, dtype: DType, parts: Sequence[str], address: Word, stride: Word | None = None
) -> None:
    """The reverse of `load`."""
    scalar, width = stored_type(dtype), lanes.width
    if dtype is BOOL:
        parts = [lanes.change("zext", parts[0], "i1", "i8")]
    if stride is not None:
        for lane, element in enumerate(_addresses(address, stride, width)):
            for part, offset in zip(parts, _part_offsets(dtype)):
                (element + offset).store(scalar, lanes.lane(scalar, part, lane))
    elif len(parts) == 1:
        address.store(lanes.vector(scalar), parts[0])
    else:
        picks = [lane + half for lane in range(width) for half in (0, width)]
        woven = lanes.shuffle(lanes.vector(scalar), parts[0], parts[1], picks)
        address.store(f"<{2 * width} x {scalar}>", woven)


def copy_element(dtype: DType, source: Word, target: Word) -> None:
    kind = f"i{dtype.bits}"
    target.store(kind, source.load(kind))


def _addresses(first: Word, stride: Word, count: int) -> list[Word]:
    # In groups of four, so that the multiples of the stride fit a few registers.
    groups = [first]
    while 4 * len(groups) < count:
        groups.append(groups[-1] + stride * 4)
    return [groups[i // 4] + (stride * (i % 4) if i % 4 else 0) for i in range(count)]


def _part_offsets(dtype: DType) -> range:
    return range(0, dtype.itemsize, dtype.part.itemsize)


def _from_stored(lanes: Lanes, dtype: DType, vector: str) -> str:
    if dtype is BOOL:
        return lanes.builder.let(f"icmp ne {lanes.vector('i8')} {vector}, zeroinitializer")
    return vector
