"""The launches of a sweep over columns, and of a triangular system."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..expr import Program
from ..plan.form import Form
from ..plan.layout import Axis, merged
from ..plan.sweeps import CHAINS, LARGEST_TRIANGLE, Stack, Substitution, Sweep
from .launch import THREADS, WARP, Code, Hardware, Launch
from .lower import stored_type
from .operands import Settings, axes_words, needs_long_offsets

_SIZES = ((256, 20 << 10), (256, 64 << 10))
"""Threads, and bytes of shared memory, for matrices that fit those."""
_SMALL_SIZES = ((32, 3 << 10), (64, 10 << 10))
"""The same, for a stack that has a matrix for every multiprocessor."""
_LARGEST = 512, 200 << 10
_MOST_THREADS = 1024
"""For a matrix that fits none, and stays in global memory."""
_STATIC_BYTES = 26 << 10
"""Of shared memory, for the sums or for a cluster's pivots."""
_COLUMNS_A_BLOCK = 64
_FEW_COLUMNS = 1 << 14
"""Fewer right-hand sides than this are too few to give each only a thread."""
_SHARE = 32
"""Rows to each block of a panel whose blocks need nothing from each other."""


def sweep(work: Sweep, forms: Sequence[Form], hardware: Hardware) -> Launch:
    """See `Device.sweep`."""
    stack, (*outer, m, n), dtype = Stack.of_sweep(forms), forms[0].shape, forms[0].dtype
    most_room = min(_LARGEST[1], hardware.shared_memory - _STATIC_BYTES)
    count = math.prod(outer)
    parts = _parts(work, count, m, n, most_room // dtype.itemsize, hardware)
    cluster, pitch = parts if work.size else 1, WARP + 1 if parts > 1 else 0
    needed = (min(m, n) + -(-max(m - n, 0) // parts)) * (pitch or n | 1) * dtype.itemsize
    is_crowded = parts == 1 and count >= hardware.multiprocessors
    sizes = [*_SMALL_SIZES * is_crowded, *_SIZES, (_LARGEST[0], most_room)]
    suitable = (size for size in sizes if needed <= size[1] <= most_room)
    threads, room = next(suitable, (_MOST_THREADS, 0))
    functions = _functions(work)
    settings = Settings.of(
        long_offsets=needs_long_offsets(forms, 0),
        rank=len(stack.loops),
        threads=threads,
        room=room,
        pitch=pitch,
        cluster=cluster,
        longest=LARGEST_TRIANGLE,
        chains=CHAINS,
        searches=bool(work.size),
        sums=bool(work.dot),
        exchanges=work.exchanges,
        mirrored=work.mirrored,
        Element=stored_type(dtype),
        **{name: f"::{name}" for name, _ in functions},
    )
    code = Code("sweeps.cuh", functions, settings, "Sweep", "call.run();", cluster=cluster)
    words = [m, n, parts, stack.rows[0], stack.columns[0], stack.rows[1], *axes_words(stack.loops)]
    description = f"{parts} block(s) a matrix"
    return Launch(code, description, count * parts, threads, words, room)


def _parts(work: Sweep, count: int, m: int, n: int, room: int, hardware: Hardware) -> int:
    """How many blocks share each of `count` matrices, if one has `room` for so many elements."""
    is_idle = count * hardware.largest_cluster <= hardware.multiprocessors
    if n > WARP or m <= LARGEST_TRIANGLE or (m * (n | 1) <= room and not is_idle):
        return 1
    if not work.size:
        return -(-(m - n) // _SHARE)
    fits = m - n <= hardware.largest_cluster * (room // (WARP + 1) - n)
    return hardware.largest_cluster if fits else 1


def substitution(work: Substitution, forms: Sequence[Form]) -> Launch:
    """See `Device.substitution`."""
    stack, (*outer, n, count) = Stack.of_system(work, forms), forms[2].shape
    items, functions = math.prod(outer) * count, _functions(work)
    if n > WARP // 2 and items < _FEW_COLUMNS:
        kind, description, threads = "SubstitutionByWarps", "a warp", THREADS
        loops, words = stack.loops, [*stack.columns, n, count]
        blocks = math.prod(outer) * -(-count * WARP // threads)
    else:
        kind, description, threads = "Substitution", "a thread", _COLUMNS_A_BLOCK
        loops = merged([*stack.loops, Axis(count, (0, *stack.columns[1:]))], 3)
        words, blocks = [stack.columns[0], n, items], -(-items // threads)
    settings = Settings.of(
        long_offsets=needs_long_offsets(forms, items),
        rank=len(loops),
        threads=threads,
        longest=LARGEST_TRIANGLE,
        Element=stored_type(forms[2].dtype),
        **{name: f"::{name}" for name, _ in functions},
    )
    code = Code("sweeps.cuh", functions, settings, kind, "call.run();")
    words = [*stack.offsets, *stack.rows, *words, *axes_words(loops)]
    return Launch(code, f"{description} a right-hand side", blocks, threads, words)


def _functions(work: Sweep | Substitution) -> tuple[tuple[str, Program], ...]:
    return tuple((name.title(), x) for name, x in vars(work).items() if isinstance(x, Program))
