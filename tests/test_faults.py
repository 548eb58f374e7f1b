"""Threads, processes, exhausted memory and interruptions: nothing is lost, and nothing hangs."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gumathpy as gm
from tests import floats, processes
from tests.devices import get, put


def test_sixteen_threads_compile_and_call_at_once(device, tmp_path, monkeypatch):
    monkeypatch.setenv("GUMATHPY_CACHE_DIR", str(tmp_path))
    host, start = np.arange(300_000, dtype="int64").reshape(600, 500), threading.Barrier(16)
    functions = [gm.ufunc(lambda x, *, k=k: x * (987_651 + k) ^ k) for k in range(4)]

    def work(number):
        x, function = put(host + number, device), functions[number % 4]
        start.wait()
        for _ in range(10):
            floats.assert_same(get(function(x).sum(0)), function.__wrapped__(host + number).sum(0))

    with ThreadPoolExecutor(16) as pool:
        assert len(list(pool.map(work, range(16)))) == 16


def test_threads_that_take_turns_inside_the_parser_each_get_their_function(tmp_path):
    """A collection may run Python code, and so switch threads, while a syntax tree is made."""
    for number in range(8):
        text = "def clipped(x):\n    return x if x > 0 else 0 * x\n" + f"y = {number} + 1\n" * 500
        (tmp_path / f"module{number}.py").write_text(text)
    script = tmp_path / "script.py"
    script.write_text("""
import gc, sys, time, warnings
from concurrent.futures import ThreadPoolExecutor
import gumathpy as gm

def at_depth(depth, function):
    return at_depth(depth - 1, function) if depth else function(gm.asarray([-1, 2])).tolist()

def work(number):
    time.sleep(number / 100)
    return at_depth(number, functions[number])

def pause(phase, info):
    if (frame := sys._getframe().f_back) and frame.f_code.co_name == "parse":
        time.sleep(0.002)

functions = [gm.ufunc(__import__(f"module{number}").clipped) for number in range(8)]
filters = list(warnings.filters)
gc.callbacks.append(pause)
with ThreadPoolExecutor(8) as pool:
    print(list(pool.map(work, range(8))) == [[0, 2]] * 8, warnings.filters == filters)
""")
    assert processes.python(script).split() == ["True", "True"]


def test_fork_and_spawn_after_use(device, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(f"""
import multiprocessing, threading
import gumathpy as gm

def total(device):
    try:
        return int((gm.arange(2**22, device=device) % 3).sum())
    except gm.DeviceError as error:
        return "spawn" in str(error)

def compile_for_ever():
    for k in range(10**6):
        gm.ufunc(lambda x: x + k)(1.0 * gm.ones(2))

if __name__ == "__main__":
    gm.set_num_threads(3)
    print(total({device!r}))
    threading.Thread(target=compile_for_ever, daemon=True).start()
    for method in ("fork", "spawn"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            print(*pool.map(total, ["cpu", {device!r}]), flush=True)
""")
    total = str(2**22 - 1)
    in_a_fork = total if device == "cpu" else "True"  # CUDA itself does not survive a fork
    assert processes.python(script).split() == [total, total, in_a_fork, total, total]


@pytest.mark.parametrize(
    ("module", "call"),
    [
        ("llvmlite", "gm.asarray([1, 2]) + 1"),
        ("ml_dtypes", "gm.asarray([2, 3], 'bfloat16')"),
        ("gumathpy.numpy.ordering", "np.sort(gm.asarray([3, 2]))"),
    ],
)
def test_fork_while_another_thread_makes_the_first_call(module, call):
    code = f"""
        import os, signal, sys, threading, time
        import numpy as np, gumathpy as gm
        begun = threading.Event()
        def slowly(event, arguments):
            if event == "exec" and {module!r} in sys.modules and not begun.is_set():
                begun.set()
                time.sleep(0.2)
        sys.addaudithook(slowly)
        threading.Thread(target=lambda: {call}).start()
        begun.wait()
        if not os.fork():
            signal.alarm(60)
            os._exit(int(({call}).sum()))
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    assert processes.run(code).split() == ["5"]


def test_llvm_is_used_only_while_a_fork_would_wait(tmp_path):
    code = """
        import gc, llvmlite.binding as llvm, gumathpy as gm
        from gumathpy.forks import fork_lock
        held = set()
        llvm.ffi.register_lock_callback(lambda: held.add(fork_lock._is_owned()), lambda: None)
        x = gm.softmax(gm.ones((9, 99)) + 1).cumsum(1)
        gm.subtract.reduce(x).argmax()
        gc.collect()
        print(held)
    """
    assert processes.run(code, GUMATHPY_CACHE_DIR=tmp_path).split() == ["{True}"]


def test_kernels_load_with_gigabytes_mapped_between_them():
    code = """
        import mmap, numpy as np, gumathpy as gm
        x, held = gm.ones((9, 99)), []
        for name in ("float32", "int8", "float16", "complex64"):
            for function in (np.sum, np.cumsum, np.exp):
                print(int(function(x.astype(name)).real.max()))
                held += [mmap.mmap(-1, size, prot=0) for size in [2**33, *[2**13] * 500]]
    """
    assert processes.run(code).split() == ["891", "891", "2"] * 4


def test_a_result_too_large_for_memory_is_refused_and_the_next_call_works(device):
    x = put(np.ones(1), device)
    with pytest.raises(MemoryError):
        np.broadcast_to(x, (2**30, 2**26)) + 1
    assert (x + 1).tolist() == [2]


def test_a_full_gpu_is_a_memory_error_and_the_next_call_works(gpu):
    import cupy

    x = put(np.ones(1, "uint8"), gpu)
    with pytest.raises(MemoryError, match="Out of memory"):
        np.broadcast_to(x, cupy.cuda.Device().mem_info[1] - 2**20) + 1  # the context has more
    assert (x + 1).tolist() == [2]


def test_a_kernel_that_cannot_allocate_its_buffers_raises_on_any_thread():
    code = """
        import numpy as np, gumathpy as gm
        from gumathpy.cpu import scan
        gm.set_num_threads(2)
        scan._MOST_BLOCKS = 2**45
        for shape in ((9, 9), (2000, 2000)):
            try:
                gm.add.accumulate(np.ones(shape))
            except MemoryError:
                print(gm.add.reduce(np.ones(shape), axis=None))
    """
    assert processes.run(code).split() == ["81.0", "4000000.0"]


@pytest.mark.parametrize(
    "call",
    [
        "gm.power(wide, 1.5, out=out)",
        "gm.logaddexp.accumulate(wide.reshape(-1), out=out.reshape(-1))",
        "gm.hypot.reduce(np.broadcast_to(wide[0], (2**24, 2**12)), axis=None)",
        "gm.arctan2.reduce(np.broadcast_to(wide[0, 0], 2**40))",
        "gm.arctan2.reduce(np.broadcast_to(wide[:3, :1], (3, 2**40)), axis=1)",
    ],
)
def test_ctrl_c_stops_a_long_call_and_leaves_no_thread_writing(call):
    code = f"""
        import os, signal, threading, time
        import numpy as np, gumathpy as gm
        gm.set_num_threads(3)
        wide, out = np.full((2**13, 2**12), 1.5), np.zeros((2**13, 2**12))
        from gumathpy.cpu import threads
        share = threads.share
        def interrupted(*arguments, **keywords):
            threads.share = share
            threading.Timer(0.01, os.kill, (os.getpid(), signal.SIGINT)).start()
            share(*arguments, **keywords)
        threads.share = interrupted
        try:
            {call}
        except KeyboardInterrupt:
            written = np.count_nonzero(out)
            time.sleep(0.1)
            print(written == np.count_nonzero(out) < out.size, gm.add(wide, 1)[-1, -1])
    """
    assert processes.run(code).split() == ["True", "2.5"]


def test_calls_with_changing_shapes_leave_memory_flat(device):
    code = f"""
        import gc, resource, sys, gumathpy as gm
        x = gm.ones(2**17, "float32", device={device!r})
        def used():
            gc.collect()
            pool = sys.modules["cupy"].get_default_memory_pool() if x.device != "cpu" else None
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            return sys.getallocatedblocks(), peak, pool.used_bytes() if pool else 0
        for call in range(100_000):
            part = x[: 1 + call % 20_011]
            part.sum() if call % 10 == 0 else part + part
            if call % 1000 == 0:
                print(*used())
    """
    # The tables of plans fill and are emptied, so it is the peaks that must not grow.
    samples = np.array(processes.run(code).split(), int).reshape(100, 3)
    early, late = samples[:40].max(0), samples[60:].max(0)
    assert (late <= 1.05 * early).all()


def test_each_limit_is_refused():
    names = ", ".join(f"x{i}" for i in range(64))
    with pytest.raises(ValueError, match="1 to 63 operands"):
        gm.ufunc(eval(f"lambda {names}: x0"))
    with pytest.raises(ValueError, match="more than 64 inputs and outputs"):
        gm.ufunc(lambda x: (x,) * 64)(np.ones(1))
    with pytest.raises(ValueError, match="64"):
        gm.ones(1).reshape((1,) * 65)


def test_each_limit_can_be_reached(device):
    names = [f"x{i}" for i in range(63)]
    total = gm.ufunc(eval(f"lambda {', '.join(names)}: {' + '.join(names)}"))
    x = gm.ones((2, 3, *[1] * 61, 4), "int8", device=device)
    floats.assert_same(get(total(*[x] * 63).sum(0)), np.full(x.shape[1:], 126))


@pytest.mark.heavy
def test_arrays_of_more_than_2_to_the_32_elements(device):
    size = 2**32 + 5
    x = gm.zeros(size, "int8", device=device)
    x[[2**31, -2]] = [3, 7]
    x += 1
    assert (int(x.sum()), int(x.argmax()), x[[-2]].tolist()) == (size + 10, size - 2, [8])
    assert np.maximum.accumulate(x, out=x)[-3:].tolist() == [4, 8, 8]
