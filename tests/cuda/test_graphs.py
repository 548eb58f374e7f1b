"""A plan that comes round again is one CUDA graph, and nobody can tell."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.cuda.graphs import Graphs
from gumathpy.fourier import tables
from tests import floats
from tests.devices import get, put

STEPS = 40


@pytest.fixture
def cupy(gpu):
    return pytest.importorskip("cupy")


@pytest.fixture
def built(monkeypatch):
    made, build = [], Graphs._built
    monkeypatch.setattr(Graphs, "_built", lambda *a: made.append(a[0]) or build(*a))
    gm.plan.cache.forget()
    return made


def step(u, v, rate):
    u[1:-1, 1:-1] += rate * (u[2:, 1:-1] + u[:-2, 1:-1] - 2 * u[1:-1, 1:-1])
    w = np.cumsum(v - v.mean()) / v.size
    return v * 0.5 + np.sin(w).reshape(v.shape) + u / u.max(), abs(w).sum()


def simulate(function, device, rates=(0.1,), seed=0):
    rng = np.random.default_rng(seed)
    u, v, totals = put(rng.random((300, 400)), device), put(rng.random((300, 400)), device), []
    for time in range(STEPS):
        v, total = function(u, v, rates[time % len(rates)])
        totals.append(total.item())
    return np.concatenate([get(u).ravel(), get(v).ravel(), totals])


@pytest.mark.parametrize("wrap", [gm.jit, gm.fusion()], ids=["jit", "fusion"])
@pytest.mark.parametrize("rates", [(0.1,), (0.1, 0.2, 0.3)], ids=["one scalar", "three"])
def test_a_loop_comes_to_run_as_graphs(wrap, rates, built, gpu):
    floats.assert_same(simulate(wrap(step), gpu, rates), simulate(step, "cpu", rates))
    assert built


def test_results_that_are_kept_stay_as_they_were(gpu):
    function, x = gm.jit(lambda x: x - x.sum()), put(np.arange(1e5), gpu)
    kept = {}
    for time in range(STEPS):
        x += 1
        result = function(x)
        if time % 7 == 0:
            kept[time] = result
        del result
    for time, result in kept.items():
        expected = np.arange(1e5) + time + 1
        floats.assert_same(get(result), expected - expected.sum())


def test_no_memory_is_held_between_calls(cupy, built, gpu):
    function, pool = gm.jit(step), cupy.get_default_memory_pool()
    u, v = gm.ones((300, 400), device=gpu), gm.ones((300, 400), device=gpu)
    function(u, v, 0.1)
    used = pool.used_bytes()
    for _ in range(STEPS):
        function(u, v, 0.1)
    assert built
    assert pool.used_bytes() <= used


def test_draws_advance(gpu):
    def noisy(x, rng):
        y = x + rng.random(x.shape)
        return y / y.sum()

    found = []
    for function, device in ((gm.jit(noisy), gpu), (noisy, "cpu")):
        x, rng = gm.ones(100_000, device=device), gm.random.default_rng(0, device)
        found.append(np.array([get(function(x, rng)[:9]) for _ in range(STEPS)]))
    floats.assert_same(*found)


@pytest.mark.parametrize("own_streams", [False, True])
def test_threads_share_a_plan(own_streams, cupy, gpu):
    function = gm.jit(step)

    def work(seed):
        with cupy.cuda.Stream(non_blocking=True) if own_streams else cupy.cuda.Stream.null:
            return simulate(function, gpu, seed=seed)

    with ThreadPoolExecutor(4) as pool:
        for seed, found in enumerate(pool.map(work, range(4))):
            floats.assert_same(found, simulate(step, "cpu", seed=seed))


def test_a_caller_can_still_capture_it(cupy, built, gpu):
    function, x = gm.jit(lambda x: x.__isub__(x.max() - 1)), put(np.arange(1e5), gpu)
    with cupy.cuda.Stream() as stream:
        for _ in range(STEPS):
            function(x)
        assert built
        stream.begin_capture()
        function(x)
        graph = stream.end_capture()
        x *= 3
        graph.launch()
        floats.assert_same(get(x), 3 * (np.arange(1e5) - 99_999) + 1)


def layers(x, w, i):
    for _ in range(3):
        x = np.tanh(x @ w @ w.T / 64) - np.sort(x, 1).mean(0)
    np.add.at(x, i % 9, x[::-1, 1:2] * 0.5)
    return x[:, ::2] @ x[:32].astype(np.float64)


def solved(x, w, i):
    with gm.reproducible():
        return np.linalg.solve(x @ x.T + 9, x)


def repeatedly(function, device):
    """Gives its operands, and its last result."""
    rng, found = np.random.default_rng(0), []
    x, w = (put(rng.random((n, 64), np.float32), device) for n in (200, 64))
    i = put(np.arange(200), device)
    for _ in range(12):
        x += 0.125
        found.append(get(function(x, w, i)))
    assert not np.array_equal(found[-1], found[-2])
    return (x, w, i), found[-1]


@pytest.mark.parametrize(("program", "is_fused"), [(layers, True), (solved, True), (solved, False)])
def test_products_sorts_and_scatters_are_repeated_too(program, is_fused, built, gpu):
    operands, found = repeatedly(gm.jit(program) if is_fused else program, gpu)
    assert built
    gm.plan.cache.forget()
    floats.assert_same(found, get(program(*operands)))


def test_a_transform_finds_its_tables_again(gpu):
    function = gm.jit(lambda x, *_: abs(np.fft.fft(x + 1)))
    with gm.reproducible():
        operands, found = repeatedly(function, gpu)
        tables.twiddles.cache_clear()
        spoilers = [gm.ones(n, np.complex64, device=gpu) for n in range(16, 256)]
        for _ in spoilers[:4]:
            floats.assert_same(get(function(*operands)), found)


def test_a_kernel_that_may_raise_still_does(gpu):
    @gm.ufunc
    def bounded_sum(x, y):
        if x + y > 1e6:
            raise OverflowError("too much")
        return x + y

    function, x = gm.jit(lambda x: bounded_sum.reduce(x - x.min(), 1)), gm.ones((9, 9), device=gpu)
    for _ in range(12):
        assert function(x).tolist() == [0] * 9
    x[3] = 1e6
    with pytest.raises(OverflowError, match="too much"):
        function(x)


def test_another_thread_may_wait_for_the_gpu_meanwhile(cupy, built, gpu):
    with ThreadPoolExecutor(1) as pool:
        found = pool.submit(simulate, gm.jit(step), gpu, (0.1, 0.2, 0.3))
        while not found.done():
            cupy.cuda.Device().synchronize()
    assert built
    floats.assert_same(found.result(), simulate(step, "cpu", (0.1, 0.2, 0.3)))


def test_gemm_may_take_another_path_with_the_same_plan(gpu):
    @gm.jit
    def scaled(a, c, alpha):
        gm.nn.gemm(a * 2, a, c, alpha, 1.0)
        return c + 1

    a = gm.ones((64, 64), device=gpu)
    for alpha in [1.0] * 4 + [0.0] * 8:
        assert set(get(scaled(a, a * 0, alpha)).flat) == {128 * alpha + 1}


def test_a_result_may_be_on_the_host(gpu):
    function = gm.jit(lambda x: (np.sort(x * 2).cumsum(), gm.empty(3, device="cpu")))
    x = gm.ones(99, device=gpu)
    for _ in range(8):
        totals, spare = function(x)
        assert (totals[-1].item(), spare.device) == (198, "cpu")
