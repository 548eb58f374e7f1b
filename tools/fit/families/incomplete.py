"""Constants of the incomplete gamma and beta functions, in float64 only."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from mpmath import mp

from ..definitions import threshold
from ..piecewise import piecewise

_LARGE, _REACH, _ORDERS = 128.0, 0.40625, 7
_SERIES_TERMS = 90


def _temme_series() -> Iterator[list[Any]]:
    """The Taylor series in eta of Temme's c_0, c_1, ... (DLMF 8.12.8 and 8.12.9)."""
    # mu = x / a - 1 has eta**2 / 2 = mu - ln(1 + mu), so mu mu' = eta (1 + mu).
    mu = [mp.zero, mp.one]
    for n in range(2, _SERIES_TERMS + 1):
        known = mp.fsum(j * mu[j] * mu[n + 1 - j] for j in range(2, n))
        mu.append((mu[n - 1] - known) / (n + 1))
    ratio = [mp.one]  # eta / mu
    for n in range(1, _SERIES_TERMS):
        ratio.append(-mp.fsum(mu[j + 1] * ratio[n - j] for j in range(1, n + 1)))
    # c_k is c_(k - 1)' / eta, with the multiple of 1 / mu that removes its pole.
    c = ratio[1:]
    while True:
        yield c
        c = [(n + 2) * c[n + 2] - c[1] * ratio[n + 1] for n in range(len(c) - 2)]


def definitions() -> Iterator[str]:
    yield piecewise(
        "RECIPROCAL_GAMMA",
        "1 / Gamma(1 + a) = 1 + a * P(a).",
        lambda a: (mp.rgamma(1 + a) - 1) / a,
        {"float64": (0, 1)},
        weight=lambda a: 1,
    )
    yield piecewise(
        "LOG_EXCESS",
        "-ln(1 - t) = t + t**2 / 2 * (1 + t * P(t)).",
        lambda t: (2 * (-mp.log1p(-t) - t) / t**2 - 1) / t,
        {"float64": (-0.25, 0.25)},
    )
    yield threshold("TEMME_START", "The least a for Temme's expansion.", _LARGE)
    yield threshold("TEMME_REACH", "The greatest |eta| for it.", _REACH)
    for k, series in zip(range(_ORDERS), _temme_series()):
        yield piecewise(
            f"_TEMME_{k}",
            f"Temme's c_{k} = P(eta).",
            lambda eta, series=series: mp.polyval(series[::-1], eta),
            {"float64": (-_REACH, _REACH)},
            weight=lambda eta, k=k: _LARGE**-k / 2,
        )
    yield f"TEMME = ({', '.join(f'_TEMME_{k}' for k in range(_ORDERS))})\n"
