"""The signatures of a hand-written function: their notation, and which one Python scalars lead
to."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..dtypes import WEAK_DEFAULTS, DType, as_dtype, can_cast
from ..typetable import Function, Types, strengthen

SignatureTypes = tuple[Types, Types]

_NOTATION = '"float32, float32 -> float32", "ff->f" or a pair (inputs, outputs) of dtypes'


def read_signatures(types: Any) -> list[SignatureTypes]:
    """The argument `types` of `register`."""
    if isinstance(types, str):
        types = [types]
    if not isinstance(types, list | tuple) or not types:
        raise TypeError(f"types= is a list of signatures, each like {_NOTATION}; got {types!r}")
    signatures = [_read_signature(sig) for sig in types]
    if len(set(signatures)) < len(signatures):
        raise ValueError(f"types= has a signature twice: {types!r}")
    return signatures


def _read_signature(sig: Any) -> SignatureTypes:
    sides = sig.split("->") if isinstance(sig, str) else sig
    if isinstance(sides, list | tuple) and len(sides) == 2:
        inputs, outputs = map(_read_side, sides)
        if inputs and outputs:
            return inputs, outputs
    raise ValueError(f"a signature of types= looks like {_NOTATION}; got {sig!r}")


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
    usual, signatures = strengthen(types), [sig.input_types for sig in function.signatures]
    if usual == types or usual in signatures:
        return usual
    fitting = [sig for sig in signatures if all(map(_fits, types, sig))]
    is_taken = any(all(map(can_cast, usual, sig)) for sig in signatures)
    if fitting and not (is_taken and all(dtype in WEAK_DEFAULTS for dtype in types)):
        return min(fitting, key=lambda sig: [(t.kind == "c", t.kind == "f", -t.bits) for t in sig])
    return usual if is_taken else types


def _fits(given: DType, wanted: DType) -> bool:
    return given is wanted or (given in WEAK_DEFAULTS and can_cast(given, wanted))
