"""The signatures of a hand-written function: their notation, and which one Python scalars lead
to."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..dtypes import WEAK_DEFAULTS, DType, as_dtype, can_cast
from ..typetable import Function, Types, strengthen

RowTypes = tuple[Types, Types]

_NOTATION = '"float32, float32 -> float32", "ff->f" or a pair (inputs, outputs) of dtypes'


def read_rows(types: Any) -> list[RowTypes]:
    """The argument `types` of `register`."""
    if isinstance(types, str):
        types = [types]
    if not isinstance(types, list | tuple) or not types:
        raise TypeError(f"types= is a list of signatures, each like {_NOTATION}; got {types!r}")
    rows = [_read_row(row) for row in types]
    if len(set(rows)) < len(rows):
        raise ValueError(f"types= has a signature twice: {types!r}")
    return rows


def _read_row(row: Any) -> RowTypes:
    sides = row.split("->") if isinstance(row, str) else row
    if isinstance(sides, list | tuple) and len(sides) == 2:
        inputs, outputs = map(_read_side, sides)
        if inputs and outputs:
            return inputs, outputs
    raise ValueError(f"a signature of types= looks like {_NOTATION}; got {row!r}")


def _read_side(side: Any) -> Types:
    if isinstance(side, str):
        names = [name.strip() for name in side.split(",")]
        is_codes = len(names) == 1 and set(names[0]) <= set(np.typecodes["All"])
        side = list(names[0]) if is_codes else names
    specs = side if isinstance(side, list | tuple) else [side]
    if any(spec is None for spec in specs):  # NumPy would take it for float64
        return ()
    return tuple(map(as_dtype, specs))


def promote(function: Function, types: Types) -> Types:
    """The usual promotion, unless the signatures take a Python scalar as a parameter of its own
    type.

    With the signature "float32, int64 -> float32", the 3 of `f(x, 3)` must not become a float32.
    """
    usual, rows = strengthen(types), [row.input_types for row in function.rows]
    if usual == types or usual in rows:
        return usual
    fitting = [row for row in rows if all(map(_fits, types, row))]
    is_taken = any(all(map(can_cast, usual, row)) for row in rows)
    if fitting and not (is_taken and all(dtype in WEAK_DEFAULTS for dtype in types)):
        return min(fitting, key=lambda row: [(t.kind == "c", t.kind == "f", -t.bits) for t in row])
    return usual if is_taken else types


def _fits(given: DType, wanted: DType) -> bool:
    return given is wanted or (given in WEAK_DEFAULTS and can_cast(given, wanted))
