"""The rules for reductions, scans and folds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..dtypes import BOOL
from ..expr.reducer import LeftFold
from ..plan.operations import AlongAxes, Scan
from ..typetable import TABLE
from .backward import through
from .steps import CONSTANT, Rule, Step, applied, as_type, times, widened

Join = Callable[[Any, Any], Any]


def rule(op: Any) -> Rule | None:
    if not isinstance(op, AlongAxes):
        return None
    if isinstance(op.worker, LeftFold):
        return Rule(_fold) if op.worker.origin else None
    if op.worker.origin is None:
        return _BY_NAME.get(op.name)
    function, sig, skips_nan = op.worker.origin
    if sig.output_types[0].kind != "f":
        return CONSTANT
    if function is TABLE["add"]:
        return Rule(_sum, slice(0 if skips_nan else 1, None))
    return Rule(_extreme if function.keeps and not isinstance(op, Scan) else _associative)


def _with_axes(step: Step, y: Any) -> Any:
    """An output, as `keepdims=` would give it."""
    axes, shape = step.op.axes, step.sources[0].shape
    return y.reshape(tuple(1 if axis in axes else n for axis, n in enumerate(shape)))


def _counted(step: Step, position: int, skips_nan: bool) -> Any:
    """Which elements take part, given where a mask would be among the inputs; or None for all."""
    inputs = step.op.worker.inputs
    masks = [step.operand(position)] if inputs[position : position + 1] == (BOOL,) else []
    masks += [~np.isnan(step.operand(0))] if skips_nan else []
    return np.broadcast_to(masks[0] & masks[-1], step.sources[0].shape) if masks else None


def _only(kept: Any, g: Any) -> Any:
    return g if kept is None else np.where(kept, g, 0)


def _initial(step: Step) -> Any:
    return step.operand(len(step.sources) - 1) if step.op.worker.extras else None


def _sum(step: Step, g: Any) -> Sequence[Any]:
    kept = _counted(step, 1, step.op.worker.origin[2])
    if isinstance(step.op, Scan):
        (axis,) = step.op.axes
        return [_only(kept, np.flip(np.flip(g, axis).cumsum(axis), axis))]
    spread = np.broadcast_to(_with_axes(step, g), step.sources[0].shape)
    return [_only(kept, spread), *[None] * (len(step.op.worker.inputs) - 1), _with_axes(step, g)]


def _extreme(step: Step, g: Any) -> Sequence[Any]:
    """Those that tie share the cotangent equally."""
    function, sig, _ = step.op.worker.origin
    x, axes = as_type(step.operand(0), sig.output_types[0]), step.op.axes
    ufunc, kept, first = getattr(np, function.name), _counted(step, 1, False), _initial(step)
    first = first if first is None else as_type(first, sig.output_types[0])
    y = ufunc.reduce(x if kept is None else np.where(kept, x, first), axes, keepdims=True)
    y = y if first is None else ufunc(y, first)

    def is_chosen(z: Any) -> Any:
        return (z == y) | (np.isnan(z) & np.isnan(y))

    chosen = is_chosen(x) if kept is None else is_chosen(x) & kept
    count = chosen.sum(axes, y.dtype, keepdims=True)
    share = widened(_with_axes(step, g)) / (count if first is None else count + is_chosen(first))
    parts = [np.where(chosen, share, 0), *[None] * (kept is not None)]
    return parts if first is None else [*parts, np.where(is_chosen(first), share, 0)]


def _leaves_last(step: Step, x: Any) -> Any:
    axes = step.op.axes
    x = np.moveaxis(np.broadcast_to(x, step.sources[0].shape), axes, range(-len(axes), 0))
    return x.reshape(*x.shape[: x.ndim - len(axes)], -1)


def _as_output(step: Step, y: Any, scans: bool) -> Any:
    return np.moveaxis(y, -1, step.op.axes[0]) if scans else y.reshape(step.targets[0].shape)


def _associative(step: Step, g: Any) -> Sequence[Any]:
    """Through the tree of pairs itself. A product needs no division, so a zero does no harm."""
    function, sig, skips_nan = step.op.worker.origin
    join, scans = partial(applied, function.name, sig), isinstance(step.op, Scan)
    kept, first = _counted(step, 1, skips_nan), _initial(step)

    def again(x: Any, first: Any) -> list[Any]:
        x, has = _leaves_last(step, as_type(x, sig.output_types[0])), None
        if kept is not None and function.identity is None:
            has = _leaves_last(step, kept)
        elif kept is not None:
            x = np.where(_leaves_last(step, kept), x, function.identity)
        if scans:
            return [_as_output(step, _scanned(join, x), scans)]
        y, has = _reduced(join, x, has)
        if first is not None:
            first = _leaves_last(step, first)[..., :1]
            y = join(first, y) if has is None else np.where(has, join(first, y), first)
        return [_as_output(step, y, scans)]

    wanted = step.wanted[0], first is not None and step.wanted[-1]
    by_x, by_first = through(again, [step.operand(0), first], wanted, g)
    return [by_x, *[None] * (len(step.op.worker.inputs) - 1), by_first]


def _reduced(join: Join, x: Any, has: Any) -> tuple[Any, Any]:
    """`has` is None, or says which leaves there are."""
    while (length := x.shape[-1]) > 1:
        left, right, odd = np.s_[..., : length - 1 : 2], np.s_[..., 1::2], length % 2
        y = join(x[left], x[right])
        if has is not None:
            y = np.where(has[left], np.where(has[right], y, x[left]), x[right])
            has = np.concatenate([has[left] | has[right], has[..., length - odd :]], -1)
        x = np.concatenate([y, x[..., -1:]], -1) if odd else y
    return x, has


def _scanned(join: Join, x: Any) -> Any:
    """Brent and Kung's scan."""
    if (length := x.shape[-1]) < 2:
        return x
    y = np.empty_like(x)
    y[..., :1] = x[..., :1]
    y[..., 1::2] = odd = _scanned(join, join(x[..., : length - 1 : 2], x[..., 1::2]))
    y[..., 2::2] = join(odd[..., : (length - 1) // 2], x[..., 2::2])
    return y


def _fold(step: Step, g: Any) -> Sequence[Any]:
    sig, count = step.op.worker.origin, len(step.sources)

    def again(x: Any, *others: Any) -> list[Any]:
        x, states = _leaves_last(step, x), []
        has = _leaves_last(step, others[0]) if count == 3 else None
        state = as_type(
            (_leaves_last(step, others[-1]) if others else x)[..., :1], sig.output_types[0]
        )
        for i in range(x.shape[-1]):
            if i or others:
                y = applied(step.op.name, sig, state, x[..., i : i + 1])
                state = y if has is None else np.where(has[..., i : i + 1], y, state)
            states.append(state)
        return [
            _as_output(step, np.concatenate(states, -1) if step.op.scans else state, step.op.scans)
        ]

    return through(again, list(map(step.operand, range(count))), step.wanted, g)


def _count(step: Step, kept: Any, position: int, like: Any) -> Any:
    if kept is None:
        return step.operand(position).astype(like.dtype)
    return kept.sum(step.op.axes, like.dtype, keepdims=True)


def _mean(step: Step, g: Any) -> Sequence[Any]:
    kept, g = _counted(step, 1, step.op.name == "nanmean"), widened(_with_axes(step, g))
    return [_only(kept, np.broadcast_to(g / _count(step, kept, -1, g), step.sources[0].shape))]


def _spread(step: Step, g: Any) -> Sequence[Any]:
    """The inputs are x, its mean, any mask, the length and `ddof`."""
    name, axes = step.op.name, step.op.axes
    kept = _counted(step, 2, name.startswith("nan"))
    gaps = _only(kept, widened(step.operand(0)) - step.operand(1))
    freedom = _count(step, kept, -2, gaps) - step.operand(-1).astype(gaps.dtype)
    g = widened(_with_axes(step, g))
    if name.endswith("var"):
        part = times(times(g, 2 / freedom), gaps)
    else:
        spread = np.std(gaps, axes, keepdims=True, mean=np.zeros_like(gaps, shape=()))
        part = times(
            times(g, 1 / np.sqrt(freedom * (gaps.size // g.size))), times(gaps, 1 / spread)
        )
    return [part, -part]


def _peak_to_peak(step: Step, g: Any) -> Sequence[Any]:
    def again(x: Any) -> list[Any]:
        return [(x.max(step.op.axes) - x.min(step.op.axes)).reshape(g.shape)]

    return through(again, [step.operand(0)], [True], g)


def _dot(step: Step, g: Any) -> Sequence[Any]:
    g = _with_axes(step, g)
    return [times(g, step.operand(1 - i)) if step.wanted[i] else None for i in range(2)]


def _norm(step: Step, g: Any) -> Sequence[Any]:
    """The direction of x, from x over its largest size: the norm itself may overflow."""
    x, (axis,) = widened(step.operand(0)), step.op.axes
    peak = abs(x).max(axis, keepdims=True, initial=0)
    scaled = np.where(np.isinf(x), np.sign(x), x / np.where(peak == 0, 1, peak))
    length = np.linalg.vector_norm(scaled, axis=axis, keepdims=True)
    return [times(widened(_with_axes(step, g)), scaled / np.where(peak == 0, np.inf, length))]


_BY_NAME = {
    "norm": Rule(_norm),
    "mean": Rule(_mean, slice(1, None)),
    "nanmean": Rule(_mean),
    **dict.fromkeys(("var", "std", "nanvar", "nanstd"), Rule(_spread)),
    "ptp": Rule(_peak_to_peak),
    "matmul": Rule(_dot),
}
