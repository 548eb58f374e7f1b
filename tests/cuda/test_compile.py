"""NVRTC needs no GPU, so every kind of loop is compiled everywhere."""

import pytest

from gumathpy.cuda import compiler
from gumathpy.cuda.elementwise import elementwise
from gumathpy.cuda.launch import Hardware
from gumathpy.dtypes import as_dtype
from gumathpy.expr import trace
from gumathpy.plan.form import IMMEDIATE, Form
from gumathpy.plan.layout import elementwise_layout
from gumathpy.plan.shapes import dense_strides
from gumathpy.typetable import TABLE

HOPPER = Hardware(90, 132, 232448)


def form(dtype, shape, strides=None, misalignment=0, device="cuda:0"):
    dtype = as_dtype(dtype)
    return Form(device, dtype, shape, strides or dense_strides(shape, dtype.itemsize), misalignment)


def launch_for(name, *inputs, row=None):
    row = row or TABLE[name].resolve(tuple(x.dtype for x in inputs))
    shape = inputs[0].shape
    forms = [*inputs, *(form(dtype, shape) for dtype in row.output_types)]
    layout = elementwise_layout(shape, [x.strides_for(len(shape)) for x in forms])
    return elementwise(trace(row.compute, [x.dtype for x in inputs]), forms, layout, HOPPER)


def assert_compiles(launch, architecture=90):
    assert compiler.cubin(launch.code.source(), architecture).startswith(b"\x7fELF")


MATRIX = form("float32", (128, 128))
LOOPS = {
    "contiguous": ("vector, vector, vector; 1 x 4", "add", MATRIX, MATRIX),
    "bytes": ("1 x 16", "add", form("int8", (999,)), form("int8", (999,))),
    "scalar": ("vector, immediate, vector", "add", MATRIX, form("f4", (), device=IMMEDIATE)),
    "row": ("vector, vector, vector", "add", MATRIX, form("f2", (128,))),
    "column": ("vector, repeated, vector", "add", MATRIX, form("f4", (128, 1))),
    "reversed": ("strided, vector", "sin", form("f8", (99,), (-24,))),
    "transposed": ("vector, strided, vector", "add", MATRIX, form("f4", (128, 128), (4, 512))),
    "offset": ("strided, vector", "sin", form("f4", (99,), misalignment=4)),
    "unaligned": ("unaligned", "exp", form("c8", (99,), (9,), misalignment=1)),
    "0-d": ("x 1 elements", "tanh", form("bfloat16", ())),
    "table": ("table", "sin", form("bfloat16", (1 << 24,))),
    "long": ("vector", "add", form("i1", (1 << 17, 1 << 16)), form("i1", (1 << 16,))),
}


@pytest.mark.parametrize("architecture", [75, 90])
@pytest.mark.parametrize("loop", LOOPS)
def test_each_layout_gets_its_loop_and_compiles(loop, architecture, nvrtc):
    description, *call = LOOPS[loop]
    launch = launch_for(*call)
    assert description in launch.description
    assert ("Index = u64" in launch.code.source()) == (loop == "long")
    assert_compiles(launch, architecture)


@pytest.mark.parametrize("name", sorted(TABLE))
def test_every_function_compiles(name, nvrtc):
    row = TABLE[name].sorted_rows()[-1]
    assert_compiles(launch_for(name, *(form(dtype, (999,)) for dtype in row.input_types), row=row))
