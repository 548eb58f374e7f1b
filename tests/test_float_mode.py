"""The caller's floating-point mode changes no result, and is as it was afterwards."""

import numpy as np
import pytest

import gumathpy as gm
from tests import floats, processes
from tests.devices import get, put
from tests.float_modes import MODES, mode, needs_linux

pytestmark = needs_linux


@pytest.mark.parametrize("name", MODES)
def test_kernels_round_to_nearest_and_keep_subnormals(name, device):
    rng = np.random.default_rng(0)
    a, b = (rng.uniform(-1, 1, (2, 999)) * 2.0 ** rng.integers(-90, -60, (2, 999))).astype("f4")
    tiny, x, y = a * b, put(a, device), put(b, device)
    z, units = put(tiny[abs(tiny) < 2**-140], device), tiny[abs(tiny) < 2**-140].astype("f8")
    with mode(name):
        results = x * y, x / y, z.sum(), z.cumsum(), z.astype("f8")
    expected = tiny, a / b, units.sum().astype("f4"), units.cumsum().astype("f4"), units
    for result, reference in zip(results, expected):
        floats.assert_same(get(result), np.asarray(reference))


def test_threads_started_in_another_mode_do_not_keep_it():
    code = """
        import numpy as np, gumathpy as gm
        from tests.float_modes import mode
        def halve(x, out):
            out[0] = x / 2
        halved = gm.register("halved", "()->()", types=["float64 -> float64"], cpu=halve)
        x = np.full(3_000_000, 1e-310)
        with mode("flush"):
            results = [gm.add(x, x), halved(x)]
        results += [gm.add(x, x), halved(x)]
        print(*(np.count_nonzero(y != z) for y, z in zip(results, [x + x, x / 2] * 2)))
    """
    assert processes.run(code, GUMATHPY_NUM_THREADS=3).split() == ["0"] * 4


def test_pytorchs_flushing():
    torch = pytest.importorskip("torch")
    x = np.array([1e-20], "f4")
    torch.set_flush_denormal(True)
    try:
        ours, theirs = gm.multiply(x, x), x * x
    finally:
        torch.set_flush_denormal(False)
    assert ours == x * x != theirs


def test_inside_a_jax_callback(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    x = np.array([1e-20], "f4")

    def squared(y):
        return gm.multiply(np.asarray(y), np.asarray(y)).view("i4")

    call = jax.jit(lambda y: jax.pure_callback(squared, jax.ShapeDtypeStruct((1,), "i4"), y))
    assert call(jax.device_put(x, jax.devices("cpu")[0])) == (x * x).view("i4") != 0


@pytest.mark.parametrize("name", MODES)
def test_python_numbers_go_in_and_come_out_as_usual(name, device):
    numbers, zero = [1e-40, -1e-45, 0.1, -0.7], put(np.zeros((), "f4"), device)
    expected = np.array(numbers, "f4").tolist()
    with mode(name):
        added = [(zero + number).item() for number in numbers]
        listed = gm.asarray(numbers, "float32", device).tolist()
        traced = gm.ufunc(lambda x: (x + 1e-40, x + -0.7))(zero)
    assert added == listed == expected
    assert [x.item() for x in traced] == expected[::3]
