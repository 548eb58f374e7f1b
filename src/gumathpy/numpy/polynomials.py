"""Polynomials as vectors of coefficients, the highest power first."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..array import asarray
from ..array.registry import implements
from ..creation import arange, ones, zeros
from ..fused import ufunc
from .operands import as_operand, as_type, inexact, together, type_of


@ufunc
def _horner_step(y: Any, x: Any, coefficient: Any) -> Any:
    return y * x + coefficient


@implements(np.polyval)
def polyval(p: Any, x: Any) -> Any:
    x, p = as_operand(x), as_operand(p.coeffs if isinstance(p, np.poly1d) else p)
    y = np.zeros_like(x)
    for i in range(len(p)):
        y = _horner_step(y, x if i else y, p[i, ...])  # 0 times an infinite x would be NaN
    return y


def _vectors(name: str, *given: Any) -> list[Any]:
    arrays = together(name, *(p.coeffs if isinstance(p, np.poly1d) else p for p in given))
    if any(p.ndim > 1 for p in arrays):
        raise ValueError(f"{name} takes vectors of coefficients")
    return [p.reshape(-1) for p in arrays]


def _like(result: Any, *given: Any) -> Any:
    return np.poly1d(result) if any(isinstance(p, np.poly1d) for p in given) else result


def _aligned(name: str, *given: Any) -> list[Any]:
    vectors = _vectors(name, *given)
    return [np.pad(p, (max(map(len, vectors)) - len(p), 0)) for p in vectors]


@implements(np.polyadd)
def polyadd(a1: Any, a2: Any) -> Any:
    return _like(np.add(*_aligned("polyadd", a1, a2)), a1, a2)


@implements(np.polysub)
def polysub(a1: Any, a2: Any) -> Any:
    return _like(np.subtract(*_aligned("polysub", a1, a2)), a1, a2)


@implements(np.polymul)
def polymul(a1: Any, a2: Any) -> Any:
    factors = (_without_leading_zeros(p) for p in _vectors("polymul", a1, a2))
    return _like(np.convolve(*factors), a1, a2)


def _without_leading_zeros(p: Any) -> Any:
    return trimmed if len(trimmed := np.trim_zeros(p, "f")) else np.zeros_like(p, shape=1)


@implements(np.polydiv)
def polydiv(u: Any, v: Any) -> Any:
    dividend, divisor = (p + 0.0 for p in _vectors("polydiv", u, v))
    rest, steps = dividend.astype(np.result_type(dividend, divisor)), len(dividend) - len(divisor)
    quotient = np.zeros_like(rest, shape=max(steps + 1, 1))
    for k in range(steps + 1):
        quotient[k] = rest[k] / divisor[0]
        rest[k : k + len(divisor)] -= quotient[k] * divisor
    # What the steps have cancelled goes, whatever rounding left of it.
    rest = _without_leading_zeros(rest[max(steps + 1, 0) :])
    return _like(quotient, u, v), _like(rest, u, v)


@implements(np.polyder)
def polyder(p: Any, m: int = 1) -> Any:
    if (m := int(m)) < 0:
        raise ValueError(f"polyder: the order must not be negative; got {m}")
    (y,) = _vectors("polyder", p)
    for _ in range(m):
        y = y[:-1] * arange(len(y) - 1, 0, -1, device=y.device)
    return _like(y, p)


@implements(np.polyint)
def polyint(p: Any, m: int = 1, k: Any = None) -> Any:
    y, constants = _vectors("polyint", p, 0.0 if k is None else k)
    if (m := int(m)) < 0 or 1 != len(constants) < m:
        raise ValueError(f"polyint takes an order m >= 0, and one constant or m; got m = {m}")
    for i in range(m):
        y = np.append(y / arange(len(y), 0, -1, device=y.device), constants[i % len(constants)])
    return _like(y, p)


@implements(np.poly)
def poly(seq_of_zeros: Any) -> Any:
    zs: Any = np.atleast_1d(asarray(seq_of_zeros))
    if zs.ndim == 2 and zs.shape[0] == zs.shape[1] != 0:
        zs = np.linalg.eigvals(zs)
    elif zs.ndim != 1:
        raise ValueError(f"poly takes a vector of roots or a square matrix; got shape {zs.shape}")
    if not len(zs):
        return 1.0
    zs = as_type(zs, inexact(type_of(zs)))
    p: Any = zeros(len(zs) + 1, zs.dtype, device=zs.device)
    p[0] = 1
    for i in range(len(zs)):
        p[1 : i + 2] -= zs[i] * p[: i + 1]
    in_pairs = type_of(zs).kind == "c" and (np.sort(zs) == np.sort(zs.conj())).all()
    return p.real.copy() if in_pairs else p


@implements(np.roots)
def roots(p: Any) -> Any:
    """The eigenvalues of the companion matrix, and a 0 for each trailing zero."""
    (given,) = _vectors("roots", p)
    given = np.trim_zeros(as_type(given, inexact(type_of(given))), "f")
    y = np.trim_zeros(given, "b")
    found: Any = zeros(0, device=y.device)
    if len(y) > 1:
        companion: Any = np.diag(ones(len(y) - 2, y.dtype, device=y.device), -1)
        companion[0] = -y[1:] / y[0]
        found = np.linalg.eigvals(companion)
        if type_of(y).kind != "c" and not found.imag.any():
            found = found.real
    return np.pad(found, (0, len(given) - len(y)))
