"""Sorts, built on NumPy's vectorised sort of values.

For positions, each key goes into one uint64 with its index in the low bits, so that ties fall in
index order. Keys that are too wide for that lose their last bits, and those that then tie are
sorted again.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from ..dtypes import INT64, UINT64, DType
from ..expr import Program, Value, load, trace
from ..expr.reducer import identity
from ..plan.device import Device, Kernel, Memory, Operand
from ..plan.form import IMMEDIATE, Form
from ..plan.indexing import Sort
from ..plan.operations import map_kernel
from ..plan.shapes import dense_strides
from . import networks

_PACKED_LENGTHS = range(16, 1 << 32)
"""With more elements, a run and its lost bits may not fit."""
_SELECTED_SHARE = 4
"""Fewer than one element in this many are partitioned off before they are sorted."""
_WORD = Form(IMMEDIATE, UINT64, (), ())

Launch = Callable[..., None]


def sort(device: Device, work: Sort, forms: Sequence[Form]) -> Kernel:
    """See `Indexer.sort`."""
    source, *targets = (work.lines(form) for form in forms)
    length = source.shape[-1]
    are_many = source.size >= networks.LEAST_LINES * length**2
    if work.inverse and 1 < length <= networks.LONGEST and are_many:
        launch = networks.by_network(device, work.key, work.inverse, source, *targets)
        return Kernel(launch, "sorting network", lambda: "")
    make = _by_keys if work.inverse else _by_positions
    if work.inverse and work.is_ascending and not source.dtype.is_narrow:
        make = _in_place
    return Kernel(make(device, work, source, targets), "sort", lambda: "")


def _in_place(device: Device, work: Sort, source: Form, targets: Sequence[Form]) -> Launch:
    (target,), copy = targets, map_kernel(device, identity(work.key.inputs), [source, *targets])

    def launch(x: Operand, y: Operand) -> None:
        copy.launch(x, y)
        device.view(y, target.dtype, target.shape, target.strides).sort()

    return launch


def _by_keys(device: Device, work: Sort, source: Form, targets: Sequence[Form]) -> Launch:
    assert work.inverse
    keys_of, form = _mapper(device, work.key, source), _dense(source, work.key.outputs[0])
    restore = map_kernel(device, work.inverse, [form, *targets]).launch

    def launch(x: Operand, y: Operand) -> None:
        keys = keys_of(x)
        keys.sort(kind="stable" if keys.itemsize < 4 else None)  # that is a radix sort
        restore(keys, y)

    return launch


def _by_positions(device: Device, work: Sort, source: Form, targets: Sequence[Form]) -> Launch:
    last = targets[-1]
    order = _Order(device, work.key, source, last.shape[-1])
    is_direct = work.positions and last.shape == source.shape and last.is_contiguous("C")
    if work.values:
        *outer, step = source.strides
        starts = Form(IMMEDIATE, INT64, last.shape, (*outer, 0), counts=True)
        forms = [starts, _dense(last, INT64), _WORD, targets[0]]
        take = map_kernel(device, _taking(source.dtype), forms).launch

    def launch(x: Operand, *outputs: Operand) -> None:
        out = device.view(outputs[-1], last.dtype, last.shape, last.strides)
        found = order(x, room := out.view(np.uint64) if is_direct else None)
        if work.positions and (room is None or not order.packs):
            out[...] = found
        if work.values:
            take(x, np.ascontiguousarray(found), _word(step % 2**64), outputs[0])

    return launch


class _Order:
    """A function that gives the first `kept` positions of each line's order."""

    def __init__(self, device: Device, key: Program, source: Form, kept: int) -> None:
        length = source.shape[-1]
        self._length, self._kept = length, kept
        self._index_bits, key_bits = (length - 1).bit_length(), 8 * key.outputs[0].itemsize
        self._selects, self._fits = (
            kept * _SELECTED_SHARE < length,
            key_bits + self._index_bits <= 64,
        )
        self.packs = length in _PACKED_LENGTHS and (self._selects or key_bits >= 32)
        """If not, NumPy's own stable sort is as quick."""
        if not (self.packs and self._fits):
            self._keys_of = _mapper(device, key, source)
        if self.packs:
            counting = Form(IMMEDIATE, UINT64, (length,), (1,), counts=True)
            self._pack = _mapper(device, _packing(key), source, counting, *[_WORD] * 3)
        if self.packs and not self._fits and not self._selects:
            neighbours = Form(source.device, UINT64, (source.size - 1,), (8,))
            self._ties = _mapper(device, _tying(), neighbours, neighbours, _WORD)

    def __call__(self, x: Operand, room: Memory) -> Memory:
        """If it `packs`, any `room` for a uint64 to each element is where the result is."""
        kept, bits = self._kept, self._index_bits
        if not self.packs:
            return self._keys_of(x).argsort(kind="stable")[..., :kept]
        if not self._fits:
            keys = self._keys_of(x)
            return (
                _first_few(keys, kept) if self._selects else self._wide(x, keys, room)[..., :kept]
            )
        packed = self._pack(x, 0, _word(0), _word(0), _word(bits), out=room)
        if self._selects:
            packed.partition(kept - 1)
            packed = packed[..., :kept]
        packed.sort()
        order = packed[..., :kept].view(np.int64)
        order &= (1 << bits) - 1
        return order

    def _wide(self, x: Operand, keys: Memory, room: Memory) -> Memory:
        least, bits = int(keys.min()), self._index_bits
        lost_bits = max((int(keys.max()) - least).bit_length() + bits - 64, 0)
        packed = self._pack(x, 0, _word(least), _word(lost_bits), _word(bits), out=room)
        packed.sort()
        flat, follows = packed.reshape(-1), np.zeros(packed.size + 1, bool)
        if lost_bits:
            self._ties(flat[1:], flat, _word((1 << bits) - 1), out=follows[1:])
            follows[:: self._length] = False
        flat &= (1 << bits) - 1
        if lost_bits and follows.any():
            _settle_ties(packed.view(np.int64), follows, keys, least, lost_bits)
        return packed.view(np.int64)


def _word(number: int) -> bytes:
    return number.to_bytes(8, "little")


def _dense(form: Form, dtype: DType) -> Form:
    return Form(form.device, dtype, form.shape, dense_strides(form.shape, dtype.itemsize))


def _mapper(device: Device, program: Program, *forms: Form) -> Callable[..., Memory]:
    """`program`, as a function that gives an array in C order."""
    result = _dense(forms[0], program.outputs[0])
    launch = map_kernel(device, program, [*forms, result]).launch

    def run(*operands: Any, out: Memory = None) -> Memory:
        launch(*operands, out := device.allocate(result) if out is None else out)
        return out

    return run


@lru_cache(maxsize=32)
def _taking(dtype: DType) -> Program:
    def body(start: Value, position: Value, step: Value) -> Any:
        return [load(start + position * step.view(INT64), position >= 0, dtype, aligned=False)]

    return trace(body, [INT64, INT64, UINT64])


@lru_cache(maxsize=256)
def _packing(key: Program) -> Program:
    def body(x: Value, index: Value, least: Value, lost_bits: Value, index_bits: Value) -> Any:
        (number,) = key.body(x)
        assert isinstance(number, Value)
        return [(number.to(UINT64) - least) >> lost_bits << index_bits | index]

    return trace(body, [*key.inputs, *[UINT64] * 4])


@lru_cache(maxsize=1)
def _tying() -> Program:
    return trace(lambda a, b, index_mask: [(a ^ b) <= index_mask], [UINT64] * 3)


def _settle_ties(order: Any, follows: Any, keys: Any, least: int, lost_bits: int) -> None:
    """Sort each run of `order` by the bits that were lost. `follows` is false where one starts."""
    places, flat = np.flatnonzero(follows[:-1] | follows[1:]), order.reshape(-1)
    indices, runs = flat[places], np.cumsum(~follows[places], dtype=np.uint64)
    tied = keys.reshape(-1)[places - places % keys.shape[-1] + indices]
    lost = (tied - least) & ((1 << lost_bits) - 1)
    flat[places] = indices[np.argsort(runs << lost_bits | lost, kind="stable")]


def _first_few(keys: Any, count: int) -> Any:
    """The first `count` positions of each line's order."""
    lines = keys.reshape(-1, keys.shape[-1])
    bounds = np.partition(lines, count - 1)[:, count - 1 : count]
    places = np.flatnonzero(lines <= bounds)
    if len(places) > len(lines) * count:  # of those that tie with the bound, the first are kept
        is_below, ties = lines < bounds, lines == bounds
        wanted = count - is_below.sum(-1, keepdims=True)
        places = np.flatnonzero(is_below | (ties & (ties.cumsum(-1) <= wanted)))
    places = places.reshape(*keys.shape[:-1], count)
    order = np.argsort(keys.reshape(-1)[places], kind="stable")
    return np.take_along_axis(places, order, -1) % keys.shape[-1]
