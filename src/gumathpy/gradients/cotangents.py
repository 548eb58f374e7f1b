"""The derivatives of a result with respect to buffers.

Each has its buffer's layout. So a view of the buffer is the same view of its cotangent, and no view
needs a rule.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..array import Array
from ..array.views import restrided
from ..graph.wrapper import new_form
from ..plan.form import Form
from ..plan.shapes import Shape, Strides, has_overlap


class Variable:
    """A buffer's contents, from when they depend on the arguments until they are all replaced."""

    __slots__ = ("form",)

    def __init__(self, form: Form) -> None:
        self.form = form


class Place(NamedTuple):
    """A view of a variable."""

    variable: Variable
    offset: int
    form: Form

    @property
    def is_whole(self) -> bool:
        whole, form = self.variable.form, self.form
        return not self.offset and form.is_dense and whole.is_dense and form.span == whole.span


class Picked(NamedTuple):
    """The cotangent of `view[indices]`, for a view with this shape and these strides."""

    shape: Shape
    strides: Strides
    indices: tuple[Array, ...]
    values: Array


def summed_to(g: Any, shape: Shape) -> Any:
    """The cotangent of an array of `shape`, from that of what it was broadcast to."""
    if g.shape == shape:
        return g
    full = np.broadcast_shapes(g.shape, shape)
    padded = (1,) * (len(full) - len(shape)) + shape
    axes = tuple(axis for axis, n in enumerate(full) if n != padded[axis])
    g = np.broadcast_to(g, full) if g.shape != full else g
    return (g.sum(axes, keepdims=True) if axes else g).reshape(shape)


class Cotangent:
    """A sum of terms. While each covers the whole variable, nothing is written in place."""

    def __init__(self, variable: Variable) -> None:
        self._form = variable.form
        self._total: Any = None
        self._is_own = False
        """Whether the total has the variable's layout, and may be written to."""
        self._picked: list[tuple[int, Picked]] = []
        """These are added last, so that they need no array of zeros if there is another term."""

    def add(self, place: Place, g: Any) -> None:
        """`g` has the shape of `place`, or one that it broadcasts to."""
        if isinstance(g, Picked):
            self._add_picked(place, g)
            return
        form = place.form
        g = summed_to(g, form.shape)
        if form.repeats:
            once = tuple(n if step else 1 for n, step in zip(form.shape, form.strides))
            g, place = summed_to(g, once), _restrided(place, once, form.strides)
        if g._form.dtype is not form.dtype or g._form.device != form.device:
            g = g.astype(form.dtype.numpy, copy=False).to_device(form.device)
        if place.is_whole:
            g = _rearranged(g, place.form, self._form)
            self._total, self._is_own = g if self._total is None else self._total + g, False
        else:
            self._add_to_part(self._view(place.offset, place.form.shape, form.strides), g)

    def at(self, place: Place) -> Any:
        """The sum so far, for a caller that only reads it."""
        if place.is_whole and not self._picked:
            return _rearranged(self._total, self._form, place.form)
        return self.writeable(place)

    def writeable(self, place: Place) -> Any:
        """The sum so far, as a view through which it may be changed."""
        for offset, (shape, strides, indices, values) in self._picked:
            np.add.at(self._view(offset, shape, strides), indices, values)
        self._picked.clear()
        return self._view(place.offset, place.form.shape, place.form.strides)

    def _add_picked(self, place: Place, g: Picked) -> None:
        """16-bit types are summed in float32: a bfloat16 count would stop at 256."""
        dtype, is_elsewhere = self._form.dtype, g.values.device != self._form.device
        if dtype.is_narrow or is_elsewhere or has_overlap(g.shape, g.strides, dtype.itemsize):
            dense = np.zeros_like(g.values, dtype.working.numpy, shape=g.shape)
            np.add.at(dense, g.indices, g.values)
            self.add(_restrided(place, g.shape, g.strides), dense)
        else:
            self._picked.append((place.offset, g))

    def _add_to_part(self, view: Any, g: Any) -> None:
        if view._form.overlaps_itself:  # as a sliding window does
            extent, axis = min((n, axis) for axis, n in enumerate(view.shape) if n > 1)
            for position in range(extent):
                key = (*[slice(None)] * axis, position, ...)
                self._add_to_part(view[key], g[key])
        else:
            np.add(view, g, out=view)

    def _view(self, offset: int, shape: Shape, strides: Strides) -> Any:
        form, (low, high) = self._form, self._form.span
        if not self._is_own:
            size = (high - low) // form.dtype.itemsize
            geometry = (form.shape, form.axis_order) if form.is_dense else ((size,), None)
            total = Array._empty(new_form(form.device, form.dtype, *geometry))._as_variable()
            total[...] = 0 if self._total is None else self._total
            self._total, self._is_own = total, True
        return restrided(self._total, shape, strides, offset - low)


def _restrided(place: Place, shape: Shape, strides: Strides) -> Place:
    return place._replace(form=Form(place.form.device, place.form.dtype, shape, strides))


def _rearranged(g: Any, source: Form, target: Form) -> Any:
    """`g`, which is indexed as `source` is, indexed as another dense view of the same memory."""
    if source.shape == target.shape and source.strides == target.strides:
        return g
    order = target.axis_order
    g = g.transpose(source.axis_order).reshape(tuple(target.shape[axis] for axis in order))
    return g.transpose([order.index(axis) for axis in range(len(order))])
