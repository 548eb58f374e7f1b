import numpy as np
import pytest
import scipy.stats

import gumathpy as gm
from examples import (
    black_scholes,
    haversine,
    implied_volatility,
    layer_norm,
    mandelbrot,
    same_weights,
    tridiagonal,
)
from tests import processes
from tests.devices import get, put


@pytest.mark.parametrize(
    ("example", "words"),
    [
        (black_scholes, "mean call"),
        (haversine, "Oslo"),
        (layer_norm, "deviation 1.0000"),
        (implied_volatility, "20.1%"),
        (mandelbrot, "@@@"),
        (tridiagonal, "0.2119"),
    ],
)
def test_the_example_runs(example, words, capsys):
    example.main()
    assert words in capsys.readouterr().out


def test_black_scholes_is_the_discounted_expected_payoff(device):
    future = scipy.stats.lognorm(0.2 * 2**0.5, scale=100 * np.exp((0.05 - 0.2**2 / 2) * 2))
    payoffs = future.expect(lambda s: s - 90, lb=90), future.expect(lambda s: 90 - s, ub=90)
    prices = black_scholes.black_scholes(put(100.0, device), 90, 2, 0.05, 0.2)
    np.testing.assert_allclose(list(map(get, prices)), np.exp(-0.1) * np.array(payoffs), 1e-7)


def test_haversine_measures_arcs_of_the_equator_and_of_a_meridian(device):
    ends = put([[0, 90], [0, 180], [30, 0]], device)
    arcs = get(haversine.haversine(0, 0, *ends.T)) / (np.pi * haversine.EARTH_DIAMETER_KM)
    np.testing.assert_allclose(arcs, [1 / 4, 1 / 2, 1 / 12], 1e-12)


def test_layer_norm_standardises_each_row(device):
    x, gain, bias = np.random.default_rng(0).normal(size=(3, 5, 70))
    result = layer_norm.layer_norm(put(x, device), gain[0], bias[0], 0.0)
    np.testing.assert_allclose(get(result), scipy.stats.zscore(x, 1) * gain[0] + bias[0], 1e-9)


def test_training_gives_the_same_weights_on_every_device_and_at_any_thread_count(device):
    before = gm.get_num_threads()
    try:
        for threads in (1, 5) if device == "cpu" else (before,):
            gm.set_num_threads(threads)
            accuracy, digest = same_weights.train(device)
            assert accuracy > 0.95
            assert digest == "de907626d8e79664"
    finally:
        gm.set_num_threads(before)


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("black_scholes", [], "mean call"),
        ("haversine", [], "Oslo"),
        ("layer_norm", [], "deviation 1.0000"),
        ("pdist", [], "[3. 5. 4. 4. 5. 3.]"),
        ("quickstart", [], "sha256"),
        ("train_digits", ["--epochs", "1"], "held-out digits"),
    ],
)
def test_an_example_runs_with_only_its_import_changed(
    name, arguments, words, device, capsys, monkeypatch
):
    source = (processes.ROOT / f"examples/{name}.py").read_text(encoding="utf-8")
    source = source.replace("import numpy as np", "import gumathpy.numpy as np")
    source = source.replace('"pdist"', f'"pdist_{device[:3]}"')  # the name is registered once
    monkeypatch.setattr("sys.argv", [name, *arguments])
    with gm.default_device(device):
        exec(compile(source, name, "exec"), example := {"__name__": name})
        for main in (example["main"], gm.jit(example["main"])):
            main()
            assert words in capsys.readouterr().out


def test_implied_volatility_undoes_the_price(device):
    strike, volatility = np.random.default_rng(0).uniform([70, 0.2], [130, 0.8], (50, 2)).T
    price = [implied_volatility.price_and_vega(100, k, 2, v)[0] for k, v in zip(strike, volatility)]
    found = implied_volatility.implied_volatility(put(np.array(price), device), 100, strike, 2)
    np.testing.assert_allclose(get(found), volatility, rtol=1e-9)
    assert np.isnan(implied_volatility.implied_volatility(5.0, 100, 90, 2))


def test_escape_time_counts_as_python_does(device):
    c = np.linspace(-2, 0.5, 40) + 0.3j
    expected = [mandelbrot.escape_time.__wrapped__(z, 50) for z in c.tolist()]
    assert get(mandelbrot.escape_time(put(c, device), limit=50)).tolist() == expected


def test_tridiagonal_systems_are_solved(device):
    below, above, rhs = np.random.default_rng(0).uniform(-1, 1, (3, 9, 70))
    x = get(tridiagonal.solve_tridiagonal(below, np.full(70, 3.0), above, put(rhs, device)))
    padded = np.pad(x, [(0, 0), (1, 1)])
    np.testing.assert_allclose(below * padded[:, :-2] + 3 * x + above * padded[:, 2:], rhs)
