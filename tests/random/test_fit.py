"""Seeded tests of fit against SciPy, and the digests that hold each stream on every device."""

import hashlib
from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

from gumathpy.random import default_rng
from tests import floats
from tests.devices import get, put
from tests.random import fits

SIZE, LEVEL = 100_000, 1e-4

CASES = {"float64": fits.cases(fits.FLOATS, fits.FLOAT64_ONLY), "float32": fits.cases(fits.FLOATS)}
CASES["int64"] = fits.cases(fits.COUNTS)
STREAMS = list(dict.fromkeys((method, name) for name in CASES for method, _ in CASES[name]))

# These never change: users rely on a seed giving the same numbers in every release.
DIGESTS = dict(
    line.rsplit(" ", 1) for line in Path(__file__).with_name("digests.txt").read_text().splitlines()
)


def samples(method, name, device):
    draw = getattr(default_rng(2025, device), method)
    keywords = {} if name == "int64" else {"dtype": name}
    for own, given in CASES[name]:
        if own == method:
            yield given, get(draw(*given, size=SIZE, **keywords))


def digest(arrays):
    return hashlib.sha256(b"".join(x.tobytes() for x in arrays)).hexdigest()[:16]


@pytest.mark.parametrize(("method", "name"), STREAMS)
def test_a_stream_fits_its_distribution_and_has_its_digest(device, method, name):
    drawn = dict(samples(method, name, device))
    for given, x in drawn.items():
        assert x.dtype == name
        assert not np.isnan(x).any(), given
        assert fits.p_value(x, fits.CDFS[method](*given)) > LEVEL, given
    assert digest(drawn.values()) == DIGESTS[f"{method} {name}"]


def vectors(device):
    rng, p = default_rng(2025, device), np.arange(1, 38) / 703
    factor = np.arange(35.0).reshape(5, 7) % 4 - 1
    return {
        "dirichlet": lambda: rng.dirichlet([0.01, 1, 2.5, 0, 1e6], 3000),
        "multinomial": lambda: rng.multinomial([[7], [10**12]], p, (2, 500)),
        "multivariate_hypergeometric": lambda: rng.multivariate_hypergeometric(
            [5, 0, 300, 10**8, 40], 10**7, 3000
        ),
        "multivariate_normal": lambda: rng.multivariate_normal(
            p[:7], put(factor.T @ factor, device), 3000
        ),
        "choice": lambda: rng.choice(1000, 3000),
        "choice p": lambda: rng.choice(37, 3000, p=p),
        "choice p distinct": lambda: rng.choice(37, 20, False, p),
        "choice sparse": lambda: rng.choice(12_000, 3000, False),
        "choice dense": lambda: rng.choice(11_999, 3000, False),
        "permuted": lambda: rng.permuted(np.arange(3000).reshape(50, 60), axis=0),
    }


@pytest.mark.parametrize("call", vectors("cpu"))
def test_a_stream_of_vectors_or_samples_has_its_digest(device, call):
    assert digest([get(vectors(device)[call]())]) == DIGESTS[call]


@pytest.mark.parametrize(
    ("method", "given"),
    [("poisson", (9e18,)), ("binomial", (2**63 - 1, 0.5)), ("binomial", (2**62 + 1, 1 - 1e-15))],
)
def test_counts_above_2_to_the_53_have_their_last_bits(device, method, given):
    x = get(getattr(default_rng(1, device), method)(*given, SIZE))
    assert stats.chisquare(np.bincount(x % 16, minlength=16)).pvalue > LEVEL


@pytest.mark.parametrize(("method", "given"), [("gamma", (1,)), ("poisson", (1e6,))])
def test_rejection_leaves_neighbours_and_calls_independent(device, method, given):
    draw = getattr(default_rng(2, device), method)
    x, y = (stats.rankdata(get(draw(*given, size=SIZE)), "ordinal") - 1 for _ in range(2))
    x, y = (8 * ranks.astype(int) // SIZE for ranks in (x, y))
    for a, b in [(x[::2], x[1::2]), (x, y)]:
        assert stats.chi2_contingency(np.bincount(8 * a + b).reshape(8, 8)).pvalue > LEVEL


def test_the_transformed_rejection_hat_covers_binomial_and_poisson_probabilities():
    """Hörmann gives the constants for the binomial. Poisson's is its limit, at p = 0."""
    for mean in np.concatenate([np.arange(10, 30, 0.13), np.geomspace(30, 1e5, 30)]):
        for n in (np.ceil(2 * mean), np.ceil(7 * mean), np.inf):
            p = mean / n
            deviation = np.sqrt(mean * (1 - p))
            b = 1.15 + 2.53 * deviation
            a = -0.0873 + 0.0248 * b + 0.01 * p
            k = np.arange(max(int(mean - 9 * deviation), 0), mean + 9 * deviation + 9)
            k = np.append(k, np.floor(mean + p))
            pmf = stats.binom.pmf(k, n, p) if p else stats.poisson.pmf(k, mean)
            slope = abs(k - mean) + 0.5 + 2 * a - b / 2
            us = (np.sqrt(slope**2 + 4 * a * b) - slope) / (2 * b)
            assert (pmf / pmf[-1] * (a / us**2 + b)).max() < (2.83 + 5.1 / b) * deviation


def test_the_smallest_shapes_keep_their_ratios(device):
    rng = default_rng(3, device)
    for x in (rng.beta(1e-310, 3e-310, SIZE), rng.dirichlet([1e-310, 3e-310], SIZE)[:, 0]):
        assert set(get(x)) == {0, 1}
        assert stats.binomtest(int(get(x).sum()), SIZE, 0.25).pvalue > LEVEL


def test_a_small_shape_underflows_only_where_the_value_does(device):
    x = get(default_rng(4, device).standard_gamma(0.001, SIZE))
    below_half_a_unit = 2 ** (-1075 * 0.001) / special.gamma(1.001)
    assert stats.binomtest(int((x == 0).sum()), SIZE, below_half_a_unit).pvalue > LEVEL


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_16_bit_floats_are_float32_ones_rounded_once(device, name):
    wide, narrow = (get(default_rng(5, device).gamma(0.7, 3, 400, dtype=t)) for t in ("f4", name))
    floats.assert_same(narrow, floats.narrow(wide, name))
