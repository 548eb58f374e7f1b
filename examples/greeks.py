"""An option's price and its Greeks by Monte Carlo: one pass back over the paths gives them all."""

from typing import Any

import numpy as np

import gumathpy as gm

MARKET = {"spot": 100.0, "volatility": 0.2, "rate": 0.03, "years": 2.0}
GREEKS = {"spot": "delta", "volatility": "vega", "rate": "rho", "years": "-theta"}


def price(market: dict[str, Any], strike: float, noise: Any) -> Any:
    """A call on the average of the prices at equal intervals. With one date, it is European."""
    spot, volatility, rate, years = (market[name] for name in MARKET)
    step = years / noise.shape[1]
    returns = (rate - volatility**2 / 2) * step + volatility * np.sqrt(step) * noise
    average = (spot * np.exp(returns.cumsum(axis=1))).mean(axis=1)
    return np.exp(-rate * years) * np.maximum(average - strike, 0).mean()


price_and_greeks = gm.jit(gm.value_and_grad(price))


def main() -> None:
    rng = gm.random.default_rng(0, device="auto")
    for kind, dates in (("European", 1), ("Asian", 24)):
        value, slopes = price_and_greeks(MARKET, 100.0, rng.standard_normal((200_000, dates)))
        listed = ", ".join(f"{GREEKS[name]} {slope:.3f}" for name, slope in slopes.items())
        print(f"{kind} call: price {value:.3f}, {listed}")


if __name__ == "__main__":
    main()
