"""`gumathpy table`: the type table, for people."""

from __future__ import annotations

from .. import describing
from ..dtypes import ALL, BFLOAT16, BOOL, RANK, DType
from ..typetable import TABLE, Function
from ..ufuncs.registry import lookup

OWN, PROMOTED, REFUSED = "x", "+", "."
LEGEND = {
    OWN: "has a signature of its own",
    PROMOTED: "is promoted to another signature",
    REFUSED: "is refused",
}


def heading(dtype: DType) -> str:
    """A short name, which counts bits: i8, bf16, c128."""
    return "b" if dtype is BOOL else f"{'bf' if dtype is BFLOAT16 else dtype.kind}{dtype.bits}"


def mark(function: Function, dtype: DType) -> str:
    """What a call does with operands of `dtype`; see `LEGEND`."""
    for sig in function.signatures:
        if not sig.on_request and max(sig.input_types, key=RANK.__getitem__) is dtype:
            return OWN
    try:
        function.resolve((dtype,) * function.nin)
    except TypeError:
        return REFUSED
    return PROMOTED


def matrix() -> str:
    """Every function against every dtype."""
    headings, width = [heading(dtype) for dtype in ALL], max(map(len, TABLE))

    def line(name: str, cells: list[str]) -> str:
        columns = (cell.center(len(top)) for cell, top in zip(cells, headings))
        return " ".join([name.ljust(width), *columns]).rstrip()

    lines = [line("", headings)]
    lines += [line(name, [mark(TABLE[name], dtype) for dtype in ALL]) for name in sorted(TABLE)]
    count = sum(len(function.signatures) for function in TABLE.values())
    lines += ["", "   ".join(f"{symbol} {meaning}" for symbol, meaning in LEGEND.items())]
    lines += [
        f"{len(TABLE)} functions, {count} signatures. `gumathpy table NAME` shows one function's."
    ]
    return "\n".join(lines)


def page(name: str) -> str:
    """One function's description and signatures."""
    function = lookup(name)
    if function.signature is None:
        return describing.page(function._function)
    signatures = map(str, function.signatures)
    return "\n".join([f"{name} {function.signature}", "", function.__doc__ or "", "", *signatures])
