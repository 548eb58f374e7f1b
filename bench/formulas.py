"""The fused cases, written once for every library."""

from __future__ import annotations

from typing import Any

RATE, VOLATILITY = 0.03, 0.2


def black_scholes(xp: Any, spot: Any, strike: Any, years: Any) -> Any:
    spread = VOLATILITY * xp.sqrt(years)
    d1 = (xp.log(spot / strike) + (RATE + VOLATILITY**2 / 2) * years) / spread
    first, second = (0.5 + 0.5 * xp.erf(d * 0.5**0.5) for d in (d1, d1 - spread))
    discounted = strike * xp.exp(-RATE * years)
    call = spot * first - discounted * second
    return call, call - spot + discounted


def haversine(xp: Any, latitude1: Any, longitude1: Any, latitude2: Any, longitude2: Any) -> Any:
    north, east = xp.sin((latitude2 - latitude1) * 0.5), xp.sin((longitude2 - longitude1) * 0.5)
    chord = north * north + xp.cos(latitude1) * xp.cos(latitude2) * east * east
    return 12742.0 * xp.arcsin(xp.sqrt(chord))


def gelu(xp: Any, x: Any) -> Any:
    return 0.5 * x * (1.0 + xp.erf(x * 0.5**0.5))
