"""Digests of the routines that `gm.reproducible()` covers, on fixed inputs of chosen shapes."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..array import Array, asarray
from ..dtypes import as_dtype
from ..plan.shapes import Shape
from ..reproducibility import reproducible
from .digests import canonical_bytes

ROUTINE_DIGESTS = Path(__file__).with_name("routines.txt")
"""In the format of `digests.txt`."""


class Call(NamedTuple):
    """One call of one routine."""

    name: str
    function: Callable[..., Any]
    dtype: str
    shapes: tuple[Shape, ...]

    @property
    def label(self) -> str:
        operands = (f"{self.dtype}[{'x'.join(map(str, shape))}]" for shape in self.shapes)
        return f"{self.name}({', '.join(operands)})"

    def digest(self, device: str) -> str:
        """Make the call on `device`, and hash what it gives."""
        operands = [_operand(self.dtype, shape, i, device) for i, shape in enumerate(self.shapes)]
        with reproducible():
            results = self.function(*operands)
        hashed = hashlib.sha256()
        for y in results if isinstance(results, tuple) else [results]:
            hashed.update(canonical_bytes(y.to_numpy().ravel(), as_dtype(y.dtype)))
        return hashed.hexdigest()[:16]


def calls() -> list[Call]:
    return [*_transforms(), *_solvers()]


def _operand(dtype: str, shape: Shape, position: int, device: str) -> Array:
    """Numbers from -1 to 1, whose bits come from a hash that no library's version can change."""
    is_complex = as_dtype(dtype).kind == "c"
    stream = hashlib.shake_128(bytes([position])).digest(8 * math.prod(shape) << is_complex)
    values = (np.frombuffer(stream, "<i8") >> 11) * 2.0**-52
    exact = (values.view(np.complex128) if is_complex else values).reshape(shape)
    return asarray(exact, device=device).astype(dtype)


def _transforms() -> Iterator[Call]:
    """Each length takes another path: one pass, several, each kind of prime, and an odd one."""
    shapes = (19, 256), (1, 1 << 16), (3, 1000), (2, 2 * 31 * 97), (2, 1009)
    for real, complex_ in (("float32", "complex64"), ("float64", "complex128")):
        for name in ("fft", "ifft", "rfft", "irfft"):
            dtype = real if name == "rfft" else complex_
            for shape in shapes:
                yield Call(name, partial(getattr(np.fft, name), n=shape[1]), dtype, (shape,))
        yield Call("rfftn", partial(np.fft.rfftn, norm="ortho"), real, ((6, 16, 32),))


def _solvers() -> Iterator[Call]:
    """A stack that needs no product, and a matrix of several panels."""

    def cholesky(a: Any) -> Any:
        return np.linalg.cholesky(a @ a.conj().mT)

    for dtype in ("float64", "complex128"):
        for shape in ((17, 5, 5), (37, 37)):
            yield Call("solve", np.linalg.solve, dtype, (shape, (shape[-1], 3)))
            yield Call("cholesky", cholesky, dtype, (shape,))
            for name in ("inv", "det", "slogdet", "qr"):
                yield Call(name, getattr(np.linalg, name), dtype, (shape,))
