"""The volatility that an option's price implies, by Newton's method on each element."""

import math
from typing import Any

import gumathpy as gm


def normal_cdf(x: Any) -> Any:
    return 0.5 * math.erfc(-x / math.sqrt(2))


def price_and_vega(spot: Any, strike: Any, years: Any, volatility: Any) -> tuple[Any, Any]:
    """A call's price by Black and Scholes, at no interest, and its slope in the volatility."""
    spread = volatility * math.sqrt(years)
    d = math.log(spot / strike) / spread + spread / 2
    price = spot * normal_cdf(d) - strike * normal_cdf(d - spread)
    return price, spot * math.sqrt(years / (2 * math.pi)) * math.exp(-d * d / 2)


@gm.ufunc
def implied_volatility(
    price: Any, spot: Any, strike: Any, years: Any, tolerance: Any = 1e-10
) -> Any:
    """NaN where no volatility gives the price."""
    if not max(spot - strike, 0) < price < spot:
        return math.nan
    # The price's point of inflection, from which the steps converge (Manaster and Koehler).
    volatility = max(math.sqrt(2 * abs(math.log(spot / strike)) / years), 0.01)
    for _ in range(100):
        guess, vega = price_and_vega(spot, strike, years, volatility)
        if abs(guess - price) < tolerance:
            return volatility
        volatility -= (guess - price) / vega
    return math.nan


def main() -> None:
    strikes = gm.asarray([80.0, 90.0, 100.0, 110.0, 120.0], device="auto")
    prices = gm.asarray([22.9, 14.4, 8.0, 4.1, 2.2], device="auto")
    for strike, volatility in zip(strikes, implied_volatility(prices, 100, strikes, 1.0)):
        print(f"strike {strike:5.0f}: {volatility:.1%}")


if __name__ == "__main__":
    main()
