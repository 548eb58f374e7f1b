"""The expression graph that every function is written in, once, for all devices."""

from .casts import cast, cast_real
from .control import loop, rare, select
from .effects import only_where
from .program import Program, dtype_of, trace
from .value import (
    Complex,
    Element,
    Operand,
    Value,
    constant,
    count_ones,
    floor,
    fma,
    greater_of,
    leading_zeros,
    lesser_of,
    load,
    lookup,
    multiply_high,
    quotient,
    rint,
    sqrt,
    trunc,
)

__all__ = [
    "Complex",
    "Element",
    "Operand",
    "Program",
    "Value",
    "cast",
    "cast_real",
    "constant",
    "count_ones",
    "dtype_of",
    "floor",
    "fma",
    "greater_of",
    "leading_zeros",
    "lesser_of",
    "load",
    "lookup",
    "loop",
    "multiply_high",
    "only_where",
    "quotient",
    "rare",
    "rint",
    "select",
    "sqrt",
    "trace",
    "trunc",
]
