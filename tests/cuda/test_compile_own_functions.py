"""Users' loops, stores and checks compile with no GPU at hand."""

import pytest

import gumathpy as gm
from examples import mandelbrot, tridiagonal
from gumathpy.cuda.elementwise import elementwise
from gumathpy.cuda.slices import slices
from gumathpy.dtypes import COMPLEX64, FLOAT64, INT64
from gumathpy.expr import trace
from gumathpy.plan.cores import Fit, Placement
from gumathpy.plan.device import Kernel
from gumathpy.plan.layout import elementwise_layout

from .test_compile import HOPPER, assert_compiles, form


@pytest.mark.parametrize(
    ("function", "dtype"),
    [(mandelbrot.escape_time, COMPLEX64), (gm.ufunc(lambda n: (3, 1, 4)[n]), INT64)],
)
def test_an_elementwise_loop_and_a_check_compile(function, dtype, nvrtc):
    program = trace(function._function.resolve((dtype,)).compute, [dtype])
    forms = [form(each, (999,)) for each in (dtype, INT64)]
    layout = elementwise_layout((999,), [each.strides for each in forms])
    assert_compiles(elementwise(program, forms, layout, HOPPER))


@pytest.mark.parametrize("misalignment", [0, 1])
def test_a_walk_along_slices_compiles(misalignment, nvrtc):
    class Compiling:
        coalesces = True

        def slices(self, *arguments):
            assert_compiles(launch := slices(*arguments))
            return Kernel(None, launch.description, None)

    function, forms = tridiagonal.solve_tridiagonal, [form("f8", (99, 80), None, misalignment)] * 5
    placement = Placement.read("", function._cores, None, None, False)
    fit = Fit.of("", function._cores, placement, forms, dict)
    serial = function._function.resolve((FLOAT64,) * 4, sizes=fit.sizes).traced.nodes[-1][0]
    assert serial.bind(fit, Compiling(), forms).loop == "a slice a thread"
