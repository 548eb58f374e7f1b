"""Seeded statistical tests."""

import collections
import itertools

import numpy as np
import pytest
from scipy import stats

from gumathpy.random import default_rng
from tests import floats
from tests.devices import get

SIZE, LEVEL = 200_000, 1e-3


@pytest.mark.parametrize("name", ["float32", "float64"])
@pytest.mark.parametrize(
    ("method", "arguments", "distribution"),
    [
        ("random", (), stats.uniform()),
        ("uniform", (-2, 5), stats.uniform(-2, 7)),
        ("standard_normal", (), stats.norm()),
        ("normal", (3, 0.5), stats.norm(3, 0.5)),
        ("exponential", (4,), stats.expon(0, 4)),
    ],
)
def test_floats_have_their_distribution(device, method, arguments, distribution, name):
    x = get(getattr(default_rng(1, device), method)(*arguments, size=SIZE, dtype=name))
    assert stats.kstest(x, distribution.cdf).pvalue > LEVEL
    # Neighbours share a block, and normals share their words.
    cells = (distribution.cdf(x) * 16).astype(int).clip(0, 15)
    for lag in (1, 2):
        pairs = 16 * cells[::4] + cells[lag::4]
        assert stats.chisquare(np.bincount(pairs, minlength=256)).pvalue > LEVEL


def test_the_normal_tails_are_as_heavy_as_they_should_be(device):
    x = get(default_rng(2, device).standard_normal(1 << 22, "float32"))
    edges = np.array([-np.inf, -4.5, -4, -3.5, -3, 0, 3, 3.5, 4, 4.5, np.inf])
    expected = x.size * np.diff(stats.norm.cdf(edges))
    assert stats.chisquare(np.histogram(x, edges)[0], expected).pvalue > LEVEL


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_a_16_bit_uniform_is_below_p_with_probability_p(device, name):
    u = floats.widen(get(default_rng(3, device).random(SIZE, name)))
    edges = np.array([0, 2**-12, 2**-9, 3 / 256, 0.25, 0.75, 255 / 256, 1])
    assert stats.chisquare(np.histogram(u, edges)[0], SIZE * np.diff(edges)).pvalue > LEVEL


def test_integers_are_equally_likely(device):
    rng = default_rng(4, device)
    assert stats.chisquare(np.bincount(get(rng.integers(-3, 98, SIZE)) + 3)).pvalue > LEVEL
    # With no rejection, a third of these would be twice as likely as the rest.
    large = get(rng.integers(3 << 62, size=SIZE, dtype="uint64"))
    for thirds in (large % 3, large >> 62):
        assert stats.chisquare(np.bincount(thirds.astype(int))).pvalue > LEVEL


@pytest.mark.parametrize("p", [0.001, 0.5, 0.9])
def test_bernoulli_has_its_probability(device, p):
    count = int(get(default_rng(5, device).bernoulli(p, SIZE)).sum())
    assert stats.binomtest(count, SIZE, p).pvalue > LEVEL


def test_every_permutation_is_equally_likely(device):
    rng = default_rng(6, device)
    counts = collections.Counter(tuple(get(rng.permutation(4))) for _ in range(1500))
    assert set(counts) == set(itertools.permutations(range(4)))
    assert stats.chisquare(list(counts.values())).pvalue > LEVEL


def test_children_seeds_and_successive_calls_are_uncorrelated(device):
    rng = default_rng(7, device)
    children = [*rng.spawn(3), *rng.spawn(2)]
    sources = [rng, rng, default_rng(8, device), *children, *children[0].spawn(2)]
    x = np.array([get(source.standard_normal(SIZE)) for source in sources])
    z = np.corrcoef(x)[np.triu_indices(len(x), 1)] * SIZE**0.5
    assert stats.chi2(z.size).sf(z @ z) > LEVEL
