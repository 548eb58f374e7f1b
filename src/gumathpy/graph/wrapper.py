"""The part of `gumathpy.Array` that calls rely on."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from ..backends import get_device
from ..dtypes import DType
from ..plan.buffers import Buffer, View
from ..plan.device import Memory
from ..plan.form import Form, shared_form
from ..plan.shapes import Shape, dense_strides
from ..plan.views import address
from .scopes import graphs, settle, thread


class Wrapper(View):
    """A view of a buffer whose contents may be yet to come."""

    __slots__ = ("__weakref__", "_is_variable")

    _is_variable: bool
    """Set on a 0-d array that would be an array in NumPy too. Results leave it unset, for speed."""

    _public: ClassVar[type[Wrapper]]
    """`gumathpy.Array`."""

    @classmethod
    def _at(cls, buffer: Buffer, offset: int, form: Form) -> Self:
        """A view of `buffer`. `form` must have this class as its container."""
        self = object.__new__(cls)
        self._buffer, self._offset, self._form = buffer, offset, form
        return self

    @classmethod
    def _of(cls, memory: Memory, form: Form, *, shared: bool = False) -> Self:
        """Wrap `memory`, which `form` describes. It is `shared` if anything else can reach it."""
        form = form if form.container is cls and not form.is_lent else form.held_by(cls)
        self = cls._at(foreign(memory, form) if shared else Buffer(memory, form), 0, form)
        if graphs and (graph := thread.graph):
            graph.adopt(self._buffer)
        return self

    @classmethod
    def _empty(cls, form: Form) -> Self:
        """A new array of a dense `form`, whose values are not set."""
        if graphs and (graph := thread.graph) and form.size:
            empty: Self = graph.empty(form.held_by(cls))
            return empty
        return cls._of(get_device(form.device).allocate(form), form)

    @property
    def _memory(self) -> Memory:
        """The NumPy or CuPy array, for a caller that may keep it and write to it."""
        memory = self._contents("its memory is handed to another library", writes=True)
        buffer = self._buffer
        buffer.shared = buffer.shared or _addresses(buffer.memory, buffer.form)
        return memory

    def _contents(self, purpose: str, *, writes: bool = False) -> Memory:
        """The NumPy or CuPy array, for a caller that is finished with it before the next call."""
        buffer, form = self._buffer, self._form
        if writes:
            buffer.reach = None
        if graphs:
            if tape := thread.tape:
                tape.look_at(buffer, purpose, writes)
            if graph := thread.graph:
                graph.look_at(buffer, purpose, writes)
            settle(buffer, writes=writes)
        if form is buffer.form and not self._offset:
            if isinstance(memory := buffer.memory, np.ndarray):
                return memory.view()  # not the very object, whose shape a user could set
            is_plain = type(memory).__module__ == "cupy"  # and no subclass that guards the memory
            if is_plain and (memory.shape, memory.dtype) == (form.shape, form.dtype.numpy):
                return memory
        memory = get_device(form.device).view(self, form.dtype, form.shape, form.strides)
        if form.readonly and hasattr(memory, "setflags"):
            memory.setflags(write=False)
        return memory

    @property
    def _is_scalar(self) -> bool:
        """Whether this stands for a NumPy scalar, which `+=` replaces and does not change."""
        if self._form.shape or getattr(self, "_is_variable", False):
            return False
        graph = self._buffer.graph
        return not (graph and graph.is_elementwise)

    def _as_variable(self, is_variable: bool = True) -> Self:
        self._is_variable = is_variable
        return self


def foreign(memory: Memory, form: Form) -> Buffer:
    """A buffer for memory that something else can reach."""
    return Buffer(memory, form, _addresses(memory, form))


def _addresses(memory: Memory, form: Form) -> tuple[int, int]:
    find = address if type(memory) is np.ndarray else get_device(form.device).address
    start, (low, high) = find(memory), form.span
    return start + low, start + high


def new_form(device: str, dtype: DType, shape: Shape, order: Sequence[int] | None = None) -> Form:
    """The form of a new array whose axes lie in memory in `order`."""
    return shared_form(device, dtype, shape, dense_strides(shape, dtype.itemsize, order))


def arrays_among(values: Sequence[Any]) -> list[Wrapper]:
    return [x for x in values if isinstance(x, Wrapper)]
