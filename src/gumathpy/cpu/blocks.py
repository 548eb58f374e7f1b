"""Runs several passes over one block of rows at a time, so that only the first reads memory."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..plan.device import Device
from ..plan.layout import Axis
from . import threads

_BLOCK_BYTES = 384 << 10
"""Within a core's second-level cache."""
_MOST_WHOLE = 4 * _BLOCK_BYTES
"""So few blocks take longer to launch than they save."""
LONGEST_ROW = 1 << 17
"""Elements. A longer row leaves that cache before its next pass."""
_LEAST_RUN = 1024
"""Bytes. Where the trips are neighbours in memory, a block takes at least a run of this length."""
_NANOSECONDS_A_BYTE = 0.1


def in_blocks(
    device: Device, for_trips: Callable[[int], Callable[..., object]], loop: Axis, trip_bytes: int
) -> Callable[..., object]:
    """See `Device.in_blocks`."""
    nearest = max(map(abs, loop.strides)) or _LEAST_RUN
    trips = max(_BLOCK_BYTES // max(trip_bytes, 1), _LEAST_RUN // nearest, 1)
    if trips >= loop.extent or loop.extent * trip_bytes <= _MOST_WHOLE:
        return for_trips(loop.extent)
    blocks = -(-loop.extent // trips)
    whole, last = for_trips(trips), for_trips(loop.extent - (blocks - 1) * trips)

    def launch(*operands: Any) -> None:
        starts = [device.address(x) if stride else x for x, stride in zip(operands, loop.strides)]

        def run(first: int, stop: int) -> None:
            for block in range(first, stop):
                trip = block * trips
                moved = [x + trip * step if step else x for x, step in zip(starts, loop.strides)]
                (last if block == blocks - 1 else whole)(*moved)

        threads.share(run, blocks, loop.extent * trip_bytes * _NANOSECONDS_A_BYTE)

    return launch
