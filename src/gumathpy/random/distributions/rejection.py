"""Loops that run on an element's own counter, so that no element depends on its neighbours."""

from __future__ import annotations

from collections.abc import Callable

from ...dtypes import BOOL, UINT64, DType
from ...expr import Value, constant, loop
from ..philox import MOST_RETRIES, Words
from .base import Draw

PARTS = 4
ATTEMPTS = (MOST_RETRIES + 1) // PARTS - 1
"""Each sampler accepts over half of its trials, so this many all fail less than once in 2**63."""


def part(draw: Draw, number: int) -> Draw:
    """One of the `PARTS` runs of retry numbers, for one of the variates that make up a value."""
    first = constant(number * (ATTEMPTS + 1), UINT64)
    return lambda retry=None: draw(first if retry is None else first + retry)


def spare_block(draw: Draw) -> Words:
    """The block of a part that `first_accepted` leaves."""
    return draw(constant(ATTEMPTS, UINT64))


def first_accepted(
    draw: Draw, trial: Callable[[Words], tuple[Value, Value]], dtype: DType
) -> Value:
    """The first candidate that is not rejected. `trial(block)` gives one, and whether it is."""
    value, _, _ = loop(
        lambda state: state[1],
        lambda state: (*trial(draw(state[2])), state[2] + 1),
        (constant(0, dtype), constant(True, BOOL), constant(0, UINT64)),
        limit=ATTEMPTS,
    )
    return value


def when(condition: Value, then: Value, otherwise: Value) -> Value:
    """`select`, but what only `then` needs is skipped where the condition is false.

    Unlike `rare`, it costs no more when the condition holds for every element.
    """
    return loop(lambda _: condition, lambda _: then, otherwise, limit=1)
