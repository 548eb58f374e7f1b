"""What a call on the CPU comes to, as data that compiled code repeats: see `cpu.methods`.

A step's *operands* are its arguments, and after them the arrays that it makes.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from .form import Form

NO_OPERAND = -1


class Use(NamedTuple):
    """What a launch is given, or what a step returns."""

    operand: int
    offset: int = 0
    form: Form | None = None
    """With `offset`, a view of the operand. None is the operand as it is."""
    pack: Callable[[Any], bytes] | None = None
    """Given if the operand is a number."""
    constant: Any = None
    """With `NO_OPERAND`: bytes, an address or a NumPy array."""


class Launch(NamedTuple):
    function: Callable[..., object]
    """If it gives False, the step is given up, and Python makes the whole call."""
    uses: tuple[Use, ...]
    """The inputs, then the outputs."""
    packed: bytes | None
    """How to call its kernel with no Python between; see `cpu.launcher.call_packed`."""
    factors: tuple[int, ...] = ()
    """In pairs: a word of `packed`, and a place in the geometry to multiply it by."""


class Resizing(NamedTuple):
    """Makes a step of one launch serve all operands of one structure. The numbers are places in
    the geometry: 0, then the shape and strides of each array that the launch uses. If it reads
    none, the new array's shape is that which the call gives, or else its first argument's."""

    equal: tuple[int, ...]
    """In pairs."""
    extents: tuple[int, ...]
    """Of the new array, if it has axes. Place 0 stands for an extent of 1."""
    order: tuple[int, ...]
    """Of that array's axes in memory, the fastest first."""
    most: int
    """Elements in any operand."""


class Step(NamedTuple):
    launches: tuple[Launch, ...]
    made: tuple[Form, ...]
    result: Use
    written: int = NO_OPERAND
    """The argument that the one launch, an elementwise one, writes to."""
    is_variable: bool | None = None
    """For a 0-d result; see `Wrapper._is_variable`."""
    size: int = 0
    """The elements of the largest array that a launch uses."""
    resizing: Resizing | None = None
    is_numpys: bool = False
    """Whether the one launch is a function that returns the result, as a NumPy array. It must
    have the structure of the form of `result`, and be a view of its operand if it has one."""

    @classmethod
    def of_one(cls, launch: Launch, made: Form | None, **rest: Any) -> Step:
        """For a launch whose one output is a new array, or else an argument."""
        output = launch.uses[-1]
        if made:
            return cls((launch,), (made,), output, **rest)
        return cls((launch,), (), output, output.operand, **rest)
