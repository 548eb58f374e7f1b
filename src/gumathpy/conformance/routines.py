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
from ..dtypes import COMPLEXES, FLOATS, as_dtype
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

    return [*_products(), *_on_products(), *_transforms(), *_solvers()]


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
    """A stack, a matrix that is one sweep, and one of several panels."""

    def cholesky(a: Any) -> Any:
        return np.linalg.cholesky(a @ a.conj().mT)

    for dtype in ("float64", "complex128"):
        for shape in ((17, 5, 5), (37, 37), (150, 150)):
            yield Call("solve", np.linalg.solve, dtype, (shape, (shape[-1], 3)))
            yield Call("cholesky", cholesky, dtype, (shape,))
            for name in ("inv", "det", "slogdet", "qr"):
                yield Call(name, getattr(np.linalg, name), dtype, (shape,))


def _products() -> Iterator[Call]:
    """Tiles for every type, and then each other kernel: thin, long, batched."""
    for dtype in (*FLOATS, *COMPLEXES):
        yield Call("matmul", np.matmul, dtype.name, ((70, 1700), (1700, 100)))
    others: list[tuple[Shape, ...]] = [
        ((500, 300), (300, 700)),
        ((200, 1001), (1001,)),
        ((1001,), (1001, 200)),
        ((100_003,), (100_003,)),
        ((90, 3, 5), (90, 5, 4)),
    ]
    for name in ("float32", "float64"):
        yield from (Call("matmul", np.matmul, name, shapes) for shapes in others)


def _on_products() -> Iterator[Call]:
    """What is built on products, and the other routines that add in an order of their own."""

    def histogram(x: Any, weights: Any) -> Any:
        return np.histogram(x, 9, weights=weights)

    def bincount(x: Any, weights: Any) -> Any:
        return np.bincount((9 * abs(x)).astype("int64"), weights)

    def interp(x: Any, points: Any, values: Any) -> Any:
        return np.interp(x, np.sort(points), values)

    def pad(x: Any) -> Any:
        modes: Any = ("mean", "median", "linear_ramp")
        return (
            *(np.pad(x, 7, mode) for mode in modes),
            np.pad(x, 7, "reflect", reflect_type="odd"),
        )

    functions: list[tuple[str, Callable[..., Any], tuple[Shape, ...]]] = [
        ("tensordot", np.tensordot, ((9, 20, 30), (20, 30, 9))),
        ("einsum", partial(np.einsum, "bij,bkj,k->bi"), ((3, 9, 200), (3, 150, 200), (150,))),
        ("cov", np.cov, ((9, 1000),)),
        ("corrcoef", np.corrcoef, ((9, 1000),)),
        ("convolve", np.convolve, ((1000,), (300,))),
        ("correlate", partial(np.correlate, mode="same"), ((20,), (1000,))),
        ("interp", interp, ((1000,), (50,), (50,))),
        ("histogram", histogram, ((10_000,), (10_000,))),
        ("bincount", bincount, ((10_000,), (10_000,))),
        ("pad", pad, ((30, 200),)),
    ]
    yield from (Call(name, function, "float64", shapes) for name, function, shapes in functions)
