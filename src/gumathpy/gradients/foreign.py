"""One call, for another library's autograd.

The backward pass is a `jit` function of the arguments and the cotangents, which makes the call
again. So only the arguments are saved, the two passes fuse, and the other library can differentiate
that function in turn. A call that might not come out the same again keeps its tape instead.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import lru_cache
from typing import Any

from ..fused.foreign import Arguments
from ..fused.keys import Unkeyable
from ..fused.replaying import MOST_RECORDINGS, Jit
from ..fused.scope import as_one
from ..graph.recording import Recorder
from ..graph.scopes import recording_into
from ..graph.wrapper import arrays_among
from ..nests import refilled
from ..reproducibility import is_reproducible, reproducible
from .functions import Pass

Function = Callable[..., Any]


class Differentiable:
    """`nest` has the structure of `(arguments, keywords)`; `wanted`, a flag for each leaf."""

    def __init__(self, function: Function, nest: Any, wanted: Sequence[bool]) -> None:
        self._function, self._nest, self._wanted = function, nest, tuple(wanted)
        self._is_reproducible = is_reproducible()
        self._kept: Pass | None = None
        self._key: tuple[Any, ...] | None = None

    def forward(self, given: list[Any]) -> Any:
        function = self._function
        if isinstance(function, Jit):
            self._key = self._key_of(function, given)
            if self._key not in _repeatable(function):
                return self._taped(function, given)
        arguments, keywords = refilled(self._nest, given)
        return function(*arguments, **keywords)

    def backward(self, given: list[Any], seeds: list[Any], is_taped: bool) -> list[Any]:
        """A cotangent or None for each leaf. `is_taped`: whether they will be differentiated."""
        function = self._function
        if self._kept:
            if is_taped:
                raise NotImplementedError(
                    f"{function!r} draws random numbers, writes to an array or names one that is "
                    "no argument, so PyTorch can differentiate it only once"
                )
            wrapped = Arguments((seeds,), {})
            with as_one():
                parts = self._kept.pullback(wrapped.arguments[0], once=False)[0]
            parts = wrapped.returned(parts)
        else:
            with reproducible() if self._is_reproducible else nullcontext():
                if isinstance(function, Jit) and self._key != self._key_of(function, given):
                    raise RuntimeError(
                        f"a variable that {function!r} names has changed since the forward pass: "
                        "pass it as an argument"
                    )
                parts = _backward(function)(function, self._nest, self._wanted, given, seeds)
        return [g if is_wanted else None for g, is_wanted in zip(parts, self._wanted)]

    def _key_of(self, function: Jit, given: list[Any]) -> tuple[Any, ...] | None:
        """All that a call depends on but its arrays; None if it names arrays of its own."""
        plain = [getattr(x, "shape", x) for x in given]
        try:
            key = function._key(Arguments(*refilled(self._nest, plain)))
        except Unkeyable:
            return None
        return None if key.arrays or key.hosts else tuple(key.parts)

    def _taped(self, function: Jit, given: list[Any]) -> Any:
        wrapped, recorder = Arguments((given,), {}), Recorder([])
        with recording_into(recorder):
            try:
                forward = _pass(function, self._nest, self._wanted, *wrapped.arguments)
                if forward.changes_arguments:
                    raise NotImplementedError(
                        f"{function!r} writes to a tensor that requires a gradient: write to a copy"
                    )
                result = forward.value
                forward.keep()
            finally:
                recorder.flush()
        changed = [x._buffer for x in arrays_among(wrapped.arguments[0])]
        changed = [buffer for buffer in changed if recorder.slot(buffer) in recorder.changed]
        wrapped.note_writes(changed)
        if self._key is None or recorder.lates or changed:
            self._kept = forward
        elif len(known := _repeatable(function)) < MOST_RECORDINGS:
            known.add(self._key)
        return wrapped.returned(result)


@lru_cache(maxsize=1024)
def _repeatable(function: Jit) -> set[Any]:
    """The keys of the calls that were seen to have no effects."""
    return set()


def _pass(function: Function, nest: Any, wanted: Sequence[bool], given: list[Any]) -> Pass:
    def flat(primals: list[Any], others: list[Any]) -> Any:
        mixed = [x if is_wanted else y for x, y, is_wanted in zip(primals, others, wanted)]
        arguments, keywords = refilled(nest, mixed)
        return function(*arguments, **keywords)

    primals = [x if is_wanted else None for x, is_wanted in zip(given, wanted)]
    return Pass("backward", flat, Arguments((primals, given), {}), [0])


def _pulled(function: Function, nest: Any, wanted: Any, given: Any, seeds: Any) -> Any:
    return _pass(function, nest, wanted, given).pullback(seeds, once=True)[0]


@lru_cache(maxsize=1024)
def _backward(function: Function) -> Jit:
    """One for each function, as the recordings of a `Jit` are bounded."""
    return Jit(_pulled)
