"""The rule for a traced function that has a loop, a check or an index that is a value.

Its nodes are run again as calls on whole arrays, with a row for each element or core slice. A loop
goes round until every row has finished, and those that have keep their values.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..array import Array
from ..array.views import restrided
from ..creation import arange, full, zeros
from ..fused.serial.nodes import Offset
from ..fused.serial.programs import Serial
from ..graph.ranges import within
from ..graph.wrapper import new_form
from ..plan.form import IMMEDIATE, Form, shared_form
from ..plan.nodes import EMPTY, NOWHERE, UPDATE, Read, outputs_of
from ..plan.operations import Map, Scan, along_axes
from .backward import through
from .steps import NoDerivative, Rule, Step, as_type, constant, run


def rule(op: Any) -> Rule | None:
    origin = getattr(op, "origin", None)
    return Rule(_pull) if type(origin) is tuple and isinstance(origin[0], Serial) else None


def _pull(step: Step, *cotangents: Any) -> list[Any]:
    serial, fit = step.op.origin
    inputs = serial.inputs if fit else [number for number in serial.inputs if number is not None]
    loop, nin = (fit.loop, len(fit.signature.inputs)) if fit else (step.targets[0].shape, 0)

    def rows(x: Any, position: int | None) -> Any:
        if position is None:
            return np.broadcast_to(x, loop).reshape(math.prod(loop))
        split, core = fit.split(position, x._form), fit.core_shape(position)
        return restrided(x, loop + core, split.loop + split.core).reshape(math.prod(loop), *core)

    def again(*operands: Any) -> list[Any]:
        machine = _Rows(serial, math.prod(loop), step.device)
        for position, (number, x) in enumerate(zip(inputs, operands)):
            if number is not None:
                machine.give(number, rows(x, position if position < nin else None))
        machine.run(0, len(serial.analysis.nodes), None)
        return [machine.read(read) if read[2].size else None for read in serial.results]

    operands = [step.operand(i).to_device(step.device) for i in range(len(inputs))]
    seeds = (
        g if g is None else rows(g, nin + k if fit else None) for k, g in enumerate(cotangents)
    )
    return through(again, operands, step.wanted, *seeds)


class _Rows:
    """Each node's value is a matrix, a row of which is the memory of one slice's array."""

    def __init__(self, serial: Serial, count: int, device: str) -> None:
        self._analysis, self._nodes = serial.analysis, serial.analysis.nodes
        self._count, self._device = count, device
        self._values: dict[int, Any] = {}
        for number, raw in serial.literals.items():
            x = constant(raw, shared_form(IMMEDIATE, self._nodes[number][2].dtype, (), ()), device)
            self._values[number] = np.broadcast_to(x, (count, 1))

    def give(self, number: int, x: Any) -> None:
        self._values[number] = as_type(x, self._nodes[number][2].dtype).copy().reshape(len(x), -1)

    def read(self, read: Read, ndim: int = 0) -> Any:
        """A view of every row, with at least `ndim` axes after the first."""
        value, offset, view = read
        x, extra = self._values[value], ndim - len(view.shape)
        if isinstance(offset, Offset):
            y = x[self._key(value, self._places(read))]
        else:
            y = restrided(x, (len(x), *view.shape), (x.strides[0], *view.strides), offset)
        return y[(slice(None), *[None] * extra)]

    def _places(self, read: Read) -> Any:
        """The byte offset of each element of a view, in each row."""
        _, offset, view = read
        start = Offset(0, ()) + offset
        places: Any = full(self._count, start.constant, "int64", device=self._device)
        for index, stride in start.terms:
            places = places + self._values[index][:, 0] * stride
        for extent, stride in zip(view.shape, view.strides):
            places = places[..., None] + arange(extent, device=self._device) * stride
        return places

    def _key(self, value: int, places: Any) -> tuple[Any, Any]:
        """A row that has finished may point anywhere."""
        (count, size), width = self._values[value].shape, self._values[value].itemsize
        rows = within(arange(count, device=self._device), count)
        columns = within(np.clip(places // width, 0, size - 1), size)
        return rows.reshape(count, *[1] * (places.ndim - 1)), columns

    def run(self, start: int, stop: int, alive: Any) -> None:
        """`alive` says which rows are in the innermost loop still."""
        for number in self._analysis.order:
            op, reads, form, output = self._nodes[number]
            if not start <= number < stop:
                continue
            if number in self._analysis.loops:
                first = self._analysis.loops[number]
                self._loop(first, alive)
                start = outputs_of(self._nodes, first).stop
            elif op is UPDATE:
                self._update(number, alive)
            elif op is EMPTY or op.name == "raise":  # the forward pass has made the checks
                shape = self._count, form.size
                self._values[number] = zeros(shape, form.dtype.numpy, device=self._device)
            elif op.name == "gather":
                self._gather(number)
            elif reads:
                self._values[number] = self._called(number)[output]

    def _loop(self, first: int, outer: Any) -> None:
        loop, values = self._analysis.loop(first), self._values
        carried = [k for k, i in enumerate(loop.variables) if not k or i in self._analysis.needed]
        state = [self.read(self._nodes[loop.variables[k]][1][0]) for k in carried]
        state = [self._stored(x, loop.variables[k]) for k, x in zip(carried, state)]
        alive = state[0] if outer is None else state[0] & outer
        while alive.any():
            values.update({loop.variables[k]: x for k, x in zip(carried, state)})
            self.run(loop.variables[-1] + 1, first, alive)
            following = [values[loop.following[k]] for k in carried]
            state = [x if x is y else np.where(alive, y, x) for x, y in zip(state, following)]
            alive = alive & state[0]
        values.update({first + k: x for k, x in zip(carried, state)})

    def _update(self, number: int, alive: Any) -> None:
        """In place: the trace is in the order of the code, so nothing reads the old value later."""
        new, old = self._nodes[number][1]
        value, offset, view = old
        x = self.read(new, len(view.shape))
        if alive is not None:
            x = np.where(alive.reshape(-1, *[1] * len(view.shape)), x, self.read(old))
        if isinstance(offset, Offset):
            self._values[value][self._key(value, self._places(old))] = x
        else:
            self.read(old)[...] = x
        self._values[number] = self._values[value]

    def _gather(self, number: int) -> None:
        given = self._nodes[number][1]
        blocks, *axes = given if given[0][2].counts else given[1:]  # after a branch's condition
        places, ndim = self._places(blocks), len(blocks[2].shape)
        for reads in zip(axes[::3], axes[1::3], axes[2::3]):
            index, length, stride = (self.read(read, ndim).astype("int64") for read in reads)
            places = places + np.where(index < 0, index + length, index) * stride
        picked = self._values[blocks[0]][self._key(blocks[0], places)]
        self._values[number] = self._stored(picked, number)

    def _stored(self, x: Any, number: int) -> Any:
        """A copy of `x`, laid out as a node is."""
        form = self._batched(self._nodes[number][2])
        y = Array._empty(form)
        y[...] = x
        return self._matrix(y)

    def _matrix(self, y: Any) -> Any:
        return restrided(y, (self._count, y.size // self._count), (y.strides[0], y.itemsize))

    def _batched(self, form: Form) -> Form:
        order = (0, *(axis + 1 for axis in form.axis_order))
        return new_form(self._device, form.dtype, (self._count, *form.shape), order)

    def _called(self, number: int) -> list[Any]:
        op, reads, form, _ = self._nodes[number]
        ndim = len(form.shape if isinstance(op, Map) else reads[0][2].shape)
        if any(view.counts and value != NOWHERE for value, _, view in reads):
            raise NoDerivative(op.name)
        inputs = [
            as_type(self._places(read), read[2].dtype)[
                (slice(None), *[None] * (ndim - len(read[2].shape)))
            ]
            if read[0] == NOWHERE
            else self.read(read, ndim)
            for read in reads
        ]
        if op.name == "index":  # told that it is not reached, it refuses nothing
            inputs[-1] = np.zeros_like(inputs[-1])
        if not isinstance(op, Map):
            axes = tuple(axis + 1 for axis in op.axes)  # type: ignore[attr-defined]
            op = along_axes(op.name, op.worker, axes, isinstance(op, Scan))  # type: ignore[attr-defined]
        targets = tuple(self._batched(self._nodes[i][2]) for i in outputs_of(self._nodes, number))
        return list(map(self._matrix, run(op, inputs, tuple(x._form for x in inputs), targets)))
