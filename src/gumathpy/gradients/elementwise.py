"""The rule for maps: a function's declared derivative, or that of the calls it was traced from."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..plan.operations import Map
from ..typetable import TypeSignature
from . import traced
from .steps import CONSTANT, NOTHING, Rule, Step, as_type, functions, times, widened


def rule(op: Any) -> Rule | None:
    if not isinstance(op, Map):
        return None
    if op.name == "stop_gradient" and op.origin is None:
        return CONSTANT
    if op.origin is None:
        return Rule(lambda step, g: [g], NOTHING) if op.name in ("copy", "cast") else None
    if not isinstance(sig := op.origin[0], TypeSignature):
        return None
    if not any(dtype.kind == "f" for dtype in sig.output_types):
        return CONSTANT
    if hasattr(sig.body, "traced"):
        return Rule(_pull)
    if not any(dtype.kind == "f" for dtype in sig.input_types):
        return CONSTANT
    if (slope := getattr(sig.body, "derivative", None)) is None:
        return None
    if slope in (0, (0, 0)):
        return CONSTANT
    return Rule(_pull) if callable(slope) else Rule(_pull, slice(len(sig.input_types), None))


def _pull(step: Step, *cotangents: Any) -> Sequence[Any]:
    sig, kept = step.op.origin
    count, olds = len(sig.input_types), []
    if len(step.sources) > count:  # a mask, and the outputs' old values
        mask, given = step.operand(count), cotangents
        olds = [None if given[k] is None else np.where(mask, 0, given[k]) for k in kept]
        cotangents = tuple(None if g is None else np.where(mask, g, 0) for g in given)
    if hasattr(sig.body, "traced"):
        parts = traced.pull_elementwise(step, sig, cotangents)
    else:
        parts = _by_declaration(step, sig, cotangents)
    return [*parts, None, *olds]


def _by_declaration(step: Step, sig: TypeSignature, cotangents: Sequence[Any]) -> list[Any]:
    slopes, types = sig.body.derivative, sig.input_types  # type: ignore[attr-defined]
    if callable(slopes):
        operands = (widened(as_type(step.operand(i), dtype)) for i, dtype in enumerate(types))
        slopes = slopes(functions, *operands)
    parts: list[Any] = [None] * len(types)
    for g, own in zip(cotangents, slopes if len(cotangents) > 1 else [slopes]):
        for i, slope in enumerate(own if len(types) > 1 else [own]):
            is_wanted = g is not None and step.wanted[i] and types[i].kind == "f"
            if is_wanted and (term := _scaled(g, slope)) is not None:
                parts[i] = term if parts[i] is None else parts[i] + term
    return parts


def _scaled(g: Any, slope: Any) -> Any:
    if isinstance(slope, int | float):
        return None if slope == 0 else g if slope == 1 else widened(g) * slope
    return np.where(slope, g, 0) if slope.dtype == bool else times(widened(g), slope)
