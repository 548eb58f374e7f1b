"""Compiling and loading survive long programs, many programs, Ctrl-C and a lack of memory."""

import threading

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.cpu import compiler, target
from tests import processes
from tests.float_modes import needs_linux


def test_a_long_chain_compiles_even_for_a_caller_with_a_small_stack():
    code = """
        import threading, numpy as np, gumathpy as gm
        def chain(x, y):
            for _ in range(60_000):
                x = x + y
            return x
        work = lambda: print(*gm.ufunc(chain)(np.arange(2.0), np.arange(2.0) + 1), flush=True)
        threading.stack_size(512 << 10)
        threading.Thread(target=work).start()
    """
    assert processes.run(code).split() == ["60000.0", "120001.0"]


@needs_linux
def test_a_kernel_is_unloaded_once_nothing_can_call_it():
    code = """
        import numpy as np
        from gumathpy.cpu import compiler, launcher
        from gumathpy.cpu.ir import Builder
        from gumathpy.plan.form import Form
        from gumathpy.dtypes import INT64
        out, form = np.zeros(1, "int64"), Form("cpu", INT64, (1,), (8,))
        def storing(number):
            builder = Builder(*launcher.PARAMETERS)
            builder.arguments[0][0].store("i64", number)
            code = compiler.load(builder.finish())
            return launcher.bind(code, [form], [], units=1, nanoseconds=1)
        kept, counts = storing(-1), []
        for number in range(60):
            storing(number)(out)
            counts.append(len(open("/proc/self/maps").readlines()))
        last = int(out[0])
        kept(out)
        print(last, out[0], max(counts[30:]) - max(counts[:30]) < 15)
    """
    assert processes.run(code).split() == ["59", "-1", "True"]


@pytest.mark.parametrize("ending", ["print(gm.exp(x)[0])", "print(1.0)"])
def test_ctrl_c_ends_the_wait_for_a_compile(ending, tmp_path):
    code = f"""
        import os, signal, threading, numpy as np, gumathpy as gm
        from gumathpy.cpu import compiler
        x, emit, caught = np.zeros(1), compiler._emit, threading.Event()
        def interrupted(*arguments):
            compiler._emit = emit
            os.kill(os.getpid(), signal.SIGINT)
            caught.wait()
            return emit(*arguments)
        compiler._emit = interrupted
        try:
            gm.exp(x)
        except KeyboardInterrupt:
            caught.set()
            {ending}
    """
    assert processes.run(code, GUMATHPY_CACHE_DIR=tmp_path).split() == ["1.0"]


@needs_linux
@pytest.mark.parametrize("spare", [2 << 20, 100 << 20])
def test_no_memory_for_a_compile_is_a_memory_error(spare, tmp_path):
    # Under the lock, a compile starts no thread. The stack of one that has ended may be unmapped
    # at any later time, which would add 64 MiB to what is spare.
    code = f"""
        import mmap, resource, numpy as np, gumathpy as gm
        from gumathpy.forks import fork_lock
        with fork_lock:
            x = gm.negative(np.zeros(1))
        used = int(open("/proc/self/statm").read().split()[0]) * mmap.PAGESIZE
        resource.setrlimit(resource.RLIMIT_AS, (used + {spare}, -1))
        try:
            gm.exp(x)
        except MemoryError:
            resource.setrlimit(resource.RLIMIT_AS, (-1, -1))
            print(gm.exp(x)[0])
    """
    assert processes.run(code, GUMATHPY_CACHE_DIR=tmp_path).split() == ["1.0"]


def test_different_kernels_compile_side_by_side_and_equal_ones_once(tmp_path, monkeypatch):
    monkeypatch.setenv("GUMATHPY_CACHE_DIR", str(tmp_path))
    gm.negative(np.ones(1))
    both, emit = threading.Barrier(2, timeout=60), compiler.llvm.ffi.lib
    emit, results, compiles = emit.LLVMPY_TargetMachineEmitToMemory, {}, []

    def meeting(*arguments, original=emit._cfn):
        compiles.append(both.wait())
        return original(*arguments)

    def work(number):
        results[number] = gm.ufunc(lambda x: x + (771_001 + number % 2))(np.zeros(1))[0]

    monkeypatch.setattr(emit, "_cfn", meeting)
    threads = [threading.Thread(target=work, args=(number,)) for number in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == {number: 771_001 + number % 2 for number in range(6)}
    assert len(compiles) == 2


@pytest.mark.parametrize(
    ("triple", "advice"),
    [("x86_64-pc-windows-msvc", "Windows.*WSL"), ("powerpc64le-unknown-linux-gnu", "powerpc64le")],
)
def test_other_systems_are_refused_by_name(triple, advice, monkeypatch):
    monkeypatch.setattr(target.llvm, "get_process_triple", lambda: triple)
    with pytest.raises(gm.DeviceError, match=advice):
        target.host.__wrapped__()


def test_wide_integers_round_once_on_a_processor_with_no_instruction_for_it():
    code = """
        import numpy as np, gumathpy as gm
        near = [(1 << n) + k for n in range(64) for k in (-1, 0, 1, 3 << max(n - 53, 0))]
        bits = np.array([*near, *(2**64 - n for n in near if n)], "uint64")
        for x in (bits, bits.view("int64")):
            exact = np.array([float(n) for n in x.tolist()])
            print(gm.asarray(x).astype("float64").to_numpy().tobytes() == exact.tobytes())
    """
    printed = processes.run(code, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="")
    assert printed.split() == ["True", "True"]


def test_a_transforms_kernel_keeps_its_stages_loaded():
    """Nothing else need hold their programs: of two threads' at once, only one is cached."""
    script = """
import gc, numpy as np, gumathpy as gm
from gumathpy.cpu import compiler
with gm.reproducible():
    x = gm.arange(24.0)
    first = np.fft.fft(x).tobytes()
    compiler._by_owner.clear()
    gc.collect()
    gm.sinh(x)  # a load frees the kernels that nothing holds
    print(np.fft.fft(x).tobytes() == first)
"""
    assert processes.python("-c", script).split() == ["True"]
