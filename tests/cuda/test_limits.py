"""What a GPU, its driver and NVRTC limit: parameters, constants, shared memory and age."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import gumathpy as gm
from gumathpy import backends
from gumathpy.cuda import compiler, driver, launch
from gumathpy.cuda import device as gpus
from tests import floats
from tests.cuda.test_compile import MATRIX, Compiling, assert_compiles, form, launch_for
from tests.devices import get, put


def test_a_parameter_passed_by_pointer_compiles(nvrtc):
    usual = launch_for("add", MATRIX, MATRIX)
    assert_compiles(replace(usual, code=replace(usual.code, by_pointer=True)), 75)


@pytest.mark.parametrize("most", [4096, 32764])
def test_a_large_parameter_needs_no_new_driver(most, gpu, monkeypatch):
    monkeypatch.setattr(backends.get_device(gpu)._runner, "_most_bytes", most)
    names = [f"x{i}" for i in range(40)]
    total = gm.ufunc(eval(f"lambda {', '.join(names)}: {' + '.join(names)}"))
    rng = np.random.default_rng(0)
    hosts = [rng.integers(99, size=rng.integers(1, 3, 20)) for _ in names]
    arrays = [put(host, gpu) for host in hosts]
    for _ in range(2):
        floats.assert_same(get(total(*arrays)), sum(hosts))


def horner(x):
    y = x
    for k in range(40):
        y = y * x + (k + 0.1)
    return y


def test_constants_beyond_the_banks_share_become_literals(device, monkeypatch):
    monkeypatch.setattr(launch, "MOST_CONSTANTS", 8)
    x, function = np.linspace(-1, 1, 99), gm.ufunc(horner)
    floats.assert_same(get(function(put(x, device))), horner(x))


def test_a_module_holds_no_more_constants_than_its_share(nvrtc, monkeypatch):
    monkeypatch.setattr(launch, "MOST_CONSTANTS", 3)
    sine = launch_for("sin", replace(MATRIX, dtype=gm.dtypes.FLOAT64, strides=(1024, 8)))
    assert 0 < sine.code.source().count("__constant__ u64") <= 3
    assert_compiles(sine)


def test_kernels_compile_side_by_side(nvrtc, tmp_path, monkeypatch):
    monkeypatch.setenv("GUMATHPY_CACHE_DIR", str(tmp_path))
    library, both = driver.cupy().cuda.nvrtc, threading.Barrier(2, timeout=60)

    def meeting(*arguments, original=library.compileProgram):
        both.wait()
        original(*arguments)

    monkeypatch.setattr(library, "compileProgram", meeting)
    launches = [launch_for(name, MATRIX) for name in ("sin", "exp") * 2]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(assert_compiles, launches))
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("architecture", "advice"), [(61, '6.1.*device="cpu"'), (990, "99.0.*upgrade NVRTC")]
)
def test_an_unsupported_gpu_is_passed_over_or_refused(architecture, advice, nvrtc, monkeypatch):
    monkeypatch.setattr(driver, "device_count", lambda: 1)
    monkeypatch.setattr(driver, "architecture", lambda index: architecture)
    monkeypatch.setattr(driver.cupy().cuda.runtime, "getDevice", lambda: 0)
    monkeypatch.setattr(backends, "_opened", {"cpu": backends.CPU})
    monkeypatch.setattr(gpus, "_gpu", gpus.Gpu)
    assert (gm.devices(), gm.asarray([1], device="auto").device) == (["cpu"], "cpu")
    with pytest.raises(gm.DeviceError, match=advice):
        gm.asarray([1], device="cuda")


def many(count, method):
    return lambda x: sum(getattr(x * (k + 2), method)() for k in range(count))


@pytest.mark.parametrize(("count", "dtype"), [(25, "float64"), (13, "complex128")])
def test_many_sums_down_columns_fit_shared_memory(count, dtype, nvrtc, monkeypatch):
    monkeypatch.setitem(backends._opened, "cuda:0", gpu := Compiling())
    function = gm.gufunc("(n)->()")(many(count, "sum"))
    options = function._read_options({"axis": 0})
    function._new_call([form(dtype, (200, 64))], [None], options).kernel()
    assert set(gpu.loops) == {"reduce_columns"}


@pytest.mark.parametrize(
    ("signature", "method", "count", "axis"),
    [("(n)->()", "sum", 25, 0), ("(n)->()", "sum", 35, 1), ("(n)->(n)", "cumsum", 18, 1)],
)
def test_many_reductions_of_one_row(signature, method, count, axis, device):
    x, body = np.random.default_rng(0).integers(9, size=(200, 300)) * 1.0, many(count, method)
    result = gm.gufunc(signature)(body)(put(x, device), axis=axis)
    floats.assert_same(get(result), np.apply_along_axis(body, axis, x))


def test_a_function_of_hundreds_of_operands_compiles(nvrtc):
    source = '#include "operands.cuh"\nstatic_assert(field_count<Tuple<{}>> == 300);'
    assert compiler.cubin(source.format(", ".join(["u8"] * 300)), 90).startswith(b"\x7fELF")
