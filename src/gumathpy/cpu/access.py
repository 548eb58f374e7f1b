"""Moves elements between memory and vectors. No address needs to be aligned."""

from __future__ import annotations

from collections.abc import Sequence

from ..dtypes import BOOL, DType
from .ir import Builder, Word
from .lower import Lanes, scalar_type

RUN = 4
"""Neighbours that `load_runs` takes for each lane: the side of a square that it transposes."""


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
    order = _complex_order(lanes, dtype)
    return [lanes.shuffle(kind, stored, "poison", [2 * e + i for e in order]) for i in (0, 1)]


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


def load_reversed(lanes: Lanes, dtype: DType, address: Word) -> list[str]:
    """`load`, of elements that lie side by side going down from `address`."""
    kind, picks = lanes.type(dtype.part), range(lanes.width)[::-1]
    parts = load(lanes, dtype, address - (lanes.width - 1) * dtype.itemsize)
    return [lanes.shuffle(kind, part, "poison", picks) for part in parts]


def load_alternate(lanes: Lanes, dtype: DType, address: Word) -> list[str]:
    """`load`, of every other element. Its two halves overlap, so as to end on the last one."""
    width = lanes.width
    halves = (load(lanes, dtype, address + start * dtype.itemsize) for start in (0, width - 1))
    picks = [place + (place >= width) for place in range(0, 2 * width, 2)]
    return [lanes.shuffle(lanes.type(dtype.part), a, b, picks) for a, b in zip(*halves)]


def load_runs(lanes: Lanes, dtype: DType, address: Word, stride: Word) -> list[str]:
    """`RUN` real elements side by side for each lane: a vector of the first, of the second, ..."""
    scalar, width = stored_type(dtype), lanes.width
    runs = [a.load(f"<{RUN} x {scalar}>") for a in _addresses(address, stride, width)]
    size = RUN
    while len(runs) > RUN:  # vector i gets runs i, i + 4, i + 8, ...
        pairs = [(i, i + RUN) for i in range(len(runs)) if not i & RUN]
        kind, size = f"<{size} x {scalar}>", 2 * size
        runs = [lanes.shuffle(kind, runs[i], runs[j], range(size)) for i, j in pairs]

    def woven(a: str, b: str, pattern: Sequence[int]) -> str:
        picks = (at + i % RUN + i // RUN * width for at in range(0, width, RUN) for i in pattern)
        return lanes.shuffle(lanes.vector(scalar), a, b, picks)

    # Each square of 4 by 4 is transposed where it is, which no instruction set finds hard.
    return [
        _from_stored(lanes, dtype, woven(front, back, second))
        for first in ((0, 4, 1, 5), (2, 6, 3, 7))
        for front, back in [(woven(runs[0], runs[1], first), woven(runs[2], runs[3], first))]
        for second in ((0, 1, 4, 5), (2, 3, 6, 7))
    ]


def store(
    lanes: Lanes,
    dtype: DType,
    parts: Sequence[str],
    address: Word,
    stride: Word | None = None,
    *,
    nontemporal: bool = False,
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
        address.store(lanes.vector(scalar), parts[0], nontemporal=nontemporal)
    else:
        order = _complex_order(lanes, dtype)
        picks = [order.index(element) + half for element in range(width) for half in (0, width)]
        woven = lanes.shuffle(lanes.vector(scalar), parts[0], parts[1], picks)
        address.store(f"<{2 * width} x {scalar}>", woven, nontemporal=nontemporal)


def pad(
    lanes: Lanes, dtype: DType, address: Word, stride: Word | None, count: Word, buffer: Word
) -> None:
    """Make a whole vector at `buffer` of only `count` elements.

    The spare lanes repeat the first, so that they take no rare branch of their own.
    """
    parts = len(dtype.parts)
    if stride is None and lanes.target.masks(dtype.part.itemsize):
        words, scalar = lanes.of_width(parts * lanes.width), f"i{dtype.part.bits}"
        element = f"<{parts} x {scalar}>"
        spare = lanes.shuffle(
            element, address.load(element), "poison", [*range(parts)] * lanes.width
        )
        buffer.store(words.vector(scalar), load_first(words, scalar, address, count * parts, spare))
        return
    store(lanes, dtype, load_repeated(lanes, dtype, address), buffer)
    _copy(lanes.builder, dtype.itemsize, count, (address, stride), (buffer, None))


def unpad(
    lanes: Lanes, dtype: DType, address: Word, stride: Word | None, count: Word, buffer: Word
) -> None:
    """The reverse of `pad`."""
    parts = len(dtype.parts)
    if stride is None and lanes.target.masks(dtype.part.itemsize):
        words, scalar = lanes.of_width(parts * lanes.width), f"i{dtype.part.bits}"
        store_first(words, scalar, address, count * parts, buffer.load(words.vector(scalar)))
        return
    _copy(lanes.builder, dtype.itemsize, count, (buffer, None), (address, stride))


def load_first(lanes: Lanes, scalar: str, address: Word, count: Word, spare: str) -> str:
    """`spare`, with its first `count` lanes from memory. Nothing beyond those is touched."""
    kind, name = lanes.vector(scalar), f"llvm.masked.load.v{lanes.width}{scalar}.p0"
    place = ("ptr", address.pointer()), ("i32", "1"), (lanes.type(BOOL), lanes.first(count))
    return lanes.builder.call(name, kind, *place, (kind, spare))


def store_first(lanes: Lanes, scalar: str, address: Word, count: Word, vector: str) -> None:
    kind, name = lanes.vector(scalar), f"llvm.masked.store.v{lanes.width}{scalar}.p0"
    place = ("ptr", address.pointer()), ("i32", "1"), (lanes.type(BOOL), lanes.first(count))
    lanes.builder.call(name, "void", (kind, vector), *place)


def copy_bytes(size: int, source: Word, target: Word) -> None:
    kind = f"i{8 * size}"
    target.store(kind, source.load(kind))


def _copy(builder: Builder, size: int, count: Word, *ends: tuple[Word, Word | None]) -> None:
    """Copy elements from one address and stride to another. Narrow neighbours go as words."""
    if size < 8 and all(stride is None for _, stride in ends):
        length = count * size
        with builder.when(length > 7), builder.counting((length + 7) >> 3) as i:
            offset = (i * 8).at_most(length - 8)
            copy_bytes(8, *(address + offset for address, _ in ends))
        count = builder.choose(length > 7, 0, count)
    with builder.counting(count) as i:
        copy_bytes(size, *(address + i * (stride or size) for address, stride in ends))


def _complex_order(lanes: Lanes, dtype: DType) -> list[int]:
    """The element in each lane. Parting two registers is cheapest within each 16 bytes of them."""
    if lanes.in_order:
        return list(range(lanes.width))
    group, held = 16 // dtype.itemsize, lanes.target.register_bytes // dtype.itemsize
    return sorted(range(lanes.width), key=lambda e: (e // (2 * held), e % held // group))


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
