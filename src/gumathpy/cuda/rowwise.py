"""The launch of a gufunc that holds its rows in registers."""

from __future__ import annotations

from collections.abc import Sequence

from ..expr.reducer import Staged
from ..plan.form import ALIGNMENT, Form
from ..plan.reduction import ReductionLayout, power_of_two_above
from .launch import Code, Hardware, Launch
from .lower import stored_type
from .operands import Settings, accesses_for, axes_words, needs_long_offsets, operands_type
from .reducing import joining_type

THREADS = 128
"""Small blocks let one load its rows while its neighbours compute."""
SHORT_ROW_BYTES = 32
"""What a thread holds of an operand, where a warp holds a whole row. Elements count 4 at least."""
USUAL_ITEMS, MOST_ITEMS, MOST_HELD = 4, 8, 64
"""Of a longer row a thread holds more items before its block grows, up to `MOST_HELD` elements."""
MOST_BLOCK_BYTES = 65536
"""Elements count 4 at least. More would not fit a multiprocessor's registers.

Such a block has 512 threads. A longer row is spread over a cluster of blocks."""
MOST_EXCHANGED_BYTES = 16384
"""Of shared memory, through which a block reorders the stores of rows that are not aligned."""
LONGEST_ACROSS = 32
"""Rows that lie side by side in memory go one to a thread, up to this length."""
WARP = 32
MOST_TOTALS = 64
"""Each takes registers, and up to 512 bytes of a kernel's 48 KB of shared memory."""
MOST_HELD_INPUTS = 6
"""With more, or with three and nothing to do after the reduction, a reduction's loop is quicker."""


def longest_row(hardware: Hardware, itemsize: int = 4) -> int:
    return MOST_BLOCK_BYTES * hardware.largest_cluster // max(itemsize, 4)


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
    padded = power_of_two_above(row.extent)
    if is_spread := padded * max(widest, 4) > MOST_BLOCK_BYTES:
        is_used_again = len(staged.steps) > 2 or row_outputs
        suits = not any(staged.scans) and not any(step.is_partial for step in staged.steps)
        if padded > longest_row(hardware, widest) or not (suits and is_used_again):
            return None
    beside, along = (
        abs(axes[-1].strides[row_inputs[0]]) for axes in (layout.outer, layout.reduced)
    )
    if layout.count > 1 and 0 < beside < along:
        if padded > LONGEST_ACROSS:
            return None
        lanes = padded
    else:
        lanes = min(ALIGNMENT // widest, padded)
        if row.extent % (2 * lanes) == 0 and padded <= 2 * lanes * WARP:
            lanes *= 2  # half as many lanes to join
    span = padded  # what one block holds
    if is_spread:
        span = max(padded // hardware.largest_cluster, THREADS * USUAL_ITEMS * lanes)
    cluster, group = -(-row.extent // span), span // lanes
    if group > WARP:
        wanted = max(USUAL_ITEMS, group // THREADS)
        unroll = min(wanted, MOST_ITEMS, MOST_HELD // lanes, group // WARP)
    else:
        unroll = min(max(SHORT_ROW_BYTES // (max(widest, 4) * lanes), 1), 4)
    threads = max(THREADS, group // unroll)

    whole = row.extent % lanes == 0
    results = [dtype.itemsize for dtype in staged.steps[-1].outputs]
    exchanged = threads * lanes * len(results) * max(results) * bool(row_outputs)
    sizes = [step * (step == form.dtype.itemsize) for form, step in zip(forms, row.strides)]
    vectors = accesses_for(forms, layout.outer, row.strides, lanes if whole else 1)
    singles = accesses_for(forms, layout.outer, row.strides, 1)
    known = [forms[i].dtype for i in scalar_inputs]
    joins = list(zip(staged.combines, staged.scans))
    known += [dtype for combine, scans in joins if not scans for dtype in combine.outputs]
    stages = (
        f"Stage<Step{i}, {joining_type(join, f'Join{i}')}, {int(scans)}>"
        for i, (join, scans) in enumerate(joins)
    )
    settings = Settings.of(
        long_offsets=needs_long_offsets(forms, layout.count),
        count=len(forms),
        rank=len(layout.outer),
        threads=threads,
        lanes=lanes,
        unroll=unroll,
        group=group,
        cluster=cluster,
        whole=whole,
        exchanges=not whole and group >= WARP and 0 < exchanged <= MOST_EXCHANGED_BYTES,
        ragged=row.extent != padded,
        Sizes=f"Table<{', '.join(map(str, sizes))}>",
        Known=f"Tuple<{', '.join(map(stored_type, known))}>",
        AllStages=f"Stages<{', '.join(stages)}>",
        Last=f"Step{len(staged.combines)}",
        RowInputs=operands_type(forms, vectors, row_inputs),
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
    code = Code("rowwise.cuh", functions, settings, "Rowwise", "call.run();", cluster=cluster)
    words = [*row.strides, layout.count, row.extent, *axes_words(layout.outer)]
    blocks = -(-layout.count // (threads * unroll // group)) * cluster
    return Launch(
        code, f"rows in registers; {unroll} x {lanes} elements a thread", blocks, threads, words
    )
