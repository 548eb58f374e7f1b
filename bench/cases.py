"""What is timed. A suite is a function from the device to its cases."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import gumathpy as gm
from gumathpy.dtypes import ALL, as_dtype
from gumathpy.typetable import TABLE

from . import formulas, random_numbers

GPU_OPERAND_BYTES = 256 << 20
CPU_ELEMENTS = 262_144
HEADLINE = ("exp", "log", "log1p", "sin", "cos", "tanh")


@dataclass(frozen=True)
class Input:
    dtype: str
    shape: tuple[int, ...]
    low: float = -10
    high: float = 10


@dataclass(frozen=True)
class Case:
    group: str
    """Cases of a group share a geometric mean."""
    name: str
    work: Callable[..., Any]
    """Takes a `Library`, then the arrays."""
    inputs: tuple[Input, ...]
    truth: Callable[..., Any] | None = None
    """Takes the arrays, widened. By default, `work` with NumPy."""
    sample_axis: int | None = 0
    """An axis along which a slice of the result needs only that slice of the inputs."""
    fused: bool = False
    verify: Callable[..., None] | None = None
    """Takes gumathpy's results and checks them, where no `truth` can be computed."""


def _size(device: str, *dtypes: str) -> int:
    if device == "cpu":
        return CPU_ELEMENTS
    return GPU_OPERAND_BYTES // min(as_dtype(name).itemsize for name in dtypes)


def _call(group: str, name: str, dtype: str, device: str) -> Case:
    from tests.reference.table import reference_for

    function = gm.functions[name]
    row = next(
        row
        for row in function.signatures
        if row.input_types[-1 if name == "where" else 0].name == dtype and not row.on_request
    )
    reference = reference_for(name, row)
    limits = row.ranges[0] if row.ranges else (-10, 10)
    truth = partial(reference.array, row=row) if reference.typed else reference.array
    return Case(
        group,
        f"{name} {dtype}",
        lambda xp, *arrays: getattr(xp, name)(*arrays),
        tuple(Input(t.name, (_size(device, dtype),), *limits) for t in row.input_types),
        # That row's reference gives only signs, and leaves the sizes to mpmath.
        np.divide if (name, dtype) == ("divide", "complex128") else truth,
    )


def headline(device: str) -> Iterator[Case]:
    """The commonest transcendental functions."""
    for dtype in ("float32", "float16", "bfloat16", "float64", "complex64"):
        for name in HEADLINE:
            yield _call(f"headline {dtype}", name, dtype, device)


def _cast(dtype: np.dtype, xp: Any, x: Any) -> Any:
    return xp.cast(x, dtype)


def arithmetic(device: str) -> Iterator[Case]:
    """Arithmetic, comparisons and casts, where memory should be the only limit."""
    for dtype in ALL:
        yield _call("add", "add", dtype.name, device)
    for dtype in ("float32", "float16"):
        for name in ("subtract", "multiply", "divide", "negative", "absolute", "sqrt"):
            yield _call(f"arithmetic {dtype}", name, dtype, device)
    for dtype in ("int8", "float16", "float32", "float64"):
        yield _call("comparisons", "less", dtype, device)
    for source, target in [
        ("float32", "float16"),
        ("float16", "float32"),
        ("float32", "bfloat16"),
        ("float64", "float16"),
        ("float32", "float64"),
        ("float32", "int32"),
        ("float64", "int8"),
        ("uint8", "float32"),
        ("int64", "float32"),
    ]:
        yield Case(
            "casts",
            f"{source} to {target}",
            partial(_cast, as_dtype(target).numpy),
            (Input(source, (_size(device, source, target),)),),
            np.trunc if "int" in target else np.positive,
        )


def _every(kind: str, dtypes: tuple[str, ...], device: str) -> Iterator[Case]:
    for dtype in dtypes:
        for name, function in TABLE.items():
            rows = [row for row in function.sorted_signatures() if not row.on_request]
            rows = [
                row for row in rows if row.input_types[-1 if name == "where" else 0].name == dtype
            ]
            if rows:
                exact = rows[0].accuracy.ulp == 0.5 and kind != "complex"
                yield _call(f"{'exact' if exact else kind} {dtype}", name, dtype, device)


def functions(device: str) -> Iterator[Case]:
    """Every function, in each real float type and in int32."""
    return _every("transcendental", ("float32", "float64", "float16", "bfloat16", "int32"), device)


def complex_functions(device: str) -> Iterator[Case]:
    """Every complex function."""
    return _every("complex", ("complex64", "complex128"), device)


def layouts(device: str) -> Iterator[Case]:
    """Broadcast, transposed and strided operands."""
    shape = (512, 512) if device == "cpu" else (16384, 8192)
    for dtype in ("float32", "float16"):
        a, row, column = (Input(dtype, s) for s in (shape, shape[1:], (shape[0], 1)))
        narrow, short = (Input(dtype, (shape[0] * shape[1] // n, n)) for n in (4, 16))
        own, ones = Input(dtype, shape, -9, 9), Input(dtype, shape, 1, 1)
        for name, work, inputs, axis in [
            ("a + row", lambda xp, a, b: a + b, (a, row), 0),
            ("a * column", lambda xp, a, b: a * b, (a, column), 0),
            ("a * 2.5", lambda xp, a: a * 2.5, (a,), 0),
            ("a + row of 4", lambda xp, a, b: a + b, (narrow, Input(dtype, (4,))), 0),
            ("a + row of 16", lambda xp, a, b: a + b, (short, Input(dtype, (16,))), 0),
            ("a + b.T", lambda xp, a, b: a + b.T, (a, Input(dtype, shape[::-1])), None),
            ("a[:, 1:] - a[:, :-1]", lambda xp, a: a[:, 1:] - a[:, :-1], (a,), 0),
            ("-a[:, ::2]", lambda xp, a: -a[:, ::2], (a,), 0),
            ("in place", lambda xp, a, b: xp.multiply(a, b, out=a), (own, ones), 0),
        ]:
            yield Case(f"layouts {dtype}", f"{name} {dtype}", work, inputs, sample_axis=axis)


def _along(group: str, name: str, dtype: str, shape: tuple[int, int], axis: int | None) -> Case:
    return Case(
        group,
        f"{name}({'' if axis is None else axis}) {shape[0]}x{shape[1]} {dtype}",
        lambda xp, a: getattr(xp, name)(a) if axis is None else getattr(xp, name)(a, axis),
        (Input(dtype, shape, -0.1, 0.1),),  # small, so that a float16 sum is finite
        sample_axis=None if axis is None else 1 - axis,
    )


def _matrices(device: str) -> list[tuple[int, int]]:
    return [(512, 512), (8192, 32)] if device == "cpu" else [(16384, 8192), (4194304, 32)]


def reductions(device: str) -> Iterator[Case]:
    """Reductions and scans of a square array and of a tall one."""
    shapes = _matrices(device)
    for dtype in ("float32", "float16", "bfloat16")[: 1 if device == "cpu" else 3]:
        for name in ("sum", "max", "argmax", "cumsum"):
            group = f"{'scans' if name == 'cumsum' else 'reductions'} {dtype}"
            if name != "cumsum":
                yield _along(group, name, dtype, shapes[0], None)
            for axis in (0, 1):
                for shape in shapes:
                    yield _along(group, name, dtype, shape, axis)


def row_lengths(device: str) -> Iterator[Case]:
    """Rows from 2 to 2**24 long: each power of two, and some lengths that suit no vector."""
    size = 1 << (24 if device == "cpu" else 27)
    odd = [3, 5, 7, 17, 33, 100, 129, 1000, 1025, 4097, 65537, 1_000_003]
    for length in sorted([1 << power for power in range(1, 25)] + odd):
        shape = (1 << (size // length).bit_length() - 1, length)
        for name, axis in (("sum", 0), ("sum", 1), ("argmax", 1), ("cumsum", 1)):
            yield _along(f"{name}({axis}) by row length", name, "float32", shape, axis)


def fused(device: str) -> Iterator[Case]:
    """Formulas of many steps, and softmax."""
    for dtype in ("float32", "float64"):
        shape = (1 << 24 if device == "cpu" else _size(device, dtype),)
        for formula, ranges in [
            (formulas.black_scholes, [(50, 150), (50, 150), (0.1, 5)]),
            (formulas.haversine, [(-0.7, 0.7), (-1, 1)] * 2),
            (formulas.gelu, [(-4, 4)]),
        ]:
            inputs = tuple(Input(dtype, shape, *limits) for limits in ranges)
            yield Case(f"fused {dtype}", f"{formula.__name__} {dtype}", formula, inputs, fused=True)
    for dtype in ("float32", "float16", "bfloat16")[: 1 if device == "cpu" else 3]:
        for rows, length in _matrices(device):
            name, x = f"softmax {rows}x{length} {dtype}", Input(dtype, (rows, length), -3, 3)
            yield Case(f"softmax {dtype}", name, lambda xp, a: xp.softmax(a), (x,))


def random(device: str) -> Iterator[Case]:
    """Uniform and normal numbers."""
    for law in random_numbers.METHODS:
        work = partial(random_numbers.draw, law, _size(device, "float32"))
        yield Case("random", f"{law} float32", work, (), verify=partial(random_numbers.verify, law))


def products(device: str) -> Iterator[Case]:
    """Large matrix products, which the peers hand straight to BLAS or cuBLAS."""
    size = 1024 if device == "cpu" else 4096
    narrow = () if device == "cpu" else ("float16", "bfloat16")
    for dtype in ("float32", "float64", "complex64", *narrow):
        square = Input(dtype, (size, size), -1, 1)
        stack = Input(dtype, (64, size // 4, size // 4), -1, 1)
        for name, work, operand in [
            ("a @ b", lambda xp, a, b: a @ b, square),
            ("a.T @ b", lambda xp, a, b: a.T @ b, square),
            ("64 of a @ b", lambda xp, a, b: a @ b, stack),
        ]:
            label = f"{name} {operand.shape[-1]} {dtype}"
            yield Case(f"products {dtype}", label, work, (operand, operand), sample_axis=None)


def small(device: str) -> Iterator[Case]:
    """The cost of one call."""
    x = Input("float32", (8 if device == "cpu" else 1024,))
    yield Case("small calls", f"sin of {x.shape[0]}", lambda xp, a: xp.sin(a), (x,))
    yield Case("small calls", f"add of {x.shape[0]}", lambda xp, a, b: a + b, (x, x))


SUITES = {
    suite.__name__: suite
    for suite in (
        headline,
        arithmetic,
        layouts,
        reductions,
        row_lengths,
        fused,
        products,
        random,
        small,
        functions,
        complex_functions,
    )
}
USUAL = ("headline", "arithmetic", "layouts", "reductions", "fused", "random", "small")
SWEEPS = ("row_lengths", "functions", "complex_functions")
