"""The rule for matrix products."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..plan.operations import CallOut
from ..products.functions import _Product
from ..reproducibility import is_reproducible
from .cotangents import summed_to
from .guarded import product
from .steps import Rule, Step, as_type, times, widened


def rule(op: Any) -> Rule | None:
    is_product = isinstance(op, CallOut) and type(op.origin) is tuple
    if not (is_product and isinstance(op.origin[0], _Product)):
        return None
    return Rule(_pull, before=lambda step, outputs: outputs[0] is not None)


def _pull(step: Step, g: Any) -> Sequence[Any]:
    owner, row, fit = step.op.origin
    (n, k, m), dtype = owner._names, row.output_types[0]
    if dtype.kind != "f":
        return []
    if step.op.updates:  # alpha * (a @ b) + beta * out
        alpha, beta = step.saved[2:]
        old, g = g, g * alpha
        if step.extra:
            old[...] = old * beta if beta else 0

    def matrices(x: Any, position: int, dimensions: tuple[str, str]) -> Any:
        axes, core = fit.placement.axes[position], fit.signature.cores[position]
        x, last = as_type(x, dtype), tuple(range(-len(axes), 0))
        x = x if axes == last else np.moveaxis(x, axes, last)
        sizes = tuple(fit.sizes[name] if name in core else 1 for name in dimensions)
        return x if len(core) == 2 else x.reshape(x.shape[: x.ndim - len(axes)] + sizes)

    def as_given(part: Any, position: int, stack: Any) -> Any:
        axes = fit.placement.axes[position]
        part, last = summed_to(part, stack.shape), tuple(range(-len(axes), 0))
        part = part if len(axes) == 2 else part.reshape(stack.shape[:-2] + fit.core_shape(position))
        return part if axes == last else np.moveaxis(part, last, axes)

    a, b = matrices(step.operand(0), 0, (n, k)), matrices(step.operand(1), 1, (k, m))
    g = matrices(g, owner.nin, (n, m))
    return [
        as_given(_by_right(b.mT, g.mT, a.mT.shape, flips=True), 0, a) if step.wanted[0] else None,
        as_given(_by_right(a, g, b.shape), 1, b) if step.wanted[1] else None,
    ]


def _by_right(a: Any, g: Any, shape: tuple[int, ...], *, flips: bool = False) -> Any:
    """The cotangent of b in a @ b, or with `flips` its transpose.

    If a whole stack shares one b, the sum over the stack is part of the product. With a vector,
    memory sets the pace, and a sum fuses with what is around it.
    """
    if g.ndim > 2 and math.prod(shape[:-2]) == 1 and a.shape[:-2] == g.shape[:-2]:
        a, g = (x.reshape(math.prod(x.shape[:-1]), x.shape[-1]) for x in (a, g))
    left, right = (g.mT, a) if flips else (a.mT, g)
    if left.shape[-1] == 1:
        return times(widened(left), widened(right))
    if is_reproducible():  # a row alone must have the bits that it has in a batch
        return product(left, right)
    if right.shape[-1] == 1:
        return times(widened(left), widened(right.mT)).sum(-1, keepdims=True)
    if left.shape[-2] == 1:
        return times(widened(left.mT), widened(right)).sum(-2, keepdims=True)
    return product(left, right)
