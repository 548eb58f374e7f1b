"""Memory, and views of it. The CPU's launcher reads these slots from compiled code."""

from __future__ import annotations

from typing import Any

from .form import Form


class Buffer:
    """One allocation, or another library's array. Views of one buffer are aliases."""

    __slots__ = ("__weakref__", "form", "graph", "memory", "reach", "shared", "value")

    memory: Any
    """A NumPy or CuPy array, from whose first element offsets count. None until it is computed."""
    form: Form
    """The layout that it was made with."""
    shared: tuple[int, int] | None
    """If something other than our views of this buffer can reach the memory: its addresses, from
    and up to."""
    graph: Any
    """The graph that has yet to write to it, or None."""
    value: int
    """The node of that graph that gives its contents."""
    reach: int | None
    """If it is set, every element is in `range(-reach, reach)`: see `graph.ranges`."""

    def __init__(self, memory: Any, form: Form, shared: tuple[int, int] | None = None) -> None:
        self.memory = memory
        self.form = form
        self.shared = shared
        self.graph = None

    def is_alias(self, other: Buffer) -> bool:
        """Whether another buffer wraps some of the same memory."""
        ours, theirs = self.shared, other.shared
        return bool(
            ours and theirs and ours[0] < theirs[1] and theirs[0] < ours[1] and other is not self
        )


class View:
    """Elements of a buffer."""

    __slots__ = ("_buffer", "_form", "_offset")

    _buffer: Buffer
    _form: Form
    _offset: int
    """Bytes from the buffer's first element to this view's."""
