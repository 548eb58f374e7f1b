"""Digests of a signature's outputs."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import special
from ..array import asarray
from ..dtypes import DType
from ..encoding import encode
from ..maths import special_functions
from ..typetable import TABLE, TypeSignature
from ..ufuncs.registry import lookup
from ..ufuncs.ufunc import Ufunc
from .inputs import inputs_for

DIGESTS = Path(__file__).with_name("digests.txt")
"""A line for each case: its digest, a space and its label. Lines that start with # are comments."""


_SPECIAL = "special."


def _ufunc(name: str) -> Ufunc:
    """A function by any of its names. Those of `gumathpy.special` start with "special."."""
    if not name.startswith(_SPECIAL):
        return lookup(name)
    ufunc = getattr(special, name.removeprefix(_SPECIAL), None)
    if not isinstance(ufunc, Ufunc):
        raise ValueError(f"no ufunc is named {name!r}; there are {', '.join(special_functions())}")
    return ufunc


def _main_name(name: str) -> str:
    return (_SPECIAL if name.startswith(_SPECIAL) else "") + _ufunc(name).__name__


class Case(NamedTuple):
    """One signature of one function."""

    name: str
    row: TypeSignature

    @property
    def label(self) -> str:
        return f"{self.name}({self.row})"

    def run(self, operands: Sequence[Any]) -> tuple[Any, ...]:
        """The signature's outputs."""
        results = _ufunc(self.name)(*operands, signature=self.row.inputs + self.row.outputs)
        return results if type(results) is tuple else (results,)

    def digest(self, device: str) -> str:
        """Run the signature on `device`, and hash what it gives."""
        operands = [asarray(x, device=device) for x in inputs_for(self.row.input_types)]
        hashed = hashlib.sha256()
        for y, dtype in zip(self.run(operands), self.row.output_types):
            hashed.update(canonical_bytes(y.to_numpy(), dtype))
        return hashed.hexdigest()[:16]


def cases(names: Iterable[str] = ()) -> list[Case]:
    """Every signature of the functions with any of these names, or else of all the built-in
    ones."""
    table = TABLE | {_SPECIAL + name: function for name, function in special_functions().items()}
    chosen = set(map(_main_name, names)) or table
    if others := sorted(set(chosen) - set(table)):
        raise ValueError(f"{others[0]} has no digests: only built-in elementwise functions do")
    return [Case(name, sig) for name in sorted(chosen) for sig in table[name].sorted_signatures()]


def committed(path: Path | None = None) -> dict[str, str]:
    """The digest that each case should give, by its label. By default, those of the signatures."""
    lines = (path or DIGESTS).read_text(encoding="ascii").splitlines()
    entries = (line.partition(" ") for line in lines if not line.startswith("#"))
    return {label: digest for digest, _, label in entries}


def canonical_bytes(values: NDArray[Any], dtype: DType) -> bytes:
    """Contiguous `values` in little-endian order, with one pattern for every NaN."""
    part = dtype.part
    bits = values.view(part.unsigned.numpy)
    if part.kind == "f":
        is_nan = bits & part.signed.max > encode(float("inf"), part)
        bits = np.where(is_nan, part.unsigned.max, bits)
    return bits.astype(f"<u{part.itemsize}", copy=False).tobytes()
