"""Functions that need branches or loops for each element. They are compiled as a user's are."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np


def _bit_count(n: Any) -> Any:
    return int(np.bitwise_count(n))


def _bit_length(n: Any) -> Any:
    bits = np.where(n < 0, ~n.astype(np.uint64) + 1, n.astype(np.uint64))
    for shift in (1, 2, 4, 8, 16, 32):
        bits = bits | bits >> shift
    return _bit_count(bits)


def _item(x: Any) -> Any:
    return {"b": bool, "i": int, "u": int, "c": complex}.get(x.dtype.kind, float)(x)


def fill(x: Any, value: Any) -> None:
    x[...] = value


METHODS: dict[str, Callable[..., Any]] = {
    "bit_count": _bit_count,
    "bit_length": _bit_length,
    "is_integer": lambda x: bool(x % 1 == 0),
    "item": _item,
    "fill": fill,
}


def look_up(table: Any, key: Any, *default: Any) -> Any:
    for each, value in table.items():
        if key == each:
            return value
    if not default:
        raise KeyError("a value is no key of the dict")
    return default[0]


def scatter(x: Any, indices: Any, values: Any) -> None:
    for k in range(len(indices)):
        x[indices[k]] = values[k]


def perm(n: Any, k: Any = None) -> Any:
    k = n if k is None else k
    if n < 0 or k < 0:
        raise ValueError("n and k must not be negative")
    product = 1
    for i in range(min(k, n + 1)):
        product *= int(n - i)
    return product


def comb(n: Any, k: Any) -> Any:
    if n < 0 or k < 0:
        raise ValueError("n and k must not be negative")
    product = int(k <= n)
    for i in range(min(k, n - k)):
        common = math.gcd(product, i + 1)  # so that no step overflows before the result does
        product = product // common * (int(n - i) // ((i + 1) // common))
    return product


def fsum(terms: Any) -> Any:
    """The sum is kept as floats that do not overlap, from the least up (Shewchuk), then rounded."""
    parts, count, plain = np.zeros(min(len(terms), 40) + 1), 0, 0.0
    for term in terms:
        x, kept = float(term), 0
        plain += x
        for i in range(count):
            x, error = _two_sum(x, parts[i])
            if error and math.isfinite(x):
                parts[kept], kept = error, kept + 1
        parts[kept], count = x, kept + 1
    total = error = 0.0
    while count and not error:
        count -= 1
        total, error = _two_sum(total, parts[count])
    if count and (error < 0) == (parts[count - 1] < 0) and (total + 2 * error) - total == 2 * error:
        total += 2 * error  # it looked like a tie, and the rest breaks that
    return float(total if math.isfinite(plain) else plain)


def _two_sum(a: Any, b: Any) -> tuple[Any, Any]:
    total = a + b
    shifted = total - a
    return total, (a - (total - shifted)) + (b - shifted)


def piecewise(x: Any, condlist: Any, funclist: Any, *arguments: Any, **keywords: Any) -> Any:
    conditions = list(condlist) if isinstance(condlist, list | tuple) else [condlist]
    if len(funclist) - len(conditions) not in (0, 1):
        raise ValueError(
            f"piecewise: {len(conditions)} conditions take that many pieces, or one more"
        )
    values = [f(x, *arguments, **keywords) if callable(f) else f for f in funclist]
    result = np.zeros_like(x)
    for condition, value in zip([True, *conditions], [(*values, 0)[len(conditions)], *values]):
        np.copyto(result, value, "unsafe", condition)
    return result


def isin(element: Any, test_elements: Any, *, invert: bool = False) -> Any:
    found = np.zeros_like(element, dtype=bool)
    for member in np.asarray(test_elements).ravel():
        found = found | (element == member)
    return found != invert


def _eliminated(a: Any, b: Any) -> tuple[Any, Any]:
    """[a | b] made triangular with partial pivoting, and the determinant of `a`."""
    if a.ndim != 2 or a.shape[0] != a.shape[1] or len(b) != len(a):
        raise np.linalg.LinAlgError(f"expected one square matrix that fits; got {a.shape}")
    rows = np.concatenate([a, b], axis=1) * 1.0
    determinant = np.ones_like(rows[0, 0])
    for k in range(len(a)):
        for i in range(k + 1, len(a)):
            if abs(rows[i, k]) > abs(rows[k, k]):
                rows[k], rows[i], determinant = rows[i].copy(), rows[k].copy(), -determinant
        determinant *= rows[k, k]
        for i in range(k + 1, len(a)):
            if rows[k, k]:
                rows[i] -= rows[i, k] / rows[k, k] * rows[k]
    return rows, determinant


def cholesky(a: Any, *, upper: bool = False) -> Any:
    if a.ndim != 2 or a.shape[0] != a.shape[1]:
        raise np.linalg.LinAlgError(f"expected one square matrix; got {a.shape}")
    rest = (a.T.conj() if upper else a) * 1.0
    factor = np.zeros_like(rest)
    for k in range(len(a)):
        if rest[k, k].real <= 0:
            raise np.linalg.LinAlgError("Matrix is not positive definite")
        factor[k:, k] = rest[k:, k] / np.sqrt(rest[k, k].real)
        rest -= factor[:, k, None] * factor[:, k].conj()
    return factor.T.conj() if upper else factor


def solve(a: Any, b: Any) -> Any:
    a, b, n = np.asarray(a), np.asarray(b), len(a)
    rows, _ = _eliminated(a, b.reshape(len(b), -1))
    x = rows[:, n:].copy()
    for k in range(n - 1, -1, -1):
        if not rows[k, k]:
            raise np.linalg.LinAlgError("Singular matrix")
        x[k] /= rows[k, k]
        for i in range(k):
            x[i] -= rows[i, k] * x[k]
    return x.reshape(b.shape)


RECIPES: dict[Any, Callable[..., Any]] = {
    math.perm: perm,
    math.comb: comb,
    math.fsum: fsum,
    np.piecewise: piecewise,
    np.isin: isin,
    np.allclose: lambda *arguments, **keywords: np.isclose(*arguments, **keywords).all(),
    np.array_equal: lambda a, b: np.shape(a) == np.shape(b) and (a == b).all(),
    np.linalg.cholesky: cholesky,
    np.linalg.solve: solve,
    np.linalg.inv: lambda a: solve(a, np.eye(len(a), dtype=a.dtype)),
    np.linalg.det: lambda a: _eliminated(a, a[:, :1])[1],
}
