"""The launches of a sweep over columns, and of a triangular system."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..expr import Program
from ..plan.form import Form
from ..plan.layout import Axis, merged
from ..plan.sweeps import CHAINS, LARGEST_TRIANGLE, Stack, Substitution, Sweep
from .launch import Code, Hardware, Launch
from .lower import stored_type
from .operands import Settings, axes_words, needs_long_offsets

_SIZES = ((32, 2 << 10), (256, 20 << 10))
"""Threads, and bytes of shared memory, for matrices that fit those."""
_MOST_THREADS, _MOST_ROOM = 1024, 160 << 10
_FOR_SUMS = 25 << 10
_COLUMNS_A_BLOCK = 64


def sweep(work: Sweep, forms: Sequence[Form], hardware: Hardware) -> Launch:
    """See `Device.sweep`."""
    stack, (m, n), dtype = Stack.of(forms[:2]), forms[0].shape[-2:], forms[0].dtype
    largest = _MOST_THREADS, min(_MOST_ROOM, hardware.shared_memory - _FOR_SUMS)
    needed = m * (n | 1) * dtype.itemsize
    threads, room = next((size for size in _SIZES if needed <= size[1]), largest)
    functions = _functions(work)
    settings = Settings.of(
        long_offsets=needs_long_offsets(forms, 0),
        rank=len(stack.loops),
        threads=threads,
        room=room,
        chains=CHAINS,
        searches=bool(work.size),
        sums=bool(work.dot),
        exchanges=work.exchanges,
        mirrored=work.mirrored,
        Element=stored_type(dtype),
        **{name: f"::{name}" for name, _ in functions},
    )
    code = Code("sweeps.cuh", functions, settings, "Sweep", "call.run();")
    words = [m, n, stack.rows[0], stack.columns[0], *axes_words(stack.loops)]
    return Launch(code, "a block a matrix", math.prod(forms[0].shape[:-2]), threads, words, room)


def substitution(work: Substitution, forms: Sequence[Form]) -> Launch:
    """See `Device.substitution`."""
    stack, (n, count) = Stack.of_system(work, forms), forms[2].shape[-2:]
    loops = merged([*stack.loops, Axis(count, (0, *stack.columns[1:]))], 3)
    items, functions = math.prod(loop.extent for loop in loops), _functions(work)
    settings = Settings.of(
        long_offsets=needs_long_offsets(forms, items),
        rank=len(loops),
        threads=_COLUMNS_A_BLOCK,
        longest=LARGEST_TRIANGLE,
        Element=stored_type(forms[2].dtype),
        **{name: f"::{name}" for name, _ in functions},
    )
    code = Code("sweeps.cuh", functions, settings, "Substitution", "call.run();")
    words = [*stack.offsets, *stack.rows, stack.columns[0], n, items, *axes_words(loops)]
    blocks = -(-items // _COLUMNS_A_BLOCK)
    return Launch(code, "a thread a right-hand side", blocks, _COLUMNS_A_BLOCK, words)


def _functions(work: Sweep | Substitution) -> tuple[tuple[str, Program], ...]:
    return tuple((name.title(), x) for name, x in vars(work).items() if isinstance(x, Program))
