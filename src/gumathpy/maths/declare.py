"""Enters functions in the type table.

A function is written once, on traced values. A body never sees a 16-bit float unless it asks to:
it gets float32, and its result is rounded once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from inspect import cleandoc
from typing import Any, TypeVar

from ..dtypes import DType
from ..typetable import TABLE, Accuracy, Function, Types, TypeSignature

Body = TypeVar("Body", bound=Callable[..., Any])
Signature = tuple[Types, Types]

CORRECTLY_ROUNDED = 0.5
_ROUNDED_FROM_FLOAT32 = 0.501


def function(
    types: Iterable[DType | Signature],
    *,
    name: str | None = None,
    result: DType | None = None,
    ulp: float = CORRECTLY_ROUNDED,
    narrow_ulp: float | None = None,
    ulp_of: str = "the result",
    ranges: Iterable[tuple[float, float]] = (),
    widens: bool = True,
    on_request: bool = False,
    table: dict[str, Function] = TABLE,
    **attributes: Any,
) -> Callable[[Body], Body]:
    """Declare signatures of a function. The body is returned as it is, for other bodies to call.

    Args:
        types: A signature for each. A lone dtype is that of every input, and of the output too
            unless `result` is given.
        name: Defaults to the body's. A name that is in the table already gains these signatures,
            and keeps its docstring and attributes.
        ulp: The error bound. `narrow_ulp` is that of the 16-bit signatures, if it is not the usual:
            0.501, or 1 for complex32. `ulp_of` says whose last place is meant.
        ranges, widens, on_request: See `TypeSignature`.
        table: Where the function is entered.
        attributes: Fields of `Function`.
    """

    usual, ranges = Accuracy(ulp, ulp_of), tuple(ranges)

    def accuracy(dtype: DType) -> Accuracy:
        if not dtype.is_narrow or ulp == CORRECTLY_ROUNDED:
            return usual
        return Accuracy(narrow_ulp or (1 if dtype.kind == "c" else _ROUNDED_FROM_FLOAT32), ulp_of)

    def declare(body: Body) -> Body:
        nin = body.__code__.co_argcount
        signatures = [((t,) * nin, (result or t,)) if isinstance(t, DType) else t for t in types]
        key = name or body.__name__
        if key not in table:
            doc = cleandoc(body.__doc__ or "")
            table[key] = Function(key, doc, nin, len(signatures[0][1]), **attributes)
        elif attributes:
            raise TypeError(f"the attributes of {key} belong to its first declaration")
        table[key].signatures += [
            TypeSignature(inputs, outputs, body, accuracy(outputs[0]), ranges, widens, on_request)
            for inputs, outputs in signatures
        ]
        return body

    return declare


def derivative(slope: Callable[..., Any] | float | tuple[float, ...]) -> Callable[[Body], Body]:
    """Declare the derivative of a body, for real floats. It goes directly above the `def`.

    Args:
        slope: A number, or a function of `f` and the operands. Those are arrays, never of 16 bits.
            `f` has the functions of gumathpy, `gumathpy.special` and NumPy, and `times`, a product
            that is 0 if either factor is. Several outputs give a sequence, and within that so do
            several inputs. An array of bools stands for 1 and 0.
    """

    def declare(body: Body) -> Body:
        body.derivative = slope  # type: ignore[attr-defined]
        return body

    return declare
