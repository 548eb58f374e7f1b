"""What a distribution is."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Protocol

from ...dtypes import INT64, UINT32, UINT64, DType
from ...expr import Value, cast_real
from ..philox import Words


class Draw(Protocol):
    def __call__(self, retry: Value | None = None) -> Words:
        """One word for each of the values that are made together, or else a whole block."""


class Distribution(NamedTuple):
    """A traced function from random words to values, and the words that it takes."""

    body: Callable[..., tuple[Value, ...]]
    """Takes a `Draw`, the result's type and the parameters, and gives `together` values."""
    together: int = 1
    """How many neighbouring values are made from each other's words."""
    word: DType | None = None
    """By default, as wide as the float that the result is computed in."""
    own_counter: bool = False
    """Whether an element has a whole block to itself at each retry."""

    def word_for(self, dtype: DType) -> DType:
        return self.word or dtype.working.unsigned


def from_word(body: Callable[..., Value]) -> Distribution:
    """Floats that take one word each: `body(word, working type, *parameters)`."""

    def rounded(draw: Draw, dtype: DType, *parameters: Value) -> tuple[Value]:
        given = (cast_real(x, dtype.working) for x in parameters)
        return (body(draw()[0], dtype.working, *given).to(dtype),)

    return Distribution(rounded)


def from_blocks(body: Callable[..., Value]) -> Distribution:
    """Floats that have their own counters: `body(draw, working type, *parameters)`."""

    def rounded(draw: Draw, dtype: DType, *parameters: Value) -> tuple[Value]:
        given = (cast_real(x, dtype.working) for x in parameters)
        return (body(draw, dtype.working, *given).to(dtype),)

    return Distribution(rounded, word=UINT32, own_counter=True)


def counts(body: Callable[..., Value], *, own_counter: bool = True) -> Distribution:
    """Integers: `body(draw, *parameters)`, as int64. A float saturates."""
    return Distribution(
        lambda draw, dtype, *parameters: (body(draw, *parameters).to(INT64),),
        word=UINT32 if own_counter else UINT64,
        own_counter=own_counter,
    )
