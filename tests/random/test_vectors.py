"""The distributions of vectors."""

import collections

import numpy as np
import pytest
from scipy import stats

import gumathpy as gm
from gumathpy.random import covariance, default_rng
from tests import floats
from tests.devices import get, put
from tests.random import fits

SIZE, LEVEL = 50_000, 1e-4


def joint_p_value(x, pmf):
    outcomes, counts = zip(*collections.Counter(map(tuple, x.tolist())).items())
    expected = pmf(np.array(outcomes)) * len(x)
    assert expected.sum() == pytest.approx(len(x))
    return stats.chisquare(counts, expected).pvalue


def test_multinomial_outcomes_have_their_probabilities(device):
    p = [0.1, 0.3, 0, 0.15, 0.2, 0, 0.25]
    x = get(default_rng(1, device).multinomial(3, put(p, device), SIZE))
    assert joint_p_value(x, stats.multinomial(3, p).pmf) > LEVEL


def test_multinomial_keeps_tiny_probabilities_of_many_trials(device):
    p = np.array([1e-9, 0.5, 1e-12, 0.25, 0])  # the last is what is left
    x = get(default_rng(2, device).multinomial(10**12, p, SIZE))
    assert (x.sum(1) == 10**12).all()
    for column, share in zip(x.T, [*p[:-1], 1 - p.sum()]):
        assert fits.p_value(column, stats.binom(10**12, share).cdf) > LEVEL


def test_multinomial_broadcasts_trials_with_rows_of_probabilities(device):
    n, p = put([[2**62 + 1], [0]], device), put(np.eye(3), device)
    expected = get(n)[..., None] * np.eye(3, dtype=int)
    floats.assert_same(get(default_rng(3, device).multinomial(n, p)), expected)
    floats.assert_same(get(default_rng(3, device).multinomial(2**62 + 1, p)), expected[0])
    floats.assert_same(get(p), np.eye(3))


@pytest.mark.parametrize("method", ["marginals", "count"])
def test_multivariate_hypergeometric_outcomes_have_their_probabilities(device, method):
    colors = [3, 0, 2, 4, 1]
    x = get(default_rng(4, device).multivariate_hypergeometric(colors, 6, SIZE, method))
    assert joint_p_value(x, stats.multivariate_hypergeom(colors, 6).pmf) > LEVEL


def test_multivariate_hypergeometric_takes_large_populations(device):
    colors, sample = np.array([4 * 10**8, 7, 10**5, 5 * 10**8]), 10**8
    x = get(default_rng(5, device).multivariate_hypergeometric(colors, sample, SIZE))
    assert (x.sum(1) == sample).all()
    for column, own in zip(x.T[1:3], colors[1:3].tolist()):
        cdf = fits.CDFS["hypergeometric"](own, int(colors.sum()) - own, sample)
        assert fits.p_value(column, cdf) > LEVEL


@pytest.mark.parametrize("alpha", [[1, 2.5, 4], [0.01, 0.02, 0.01], [1e-3, 5, 1e9]])
def test_dirichlet_has_beta_marginals(device, alpha):
    x = get(default_rng(6, device).dirichlet(put(alpha, device), SIZE))
    np.testing.assert_allclose(x.sum(1), 1, 1e-15)
    for column, own in zip(x.T, alpha):
        assert fits.p_value(column, stats.beta(own, sum(alpha) - own).cdf) > LEVEL


def test_dirichlet_gives_nothing_to_an_alpha_of_0(device):
    rng = default_rng(7, device)
    assert get(rng.dirichlet([0, 1e-5, 0], 9)).tolist() == [[0, 1, 0]] * 9
    assert get(rng.dirichlet([0, 0])).tolist() == [0, 0]
    assert np.isnan(get(rng.dirichlet([np.nan, 1]))).all()


@pytest.mark.parametrize("method", ["svd", "eigh", "cholesky"])
def test_multivariate_normal_has_its_mean_and_covariance(device, method):
    mean, cov = np.array([1, -2, 30]), np.array([[4, 1, -1.5], [1, 2, 0.3], [-1.5, 0.3, 1]])
    given = put(cov if method == "svd" else np.tril(cov), device)
    x = get(default_rng(8, device).multivariate_normal(mean, given, SIZE, method=method))
    z = np.linalg.solve(np.linalg.cholesky(cov), (x - mean).T)
    for direction in [*z, z.sum(0) / 3**0.5]:
        assert fits.p_value(direction, stats.norm.cdf) > LEVEL
    assert fits.p_value((z * z).sum(0), stats.chi2(3).cdf) > LEVEL


def test_a_singular_covariance_gives_vectors_in_its_range(device):
    rng, cov = default_rng(9, device), np.outer([0.1, 0, 0.3, -0.7], [0.1, 0, 0.3, -0.7])
    x = get(rng.multivariate_normal(np.zeros(4), cov, 100, "raise"))
    np.testing.assert_allclose(x, x[:, :1] * [1, 0, 3, -7], 1e-14)
    with pytest.raises(np.linalg.LinAlgError, match="not positive definite"):
        rng.multivariate_normal([0, 0], np.ones((2, 2)), method="cholesky")


def test_an_indefinite_covariance_warns_unless_that_is_ignored(device):
    rng, cov = default_rng(10, device), [[1, 2], [2, 1]]
    with pytest.warns(RuntimeWarning, match="semidefinite"):
        rng.multivariate_normal([0, 0], cov)
    assert np.isfinite(get(rng.multivariate_normal([0, 0], cov, check_valid="ignore"))).all()


def test_the_factor_is_accurate_in_any_units_and_at_low_rank(device):
    t, units = np.linspace(0, 1, 40), np.geomspace(1e-100, 1e100, 40)
    smooth = np.exp(-((t[:, None] - t) ** 2) / 0.1)
    for correlation, bound in [(smooth, 1e-13), (smooth.astype(np.float32).astype(float), 1e-4)]:
        cov = put(correlation * np.outer(units, units), device)
        rows = get(covariance.factor(cov, noise=4e-14)) / units
        np.testing.assert_allclose(rows.T @ rows, correlation, 0, bound)


def posterior(gap, scale):
    """Of a Gaussian process with exact observations, one of them `gap` from the first point."""
    t, seen = np.linspace(0, 10, 12), np.array([gap, 3.3, 7.1])
    prior, across, own = (
        np.exp(-((x[:, None] - y) ** 2) / 50) for x, y in ((t, t), (t, seen), (seen, seen))
    )
    return scale * (prior - np.einsum("ij,kj", across, np.linalg.solve(own, across.T).T))


@pytest.mark.parametrize("scale", [1, 1e-12])
def test_rounding_in_a_tiny_variance_does_not_spoil_the_others(device, scale):
    cov = posterior(1e-6, scale)
    cov[0, 0] -= 2e-16 * scale
    rows, _ = covariance.closest_factor(put(cov, device), noise=1e-14)
    np.testing.assert_allclose(get(rows).T @ get(rows), cov, 0, 1e-12 * scale)


def test_a_replay_factors_a_posterior_as_the_plain_call_does(device):
    def draw(cov):
        return default_rng(1, device).multivariate_normal(np.zeros(12), cov, 2, "raise")

    step = gm.jit(draw)
    for cov in (np.eye(12) + 1, posterior(1e-6, 1)):
        floats.assert_same(get(step(put(cov, device))), get(draw(put(cov, device))))


@pytest.mark.parametrize("variance", [np.inf, np.nan])
def test_a_covariance_that_is_not_finite_gives_no_numbers(device, variance):
    rng, cov = default_rng(10, device), put(np.diag([variance, 1]), device)
    with pytest.raises(np.linalg.LinAlgError, match="finite"):
        rng.multivariate_normal([0, 0], cov)
    assert np.isnan(get(rng.multivariate_normal([0, 0], cov, check_valid="ignore"))).all()


def test_a_concentration_of_negative_zero_is_zero(device):
    assert get(default_rng(1, device).dirichlet([-0.0, 1])).tolist() == [0, 1]
