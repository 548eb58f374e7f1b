import numpy as np
import pytest
import scipy.stats

import gumathpy as gm
from examples import black_scholes, haversine, layer_norm, same_weights
from tests import processes
from tests.devices import get, put


@pytest.mark.parametrize(
    ("example", "words"),
    [(black_scholes, "mean call"), (haversine, "Oslo"), (layer_norm, "deviation 1.0000")],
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
