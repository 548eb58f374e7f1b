"""The expression graph: one interned node type over a closed set of primitives.

Every primitive is total and exactly specified, so each back end gives the same bits (apart from
the sign and payload of a NaN), and any lane may be computed on any value without a trap.
Those of `effects.py`, which only users' functions have, are the exceptions.
"""

from __future__ import annotations

from collections.abc import Hashable
from enum import Enum
from typing import NamedTuple
from weakref import WeakValueDictionary

from ..dtypes import DType


class Op(Enum):
    """The primitives. Each value is the specification.

    Arithmetic is on integers, which wrap, and on float32 and float64, which round to nearest
    even and keep subnormals. float16 and bfloat16 take only CONVERT, BITCAST and SELECT.
    """

    INPUT = "part number `detail` of the program's inputs"
    CONSTANT = "the value whose bits are `detail`"
    ADD = "a + b"
    SUBTRACT = "a - b"
    MULTIPLY = "a * b"
    DIVIDE = "a / b; integers truncate, a / 0 is 0, and the least value / -1 wraps"
    MULTIPLY_HIGH = "the upper half of the full product of two uint32 or uint64"
    FMA = "a * b + c, rounded once"
    SQRT = "the square root"
    NEGATE = "a float with its sign flipped"
    ABSOLUTE = "a float with its sign cleared"
    RINT = "the nearest whole float, ties to even"
    FLOOR = "the whole float at or below"
    TRUNC = "the whole float towards zero"
    MAXIMUM = "the greater float, or NaN if either is; -0 is below +0"
    MINIMUM = "the lesser float, likewise"
    LESS = "a < b; false for a NaN"
    LESS_EQUAL = "a <= b; false for a NaN"
    EQUAL = "a == b; false for a NaN"
    AND = "a & b, on integers or bools"
    OR = "a | b, on integers or bools"
    XOR = "a ^ b, on integers or bools"
    SHIFT_LEFT = "a << (b mod the width)"
    SHIFT_RIGHT = "a >> (b mod the width), extending the sign of a signed type"
    COUNT_ONES = "the number of set bits"
    LEADING_ZEROS = "the number of clear bits above the highest set one; the width for 0"
    SELECT = "b if a else c, bit for bit"
    CONVERT = (
        "to another type but bool: integers wrap, floats round, and a float to an integer "
        "truncates and saturates, with 0 for NaN; 16-bit floats go to and from float32 only"
    )
    BITCAST = "the same bits as another type of that width"
    LOOKUP = "entry (a mod the length) of the table of bits `detail`, a power of two long"
    LOAD = "the value at the int64 address a where b holds, else 0; `detail`: whether it is aligned"
    STORE = "a token, once c is written at the int64 address a where b holds"
    CHECK = "a token, unless a holds: then the kernel ends with failure number `detail`"
    AFTER = "b, once a has been computed"
    RARE = "(condition, *unusual, *usual): a SELECT of several values that is seldom true"
    LOOP = (
        "(active, *state, next active, *next state), with `detail` = (limit, variables): "
        "the state after stepping while active, at most `limit` times unless that is a `Trips`"
    )
    VARIABLE = "one value of an enclosing LOOP's state"
    RESULT = "value number `detail` of a RARE or a LOOP"


class Trips(NamedTuple):
    """What is known of how often a user's loop goes round."""

    most: int | None = None
    in_step: bool = False
    """Whether all lanes that enter take `most` steps, and the others' results do not matter."""


class Node:
    """One operation. Equal operations are one object, which removes common subexpressions."""

    __slots__ = ("__weakref__", "arguments", "detail", "dtype", "op")

    op: Op
    dtype: DType
    arguments: tuple[Node, ...]
    detail: Hashable

    def __new__(cls, op: Op, dtype: DType, *arguments: Node, detail: Hashable = None) -> Node:
        # A node keeps its arguments alive, so their ids are not reused while its entry lasts.
        key = (id(op), dtype, detail, *map(id, arguments))
        node = _interned.get(key)
        if node is None:
            node = super().__new__(cls)
            node.op, node.dtype, node.arguments, node.detail = op, dtype, arguments, detail
            _interned[key] = node
        return node


_interned: WeakValueDictionary[Hashable, Node] = WeakValueDictionary()
