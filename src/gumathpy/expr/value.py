"""Traced values, and the primitives as Python operators and functions.

Operands of one primitive have one type: nothing promotes. A Python number, or a `Fraction`, is
rounded to the type of the `Value` beside it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..dtypes import BOOL, FLOAT32, INT32, UINT8, DType
from ..encoding import Real, encode
from .context import context
from .graph import Node, Op


class Value:
    """One real element (a bool, an integer or a float) of a function being traced."""

    __slots__ = ("node",)

    def __init__(self, node: Node) -> None:
        self.node = node

    @property
    def dtype(self) -> DType:
        return self.node.dtype

    def like(self, number: Operand) -> Value:
        """`number` as a value of this value's type."""
        return number if isinstance(number, Value) else constant(number, self.dtype)

    def to(self, dtype: DType) -> Value:
        """The CONVERT primitive. `casts.cast` goes between any two of the 16 types."""
        if dtype is self.dtype:
            return self
        narrow = dtype.is_narrow or self.dtype.is_narrow
        if dtype.kind in "bc" or (narrow and FLOAT32 not in (dtype, self.dtype)):
            raise TypeError(f"no primitive converts {self.dtype} to {dtype}")
        return Value(Node(Op.CONVERT, dtype, self.node))

    def view(self, dtype: DType) -> Value:
        """The same bits as another type of the same width."""
        if dtype is self.dtype:
            return self
        if dtype.bits != self.dtype.bits or dtype.kind in "bc" or self.dtype is BOOL:
            raise TypeError(f"cannot view {self.dtype} as {dtype}")
        if self.node.op is Op.BITCAST:
            return Value(self.node.arguments[0]).view(dtype)
        return Value(Node(Op.BITCAST, dtype, self.node))

    @property
    def bits(self) -> Value:
        """The bits, as an unsigned integer."""
        return self.view(self.dtype.unsigned)

    @property
    def signed_bits(self) -> Value:
        """The bits, as a signed integer."""
        return self.view(self.dtype.signed)

    def __bool__(self) -> bool:
        raise TypeError("a traced value has no truth value: use select() or rare()")

    def __add__(self, other: Operand) -> Value:
        return _primitive(Op.ADD, "iuf", self, other)

    def __sub__(self, other: Operand) -> Value:
        return _primitive(Op.SUBTRACT, "iuf", self, other)

    def __rsub__(self, other: Real) -> Value:
        return _primitive(Op.SUBTRACT, "iuf", other, self)

    def __mul__(self, other: Operand) -> Value:
        return _primitive(Op.MULTIPLY, "iuf", self, other)

    def __truediv__(self, other: Operand) -> Value:
        return _primitive(Op.DIVIDE, "f", self, other)

    def __rtruediv__(self, other: Real) -> Value:
        return _primitive(Op.DIVIDE, "f", other, self)

    def __radd__(self, other: Real) -> Value:
        return self + other

    def __rmul__(self, other: Real) -> Value:
        return self * other

    def __neg__(self) -> Value:
        return _primitive(Op.NEGATE, "f", self) if self.dtype.kind == "f" else 0 - self

    def __abs__(self) -> Value:
        if self.dtype.kind == "f":
            return _primitive(Op.ABSOLUTE, "f", self)
        if self.dtype.kind == "i":
            return Value(Node(Op.SELECT, self.dtype, (self < 0).node, (-self).node, self.node))
        return self

    def __lt__(self, other: Operand) -> Value:
        return _primitive(Op.LESS, "iuf", self, other, result=BOOL)

    def __le__(self, other: Operand) -> Value:
        return _primitive(Op.LESS_EQUAL, "iuf", self, other, result=BOOL)

    def __gt__(self, other: Operand) -> Value:
        return self.like(other) < self

    def __ge__(self, other: Operand) -> Value:
        return self.like(other) <= self

    def __eq__(self, other: Operand) -> Value:  # type: ignore[override]
        if self.dtype is BOOL:
            return ~(self ^ self.like(other))
        return _primitive(Op.EQUAL, "iuf", self, other, result=BOOL)

    def __ne__(self, other: Operand) -> Value:  # type: ignore[override]
        return ~(self == other)

    def __and__(self, other: Value | int) -> Value:
        return _primitive(Op.AND, "biu", self, other)

    def __or__(self, other: Value | int) -> Value:
        return _primitive(Op.OR, "biu", self, other)

    def __xor__(self, other: Value | int) -> Value:
        return _primitive(Op.XOR, "biu", self, other)

    def __invert__(self) -> Value:
        return self ^ -1

    def __lshift__(self, count: Value | int) -> Value:
        return _primitive(Op.SHIFT_LEFT, "iu", self, count)

    def __rshift__(self, count: Value | int) -> Value:
        return _primitive(Op.SHIFT_RIGHT, "iu", self, count)


Operand = Value | Real


class Complex(NamedTuple):
    """One complex element of a function being traced. It has no arithmetic of its own."""

    real: Value
    imag: Value


Element = Value | Complex


def constant(number: Real, dtype: DType) -> Value:
    """`number`, rounded once to `dtype`."""
    return Value(Node(Op.CONSTANT, dtype, detail=encode(number, dtype)))


def unify(*operands: Operand) -> list[Value]:
    """`operands` as values of their one type."""
    types = {operand.dtype for operand in operands if isinstance(operand, Value)}
    if len(types) != 1:
        raise TypeError(f"a primitive takes values of one type; got {types or 'only numbers'}")
    (dtype,) = types
    return [x if isinstance(x, Value) else constant(x, dtype) for x in operands]


def _primitive(op: Op, kinds: str, *operands: Operand, result: DType | None = None) -> Value:
    values = unify(*operands)
    dtype = values[0].dtype
    if dtype.kind not in kinds or dtype.is_narrow:
        raise TypeError(f"{op.name} does not take {dtype}")
    return Value(Node(op, result or dtype, *(value.node for value in values)))


def fma(a: Operand, b: Operand, c: Operand) -> Value:
    """a * b + c, rounded once. Nothing else is ever fused."""
    return _primitive(Op.FMA, "f", a, b, c)


def sqrt(x: Value) -> Value:
    return _primitive(Op.SQRT, "f", x)


def rint(x: Value) -> Value:
    return _primitive(Op.RINT, "f", x)


def floor(x: Value) -> Value:
    return _primitive(Op.FLOOR, "f", x)


def trunc(x: Value) -> Value:
    return _primitive(Op.TRUNC, "f", x)


def greater_of(a: Operand, b: Operand) -> Value:
    """The greater float, or NaN if either is. -0 is below +0."""
    return _primitive(Op.MAXIMUM, "f", a, b)


def lesser_of(a: Operand, b: Operand) -> Value:
    """The lesser float, or NaN if either is. -0 is below +0."""
    return _primitive(Op.MINIMUM, "f", a, b)


def quotient(a: Operand, b: Operand) -> Value:
    """Integer division towards zero. a / 0 is 0, and the least value / -1 wraps."""
    return _primitive(Op.DIVIDE, "iu", a, b)


def multiply_high(a: Operand, b: Operand) -> Value:
    """The upper half of the full product of two uint32 or two uint64."""
    product = _primitive(Op.MULTIPLY_HIGH, "u", a, b)
    if product.dtype.bits < 32:
        raise TypeError(f"MULTIPLY_HIGH does not take {product.dtype}")
    return product


def count_ones(x: Value) -> Value:
    return _primitive(Op.COUNT_ONES, "u", x)


def leading_zeros(x: Value) -> Value:
    return _primitive(Op.LEADING_ZEROS, "u", x)


def lookup(table: Sequence[Real], index: Value, dtype: DType) -> Value:
    """`table[index]`, as `dtype`. Zeros pad the table to a power of two, and the index wraps."""
    if not index.dtype.is_integer or dtype.bits < 32:
        raise TypeError(f"cannot look {dtype} up by {index.dtype}")
    entries = [encode(entry, dtype) for entry in table]
    entries += [0] * ((1 << (len(entries) - 1).bit_length()) - len(entries))
    return Value(Node(Op.LOOKUP, dtype, index.to(INT32).node, detail=tuple(entries)))


def load(address: Value, present: Value, dtype: DType, *, aligned: bool = True) -> Element:
    """The element at `address`. Where it is not `present` it is 0, and memory is not touched."""
    if context.load:
        found: Element = context.load(address, present, dtype)
        return found
    if dtype is BOOL:
        return Value(Node(Op.LOAD, UINT8, address.node, present.node, detail=True)) != 0
    places = (
        address + offset if offset else address
        for offset in range(0, dtype.itemsize, dtype.part.itemsize)
    )
    parts = [
        Value(Node(Op.LOAD, dtype.part, at.node, present.node, detail=aligned)) for at in places
    ]
    return Complex(*parts) if dtype.kind == "c" else parts[0]
