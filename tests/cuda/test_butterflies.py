"""Passes of Fourier transforms fit a GPU and compile, with no GPU at hand."""

import pytest

from gumathpy.cuda import compiler
from gumathpy.cuda.butterflies import butterflies, holds_lines
from gumathpy.cuda.launch import Hardware
from gumathpy.dtypes import COMPLEX64, COMPLEX128
from gumathpy.fourier.complex import Transform
from gumathpy.fourier.planning import scheduled
from gumathpy.interop.operands import new_form
from gumathpy.plan.device import Kernel

HOPPER, TURING = Hardware(90, 132, 232448), Hardware(75, 40, 65536)


class Planner:
    """A GPU that only lists its passes."""

    name = "cuda:0"

    def __init__(self, hardware):
        self.hardware, self.launches = hardware, []

    def holds_lines(self, dtype, length, count, dense):
        return holds_lines(dtype, length, dense, self.hardware)

    def butterflies(self, work, forms):
        self.launches.append(butterflies(work, forms, self.hardware))
        return Kernel(None, "", None)

    def elementwise(self, *_):
        return Kernel(None, "", None)

    def allocator(self, *_):
        return None


def launches(hardware, dtype, shape, axis=1, real=False):
    gpu, n = Planner(hardware), shape[axis]
    x = new_form(gpu.name, dtype.part if real else dtype, shape)
    y = new_form(gpu.name, dtype, (shape[0], n // 2 + 1) if real else shape)
    scheduled(gpu, Transform(n, dtype), real, x, y, axis)
    return gpu.launches


@pytest.mark.parametrize("hardware", [HOPPER, TURING])
@pytest.mark.parametrize("dtype", [COMPLEX64, COMPLEX128])
def test_every_length_fits_shared_memory(hardware, dtype):
    for n in [*(1 << bits for bits in range(31)), 3**7, 3**9, 1000, 3072, 31**2, 31**3, 15000]:
        for shape, axis in (((64, n), 1), ((n, 64), 0)):
            for launch in launches(hardware, dtype, shape, axis):
                assert launch.shared_memory <= hardware.shared_memory
                assert 32 <= launch.threads <= 512


@pytest.mark.parametrize(("bits", "passes"), [(14, 1), (15, 2), (20, 2), (21, 3), (30, 3)])
def test_trips_through_memory(bits, passes):
    assert len(launches(HOPPER, COMPLEX64, (1, 1 << bits))) == passes


@pytest.mark.parametrize(
    "case",
    [(HOPPER, COMPLEX64, (9, 16), 1, True), (TURING, COMPLEX128, (1 << 16, 1 << 16))],
    ids=["mirror", "long"],
)
def test_passes_compile(case, nvrtc):
    for launch in launches(*case):
        assert compiler.cubin(launch.code.source(), case[0].architecture).startswith(b"\x7fELF")
