import numpy as np
import scipy.stats

import gumathpy as gm
from examples import fit_model, greeks


def test_the_fit_finds_the_parameters_that_made_the_cases():
    truth = np.array([0.7, 0.25, 2e-4])
    np.testing.assert_allclose(fit_model.fit(fit_model.daily_cases(np.log(truth))), truth, 1e-4)


def test_a_european_calls_greeks_are_black_and_scholess(device):
    spot, volatility, rate, years = greeks.MARKET.values()
    normal, root = scipy.stats.norm, years**0.5
    d1 = (rate + volatility**2 / 2) * root / volatility
    paid = spot * np.exp(-rate * years) * normal.cdf(d1 - volatility * root)
    vega = spot * normal.pdf(d1) * root
    expected = normal.cdf(d1), vega, years * paid, vega * volatility / 2 / years + rate * paid
    noise = gm.asarray(normal.ppf((np.arange(20_000)[:, None] + 0.5) / 20_000), device=device)
    _, slopes = greeks.price_and_greeks(greeks.MARKET, spot, noise)
    np.testing.assert_allclose(list(map(float, slopes.values())), expected, 1e-3)
