"""The inputs of the digests, which depend on nothing but a signature's input types.

They are bit patterns, built from a counter with integer operations, so no library's version can
change them. A change here changes every digest.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..dtypes import DType
from ..typetable import Types

Words = Any
"""An array of uint64: the bits of one real part. Those above the part's width are ignored."""

_BLOCK = 4099
"""Values of each kind: enough for both signs of every exponent, and no multiple of a vector."""
_MIXED_BLOCKS = 4
_MOST_CROSSED = 1 << 15
_KINDS = 10


class _Stream:
    """Hashes of a counter: Steele, Lea and Flood's SplitMix64."""

    def __init__(self) -> None:
        self._taken = 0

    def words(self) -> Words:
        z = np.arange(self._taken + 1, self._taken + 1 + _BLOCK, dtype=np.uint64)
        self._taken += _BLOCK
        z *= 0x9E3779B97F4A7C15
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9
        z = (z ^ z >> 27) * 0x94D049BB133111EB
        return z ^ z >> 31

    def below(self, limit: int) -> Words:
        return self.words() % np.uint64(limit)

    def of_any_length(self, bits: int) -> Words:
        """Numbers of up to `bits` bits, with the short ones and 0 as likely as the long."""
        return self.words() >> 64 - bits >> self.below(bits)

    def signed(self, sizes: Words) -> Words:
        return np.where(self.below(2), -sizes, sizes)

    def shortened(self, words: Words, bits: int) -> Words:
        """`words` with up to `bits` low bits cleared, or a neighbour: exact cases and ties."""
        cleared = self.below(bits + 1)
        return (words >> cleared << cleared) + self.signed(self.below(2))

    def choice(self, columns: Sequence[Words]) -> Words:
        return np.stack(columns)[self.below(len(columns)), np.arange(_BLOCK)]


@lru_cache(maxsize=32)
def inputs_for(types: Types) -> tuple[NDArray[Any], ...]:
    """A read-only array of each of `types`. One 16-bit input takes every value."""
    if len(types) == 1 and types[0].itemsize == 2:
        columns = [np.arange(1 << 16, dtype=np.uint64)]
    else:
        columns = _columns([part for dtype in types for part in dtype.parts])
    remaining = iter(columns)
    return tuple(_array([next(remaining) for _ in dtype.parts], dtype) for dtype in types)


def _array(parts: Sequence[Words], dtype: DType) -> NDArray[Any]:
    bits = np.stack(parts, axis=1).ravel() & (1 if dtype.kind == "b" else dtype.part.unsigned.max)
    array: NDArray[Any] = bits.astype(dtype.part.unsigned.numpy).view(dtype.numpy)
    array.flags.writeable = False
    return array


def _columns(parts: Sequence[DType]) -> list[Words]:
    """Blocks in which the parts are special; of one kind; of different kinds; and nearly equal."""
    stream = _Stream()

    def draw(part: DType, kind: int) -> Words:
        kinds = _float_kinds if part.kind == "f" else _integer_kinds
        return kinds(stream, part)[kind]()

    def mixed() -> list[Words]:
        return [stream.choice([draw(part, kind) for kind in range(_KINDS)]) for part in parts]

    def alike(distance: int) -> list[Words]:
        block = mixed()
        for i in range(distance, len(parts)):
            if parts[i] is parts[i - distance]:
                change = stream.of_any_length(parts[i].precision) * stream.below(2)
                sign = stream.below(4) // 3 << parts[i].bits - 1
                block[i] = block[i - distance] ^ change ^ sign
        return block

    blocks = [_crossed(parts)]
    blocks += [[draw(part, kind) for part in parts] for kind in range(_KINDS)]
    blocks += [mixed() for _ in range(_MIXED_BLOCKS)]
    blocks += [alike(1), alike(2)]
    return [np.concatenate(column) for column in zip(*blocks)]


def _crossed(parts: Sequence[DType]) -> list[Words]:
    """Every combination of special values, or of as many of the foremost as there is room for."""
    count = max(n for n in range(1, 64) if n ** len(parts) <= _MOST_CROSSED)
    return [grid.ravel() for grid in np.meshgrid(*(_special(part)[:count] for part in parts))]


def _special(dtype: DType) -> Words:
    """The type's special values, foremost first."""
    if dtype.kind != "f":
        half = 1 << dtype.bits - 1
        values = [0, 1, -1, half, half - 1, half + 1, 2, -2, 3, -3, half // 2]
        values += [dtype.bits - 1, dtype.bits, dtype.bits + 1]
        return np.array([value % (1 << 64) for value in values], np.uint64)
    binade, sign = 1 << dtype.fraction_bits, 1 << dtype.bits - 1
    one = dtype.max_exponent * binade
    two, infinity = one + binade, 2 * one + binade
    sizes = [0, infinity, one, two, 1, infinity - 1, binade, binade - 1, one - 1, one + 1]
    sizes += [one - binade, one + binade // 2, two + binade // 4, two + binade // 2]
    sizes += [one + dtype.fraction_bits * binade, one - dtype.fraction_bits * binade, infinity + 1]
    nan = infinity + binade // 2
    return np.array([nan, *(size | minus for size in sizes for minus in (0, sign))], np.uint64)


def _float_kinds(stream: _Stream, dtype: DType) -> list[Callable[[], Words]]:
    places, bias, precision = dtype.fraction_bits, dtype.max_exponent, dtype.precision
    special = _special(dtype)

    def between(low: int, high: int) -> Words:
        """From 2**low up to 2**high, spread evenly in the exponent."""
        return (bias + low << places) + stream.below(high - low << places)

    def either_sign(sizes: Words) -> Words:
        return sizes ^ stream.below(2) << dtype.bits - 1

    return [
        # Each sign and exponent in turn.
        lambda: np.arange(_BLOCK, dtype=np.uint64) << places | stream.below(1 << places),
        lambda: special[stream.below(len(special))],
        # Ordinary data, so that for each function some whole vectors take no rare branch.
        lambda: between(0, 4),
        lambda: either_sign(between(-5, 0)),
        # Out to where exponentials overflow, and to where x is lost beside 1, or 1 beside x.
        lambda: either_sign(between(0, 11)),
        lambda: either_sign(between(-precision - 3, precision + 3)),
        # Whole numbers, halves and their neighbours.
        lambda: either_sign(stream.shortened(between(-2, precision + 1), places)),
        # Beside 1, among the subnormals, and below infinity.
        lambda: either_sign((bias << places) + stream.signed(stream.of_any_length(places))),
        lambda: either_sign(stream.of_any_length(places + 3)),
        lambda: either_sign((2 * bias + 1 << places) - stream.of_any_length(places + 3)),
    ]


def _integer_kinds(stream: _Stream, dtype: DType) -> list[Callable[[], Words]]:
    bits, special = dtype.bits, _special(dtype)
    return [
        stream.words,
        lambda: special[stream.below(len(special))],
        # Small numbers, counts of shifts, and exponents of floats.
        lambda: stream.below(16),
        lambda: stream.signed(stream.below(16)),
        lambda: stream.signed(stream.below(bits + 2)),
        lambda: stream.signed(stream.of_any_length(12)),
        # Numbers that a float holds exactly, or that lie at or beside its ties.
        lambda: stream.signed(stream.shortened(stream.of_any_length(bits), bits - 1)),
        # Every length, and beside the ends of the signed type.
        lambda: stream.of_any_length(bits),
        lambda: stream.signed(stream.of_any_length(bits)),
        lambda: (1 << bits - 1) + stream.signed(stream.of_any_length(bits - 1)),
    ]
