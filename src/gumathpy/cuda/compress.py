"""The launches that keep the elements where a mask is true."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ..plan.device import Device, Memory
from ..plan.form import Form
from ..plan.layout import axes_of, merged
from .launch import THREADS, Code, Launch
from .launches import Bind, blocks_for, index_type, prefix
from .operands import Settings, accesses_for, axes_words, needs_long_offsets, operands_type

_THREAD_BYTES = 128


def compress(device: Device, bind: Bind, forms: Sequence[Form]) -> Callable[..., list[Memory]]:
    """See `Indexer.compress`."""
    mask, count, types = forms[0], len(forms), [form.dtype for form in forms[1:]]
    strides = [form.strides_for(len(mask.shape)) for form in forms]
    loops, sizes = merged(axes_of(mask.shape, strides), count), [t.itemsize for t in types]
    unroll = min(max(_THREAD_BYTES // sum(sizes), 1), 16)
    long_offsets = needs_long_offsets(forms, mask.size * max(sizes))
    accesses = accesses_for(forms, loops, (0,) * count, 1)
    settings = Settings.of(
        long_offsets=long_offsets,
        count=count,
        rank=len(loops),
        threads=THREADS,
        unroll=unroll,
        Mask=operands_type(forms, accesses, [0]),
        Inputs=operands_type(forms, accesses, range(1, count)),
        Outputs=operands_type(forms, ["strided"] * count, range(1, count)),
    )
    tiles, word = blocks_for(mask.size, THREADS * unroll), index_type(long_offsets)
    code = Code("compress.cuh", (), settings, "Compress", "call.count();")
    words = [0, *sizes, mask.size, *axes_words(loops)]
    launch = Launch(code, "count", tiles, THREADS, words, tables=count + 1)
    counting = bind(launch, forms).launch
    summing = bind(replace(prefix(1, tiles, long_offsets), tables=2), ()).launch
    copying = bind(replace(launch, code=replace(code, body="call.copy();")), forms).launch
    new_counts = device.allocator(word, (tiles,), (word.itemsize,))
    new_total, unused = device.allocator(word, (), ()), [0] * count

    def run(*operands: Any) -> list[Memory]:
        counting(*operands, counts := new_counts(), *unused)
        summing(counts, total := new_total())
        shape = (total.item(),)
        results = [device.allocator(dtype, shape, (dtype.itemsize,))() for dtype in types]
        copying(*operands, counts, *results, total)
        return results

    return run
