"""Constants of the error function and its complement."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any

from mpmath import mp

from ..definitions import constant, polynomial, table
from ..remez import Fit, minimax

_THRESHOLD = mp.mpf(7) / 8
_ROOT = mp.mpf(43) / 64
_KNEE = mp.mpf(5) / 2
_ERF_LIMITS = {"float32": 4, "float64": 6}
_ERFC_LIMITS = {"float32": 10.125, "float64": 27.25}


def _fitted(name: str, meaning: str, fits: Mapping[str, Fit]) -> str:
    errors = ", ".join(f"2**{math.log2(fit.error):.1f} in {dtype}" for dtype, fit in fits.items())
    coefficients = {dtype: fit.coefficients for dtype, fit in fits.items()}
    return table(name, f"{meaning} Weighted error {errors}.", coefficients)


def _erf_ratio(square: Any) -> Any:
    return mp.erf(mp.sqrt(square)) / mp.sqrt(square)


def _fit_fourth_root(dtype: str, terms: int) -> Fit:
    def root(t: Any) -> Any:
        return mp.root(mp.erfc(_THRESHOLD + t), 4)

    interval = (0, _ERF_LIMITS[dtype] - _THRESHOLD)
    return minimax(lambda t: root(t) - _ROOT, interval, terms, dtype, lambda t: 4 * root(t) ** 3)


def _fit_denominator(dtype: str, terms: int) -> Fit:
    def x_at(v: Any) -> Any:
        return _KNEE * (0.5 + v) / (0.5 - v)

    def denominator(v: Any) -> Any:
        return mp.exp(-(x_at(v) ** 2)) / mp.erfc(x_at(v))

    limit = _ERFC_LIMITS[dtype]
    return minimax(
        lambda v: (denominator(v) - 1 - mp.sqrt(mp.pi) * x_at(v)) / (v + 0.5),
        (-0.5, limit / (limit + _KNEE) - 0.5),
        terms,
        dtype,
        lambda v: (v + 0.5) / denominator(v),
    )


def definitions() -> Iterator[str]:
    yield constant("ERF_THRESHOLD", "Where erf changes formula.", _THRESHOLD, bits=8)
    yield polynomial(
        "ERF_TAIL",
        "erf(x) = x + x * P(x**2).",
        lambda z: _erf_ratio(z) - 1,
        (0, _THRESHOLD**2),
        weight=lambda z: 1 / _erf_ratio(z),
        float32=7,
        float64=12,
    )
    limits = {dtype: [limit] for dtype, limit in _ERF_LIMITS.items()}
    yield table("ERF_LIMIT", "From here on erf rounds to 1.", limits)
    yield constant("ROOT", "Near erfc(ERF_THRESHOLD)**(1/4), with a short square.", _ROOT, bits=8)
    yield _fitted(
        "ROOT_TAIL",
        "erfc(x) = (ROOT + P(x - ERF_THRESHOLD))**4, from ERF_THRESHOLD to ERF_LIMIT.",
        {"float32": _fit_fourth_root("float32", 10), "float64": _fit_fourth_root("float64", 23)},
    )

    limits = {dtype: [limit] for dtype, limit in _ERFC_LIMITS.items()}
    yield table("ERFC_LIMIT", "From here on erfc rounds to 0.", limits)
    yield constant("SQRT_PI", "The square root of pi.", mp.sqrt(mp.pi))
    yield constant("KNEE", "The x at which w = x / (x + KNEE) is 1/2.", _KNEE, bits=8)
    yield _fitted(
        "ERFC_TAIL",
        "erfc(x) = e**(-x**2) / (1 + sqrt(pi) x + w * P(w - 1/2)), from 0 to ERFC_LIMIT.",
        {"float32": _fit_denominator("float32", 10), "float64": _fit_denominator("float64", 25)},
    )
