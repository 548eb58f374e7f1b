"""The rules for traced functions. Their calls are made again, one by one, on another tape.

So the forward pass saves only the operands, and the backward pass fuses as the function did.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..array import Array
from ..array.views import restrided
from ..fused.batching import Batched
from ..graph.call import mapping
from ..graph.wrapper import new_form
from ..plan.form import IMMEDIATE, Form
from ..plan.nodes import EMPTY, GIVEN, NOWHERE, UPDATE, Read
from ..plan.operations import Map, Operation
from ..typetable import TypeSignature
from .backward import through
from .steps import NoDerivative, Rule, Step, as_type, constant, copied, functions, run


def pull_elementwise(step: Step, sig: TypeSignature, cotangents: Sequence[Any]) -> list[Any]:
    nodes, arguments, results, literals, parameters, *_ = sig.body.traced  # type: ignore[attr-defined]

    def again(*operands: Any) -> list[Any]:
        values: dict[int, Any] = dict(literals)
        for number, x in zip([*arguments, *parameters], operands):
            if number is not None:
                values[number] = as_type(x, nodes[number][2].dtype)
        for number, (op, reads, form, output) in enumerate(nodes):
            if op is EMPTY:
                values[number] = constant(bytes(form.dtype.itemsize), form, step.device)
            elif op not in GIVEN and output == 0:
                given = [(values[value], view) for value, _, view in reads]
                made = mapping(
                    op, [constant(x, f, step.device) if type(x) is bytes else x for x, f in given]
                )
                values.update(enumerate(made if len(op.outputs) > 1 else [made], number))
        return [values[value] for value, _, _ in results]

    count = len(sig.input_types)
    return _through(step, again, list(map(step.operand, range(count))), cotangents)


def _through(step: Step, again: Any, operands: list[Any], cotangents: Sequence[Any]) -> list[Any]:
    try:
        return through(again, operands, step.wanted, *cotangents)
    except NoDerivative as error:
        raise NoDerivative(f"{error} in {step.op.name}") from None


class _Interpreter:
    """Stands for a graph, and makes the call for each node that it is given."""

    def __init__(self, values: Sequence[Any]) -> None:
        self._values = list(values)
        self._siblings: list[Any] = []

    def read(self, value: int, offset: int, form: Form) -> Any:
        x = offset if value == NOWHERE else self._values[value]
        if not isinstance(x, Array):
            return x
        return restrided(x, form.shape, form.strides, offset, None if form.counts else form.dtype)

    def scalar(self, raw: bytes, form: Form) -> Read:
        self._values.append(raw)
        return len(self._values) - 1, 0, form

    def add(self, op: Operation, reads: Sequence[Read], form: Form, output: int = 0) -> int:
        if op is EMPTY:
            self._values.append(Array._empty(form))
        elif op is UPDATE:
            value, *view = reads[1]
            self._values.append(copied(self._values[value]))
            self.read(len(self._values) - 1, *view)[...] = self.read(*reads[0])  # type: ignore[arg-type]
        else:
            if output == 0:
                inputs = [self.read(*read) for read in reads]
                forms = (
                    view if view.device == IMMEDIATE else x._form
                    for x, (_, _, view) in zip(inputs, reads)
                )
                types = op.outputs[1:] if isinstance(op, Map) else ()
                others = (new_form(form.device, t, form.shape, form.axis_order) for t in types)
                self._siblings = run(op, inputs, tuple(forms), (form, *others))
            self._values.append(self._siblings[output])
        return len(self._values) - 1


def rule(op: Any) -> Rule | None:
    if not isinstance(op, Batched):
        return None
    return Rule(_pull_declared if op.pullback else _pull_batched)


def _pull_batched(step: Step, *cotangents: Any) -> list[Any]:
    def again(*operands: Any) -> list[Any]:
        graph = _Interpreter(operands)
        reads = [
            (i, 0, x._form if isinstance(x, Array) else form)
            for i, (x, form) in enumerate(zip(operands, step.sources))
        ]
        found = dict(step.op.expand(graph, reads, step.targets))
        return [graph.read(*found[k]) if k in found else None for k in range(len(cotangents))]

    forms = enumerate(step.sources)
    operands = [step.saved[i] if f.device == IMMEDIATE else step.operand(i) for i, f in forms]
    operands = [x.to_device(step.device) if isinstance(x, Array) else x for x in operands]
    return _through(step, again, operands, cotangents)


def _pull_declared(step: Step, g: Any) -> list[Any]:
    """For a function of one vector."""
    (axis,), places = step.op.fit.placement.axes
    g = np.moveaxis(g, places[0], -1) if places else g[..., None]
    x = np.moveaxis(step.operand(0), axis, -1)
    working = x._form.dtype.working
    part = step.op.pullback(functions, as_type(g, working), as_type(x, working))
    return [np.moveaxis(part, -1, axis)]
