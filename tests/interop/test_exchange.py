"""Memory shared with other libraries, by DLPack and the array interfaces."""

import gc
import weakref
from types import SimpleNamespace

import numpy as np
import pytest

import gumathpy as gm
from tests import floats, samples
from tests.devices import get, put
from tests.interop.producers import OldProducer, Producer

GRID = np.arange(12, dtype=np.float32).reshape(3, 4)
VIEWS = {
    "whole": lambda x: x,
    "transposed": lambda x: x.T,
    "stepped": lambda x: x[1:, 1::2],
    "reversed": lambda x: x[::-1, ::-2],
    "0-d": lambda x: x[1, 2, ...],
    "empty": lambda x: x[:0],
}


@pytest.mark.parametrize("name", floats.ALL)
def test_every_dtype_goes_out_and_comes_back_in_the_same_memory(name, device):
    host = samples.ordinary(np.random.default_rng(0), name, (3, 4), 1, 9)
    x = put(host, device)
    back = gm.asarray(Producer(x.T))
    assert back.device == device
    floats.assert_same(get(back), host.T)
    back[1] = 0
    host.view(np.uint8).reshape(3, 4, -1)[:, 1] = 0
    floats.assert_same(get(x), host)


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_a_call_on_any_producer_gives_an_array(view, device):
    producer = Producer(view(put(GRID, device)))
    for _ in range(2):
        floats.assert_same(get(gm.negative(producer)), -view(GRID))
    floats.assert_same(get(gm.add.reduce(producer, None)), view(GRID).sum())
    floats.assert_same(get(gm.add.outer(producer, GRID[0])), np.add.outer(view(GRID), GRID[0]))


def test_a_producer_can_be_the_output(device):
    x = put(GRID, device)
    out = Producer(x)
    for _ in range(2):
        assert gm.add(out, 1, out=out) is out
    floats.assert_same(get(x), GRID + 2)


def test_borrowed_memory_lasts_as_long_as_any_view_and_no_longer():
    host = GRID.copy()
    watch, row = weakref.ref(host), gm.asarray(Producer(host))[1]
    del host
    gc.collect()
    assert watch() is not None
    assert row.tolist() == [4, 5, 6, 7]
    del row
    assert watch() is None


def test_read_only_memory_stays_read_only(device):
    x = put(GRID, device)
    for producer in (OldProducer(x), Producer(gm.asarray(OldProducer(x)))):
        with pytest.raises(ValueError, match="read-only"):
            gm.asarray(producer)[0] = 1
        with pytest.raises(ValueError, match="read-only"):
            gm.negative(x, out=producer)
    with pytest.raises(BufferError, match=r"read-only.*copy\(\)"):
        gm.asarray(OldProducer(x)).__dlpack__()
    floats.assert_same(get(x), GRID)


def test_a_consumer_may_ask_for_a_copy_or_for_the_host(device):
    x = put(GRID, device)
    fetched = np.from_dlpack(x, device="cpu", copy=True)
    floats.assert_same(fetched, GRID)
    fetched[0] = 9
    floats.assert_same(get(x), GRID)
    with pytest.raises(BufferError, match="to_device"):
        x.__dlpack__(dl_device=(2, 99))


def test_another_kind_of_device_is_refused():
    producer = Producer(SimpleNamespace(__dlpack_device__=lambda: (8, 0)))
    with pytest.raises(TypeError, match=r"sin: .*CPUs and CUDA GPUs; this Producer"):
        gm.sin(producer)


def test_the_array_interface_and_the_buffer_protocol_share_memory():
    host = GRID.copy()
    gm.asarray(SimpleNamespace(__array_interface__=host.__array_interface__))[0] = -1
    gm.asarray(memoryview(host))[1] = -2
    assert host[:, 0].tolist() == [-1, -2, 8]


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_the_cuda_array_interface_shares_memory(view, gpu):
    x, expected = put(GRID, gpu), GRID.copy()
    producer = SimpleNamespace(__cuda_array_interface__=view(x).unwrap().__cuda_array_interface__)
    floats.assert_same(get(gm.negative(producer)), -view(GRID))
    gm.asarray(producer)[...] = view(expected)[...] = -1
    floats.assert_same(get(x), expected)


def test_the_cuda_array_interface_can_be_read_only_but_not_unaligned(gpu):
    x = put(GRID, gpu)
    interface, address = x.unwrap().__cuda_array_interface__, x.unwrap().data.ptr
    with pytest.raises(ValueError, match="read-only"):
        gm.asarray(SimpleNamespace(__cuda_array_interface__=interface | {"data": (address, True)}))[
            0
        ] = 1
    shifted = interface | {"data": (address + 1, False), "shape": (2,)}
    with pytest.raises(ValueError, match="aligned to 4 bytes"):
        gm.sin(SimpleNamespace(__cuda_array_interface__=shifted))


@pytest.mark.parametrize("name", ["float32", "bfloat16"])
def test_cupy_shares_memory_both_ways(name, gpu):
    import cupy

    x = put(GRID, gpu).astype(name)[::-1]
    theirs = cupy.from_dlpack(x)
    assert (theirs.data.ptr, theirs.strides) == (x.unwrap().data.ptr, x.strides)
    assert theirs.dtype == floats.dtype(name)
    assert gm.asarray(theirs).unwrap().data.ptr == theirs.data.ptr


def test_numba_shares_memory_both_ways(gpu):
    cuda = pytest.importorskip("numba.cuda")
    if not cuda.is_available():
        pytest.skip("needs Numba with CUDA")
    theirs = cuda.to_device(GRID, stream=cuda.stream())
    x = gm.asarray(theirs)
    x += 1
    floats.assert_same(get(x), GRID + 1)
    floats.assert_same(theirs.copy_to_host(), GRID + 1)
    floats.assert_same(cuda.as_cuda_array(x.unwrap()).copy_to_host(), GRID + 1)


@pytest.mark.parametrize("name", ["float32", "bfloat16"])
def test_jax_shares_memory_and_stays_read_only(name, device, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    if device != "cpu" and jax.default_backend() != "gpu":
        pytest.skip("needs JAX with CUDA")
    host = floats.narrow(GRID.astype(float), name)
    theirs = jax.device_put(host, jax.devices("cpu" if device == "cpu" else "gpu")[0])
    x = gm.asarray(theirs)
    address = x.unwrap().ctypes.data if device == "cpu" else x.unwrap().data.ptr
    assert (x.device, address) == (device, theirs.unsafe_buffer_pointer())
    with pytest.raises(ValueError, match="read-only"):
        x += 1
    doubled = gm.add(theirs, theirs)
    floats.assert_same(get(doubled), floats.narrow(2.0 * GRID.astype(float), name))
    floats.assert_same(np.asarray(jax.dlpack.from_dlpack(doubled)), get(doubled))
