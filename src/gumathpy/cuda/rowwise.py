"""The launch of a gufunc that holds its rows in registers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..expr.reducer import Staged
from ..plan.form import ALIGNMENT, Form
from ..plan.reduction import ReductionLayout, power_of_two_above
from .launch import WARP, Code, Hardware, Launch
from .lower import stored_type
from .operands import Settings, accesses_for, axes_words, needs_long_offsets, operands_type
from .reducing import joining_type

THREADS = 128
"""Small blocks let one load its rows while its neighbours compute."""
SHORT_ROW = 128
"""Threads read such a row directly. A longer one comes and goes through shared memory."""
SHORT_ROW_BYTES, LONG_ROW_BYTES = 32, 128
"""What a thread holds of an operand. Elements count 4 at least."""
MOST_WARPS = 16
"""In a block: more would not fit a multiprocessor's registers. A longer row takes a cluster."""
PREFETCHED_BYTES = 3 << 20
"""How far ahead rows are brought into the second cache. From 8 MB on, it does harm."""
MOST_STATIC_BYTES = 47 << 10
"""Of shared memory, in which warps exchange their totals."""
LONGEST_ACROSS = 32
"""Rows that lie side by side in memory go one to a thread, up to this length."""
BATCH = 8
"""Elements that share one test for a rare branch."""
MOST_TOTALS = 64
"""Each takes registers."""
MOST_HELD_INPUTS = 6
"""With more, or with three and nothing to do after the reduction, a reduction's loop is quicker."""


def longest_row(hardware: Hardware, itemsize: int = 4) -> int:
    return LONG_ROW_BYTES * WARP * MOST_WARPS * hardware.largest_cluster // max(itemsize, 4)


class _Spread(NamedTuple):
    """How rows are dealt out to threads; `rowwise.cuh` defines the numbers."""

    is_staged: bool
    lanes: int
    unroll: int
    group: int
    cluster: int
    threads: int


def _spread(length: int, widest: int, is_across: bool, hardware: Hardware) -> _Spread:
    padded, size = power_of_two_above(length), max(widest, 4)
    lanes = padded if is_across else min(ALIGNMENT // widest, padded)
    if length % (2 * lanes) == 0:
        lanes *= 2  # half as many lanes to join
    if padded <= min(SHORT_ROW, lanes * WARP):
        unroll = min(max(SHORT_ROW_BYTES // (size * lanes), 1), 4)
        return _Spread(False, lanes, unroll, padded // lanes, 1, THREADS)
    lanes = LONG_ROW_BYTES // size
    if padded <= lanes * WARP:
        return _Spread(True, lanes, 1, padded // lanes, 1, THREADS)
    warps, cluster = -(-length // (lanes * WARP)), 1
    if warps > MOST_WARPS:
        most = hardware.largest_cluster
        fitting = [n for n in range(most, most // 2 - 1, -1) if n * MOST_WARPS >= warps]
        cluster = min(fitting, key=lambda n: -warps % n)  # with the fewest spare warps
    threads = -(-warps // cluster) * WARP
    rows = max(THREADS // threads, 1) if cluster == 1 else 1
    return _Spread(True, lanes, 1, threads * cluster, cluster, threads * rows)


def _places(
    forms: Sequence[Form], turns: Sequence[Sequence[int]], lanes: int, team: int
) -> tuple[list[int], int]:
    """Where each operand lies in a team's shared memory, or -1, and that memory's size, in chunks.

    The operands of one turn are there at the same time.
    """
    places, room = [-1] * len(forms), 0
    for operands in turns:
        place = 0
        for i in operands:
            chunks = forms[i].dtype.itemsize * lanes // ALIGNMENT * team
            if chunks and not forms[i].counts:
                places[i], place = place, place + chunks + chunks // 8 + 1
        room = max(room, place)
    return places, room


def _table(numbers: Sequence[int]) -> str:
    return f"Table<{', '.join(str(int(number)) for number in numbers)}>"


def rowwise(
    staged: Staged,
    along_row: Sequence[bool],
    forms: Sequence[Form],
    layout: ReductionLayout,
    hardware: Hardware,
) -> Launch | None:
    """See `Device.rowwise`."""
    (row,), inputs = layout.reduced, len(forms) - len(staged.steps[-1].outputs)
    row_inputs, scalar_inputs, row_outputs, scalar_outputs = (
        [i for i in positions if along_row[i] == along]
        for positions in (range(inputs), range(inputs, len(forms)))
        for along in (True, False)
    )
    stored = [forms[i].dtype.itemsize for i in row_inputs if not forms[i].counts]
    widest = max([*stored, *(forms[i].dtype.itemsize for i in row_outputs)], default=4)
    if len(stored) > MOST_HELD_INPUTS or (
        len(stored) > 2 and len(staged.steps) == 2 and not row_outputs
    ):
        return None
    if sum(len(combine.outputs) for combine in staged.combines) > MOST_TOTALS:
        return None
    if any(step.is_partial for step in staged.steps):
        return None  # other elements stand in past a row's end
    padded = power_of_two_above(row.extent)
    if padded * max(widest, 4) > LONG_ROW_BYTES * WARP * MOST_WARPS:
        is_used_again = len(staged.steps) > 2 or row_outputs
        if padded > longest_row(hardware, widest) or any(staged.scans) or not is_used_again:
            return None
    beside, along = (
        abs(axes[-1].strides[row_inputs[0]]) for axes in (layout.outer, layout.reduced)
    )
    is_across = layout.count > 1 and 0 < beside < along
    if is_across and padded > LONGEST_ACROSS:
        return None
    spread = _spread(row.extent, widest, is_across, hardware)
    (is_staged, lanes, unroll, group, cluster, threads), team = spread, min(spread.group, WARP)
    turns = [*staged.reads, *([i] for i in row_outputs)] if is_staged else []
    places, room = _places(forms, turns, lanes, team)
    shared = threads // team * room * ALIGNMENT
    states = [[max(dtype.itemsize, 4) for dtype in join.outputs] for join in staged.combines]
    static = sum(len(sizes) * max(sizes) for sizes in states) * cluster * threads // WARP
    if static > MOST_STATIC_BYTES or static + shared > hardware.shared_memory - 1024:
        return None
    together = ALIGNMENT // widest if is_staged else lanes
    together = 1 if row.extent % together else together
    # A kernel that only reads is bound by its instructions, which prefetching adds to.
    prefetches = is_staged and hardware.architecture >= 90 and team == WARP and bool(row_outputs)
    streamed = [i for i in row_inputs if prefetches and layout.outer[-1].strides[i]]
    row_bytes = row.extent * sum(forms[i].dtype.itemsize for i in streamed)
    vectors = accesses_for(forms, layout.outer, row.strides, lanes if is_staged else together)
    singles = accesses_for(forms, layout.outer, row.strides, 1)
    known = [forms[i].dtype for i in scalar_inputs]
    joins = list(zip(staged.combines, staged.scans))
    known += [dtype for combine, scans in joins if not scans for dtype in combine.outputs]
    parts = [f", {joining_type(join, f'Join{i}')}, {int(x)}" for i, (join, x) in enumerate(joins)]
    stages = (
        f"Stage<{operands_type(forms, vectors, reads)}, Step{i}{join}>"
        for i, (reads, join) in enumerate(zip(staged.reads, [*parts, ""]))
    )
    settings = Settings.of(
        long_offsets=needs_long_offsets(forms, layout.count),
        count=len(forms),
        rank=len(layout.outer),
        **spread._asdict(),
        together=together,
        batch=min(lanes, BATCH),
        stages=len(joins),
        room=room,
        in_chunks=hardware.architecture >= 80,
        ragged=row.extent != padded,
        Places=_table(places),
        Contiguous=_table([step == form.dtype.itemsize for form, step in zip(forms, row.strides)]),
        Prefetched=_table([i in streamed for i in range(len(forms))]),
        Known=f"Tuple<{', '.join(map(stored_type, known))}>",
        AllStages=f"Stages<{', '.join(stages)}>",
        ScalarInputs=operands_type(forms, singles, scalar_inputs),
        RowOutputs=operands_type(forms, vectors, row_outputs, [i - inputs for i in row_outputs]),
        ScalarOutputs=operands_type(
            forms, singles, scalar_outputs, [i - inputs for i in scalar_outputs]
        ),
    )
    functions = (
        *((f"Step{i}", step) for i, step in enumerate(staged.steps)),
        *((f"Join{i}", join) for i, join in enumerate(staged.combines)),
    )
    # Masked weights are normalised last. Only 16-bit rows have no instructions to spare for it.
    sparse = f"Step{len(joins)}" if row_outputs and widest >= 4 else ""
    code = Code(
        "rowwise.cuh", functions, settings, "Rowwise", "call.run();", cluster=cluster, sparse=sparse
    )
    ends, ahead = [form.span[1] for form in forms], PREFETCHED_BYTES // max(row_bytes, 1)
    words = [*row.strides, *ends, layout.count, row.extent, ahead, *axes_words(layout.outer)]
    blocks = -(-layout.count // (cluster * threads * unroll // group)) * cluster
    description = f"rows in registers; {unroll} x {lanes} elements a thread"
    return Launch(code, description, blocks, threads, words, shared)
