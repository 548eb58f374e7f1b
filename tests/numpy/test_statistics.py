"""Every option of quantiles and histograms, against NumPy's."""

import numpy as np
import pytest

from tests import floats
from tests.devices import get, put

METHODS = """inverted_cdf averaged_inverted_cdf closest_observation interpolated_inverted_cdf hazen
weibull linear median_unbiased normal_unbiased lower higher midpoint nearest""".split()  # noqa: SIM905


@pytest.mark.parametrize("method", METHODS)
def test_a_quantile_method_is_numpys(method, device):
    x, q = np.random.default_rng(0).normal(size=(3, 8)), np.linspace(0, 1, 33)
    x[1, :3] = np.nan
    for function in (np.quantile, np.nanquantile):
        expected = function(x, q, 1, method=method)
        for fractions in (q, put(q, device)):
            actual = get(function(put(x, device), fractions, 1, method=method))
            np.testing.assert_allclose(actual, expected, 1e-14, strict=True)


@pytest.mark.parametrize("weights", [[1, -1, 1], [0, 0, 0], [1, np.nan, 1], [1, np.inf, 1]])
def test_weights_that_are_no_distribution_are_refused(weights, device):
    with pytest.raises(ValueError, match="weights must"):
        np.quantile(put([1, 2, 3], device), 0.5, method="inverted_cdf", weights=weights)


@pytest.mark.filterwarnings("ignore:The number of bins")
@pytest.mark.parametrize(
    "rule", ["auto", "doane", "fd", "rice", "scott", "sqrt", "stone", "sturges"]
)
def test_a_rule_for_the_number_of_bins_is_numpys(rule, device):
    x = np.random.default_rng(0).gamma(3, 2, 500)
    for data, limits in ((x, None), (x, (1, 9)), (x.astype(int), None), (x[:1], None)):
        actual = np.histogram(put(data, device), rule, limits)
        for ours, theirs in zip(actual, np.histogram(data, rule, limits)):
            floats.assert_same(get(ours), theirs)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize(("count", "limits"), [(7, None), (30, (-0.7, 2.3)), (100, (1, 1.3))])
def test_values_at_and_beside_even_edges_fall_as_the_edges_say(dtype, count, limits, device):
    edges = np.histogram_bin_edges(np.array([0.1, 0.8], dtype), count, limits)
    x = np.concatenate([edges, np.nextafter(edges, 9), np.nextafter(edges, -9)])
    counts, actual = np.histogram(put(x, device), count, limits)
    floats.assert_same(get(actual), np.histogram_bin_edges(x, count, limits))
    floats.assert_same(get(counts), np.histogram(x, get(actual))[0])


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float16", "float64"])
@pytest.mark.parametrize("length", [0, 1, 15, 16, 300])
def test_a_search_is_numpys(dtype, length, device):
    rng = np.random.default_rng(0)
    table, values = (rng.integers(-40, 40, n).astype(dtype) for n in (2 * length, (7, 9)))
    if table.dtype.kind == "f":
        table[::9], values[0, :4] = np.nan, (np.nan, -0.0, np.inf, -np.inf)
    table = np.sort(table)
    for side in ("left", "right"):
        actual = np.searchsorted(put(table[::-1], device)[::-2], put(values, device).T, side)
        floats.assert_same(get(actual), np.searchsorted(table[::2], values.T, side))
