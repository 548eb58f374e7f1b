"""Repeats the launches of a routine that makes many, with none of its Python between them.

Unlike `jit`, this fuses nothing. So it compiles nothing, and costs about one more call.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial, wraps
from operator import itemgetter
from typing import Any, TypeVar, cast

from ..backends import get_device
from ..dtypes import UINT8
from ..nests import leaves, mapped
from ..plan.buffers import Buffer
from ..plan.cache import plans, remember
from ..plan.form import IMMEDIATE, Form
from ..plan.nodes import is_total
from ..plan.overlap import clobbers, overlaps
from .call import Call
from .pending import MISSING
from .repeating import Trace, Unrepeatable
from .scopes import graphs
from .wrapper import Wrapper, arrays_among

Routine = TypeVar("Routine", bound=Callable[..., Any])

_BOUNDARY = 256
"""Each temporary starts at a multiple of this many bytes."""
_MOST_CALLS = 1 << 13
_SEEN = object()


def scheduled(routine: Routine) -> Routine:
    """Make `routine` quicker from its second call with arguments of the same forms.

    Those are arrays on one device, which it only reads, and then any constants. It depends on
    nothing else, and returns new arrays, in any nest. If it reads a value, it runs as it is.
    """

    @wraps(routine)
    def call(*arguments: Any) -> Any:
        if graphs:
            return routine(*arguments)
        key = routine, *[x._form if isinstance(x, Wrapper) else x for x in arguments]
        if (found := plans.get(key)) is None:
            result = routine(*arguments)
            remember(key, _SEEN)
            return result
        if found is _SEEN:
            found, trace = routine, _Launches(arguments[0]._form.device)
            with suppress(Unrepeatable):
                found = trace.schedule(routine, arguments)
            remember(key, found, 1 + len(trace.calls) // 16)
        return found(*arguments)

    return cast(Routine, call)


def _moved(buffers: dict[Buffer, Buffer], x: Any) -> Any:
    return x._at(buffers[x._buffer], x._offset, x._form) if isinstance(x, Wrapper) else x


class _Launches(Trace):
    """Follows a routine on any one device. Its temporaries will share one allocation."""

    def __init__(self, device: str) -> None:
        super().__init__(is_variable=True)
        self._device = get_device(device)
        self.calls: list[tuple[Call, list[Any]]] = []
        """Each with its inputs and outputs."""
        self._first_use: dict[Buffer, int] = {}
        self._last_use: dict[Buffer, int] = {}

    def schedule(self, routine: Callable[..., Any], arguments: Sequence[Any]) -> Callable[..., Any]:
        given = [self.argument(x._form) if isinstance(x, Wrapper) else x for x in arguments]
        result, device = self.follow(partial(routine, *given)), self._device
        kept = list(dict.fromkeys(x._buffer for x in arrays_among(leaves(result))))
        starts, size = self._packed([x for x in self._first_use if x not in kept])
        # An operand is so many bytes into an argument, a result or the temporaries; or a constant.
        homes = {buffer: (i, 0) for i, buffer in enumerate([*self._buffers, *kept])}
        homes |= {buffer: (-1, start) for buffer, start in starts.items()}
        operands = [x for _, each in self.calls for x in each]
        constants = [x for x in operands if not isinstance(x, Wrapper)]
        views = [(*homes[x._buffer], x._offset) for x in arrays_among(operands)]
        places = [(home, start + offset) for home, start, offset in views]
        numbers = iter(range(len(constants))), iter(range(len(constants), len(operands)))
        launches = [
            (
                call.launch(()).function,
                itemgetter(*[next(numbers[isinstance(x, Wrapper)]) for x in each]),
            )
            for call, each in self.calls
        ]
        forms, count, address = [x.form for x in kept], len(self._buffers), device.address
        makers = [device.allocator(form.dtype, form.shape, form.strides) for form in forms]
        scratch = [device.allocator(UINT8, (size,), (1,))] * (size > 0)

        def launch_all(inputs: Sequence[int], results: Sequence[Any] = ()) -> list[Any]:
            made = [*(results or [make() for make in makers]), *[make() for make in scratch]]
            bases = [*inputs, *map(address, made)]
            values = constants + [bases[home] + offset for home, offset in places]
            for launch, taken in launches:
                launch(*taken(values))
            return made[: len(makers)]

        is_repeatable = all(is_total(call.op) for call, _ in self.calls)
        repeat = device.repeating(launch_all, makers) if is_repeatable else launch_all

        def run(*arguments: Any) -> Any:
            made = repeat([address(x) for x in arguments[:count]])
            buffers = dict(zip(kept, map(Buffer, made, forms)))
            return mapped(partial(_moved, buffers), result)

        return run

    def _packed(self, buffers: Sequence[Buffer]) -> tuple[dict[Buffer, int], int]:
        """Where each starts, in the first gap that is free while it is used; and the total size."""
        starts, size = {}, 0
        live: list[tuple[int, int, int]] = []
        for buffer in buffers:
            live = sorted(x for x in live if x[2] >= self._first_use[buffer])
            start, length = 0, -(-buffer.form.span[1] // _BOUNDARY) * _BOUNDARY
            for low, high, _ in live:
                if low - start >= length:
                    break
                start = high
            live.append((start, start + length, self._last_use[buffer]))
            starts[buffer], size = start, max(size, start + length)
        return starts, size

    def empty(self, form: Form) -> Wrapper:
        if not form.size or form.device != self._device.name:
            raise Unrepeatable
        buffer = Buffer(MISSING, form)
        self._first_use[buffer] = self._last_use[buffer] = len(self.calls)
        return Wrapper._public._at(buffer, 0, form)

    def call(self, call: Call, inputs: Sequence[Any], outputs: Sequence[Any]) -> list[Any]:
        made = [self.empty(form) if x is None else None for x, form in zip(outputs, call.targets)]
        written = [x if new is None else new for x, new in zip(outputs, made)]
        spoils = clobbers if call.op.works_in_place else overlaps
        for x, form in zip([*inputs, *written], [*call.sources, *call.targets]):
            if isinstance(x, Wrapper) and x._buffer.memory is MISSING and form.size:
                self._last_use[x._buffer] = len(self.calls)
            elif isinstance(x, Wrapper) or form.device != IMMEDIATE:
                raise Unrepeatable
        for out, target in zip(written, call.targets):
            for x, form in zip(inputs, call.sources):
                is_beside = isinstance(x, Wrapper) and x._buffer is out._buffer
                if is_beside and spoils(form, target, out._offset - x._offset):
                    raise Unrepeatable
        if len(self.calls) == _MOST_CALLS:
            raise Unrepeatable
        self.calls.append((call, [*inputs, *written]))
        return made
