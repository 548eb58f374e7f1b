"""Chooses the loop of a reduction or a scan, and how its threads share the leaves."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from ..expr.reducer import Reducer
from ..plan.form import ALIGNMENT, Form
from ..plan.layout import Axis
from ..plan.reduction import Pieces, ReductionLayout, power_of_two_above
from .launch import THREADS, Code, Hardware, Launch
from .pairs import is_all_pairs, pairs, pairs_span
from .reducing import Share, functions_of, reducing, task_axes

ROW_UNROLL = 4
"""Items that a thread loads along rows. With 256 threads, the block has 32 warps' totals."""
COLUMN_UNROLL = 8
MOST_STATE_BYTES = 64
"""For the neighbouring reductions that one thread carries."""
MOST_WHOLE_VECTORS = 4
"""With more inputs a thread takes fewer neighbours, or they would not fit its registers."""
ONE_TURN_BYTES = 256
COLUMN_SPAN = 256
LINE_BYTES = 128
"""What a block takes of each row, when it goes down columns."""
ONE_BLOCK = 4096
STATIC_SHARED_BYTES = 48 << 10
BLOCKS_A_MULTIPROCESSOR = 8
"""A scan with fewer independent blocks than a quarter of this is cut up, and reads twice."""


def _state_bytes(reducer: Reducer) -> int:
    return sum(dtype.itemsize for dtype in reducer.state)


def _row_lanes(reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout) -> int:
    # If nothing moves, the inputs decide: the outputs differ from pass to pass.
    steps = layout.reduced[-1].strides
    moving = [form for form, step in zip(forms, steps) if step and not form.counts]
    # What all the reductions read is loaded once for several, and comes from the cache.
    own = [
        any(axis.strides[i] for axis in layout.outer) or layout.count == 1
        for i in range(len(steps))
    ]
    streams = sum(bool(step and not f.counts and x) for f, step, x in zip(forms, steps, own))
    crowding = power_of_two_above(max(streams, len(moving) // 4)) // MOST_WHOLE_VECTORS or 1
    widest = max(form.dtype.itemsize for form in moving or forms[: len(reducer.inputs)])
    return 1 if reducer.leaf.cost > 200 else ALIGNMENT // widest // crowding or 1


def _column_lanes(reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout) -> int:
    if not layout.across:
        return 1
    lanes, state_bytes = _row_lanes(reducer, forms, layout), _state_bytes(reducer)
    while lanes > 1 and (layout.outer[-1].extent % lanes or lanes * state_bytes > MOST_STATE_BYTES):
        lanes //= 2
    return lanes


def _column_group(reducer: Reducer, first: Form, layout: ReductionLayout, lanes: int) -> int:
    """The most threads that share a piece: those left once a warp, at most, spans a line."""
    padded = len(reducer.state) * max(dtype.itemsize for dtype in reducer.state)
    if THREADS * lanes * padded > STATIC_SHARED_BYTES:  # through which they would join their states
        return 1
    width = min(max(LINE_BYTES // (lanes * first.dtype.itemsize), 1), 32)
    return THREADS // min(power_of_two_above(layout.outer[-1].extent // lanes), width)


def reduction_span(reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout) -> int:
    """See `Device.reduction_span`."""
    if is_all_pairs(layout, len(reducer.inputs)):
        return pairs_span(reducer, forms, layout)
    if not layout.across:
        return THREADS * ROW_UNROLL * _row_lanes(reducer, forms, layout)
    # Long enough that the partial results take under 2% of the input's memory.
    moving = zip(forms, layout.reduced[-1].strides)
    growth = _state_bytes(reducer) / max((f.itemsize for f, step in moving if step), default=1)
    lanes = _column_lanes(reducer, forms, layout)
    in_one_turn = COLUMN_UNROLL * _column_group(reducer, forms[0], layout, lanes)
    return max(COLUMN_SPAN, power_of_two_above(math.ceil(128 * growth)), in_one_turn)


def reduction(
    reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout, pieces: Pieces
) -> Launch:
    """See `Device.reduce`."""
    if is_all_pairs(layout, len(reducer.inputs)):
        return pairs(reducer, forms, layout, pieces)
    if layout.across:
        lanes, unroll = _column_lanes(reducer, forms, layout), min(COLUMN_UNROLL, pieces.span)
        most = _column_group(reducer, forms[0], layout, lanes)
        group = min(most, pieces.span // unroll)
        # One turn needs no stack, which lives in memory and costs a tenth of the speed.
        leaves = pieces.span // group
        if lanes * leaves * _state_bytes(reducer) <= ONE_TURN_BYTES and reducer.leaf.cost < 8:
            unroll = leaves if leaves <= 32 else unroll
        share = Share(False, lanes, unroll, group, pieces.span // (unroll * group))
    else:
        lanes = min(_row_lanes(reducer, forms, layout), pieces.span)
        share = Share(True, lanes, ROW_UNROLL, pieces.span // lanes)
        assert share.group <= THREADS * ROW_UNROLL
    return _launch(reducer, forms, layout, pieces, share, scans=False)


def in_one_block(reducer: Reducer, forms: Sequence[Form]) -> Launch:
    """The total of up to `ONE_BLOCK` aligned leaves, whatever their number and their strides."""
    far = 1 << 40  # so that no access is a vector, and offsets are long
    steps = tuple(far if form.shape else 0 for form in forms)
    apart = [replace(f, shape=(ONE_BLOCK - 1,), strides=(far,)) if f.shape else f for f in forms]
    layout = ReductionLayout((Axis(1, (0,) * len(forms)),), (Axis(ONE_BLOCK - 1, steps),))
    share = Share(True, ONE_BLOCK // (THREADS * ROW_UNROLL), ROW_UNROLL, THREADS * ROW_UNROLL)
    whole = Pieces(1, ONE_BLOCK, (0,) * len(forms))
    return _launch(reducer, apart, layout, whole, share, scans=False)


def scan_span(
    reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout, hardware: Hardware
) -> int:
    """See `Device.scan_span`."""
    wanted = BLOCKS_A_MULTIPROCESSOR * hardware.multiprocessors
    if layout.across:
        blocks = layout.count / (THREADS * _column_lanes(reducer, forms, layout))
        shortest = 128
    else:
        blocks, shortest = (
            layout.count,
            4 * THREADS * ROW_UNROLL * _row_lanes(reducer, forms, layout),
        )
    if 4 * blocks >= wanted:
        return power_of_two_above(layout.length)
    return max(shortest, power_of_two_above(int(layout.length * blocks / (4 * wanted))))


def scan(
    reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout, pieces: Pieces
) -> Launch:
    """See `Device.scan`."""
    longest = power_of_two_above(layout.length)
    if layout.across:
        unroll = min(COLUMN_UNROLL, pieces.span)
        share = Share(False, _column_lanes(reducer, forms, layout), unroll, 1, longest // unroll)
    else:
        lanes = min(_row_lanes(reducer, forms, layout), pieces.span)
        group = min(pieces.span // lanes, THREADS * ROW_UNROLL)
        share = Share(True, lanes, ROW_UNROLL, group, longest // (group * lanes))
    return _launch(reducer, forms, layout, pieces, share, scans=True)


def _launch(
    reducer: Reducer,
    forms: Sequence[Form],
    layout: ReductionLayout,
    pieces: Pieces,
    share: Share,
    *,
    scans: bool,
) -> Launch:
    along_rows, lanes, unroll, group, _ = share
    # A scan's totals are not at its own piece: the kernel finds those of the pieces before.
    piece_axis = Axis(pieces.total, (0,) * len(forms) if scans else pieces.strides)
    outer = task_axes(layout, piece_axis, 1 if along_rows else lanes)
    tasks = math.prod(axis.extent for axis in outer)
    loop = f"{'scan' if scans else 'reduce'}_{'rows' if along_rows else 'columns'}"
    settings, words = reducing(reducer, forms, layout, pieces, share, outer, scans, threads=THREADS)
    header = "scan.cuh" if scans else "reduction.cuh"
    code = Code(header, functions_of(reducer), settings, "Reducing", f"{loop}(call);")
    in_a_block = THREADS * (unroll if along_rows else 1) // group
    return Launch(code, f"{loop}; {share}", -(-tasks // in_a_block), THREADS, words)
