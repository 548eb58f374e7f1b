"""What a user's code has and the table's functions have not: stores, errors and open loops.

These are not total, so they act only in the lanes of the current mask. The graph has no order of
its own. An effect gives a token, a bool of no meaning, and what must follow is made to need that.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, NoReturn

from ..dtypes import BOOL, UINT8
from ..forks import fork_lock
from .casts import cast_real
from .context import context, setting
from .control import leaves, refill
from .graph import Node, Op, Trips
from .value import Element, Value, constant


class Failure(NamedTuple):
    """An exception that a kernel may raise."""

    kind: type[BaseException]
    arguments: tuple[object, ...]
    note: str
    """The user's line."""


failures: dict[int, Failure] = {}
"""By a number that is the same in every process, since compiled kernels hold it."""


def fail(number: int) -> NoReturn:
    """Raise what a kernel has reported."""
    kind, arguments, note = failures[number]
    error = kind(*arguments)
    error.add_note(note)
    raise error


def enabled() -> Value:
    """The current mask."""
    return constant(True, BOOL) if context.mask is None else context.mask


def only_where(mask: Value) -> AbstractContextManager[None]:
    """Narrow the mask, for code whose results are discarded elsewhere."""
    return setting(mask=mask if context.mask is None else context.mask & mask)


def after(earlier: Element, x: Value) -> Value:
    """`x`, once `earlier` has been computed."""
    for part in leaves(earlier):
        if part.node.op not in (Op.CONSTANT, Op.INPUT):
            x = Value(Node(Op.AFTER, x.dtype, part.node, x.node))
    return x


def store(token: Value, address: Value, x: Element) -> Value:
    """Write `x` at `address`, and give the next token."""
    for number, part in enumerate(leaves(x)):
        part = cast_real(part, UINT8) if part.dtype is BOOL else part
        place = after(token, address + part.dtype.itemsize if number else address)
        token = Value(Node(Op.STORE, BOOL, place.node, enabled().node, part.node))
    return token


def check(failed: Value, failure: Failure) -> Value:
    """End the kernel with `failure` if a lane has `failed`. Gives a token."""
    with fork_lock:
        import hashlib  # it loads OpenSSL, which `import gumathpy` should not wait for
    digest = hashlib.sha256(repr(failure).encode()).digest()
    number = 1 << 62 | int.from_bytes(digest[:7])
    failures[number] = failure
    return Value(Node(Op.CHECK, BOOL, (failed & enabled()).node, detail=number))


def repeat(
    token: Value,
    enters: Value,
    state: Sequence[Element],
    step: Callable[[Value, Sequence[Element]], tuple[Value, Value, Sequence[Element]]],
    trips: Trips,
) -> tuple[Value, Sequence[Element]]:
    """The token and the state after a loop, which the lanes of `enters` start.

    `step` takes a token and the state. It gives a token, whether to go on, and the next state.
    """
    whole = (after(token, enters & enabled()), *state)
    initial = [part.node for part in leaves(whole)]
    variables = tuple(Node(Op.VARIABLE, node.dtype, detail=object()) for node in initial)
    active, *current = refill(whole, iter(variables))
    with setting(mask=context.mask if trips.in_step else active):
        token, again, stepped = step(active, current)
    following = [part.node for part in leaves((after(token, again), *stepped))]
    arguments = initial[0], *initial, following[0], *following
    group = Node(Op.LOOP, BOOL, *arguments, detail=(trips, variables))
    results = (Node(Op.RESULT, node.dtype, group, detail=i) for i, node in enumerate(initial))
    token, *final = refill(whole, results)
    return token, final
