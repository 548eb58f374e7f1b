"""Matrix products inside a traced function, as multiplications and a sum."""

from __future__ import annotations

from typing import Any

from ..array.views import restrided
from ..dtypes import BOOL
from ..plan.form import Form
from ..plan.nodes import Read
from ..plan.operations import CallOut, Operation, copying


def is_product(op: Operation) -> bool:
    return isinstance(op, CallOut) and op.name in ("matmul", "matvec", "vecmat")


def written_out(trace: Any, op: Any, reads: tuple[Read, ...], form: Form) -> Read:
    """The product of two reads, in the shape of `form`. It is summed as `vecdot` is."""
    _, row, fit = op.origin
    cores, (dtype,) = fit.signature.cores, row.output_types
    names = [*cores[2], *(name for name in cores[0] if name in cores[1])]
    shape = (*fit.loop, *(fit.sizes[name] for name in names))
    factors = []
    for position, read in enumerate(reads):
        x = trace.new(copying(read[2].dtype), (read,), read[2].dtype, read[2].shape)
        x = x.astype(dtype).astype(dtype.working)
        x = x.conj() if op.name == "vecmat" and not position and dtype.kind == "c" else x
        loop, core = fit.split(position, x._form)
        steps = dict(zip(cores[position], core))
        factors.append(restrided(x, shape, (*loop, *(steps.get(name, 0) for name in names))))
    terms = factors[0] * factors[1]
    total = terms.any(-1) if dtype is BOOL else terms.sum(-1, dtype=dtype.working)
    total = total.astype(dtype).astype(form.dtype)
    places = [axis % len(form.shape) for axis in fit.placement.axes[2]]
    order = [*(axis for axis in range(len(form.shape)) if axis not in places), *places]
    total = total.transpose([order.index(axis) for axis in range(len(order))])
    result: Read = trace.read(total, total._form)
    return result
