"""Ordinary NumPy programs, in which only the line that makes the input knows of gumathpy."""

import numpy as np
import pytest
from scipy.special import erf

from tests.devices import get, put


def option_price(noise, spot=100.0, strike=105.0, rate=0.03, volatility=0.2):
    count, steps = noise.shape
    drift = (rate - volatility**2 / 2) / steps
    paths = spot * np.exp(np.cumsum(drift + volatility / steps**0.5 * noise, axis=1))
    payoff = np.exp(-rate) * np.maximum(paths[:, -1] - strike, 0)
    # The Black-Scholes delta of each path, half a year from expiry.
    moneyness = np.log(paths[:, steps // 2 - 1] / strike) + (rate + volatility**2 / 2) / 2
    delta = (1 + erf(moneyness / volatility)) / 2
    return payoff.mean(), payoff.std(ddof=1) / count**0.5, np.percentile(payoff, [75, 99]), delta


def nearest_station(places, stations):
    n = len(places)
    (lat, lon), (station_lat, station_lon) = np.radians(places.T[..., None]), np.radians(stations.T)
    h = np.sin((lat - station_lat) / 2) ** 2
    h += np.cos(lat) * np.cos(station_lat) * np.sin((lon - station_lon) / 2) ** 2
    d = 12742 * np.arcsin(np.sqrt(h))
    j = d.argmin(axis=1)
    distance = d[np.arange(n), j]
    served = np.bincount(j, minlength=len(stations))
    return j, distance, served, np.argsort(-served, kind="stable"), np.argsort(distance)[-5:]


def train(tokens, labels, embedding, w1, w2):
    n = len(labels)
    losses = []
    for _ in range(3):
        x = embedding[tokens].mean(axis=1)
        h = np.maximum(x @ w1, 0)
        logits = np.einsum("nh,hc->nc", h, w2)
        p = np.exp(logits - logits.max(axis=1, keepdims=True))
        p /= p.sum(axis=1, keepdims=True)
        losses.append(-np.log(p[np.arange(n), labels]).mean())

        p[np.arange(n), labels] -= 1
        p /= n
        dh = p @ w2.T
        dh[h <= 0] = 0
        gradient = np.zeros_like(embedding)
        np.add.at(gradient, tokens, (dh @ w1.T)[:, None] / tokens.shape[1])
        w2 -= 0.5 * np.einsum("nh,nc->hc", h, p)
        w1 -= 0.5 * x.T @ dh
        embedding -= 0.5 * gradient
    return np.stack(losses), embedding, w1, w2


def mandelbrot(x, y):
    real, imaginary = np.meshgrid(x, y)
    c = real + 1j * imaginary
    z, steps, m = np.zeros_like(c), np.zeros_like(c, dtype=int), np.ones_like(c, dtype=bool)
    for _ in range(20):
        z[m] = z[m] ** 2 + c[m]
        m &= np.abs(z) <= 2
        steps[m] += 1
    return steps, m, z


def agreed(program, inputs, device, tolerance):
    """The program's results, which must be the same from NumPy's arrays and from ours."""
    actual = [get(result) for result in program(*(put(x, device) for x in inputs))]
    for ours, theirs in zip(actual, program(*inputs), strict=True):
        np.testing.assert_allclose(ours, theirs, tolerance, tolerance, strict=True)
    return actual


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def test_monte_carlo_option_pricing(rng, device):
    price, error, *_ = agreed(option_price, [rng.normal(size=(4000, 12))], device, 1e-12)
    assert abs(price - 7.128) < 3 * error  # Black and Scholes' formula


def test_the_nearest_station(rng, device):
    inputs = [rng.uniform((-60, -180), (60, 180), (n, 2)) for n in (500, 40)]
    assert agreed(nearest_station, inputs, device, 1e-12)[2].sum() == 500


def test_a_networks_training_steps(rng, device):
    weights = [rng.standard_normal(shape, np.float32) / 2 for shape in ((20, 8), (8, 16), (16, 3))]
    inputs = [rng.integers(0, 20, (32, 5)), rng.integers(0, 3, 32), *weights]
    losses, *_ = agreed(train, inputs, device, 1e-5)
    assert losses[0] > losses[1] > losses[2]


def test_mandelbrot(device):
    inputs = [np.linspace(-1.99, 0.6, 48), np.linspace(-1.2, 1.2, 36)]
    assert 0.2 < agreed(mandelbrot, inputs, device, 1e-9)[1].mean() < 0.4
