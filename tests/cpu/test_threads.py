import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gumathpy as gm
from tests import floats, processes
from tests.devices import get, put


@pytest.fixture
def threads():
    before = gm.get_num_threads()
    yield gm.set_num_threads
    gm.set_num_threads(before)


def test_results_do_not_depend_on_the_thread_count(threads):
    x = np.random.default_rng(0).uniform(-9, 9, (1501, 1003)).astype("f4")
    for count in (1, 2, 7):
        threads(count)
        floats.assert_same(gm.multiply(x, x[::-1]), x * x[::-1])
        floats.assert_same(gm.add(x[:1003], x[:1003].T), x[:1003] + x[:1003].T)


def test_many_callers_compile_and_run_at_once(threads, device):
    threads(3)

    def work(seed):
        dtype = floats.INTEGERS[seed % 8]
        x = np.random.default_rng(seed).integers(100, size=2_000_000).astype(dtype)
        floats.assert_same(get(put(x, device)[::-1] * seed), x[::-1] * seed)

    with ThreadPoolExecutor(16) as pool:
        assert len(list(pool.map(work, range(32)))) == 32


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_gets_threads_of_its_own():
    code = """
        import os, threading, numpy as np, gumathpy as gm
        x = np.linspace(0, 1, 3_000_000)
        before = gm.exp(x)
        if os.fork() == 0:
            same = (gm.exp(x) == before).all() and (gm.negative(x) == -x).all()
            os._exit(0 if same and threading.active_count() == 2 else 1)
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    assert processes.run(code, GUMATHPY_NUM_THREADS=2) == "0\n"


def test_a_bad_thread_count_is_refused():
    with pytest.raises(ValueError, match="positive"):
        gm.set_num_threads(0)
    code = "import gumathpy; gumathpy.get_num_threads()"
    assert "GUMATHPY_NUM_THREADS" in processes.run(code, status=1, GUMATHPY_NUM_THREADS="many")


def test_kernels_run_on_a_small_stack():
    code = """
        import threading, numpy as np, gumathpy as gm
        x = gm.asarray(np.ones((300, 600), "complex128"))
        work = lambda: print(complex(x.cumsum(0).sum(0)[0]))
        work()
        threading.stack_size(128 << 10)
        threading.Thread(target=work).start()
    """
    assert processes.run(code).split() == ["(45150+0j)"] * 2
