"""A distribution as a program for the elementwise loop, by blocks or by elements.

The inputs are the two key words, the position, the block's or the element's number, then
the parameters.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from ..dtypes import BOOL, FLOAT64, UINT8, UINT32, UINT64, DType
from ..expr import Complex, Element, Program, Value, cast_real, select, trace
from ..typetable import Types
from .distributions import Distribution
from .philox import BLOCK_BYTES, Words, block_words, joined


def per_block(distribution: Distribution, dtype: DType) -> int:
    """How many values one block of Philox makes."""
    if distribution.own_counter:
        return 1
    return BLOCK_BYTES // distribution.word_for(dtype).itemsize


@lru_cache(maxsize=1024)
def by_blocks(distribution: Distribution, dtype: DType, parameters: Types) -> Program:
    """From a block's number to all of its values, packed into one element for one store."""

    def body(key: Words, position: Value, block: Value, *given: Value) -> Element:
        def draw(start: int, retry: Value | None = None) -> Words:
            words = block_words(key, position, block, distribution.word_for(dtype), retry)
            return (
                words if distribution.own_counter else words[start : start + distribution.together]
            )

        starts = range(0, per_block(distribution, dtype), distribution.together)
        return _packed(
            [y for i in starts for y in distribution.body(partial(draw, i), dtype, *given)]
        )

    return _traced(body, parameters)


@lru_cache(maxsize=1024)
def by_elements(distribution: Distribution, dtype: DType, parameters: Types) -> Program:
    """From an element's index to its value. The rest of its block is thrown away."""
    count, together = per_block(distribution, dtype), distribution.together

    def body(key: Words, position: Value, index: Value, *given: Value) -> Element:
        block, lane = index >> (count.bit_length() - 1), index.to(UINT32)

        def draw(retry: Value | None = None) -> Words:
            words = block_words(key, position, block, distribution.word_for(dtype), retry)
            return words if distribution.own_counter else _chosen(words, lane, together)

        return _chosen(distribution.body(draw, dtype, *given), lane, 1)[0]

    return _traced(body, parameters)


def _traced(body: Callable[..., Element], parameters: Types) -> Program:
    # Were the key one uint64, NVRTC would do all of Philox in 64 bits, at more cost.
    types = [UINT32, UINT32, UINT64, UINT64, *parameters]
    return trace(lambda k0, k1, *rest: [body((k0, k1), *rest)], types)


def _chosen(values: Words, lane: Value, length: int) -> Words:
    """The aligned run of `length` values that holds number `lane`, modulo their count."""
    while len(values) > length:
        half = len(values) // 2
        values = select((lane & half) == 0, values[:half], values[half:])
    return values


def _packed(values: Sequence[Value]) -> Element:
    """One element with the bytes of `values`. Only complex128 is 16 bytes wide."""
    words = tuple(cast_real(y, UINT8) if y.dtype is BOOL else y.bits for y in values)
    while len(words) > 1 and words[0].dtype is not UINT64:
        words = joined(words)
    return words[0] if len(words) == 1 else Complex(*(word.view(FLOAT64) for word in words))
