"""Memory, and views of it. The CPU's launcher reads these slots from compiled code."""

from __future__ import annotations

from typing import Any

from .form import Form


class Buffer:
    """One allocation, or another library's array. Views of one buffer are aliases."""

    __slots__ = ("__weakref__", "form", "graph", "memory", "shared", "value")

    memory: Any
    """A NumPy or CuPy array, from whose first element offsets count. None until it is computed."""
    form: Form
    """The layout that it was made with."""
    shared: bool
    """Whether something other than our views of this buffer can reach the memory."""
    graph: Any
    """The graph that has yet to write to it, or None."""
    value: int
    """The node of that graph that gives its contents."""

    def __init__(self, memory: Any, form: Form, shared: bool = False) -> None:
        self.memory = memory
        self.form = form
        self.shared = shared
        self.graph = None


class View:
    """Elements of a buffer."""

    __slots__ = ("_buffer", "_form", "_offset")

    _buffer: Buffer
    _form: Form
    _offset: int
    """Bytes from the buffer's first element to this view's."""
