"""A pass of a Fourier transform, on a tile of lines at a time, one line to a lane.

The tile is held in rows: a vector of real parts and one of imaginary parts to each element. One
kernel for each dtype moves tiles in and out, and calls a function for each stage. Lengths are
read at run time, so a new length compiles nothing unless it has a new radix.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

from ..dtypes import FLOAT64, DType
from ..encoding import encode
from ..plan.butterflies import Pass, Stage
from ..plan.device import Kernel
from ..plan.form import Form
from ..plan.layout import Axis, merged
from . import access, compiler, launcher
from .ir import NO_MEMORY, Builder, Counter, Word
from .lower import Lanes
from .target import Target, host
from .tiles import Tile, row_bytes, tile_width
from .walk import walk, walk_table

_LONGEST = 4096
"""Two tiles of lines this long fill a second-level cache."""
_TOO_SHORT_TO_SPLIT = 32
_STAGE_PARAMETERS = ("source", "target", "twiddles", "step", "before", "length")


def holds_lines(dtype: DType, length: int, count: int) -> bool:
    """See `Device.holds_lines`. A few long lines are split, so as to fill the lanes."""
    fills_lanes = 2 * count > tile_width(dtype, host())
    return length <= (_LONGEST if fills_lanes else _TOO_SHORT_TO_SPLIT)


def butterflies(work: Pass, forms: Sequence[Form]) -> Kernel:
    """See `Device.butterflies`."""
    dtype, width, loops = work.dtype, tile_width(work.dtype, host()), list(work.loops)
    # The lanes take the innermost loop, unless that would leave many of them empty.
    inner = max(reversed(loops), key=lambda loop: min(loop.extent, width))
    loops.remove(inner)
    tiles = Axis(-(-inner.extent // width), tuple(width * s for s in (*inner.strides, 1)))
    outer = merged([*(Axis(n, (*strides, 0)) for n, strides in loops), tiles], 4)

    stages, codes, before = [], [], 1
    for stage in work.stages:
        spread = bool(inner.strides[1])
        emit = partial(stage_source, stage, spread, host())
        codes.append(code := compiler.function(stage.program, spread, emit))
        stages += [code.address, stage.is_mirror, before]
        before *= stage.radix
    scale = encode(work.scale, FLOAT64)
    header = [work.length, work.inverse, scale, len(work.stages), inner.extent]
    operands = [*work.offsets, *work.steps, *inner.strides]
    source = partial(pass_source, dtype, host())
    cost = sum(stage.program.cost / len(stage.program.outputs) + 8 for stage in work.stages)
    launch = launcher.bind(
        compiler.function(pass_source, dtype, source),
        forms,
        [*header, *operands, *stages, *walk_table(outer)],
        units=math.prod(axis.extent for axis in outer),
        nanoseconds=work.lines * work.length * cost / (4 * width),
    )
    for code in codes:
        code.kept_by(launch)
    return Kernel(launch, str(work), source)


def pass_source(dtype: DType, target: Target) -> str:
    """The kernel's LLVM IR."""
    builder = Builder(*launcher.PARAMETERS)
    operands, words, start, stop, _ = builder.arguments
    lanes = Lanes(builder, target, tile_width(dtype, target))
    length, inverse, _, stage_count, extent = (words[i] for i in range(5))
    offsets, steps, pitches = ([words[first + i] for i in range(3)] for first in (5, 8, 11))
    stages = words + 8 * 14
    table = stages + stage_count * 24
    scale = lanes.splat("double", (words + 16).load("double"))
    scale = lanes.change("fptrunc", scale, "double", access.stored_type(dtype))

    tile_bytes = (length + 1) * row_bytes(target)
    block = builder.call_python("PyMem_RawMalloc", tile_bytes * 2 + 63)
    builder.leave_if(block.equals(0), NO_MEMORY)
    first_rows = (block + 63) & -64
    origins = [*(operands[i] + offsets[i] for i in range(3)), builder.word(0)]
    with walk(builder, table, origins, start, stop) as (source, twiddles, result, position):
        count = (extent - position).at_most(lanes.width)
        held, spare = Counter(builder, first_rows), Counter(builder, first_rows + tile_bytes)
        tile = Tile(lanes, dtype, held.get(), inverse, source, steps[0], pitches[0], count)
        tile.load(length + stages[1])  # one more element if the first stage is a mirror
        with builder.counting(stage_count) as i:
            function, is_mirror, before = ((stages + i * 24)[j] for j in range(3))
            rows, next_rows = held.get(), spare.get()
            with builder.when(is_mirror * i > 0):
                access.copy_bytes(row_bytes(target), rows, rows + length * row_bytes(target))
            roots = builder.choose(is_mirror > 0, operands[3], twiddles)
            passed = (rows, next_rows, roots, steps[1], before, length)
            builder.let(f"call i64 {function.pointer()}({', '.join(f'i64 {x}' for x in passed)})")
            held.set(next_rows)
            spare.set(rows)
        tile = Tile(lanes, dtype, held.get(), inverse, result, steps[2], pitches[2], count)
        tile.store(length + (table - 24)[1], scale)
    builder.call_python("PyMem_RawFree", block)
    return builder.finish()


def stage_source(stage: Stage, spread: bool, target: Target) -> str:
    """The IR of a function that takes a tile's rows to other rows.

    If `spread`, each lane has its own twiddles, side by side in memory.
    """
    builder = Builder(*_STAGE_PARAMETERS)
    source, result, twiddles, step, before, length = builder.arguments
    program, radix, row = stage.program, stage.radix, row_bytes(target)
    dtype = program.outputs[0]
    lanes = Lanes(builder, target, tile_width(dtype, target))
    kind, halves = lanes.type(dtype.part), (0, row // 2)

    def butterfly(inputs: Sequence[Word], roots: Sequence[str], outputs: Sequence[Word]) -> None:
        parts = [(address + half).load(kind) for address in inputs for half in halves]
        results = iter(lanes.run(program, [*parts, *roots]))
        for address in outputs:
            for half in halves:
                (address + half).store(kind, next(results))

    if stage.is_mirror:
        with builder.counting((length >> 1) + 1) as t:
            places = t * row, (length - t) * row
            root = access.load_repeated(lanes, dtype, twiddles + t * dtype.itemsize)
            butterfly([source + p for p in places], root, [result + p for p in places])
        return builder.finish()

    load = partial(access.load if spread else access.load_repeated, lanes, dtype)
    apart, together, between = length // radix * row, before * row, before * step
    with builder.counting(length // (before * radix)) as j, builder.counting(before) as k:
        first_in, first_out = (j * before + k) * row, (j * before * radix + k) * row
        roots = _spaced(twiddles + k * step, between, len(program.inputs) - radix + 1)[1:]
        butterfly(
            _spaced(source + first_in, apart, radix),
            [part for root in roots for part in load(root)],
            _spaced(result + first_out, together, radix),
        )
    return builder.finish()


def _spaced(first: Word, stride: Word, count: int) -> list[Word]:
    addresses = [first]
    while len(addresses) < count:
        addresses.append(addresses[-1] + stride)
    return addresses
