"""Price a million European options with one fused kernel, on the GPU if there is one."""

from typing import Any

import numpy as np

import gumathpy as gm


@gm.ufunc
def normal_cdf(x: Any) -> Any:
    return 0.5 + 0.5 * gm.erf(x * 0.5**0.5)


@gm.ufunc
def black_scholes(spot: Any, strike: Any, years: Any, rate: Any, volatility: Any) -> Any:
    """The prices of a call and of a put."""
    spread = volatility * np.sqrt(years)
    d1 = (np.log(spot / strike) + (rate + volatility**2 / 2) * years) / spread
    discounted = strike * np.exp(-rate * years)
    call = spot * normal_cdf(d1) - discounted * normal_cdf(d1 - spread)
    return call, call - spot + discounted


def main() -> None:
    rng = np.random.default_rng(0)
    spot, strike, years = (
        gm.asarray(rng.uniform(low, high, 1_000_000), "float32", device="auto")
        for low, high in ((50, 150), (50, 150), (0.1, 5))
    )
    for volatility in (0.1, 0.2, 0.4):  # a new scalar compiles nothing
        call, put = black_scholes(spot, strike, years, 0.03, volatility)
        print(f"volatility {volatility}: mean call {call.mean():.3f}, mean put {put.mean():.3f}")


if __name__ == "__main__":
    main()
