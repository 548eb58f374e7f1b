"""Runs several passes over one block of rows at a time, so that only the first reads memory."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..plan.device import Device
from ..plan.form import Form
from ..plan.layout import Axis
from . import threads

_BLOCK_BYTES = 384 << 10
"""Within a core's second-level cache."""
_LEAST_RUN = 1024
"""Bytes. Where the trips are neighbours in memory, a block takes at least a run of this length."""
_NANOSECONDS_A_BYTE = 0.1


def in_blocks(
    device: Device,
    for_trips: Callable[[int], Callable[..., object]],
    forms: Sequence[Form],
    loop: Axis,
    trip_bytes: int,
) -> Callable[..., object]:
    """See `Device.in_blocks`."""
    nearest = max(map(abs, loop.strides)) or _LEAST_RUN
    trips = max(_BLOCK_BYTES // max(trip_bytes, 1), _LEAST_RUN // nearest, 1)
    if trips >= loop.extent:
        return for_trips(loop.extent)
    blocks = -(-loop.extent // trips)
    whole, last = for_trips(trips), for_trips(loop.extent - (blocks - 1) * trips)

    def launch(*operands: Any) -> None:
        starts = [
            device.view(x, form.dtype, (blocks,), (trips * stride,))
            if stride and type(x) is not bytes
            else None
            for x, form, stride in zip(operands, forms, loop.strides)
        ]

        def run(first: int, stop: int) -> None:
            for block in range(first, stop):
                moved = [
                    x if start is None else start[block:] for x, start in zip(operands, starts)
                ]
                (last if block == blocks - 1 else whole)(*moved)

        threads.share(run, blocks, loop.extent * trip_bytes * _NANOSECONDS_A_BYTE)

    return launch
