"""`with gm.fusion():`"""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.graph import pending, small
from gumathpy.plan import cache, planner
from tests import floats, processes
from tests.conftest import USUAL_SMALL
from tests.devices import get, put
from tests.memory import peak_bytes

X = np.linspace(-2, 3, 12, dtype="float32").reshape(3, 4)


def test_a_value_is_computed_when_it_is_needed(device):
    x = put(X, device)
    with gm.fusion():
        y = x * 2
        assert y.sum() > 0
        y += 1
        assert str(y[0, :1]) == "[-3.]"
        assert y[y > 0].shape == (8,)
        with gm.fusion():
            z = y - 1
        floats.assert_same(get(z + 0), X * 2 + 1 - 1)


def test_an_error_is_raised_at_its_line_and_earlier_writes_take_effect(device):
    def failing(x, bad):
        with gm.fusion():
            x += 1
            bad(x)
            x += 1

    index = put(np.array([0, 3]), device)
    for error, bad in ((ValueError, lambda x: x + x.T), (IndexError, lambda x: x[index * 1])):
        x = put(X, device)
        with pytest.raises(error):
            failing(x, bad)
        floats.assert_same(get(x), X + 1)


def test_a_numpy_operand_is_read_as_it_was_at_the_call(device):
    host, one, x = X.copy(), np.array(2, "float32"), put(X, device)
    with gm.fusion():
        y = x + host * 1 + host + one
        host[...] = one[...] = 99
    floats.assert_same(get(y), X + X + X + 2)


def test_wrapped_memory_is_written_though_its_array_is_gone():
    host = np.zeros(4)
    with gm.fusion():
        gm.asarray(host)[1:] += 1
        doubled = gm.asarray(host[::-1]) * 2
    assert (host.tolist(), doubled.tolist()) == ([0, 1, 1, 1], [2, 2, 2, 0])


def test_numpy_operands_alone_still_give_numpys_arrays():
    out = np.empty_like(X)
    with gm.fusion():
        assert type(gm.add(X, 1)) is np.ndarray
        np.add(gm.asarray(X) * 2, 1, out=out)
        floats.assert_same(out, X * 2 + 1)


def test_the_scope_is_one_threads_and_others_see_its_writes(device):
    x, other = put(X, device), ThreadPoolExecutor(1)
    with other, gm.fusion():
        y = x * 2
        other.submit(x.fill, 0).result()
        z = y + 1
        floats.assert_same(other.submit(lambda: get(z + 0)).result(), X * 2 + 1)
        assert other.submit(lambda: (z * 2)._buffer.graph).result() is None


def test_threads_fuse_side_by_side(device):
    x, start = put(X, device), threading.Barrier(4)

    def work(k):
        with gm.fusion():
            y = x + k
            start.wait()
            for _ in range(20):
                y = y + x
        return get(y)

    with ThreadPoolExecutor(4) as pool:
        for k, result in enumerate(pool.map(work, range(4))):
            floats.assert_same(result, sum([X] * 20, X + k))


def test_a_temporary_is_never_written_to_memory():
    x = gm.ones(1 << 20)

    def fused():
        with gm.fusion():
            return ((x * 2 + 1) * (x - 3)).sum()

    assert peak_bytes(fused) < x.nbytes / 10


def test_a_broadcast_temporary_is_never_stored():
    code = """
        import numpy as np, gumathpy as gm
        host = np.random.default_rng(0).random((20_000, 3), "float32")
        p = gm.asarray(host)
        with gm.fusion():
            density = np.exp(-((p[:, None] - p) ** 2).sum(-1)).mean(1)
        first = np.exp(-((p[:9, None] - p) ** 2).sum(-1)).mean(1)
        # Not `ru_maxrss`, which starts from the parent's.
        kilobytes = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
        print(density[:9].tolist() == first.tolist(), kilobytes < 2**20)
    """
    assert processes.run(code).split() == ["True", "True"]


def test_a_long_loop_has_flat_memory_and_finds_its_kernels():
    # In a process of its own: over so long a run, a Dask client's threads would be counted too.
    code = """
        import numpy as np, gumathpy as gm
        from gumathpy import kernel_cache
        from gumathpy.array import shortcuts
        from gumathpy.graph import pending, small
        from tests.memory import peak_bytes
        pending.MOST_NODES, small.SMALL = 100, -1
        shortcuts.install()
        a, expected = gm.arange(9.0) ** 2, np.arange(9.0) ** 2

        def loop(a, steps):
            for _ in range(steps):
                a[1:-1] = 0.5 * (a[:-2] + a[2:])

        fused = gm.fusion()(loop)
        fused(a, 340)
        kernel_cache.key_of = None
        print(peak_bytes(lambda: fused(a, 3400)))
        loop(expected, 340 + 6 * 3400)
        assert a.tobytes() == expected.tobytes()
    """
    assert int(processes.run(code)) < 200_000


def test_arrays_that_only_the_graph_holds_are_let_go(monkeypatch):
    monkeypatch.setattr(pending, "MOST_KEPT_BYTES", 4 << 20)
    block = np.ones(1 << 17)

    def fused():
        total = gm.zeros(block.shape)
        with gm.fusion():
            for _ in range(40):
                total += block
        assert total[0] == 40

    assert peak_bytes(fused) < 12 << 20


def test_an_array_whose_computation_failed_says_so(device):
    x = put(np.ones(1), device)
    results = []
    with pytest.raises(MemoryError), gm.fusion():
        results.append(np.broadcast_to(x, (2**30, 2**26)) + 1)
    with pytest.raises(TypeError, match="has no values"):
        results[0][0, :2] + 1
    assert (x + 1).tolist() == [2]


def test_a_loop_of_small_calls_is_not_planned(monkeypatch):
    def sweep(x):
        y = x * 2
        for i in range(1, 500):
            y[i] += 0.5 * y[i - 1] + x[i]
        return y

    planned, plan_of = [], planner.plan_of
    monkeypatch.setattr(small, "SMALL", USUAL_SMALL)
    monkeypatch.setattr(
        planner, "plan_of", lambda nodes, *rest: planned.extend(nodes) or plan_of(nodes, *rest)
    )
    for size, most in ((500, 0), (USUAL_SMALL + 1000, 150)):
        x = np.linspace(0, 1, size)
        with gm.fusion():
            y = sweep(gm.asarray(x))
        floats.assert_same(get(y), sweep(x))
        assert len(planned) <= most
    assert planned


def test_a_product_of_arrays_that_are_ready_plans_no_graph(monkeypatch):
    monkeypatch.setattr(small, "SMALL", USUAL_SMALL)
    monkeypatch.setattr(planner, "plan_of", None)
    a = gm.ones((400, 300))
    with gm.fusion():
        totals = [(a[:, k] @ a[:, k:] / 2).sum() for k in range(5)]
    assert [float(x) for x in totals] == [200 * (300 - k) for k in range(5)]


def test_a_plain_call_whose_operands_overlap_is_planned_once():
    x = gm.asarray(np.ones((4, 4)))
    cache.forget()
    x += x.T
    known = len(cache.plans)
    x += x.T
    assert len(cache.plans) == known


def test_a_function_with_core_dimensions_is_planned_once(device):
    total = gm.gufunc("(n)->()")(lambda row: (row * row).sum())
    x, known = put(X, device), []
    cache.forget()
    for _ in range(3):
        with gm.fusion():
            y = total(x)
        known.append(len(cache.plans))
    assert known[1] == known[2]
    assert y.shape == (3,)
