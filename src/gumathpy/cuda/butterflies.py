"""The launch of a pass of a Fourier transform."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from ..dtypes import FLOAT64, DType
from ..encoding import encode
from ..expr import trace
from ..plan.butterflies import Pass, Stage
from ..plan.form import Form
from .launch import WARP, Code, Hardware, Launch
from .lower import value_type
from .operands import Settings, axes_words, needs_long_offsets

ELEMENTS_A_THREAD = 16
MOST_THREADS = 512
"""So that each may have 128 registers."""
LEAST_TILE = 2048
MOST_TILE_BYTES = 1 << 17
SECTOR_BYTES = 32
BANKS_BYTES = 128


def holds_lines(dtype: DType, length: int, dense: bool, hardware: Hardware) -> bool:
    """See `Device.holds_lines`. Lines that are not dense are read several at once."""
    needed = length * (dtype.itemsize if dense else 2 * SECTOR_BYTES)
    return needed <= _room(hardware)


def butterflies(work: Pass, forms: Sequence[Form], hardware: Hardware) -> Launch:
    """See `Device.butterflies`."""
    size, length, inner = work.dtype.itemsize, work.length, work.loops[-1]
    reads_across, writes_across = (
        inner.extent > 1 and 0 < abs(inner.strides[i]) < abs(work.steps[i]) for i in (0, 2)
    )
    stages = list(work.stages)
    if not reads_across and _is_scattered(stages[0], length * size):
        stages.insert(0, _copy(work.dtype))
    if not writes_across and _is_scattered(stages[-1], length * size):
        stages.append(_copy(work.dtype))
    if len(stages) == 1 and reads_across != writes_across:
        stages.append(_copy(work.dtype))
    across = [reads_across] + [writes_across] * (len(stages) - 1)

    tile = _tile(work, any(across), hardware)
    threads = min(-(-tile * length // (ELEMENTS_A_THREAD * WARP)) * WARP, MOST_THREADS)
    # An element of padding in each turn round the banks keeps strides of 2**k from conflicts.
    banks = BANKS_BYTES // size
    period = length if length & (length - 1) else max(banks, *(s.radix for s in stages))
    pitch = length + length // period
    if any(across):
        pitch += (max(banks // tile, 1) - pitch) % min(banks, length)

    names = {stage.program: f"Butterfly{i}" for i, stage in enumerate(stages)}
    listed = (
        f"Stage<{names[stage.program]}, {int(stage.is_mirror)}, {int(flag)}>"
        for stage, flag in zip(stages, across)
    )
    settings = Settings.of(
        long_offsets=needs_long_offsets(forms, work.lines),
        rank=len(work.loops),
        threads=threads,
        tile=tile,
        length=length,
        period=period,
        pitch=pitch,
        Part=value_type(work.dtype.part),
        Stages=f"::Stages<{', '.join(listed)}>",
    )
    functions = tuple((name, program) for program, name in names.items())
    code = Code("butterflies.cuh", functions, settings, "Butterflies", "call.run();")
    words = [*work.offsets, *work.steps, work.lines, work.inverse, encode(work.scale, FLOAT64)]
    return Launch(
        code,
        f"{work}; {tile} lines a block",
        -(-work.lines // tile),
        threads,
        words + axes_words(work.loops),
        tile * pitch * size if len(stages) > 1 else 0,
    )


def _is_scattered(stage: Stage, line_bytes: int) -> bool:
    """Whether a line has so few butterflies that their threads touch only part of each sector."""
    return stage.radix > 1 and line_bytes // stage.radix < SECTOR_BYTES


def _room(hardware: Hardware) -> int:
    """Bytes for a block's lines, less their padding."""
    return min(MOST_TILE_BYTES, hardware.shared_memory * 3 // 4)


def _tile(work: Pass, across: bool, hardware: Hardware) -> int:
    """How many lines a block takes: a power of two."""
    size = work.dtype.itemsize
    tile = max(LEAST_TILE // work.length, 1)
    if across:  # runs of a cache line, while two blocks still fit a multiprocessor
        fitting = min(MOST_TILE_BYTES // 2, _room(hardware)) // (work.length * size)
        tile = max(tile, min(BANKS_BYTES // size, fitting))
    return 1 << (tile.bit_length() - 1)


@cache
def _copy(dtype: DType) -> Stage:
    return Stage(trace(lambda z: [z], [dtype]))
