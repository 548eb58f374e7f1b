"""Order between streams, and CUDA graphs. A slow kernel stands first, so that a race is lost."""

import threading
from types import SimpleNamespace

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.interop import dlpack
from tests.devices import get, put
from tests.interop.producers import Producer

SIZE = 100_000
CYCLES = 100_000_000
"""About 50 ms."""
STALL = """
extern "C" __global__ void stall(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
}
"""

with_pytorch = pytest.mark.parametrize("device", ["cuda"], indirect=True)


@pytest.fixture(scope="module")
def cupy(gpu):
    import cupy

    return cupy


@pytest.fixture(scope="module")
def stall(cupy):
    """Holds up CuPy's current stream."""
    kernel = cupy.RawKernel(STALL, "stall")
    kernel((1,), (1,), (np.int64(1),))
    return lambda: kernel((1,), (1,), (np.int64(CYCLES),))


@pytest.fixture
def zeros(cupy, gpu):
    """Zeros that are ready, with the kernels loaded: to load one may wait for every stream."""
    x = put(np.zeros(SIZE, np.float32), gpu)
    x += 0
    x + 0
    cupy.cuda.Device().synchronize()
    return x


@pytest.fixture
def tensor(torch, zeros):
    """The same for PyTorch."""
    x = torch.zeros(SIZE, device=zeros.device)
    torch.cuda._sleep(1)
    x.add_(x.add(0)).add_(7)
    gm.add(x, 0)
    torch.cuda.synchronize()
    return x


def only(x):
    """The one value that `x` holds, once every stream has finished."""
    import cupy

    cupy.cuda.Device().synchronize()
    (value,) = np.unique(get(gm.asarray(x)))
    return value


def test_a_consumers_stream_waits_for_ours(cupy, stall, zeros):
    ours, theirs = (cupy.cuda.Stream(non_blocking=True) for _ in range(2))
    out = zeros + 0
    cupy.cuda.Device().synchronize()
    with ours:
        stall()
        zeros += 1
        capsule = zeros.__dlpack__(stream=theirs.ptr)
    with theirs:
        gm.add(cupy.from_dlpack(capsule), 0, out=out)
    assert only(out) == 1


@pytest.mark.parametrize("protocol", ["DLPack", "interface"])
def test_our_stream_waits_for_a_producers(protocol, cupy, stall, zeros):
    ours, theirs = (cupy.cuda.Stream(non_blocking=True) for _ in range(2))

    class OnItsStream(Producer):
        def __dlpack__(self, **options):
            with theirs:
                return self.array.__dlpack__(**options)

    with theirs:
        stall()
        zeros += 1
        described = SimpleNamespace(
            __cuda_array_interface__=zeros.unwrap().__cuda_array_interface__
        )
    with ours:
        result = gm.add(OnItsStream(zeros.unwrap()) if protocol == "DLPack" else described, 0)
    assert only(result) == 1


def test_a_producer_cannot_reuse_memory_that_we_have_yet_to_read(cupy, stall, zeros):
    ours, theirs = (cupy.cuda.Stream(non_blocking=True) for _ in range(2))
    with theirs:
        producer = Producer((zeros + 1).unwrap())
        spare = zeros + 0
        del spare
    out = zeros + 0
    cupy.cuda.Device().synchronize()
    with ours:
        stall()
        gm.add(producer, 0, out=out)
        del producer
    with theirs:
        successor = zeros + 2
    assert (only(out), only(successor)) == (1, 2)


@with_pytorch
def test_a_call_on_tensors_is_one_of_pytorchs(torch, tensor, cupy):
    chosen = cupy.cuda.Stream().use()
    try:
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(CYCLES)
            result = gm.add(tensor.add_(1), 1).add_(1)
            assert not torch.cuda.current_stream().query()
        assert result.untyped_storage().resizable()  # so it is from PyTorch's allocator
        assert cupy.cuda.get_current_stream() is chosen
    finally:
        cupy.cuda.Stream.null.use()
    assert only(result) == 10


@with_pytorch
@pytest.mark.parametrize("unwrapped", [False, True])
def test_a_mixed_call_is_in_order_on_both_streams(unwrapped, torch, tensor, cupy, stall, zeros):
    gm.add(zeros, tensor)
    with cupy.cuda.Stream(non_blocking=True), torch.cuda.stream(torch.cuda.Stream()):
        if unwrapped:
            stall()
        else:
            torch.cuda._sleep(CYCLES)
        zeros += 1
        result = gm.add(zeros.unwrap() if unwrapped else zeros, tensor.add_(1))
        zeros += 100
        tensor.add_(100)
    assert only(result) == 9


@with_pytorch
def test_a_wrapped_tensor_is_ready_and_is_not_reused_early(torch, tensor, cupy, stall, zeros):
    with cupy.cuda.Stream(non_blocking=True), torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(CYCLES)
        x = gm.asarray(tensor.add(1))
        stall()
        gm.add(x, 0, out=zeros)
        del x
        successor = tensor.add(2)
    assert (only(zeros), only(successor)) == (8, 9)


@with_pytorch
def test_a_lent_array_is_ready_and_is_not_reused_early(torch, tensor, cupy, stall, zeros):
    with cupy.cuda.Stream(non_blocking=True), torch.cuda.stream(torch.cuda.Stream()):
        stall()
        lent = torch.from_dlpack(zeros + 1)
        torch.cuda._sleep(CYCLES)
        tensor.add_(lent)
        del lent
        successor = zeros + 2
    assert (only(tensor), only(successor)) == (8, 2)


@with_pytorch
def test_a_wrapped_tensor_is_not_reused_while_a_side_stream_reads_it(
    torch, tensor, cupy, stall, zeros
):
    x, side = gm.asarray(tensor.add(1)), cupy.cuda.Stream(non_blocking=True)
    address = x.unwrap().data.ptr
    torch.cuda.synchronize()
    with side:
        stall()
        gm.add(x, 0, out=zeros)
    del x
    successor = tensor.add(2)
    assert (successor.data_ptr(), side.done) == (address, False)
    assert (only(zeros), only(successor)) == (8, 9)


@with_pytorch
def test_a_lent_array_is_not_reused_while_pytorchs_side_stream_reads_it(torch, tensor, zeros):
    lent, side = torch.from_dlpack(zeros + 1), torch.cuda.Stream()
    address = lent.data_ptr()
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        torch.cuda._sleep(CYCLES)
        tensor.add_(lent)
    del lent
    successor = zeros + 2
    assert (successor.unwrap().data.ptr, side.query()) == (address, False)
    assert (only(tensor), only(successor)) == (8, 2)


@pytest.mark.parametrize("old_driver", [False, True])
def test_a_lent_array_is_not_reused_while_cupys_side_stream_reads_it(
    old_driver, cupy, stall, zeros, monkeypatch
):
    if old_driver:
        monkeypatch.setattr("gumathpy.cuda.driver.version", lambda: 12000)
    lent, side = [cupy.from_dlpack(zeros + 1)], cupy.cuda.Stream(non_blocking=True)
    source, out = zeros + 0, zeros.unwrap()
    cupy.cuda.Device().synchronize()
    with side:
        stall()
        out[...] = lent[0]
    dropping = threading.Thread(target=lent.clear)
    dropping.start()
    dropping.join()
    successor = source + 2
    assert (only(out), only(successor)) == (1, 2)


def test_a_loan_may_end_during_a_capture(cupy, zeros):
    with cupy.cuda.Stream(non_blocking=True) as stream:
        lent = cupy.from_dlpack(zeros + 1)
        gm.add(lent, 0, out=zeros)
        stream.begin_capture()
        try:
            gm.add(lent, 5, out=zeros)
            del lent
        finally:
            graph = stream.end_capture()
        graph.launch()
    assert only(zeros) == 6


def test_managed_memory_is_exported_on_the_device_that_it_reports(cupy):
    with cupy.cuda.using_allocator(cupy.cuda.malloc_managed):
        x = gm.asarray(cupy.arange(3.0))
    capsule = x.__dlpack__(max_version=(1, 0))
    exported, _ = dlpack._opened(capsule)
    assert (exported.device_type, exported.device_id) == x.__dlpack_device__()
    assert cupy.from_dlpack(x).tolist() == gm.asarray(Producer(x.unwrap())).tolist() == [0, 1, 2]


@gm.gufunc("(n)->(n)")
def centred(x):
    return x - x.max()


def work(lib, x, out):
    """Exact on small whole numbers. The long axis takes several passes, with temporaries."""
    lib.multiply(x, np.float32(2), out=out)
    y = lib.add(out, 1)
    rows = centred(y) if lib is gm else y - y.max(-1, keepdims=True)
    return out, lib.add.reduce(y, None), lib.add.accumulate(y, 1), lib.vecdot(x, y), rows


DATA = np.random.default_rng(0).integers(0, 3, (2, 3, 70_000)).astype(np.float32)


def test_warm_calls_are_captured_by_cupy(cupy, gpu):
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x, out = put(DATA[0], gpu), put(DATA[0], gpu)
        work(gm, x, out), x.mean(), x.argmax()
        stream.begin_capture()
        try:
            results = *work(gm, x, out), x.mean(), x.argmax()
        finally:
            graph = stream.end_capture()
        x.unwrap().set(DATA[1])
        graph.launch()
        expected = *work(np, DATA[1], np.empty_like(DATA[1])), DATA[1].mean(), DATA[1].argmax()
        for result, truth in zip(results, expected, strict=True):
            np.testing.assert_allclose(get(result), truth, rtol=2e-7)


@with_pytorch
def test_warm_calls_are_captured_by_pytorch(torch, device):
    x, out = torch.tensor(DATA[:1].repeat(2, 0), device=device)
    work(gm, x, out)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = work(gm, x, out)
    x.copy_(torch.from_numpy(DATA[1]))
    graph.replay()
    for result, truth in zip(results, work(np, DATA[1], np.empty_like(DATA[1])), strict=True):
        np.testing.assert_array_equal(result.cpu().numpy(), truth)
