"""The kernels of the solvers compile, with no GPU at hand."""

import pytest

from gumathpy.cuda import compiler
from gumathpy.cuda.launch import Hardware
from gumathpy.cuda.sweeps import substitution, sweep
from gumathpy.dtypes import COMPLEX128, FLOAT64, INT64
from gumathpy.factorizations import programs
from gumathpy.interop.operands import new_form

HOPPER, TURING = Hardware(90, 132, 232448), Hardware(75, 40, 65536)


def assert_compiles(launch, hardware):
    assert compiler.cubin(launch.code.source(), hardware.architecture).startswith(b"\x7fELF")


@pytest.mark.parametrize(
    ("kind", "dtype", "m", "hardware"),
    [
        (programs.elimination, FLOAT64, 1 << 29, HOPPER),
        (programs.elimination, COMPLEX128, 1000, HOPPER),
        (programs.reflections, FLOAT64, 1000, HOPPER),
        (programs.square_roots, FLOAT64, 4, HOPPER),
        (programs.reflections, COMPLEX128, 1000, TURING),
    ],
)
def test_sweeps_compile(kind, dtype, m, hardware, nvrtc):
    a = new_form("cuda:0", dtype, (m, 4))
    forms = [a, a, new_form(a.device, dtype, (4,)), new_form(a.device, INT64, (m,))]
    assert_compiles(sweep(kind(dtype), forms, hardware), hardware)


@pytest.mark.parametrize("n", [5, 100])
def test_substitution_compiles(n, nvrtc):
    forms = [new_form("cuda:0", COMPLEX128, (3, n, n))] * 3
    assert_compiles(substitution(programs.substitution(COMPLEX128, True, False), forms), HOPPER)
