"""Tables of roots of unity, computed on the device that reads them. The latest are kept."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

import numpy as np

from ..dtypes import DType
from ..expr import Complex, Value, quotient
from ..plan.device import Device, Memory
from ..plan.form import Form
from .roots import root
from .schedule import Lines, Schedule

KEPT = 16
"""Tables of each kind."""
_SPARE = 16
"""Elements past the end of the twiddles, so that a CPU may read whole vectors."""


@lru_cache(maxsize=KEPT)
def twiddles(device: Device, dtype: DType, radices: Sequence[int]) -> Memory:
    """After radices whose product is l, radix r finds exp(-2 pi i q k / (l r)) at q l + k."""
    length, before = math.prod(radices), 1
    with new_table(device, dtype, length + _SPARE) as (memory, schedule, table):
        places = schedule.positions(length + _SPARE)
        for radix in radices:
            settings = [schedule.number(before), schedule.number(before * radix)]
            count = before * (radix - 1) + _SPARE
            schedule.map(
                _twiddle, count, [places.sliced(before), *settings], [table.sliced(before)]
            )
            before *= radix
    return memory


@lru_cache(maxsize=KEPT)
def quarter_circle(device: Device, dtype: DType, n: int) -> Memory:
    """exp(-2 pi i k / n), for k <= n / 4."""
    count = n // 4 + 1
    with new_table(device, dtype, count) as (memory, schedule, table):
        schedule.map(_root, count, [schedule.positions(count), schedule.number(n)], [table])
    return memory


@lru_cache(maxsize=KEPT)
def chirp(device: Device, dtype: DType, n: int) -> Memory:
    """exp(-pi i k**2 / n), for k < n."""
    with new_table(device, dtype, n) as (memory, schedule, table):
        schedule.map(_chirp, n, [schedule.positions(n), schedule.number(2 * n)], [table])
    return memory


@lru_cache(maxsize=KEPT)
def matrix(device: Device, dtype: DType, n: int, inverse: bool) -> Memory:
    """exp(-2 pi i j k / n) at j n + k, or its conjugate."""
    with new_table(device, dtype, n * n) as (memory, schedule, table):
        settings = [schedule.number(n), schedule.number(n - 1 if inverse else 1)]
        schedule.map(_entry, n * n, [schedule.positions(n * n), *settings], [table])
    return memory


@contextmanager
def new_table(
    device: Device, dtype: DType, length: int
) -> Iterator[tuple[Memory, Schedule, Lines]]:
    """The block schedules the filling. That is finished when it ends, for use on any stream."""
    form = Form(device.name, dtype, (length,), (dtype.itemsize,))
    memory, schedule = device.allocator(dtype, form.shape, form.strides)(), Schedule(device)
    yield memory, schedule, schedule.given(form)
    schedule.run(memory)
    device.download(device.view(memory, dtype, (1,), form.strides), np.empty(1, dtype.numpy))


def _root(j: Value, n: Value) -> list[Complex]:
    return [root(j, n)]


def _twiddle(place: Value, before: Value, n: Value) -> list[Complex]:
    q = quotient(place, before)
    return [root(q * (place - q * before), n)]


def _chirp(k: Value, n: Value) -> list[Complex]:
    return [root(_remainder(k * k, n), n)]


def _entry(place: Value, n: Value, sign: Value) -> list[Complex]:
    return [root(_remainder(quotient(place, n) * place * sign, n), n)]


def _remainder(a: Value, b: Value) -> Value:
    return a - quotient(a, b) * b
