"""Reads and checks the keywords of a call."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from ..dtypes import DType, check_casting, requested_dtype
from ..graph.wrapper import Wrapper
from ..typetable import Function
from .elementwise import Options

_KEYWORDS = ("out", "where", "dtype", "signature", "casting", "order", "subok")
UNUSUAL = ("keywords that key no call",)
_NAMING = frozenset({"dtype", "signature", "casting", "order"})
_NAMES = (str, DType, type(None), np.dtype, type)


def gather_out(
    function: Function, arguments: Sequence[Any], keywords: dict[str, Any]
) -> tuple[Sequence[Any], dict[str, Any]]:
    """The inputs and the keywords, with any outputs as a tuple under "out"."""
    name, nin, nout = function.name, function.nin, function.output_count()
    if not nin <= len(arguments) <= nin + nout:
        raise TypeError(
            f"{name} takes {nin} input(s) and up to {nout} output(s); got {len(arguments)} operands"
        )
    keywords = dict(keywords)
    if "sig" in keywords:
        if "signature" in keywords:
            raise TypeError(f"{name}: give sig= or signature=, not both")
        keywords["signature"] = keywords.pop("sig")
    out = keywords.pop("out", None)
    if len(arguments) > nin:
        if out is not None:
            raise TypeError(f"{name}: out is given both by position and by keyword")
        out = (*arguments[nin:], *[None] * (nin + nout - len(arguments)))
    if out is ...:
        keywords["out"] = out
    elif out is not None:
        if not isinstance(out, tuple):
            if nout > 1:
                raise TypeError(f"{name}: out= must be a tuple of {nout} arrays")
            out = (out,)
        if len(out) != nout:
            raise ValueError(f"{name}: out= must have {nout} entries; got {len(out)}")
        if any(target is not None for target in out):
            keywords["out"] = out
    return arguments[:nin], keywords


def check_keywords(function: Function, keywords: Iterable[str], more: Sequence[str] = ()) -> None:
    for keyword in keywords:
        if keyword not in _KEYWORDS and keyword not in more:
            raise TypeError(
                f"{function.name} got an unexpected keyword {keyword!r}; "
                f"it takes {', '.join(_KEYWORDS)}"
            )


def read_options(function: Function, keywords: dict[str, Any]) -> Options:
    check_keywords(function, keywords)
    casting = keywords.get("casting", "same_kind")
    check_casting(casting)
    fixed = fixed_types(function, keywords.get("dtype"), keywords.get("signature"))
    return Options(fixed, casting, read_order(keywords.get("order")))


def plain_settings(keywords: dict[str, Any]) -> tuple[Hashable, ...]:
    """The keywords but `out=`, as a key equal only to those of the same meaning; or `UNUSUAL`."""
    settings = []
    for name, value in keywords.items():
        if name in _NAMING:
            is_plain = _is_name(value)
        elif name == "where" and isinstance(value, Wrapper):
            is_plain, value = True, Wrapper  # the mask is an operand
        else:
            is_plain = (name == "axis" and type(value) is int) or (
                name == "where" and value is True
            )
        if is_plain:
            settings.append((name, value))
        elif name != "out":
            return UNUSUAL
    return tuple(settings)


def _is_name(value: Any) -> bool:
    """Numbers will not do: `np.float32(1)`, which stands for its dtype, equals `np.float64(1)`."""
    return all(map(_is_name, value)) if type(value) is tuple else isinstance(value, _NAMES)


def read_where(where: Any) -> Any:
    """`where=`. An array must be bool already, but lists and NumPy scalars are tested for truth."""
    return np.asarray(where, bool) if isinstance(where, list | tuple | np.generic) else where


def read_order(order: Any, default: str = "K") -> str:
    if order is None:
        return default
    if not isinstance(order, str) or order.upper() not in ("C", "F", "A", "K"):
        raise ValueError(f"order must be one of 'C', 'F', 'A' or 'K'; got {order!r}")
    return order.upper()


def fixed_types(
    function: Function, dtype: Any, signature: Any = None
) -> tuple[DType | None, ...] | None:
    """The types of the signature that `dtype=` or `signature=` pins."""
    if signature is None:
        return (
            None
            if dtype is None
            else (None,) * function.nin + (requested_dtype(dtype),) * function.output_count()
        )
    if dtype is not None:
        raise TypeError(f"{function.name}: give dtype= or signature=, not both")
    types = signature.decode() if isinstance(signature, bytes) else signature
    if not isinstance(types, str | tuple | list):
        raise TypeError(f"{function.name}: signature= is a string or a tuple; got {signature!r}")
    types = types.replace("->", "") if isinstance(types, str) else types
    count = function.nin + function.output_count()
    if len(types) != count or (isinstance(types, str) and not types.replace("?", "b").isalpha()):
        error = TypeError if len(types) == 1 else ValueError  # as in NumPy, which once took one
        raise error(f"{function.name}: signature= must name {count} dtypes; got {signature!r}")
    return tuple(None if spec is None else requested_dtype(spec) for spec in types)
