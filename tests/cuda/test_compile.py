"""NVRTC needs no GPU, so every kind of loop is compiled everywhere."""

from dataclasses import replace

import pytest

import gumathpy as gm
from gumathpy.backends import _opened
from gumathpy.cuda import compiler, driver
from gumathpy.cuda.device import Gpu
from gumathpy.cuda.elementwise import elementwise
from gumathpy.cuda.launch import Hardware
from gumathpy.dtypes import FLOAT16, FLOAT32, INT32, INT64, as_dtype
from gumathpy.expr import trace
from gumathpy.maths import reducers, statistics
from gumathpy.plan import passes
from gumathpy.plan.device import Kernel
from gumathpy.plan.form import IMMEDIATE, Form
from gumathpy.plan.layout import Axis, Layout, elementwise_layout
from gumathpy.plan.reduction import Pieces, reduction_layout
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
    "transposed": ("tiles of 64 x 64", "add", MATRIX, form("f4", (128, 128), (4, 512))),
    "transposed bytes": (
        "tiles",
        "where",
        *(form(t, (128, 128), (n, 128 * n)) for t, n in (("bool", 1), ("i2", 2), ("i1", 1))),
    ),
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


def test_a_kernel_compiles_for_sm_75_and_every_later_architecture(nvrtc):
    launch = launch_for("maximum", form("bfloat16", (999,)), form("float16", (999,)))
    known = [number for number in driver.cupy().cuda.nvrtc.getSupportedArchs() if number >= 75]
    assert known[0] == 75
    assert known[-1] >= 90
    for architecture in known:
        assert_compiles(launch, architecture)


@pytest.mark.parametrize("name", sorted(TABLE))
def test_every_function_compiles(name, nvrtc):
    row = TABLE[name].sorted_signatures()[-1]
    assert_compiles(launch_for(name, *(form(dtype, (999,)) for dtype in row.input_types), row=row))


@pytest.mark.parametrize("name", ["expi", "hurwitz_zeta"])
def test_special_functions_with_nested_branches_and_loops_compile(name, nvrtc):
    row = getattr(gm.special, name).signatures[-1]
    assert_compiles(launch_for(name, *(form(dtype, (999,)) for dtype in row.input_types), row=row))


def test_a_value_with_2_to_the_60_paths_from_the_input_compiles(nvrtc):
    def body(x):
        for _ in range(60):
            x = x * x + x
        return gm.sin(x)

    assert_compiles(launch_for("", form("f8", (999,)), row=gm.ufunc(body).resolve("float64")))


class Compiling(Gpu):
    """Plans as a GPU does, and compiles each kernel in place of loading it."""

    def __init__(self):
        self.name, self.hardware, self.loops = "cuda:0", HOPPER, []

    def allocator(self, *form):
        return None

    def repeating(self, run, allocators):
        return run

    def _bind(self, launch, forms):
        assert_compiles(launch, 75 if self.loops else 90)
        self.loops.append(launch.description.split(";")[0])
        return Kernel(None, launch.description, None)


ADD = TABLE["add"].resolve((FLOAT16, FLOAT16))
SUM = reducers.reducer(TABLE["add"], ADD, FLOAT16, FLOAT16)
ARGMAX = statistics.position(FLOAT16, INT32, INT64, greatest=True, skips_nan=False)


def along(shape, axis, target, *, keeps_axis=False):
    source = form("float16", shape)
    result = form(target, shape if keeps_axis else (*shape[:axis], 1, *shape[axis + 1 :]))
    forms = [source, result]
    return forms, reduction_layout(shape, [x.strides_for(len(shape)) for x in forms], [axis])


@pytest.mark.parametrize(
    ("shape", "axis", "loops"),
    [
        ((1 << 24,), 0, ["reduce_rows"] * 2),
        ((9999, 5), 1, ["reduce_rows"]),
        ((9999, 32), 0, ["reduce_columns"] * 2),
        ((64, 7, 3), 1, ["reduce_columns"]),
    ],
)
def test_each_shape_of_reduction_gets_its_loops_and_compiles(shape, axis, loops, nvrtc):
    gpu = Compiling()
    passes.reduction(gpu, ARGMAX, *along(shape, axis, "int64"))
    assert gpu.loops == loops


@pytest.mark.parametrize(
    ("shape", "axis", "first", "last"),
    [
        ((100_001,), 0, "reduce_rows", "scan_rows"),
        ((9999, 32), 1, "scan_rows", "scan_rows"),
        ((300, 32), 0, "reduce_columns", "scan_columns"),
    ],
)
def test_each_shape_of_scan_gets_its_loops_and_compiles(shape, axis, first, last, nvrtc):
    gpu = Compiling()
    passes.scan(gpu, SUM, *along(shape, axis, "float16", keeps_axis=True))
    assert (gpu.loops[0], gpu.loops[-1]) == (first, last)


@pytest.mark.parametrize("axis", [0, 1])
def test_a_reduction_of_a_broadcast_array_is_planned(axis, nvrtc):
    forms = [form("float16", (9000, 9000), (0, 0)), along((9000, 9000), axis, "float32")[0][1]]
    layout = reduction_layout((9000, 9000), [x.strides_for(2) for x in forms], [axis])
    gpu = Compiling()
    passes.reduction(gpu, reducers.reducer(TABLE["add"], ADD, FLOAT16, FLOAT32), forms, layout)
    assert gpu.loops == ["reduce_rows"] * 2


def test_a_reduction_of_a_small_array_broadcast_far_takes_tiles_and_compiles(nvrtc):
    forms = [form("float16", (9000, 999), (0, 2)), along((9000, 999), 1, "int64")[0][1]]
    layout = reduction_layout((9000, 999), [x.strides_for(2) for x in forms], [1])
    passes.reduction(gpu := Compiling(), ARGMAX, forms, layout)
    assert gpu.loops == ["all pairs", "reduce_rows"]


@pytest.mark.parametrize("architecture", [75, 90])
def test_shifted_views_of_one_array_take_patches_and_compile(architecture, nvrtc):
    offsets = (4, 4096, 4104, 8196)
    forms = [form("float32", (1000, 1000), (4096, 4), offset % 16) for offset in (*offsets, 0)]
    layout = elementwise_layout((1000, 1000), [x.strides for x in forms[:4]] + [(4000, 4)])
    layout = replace(layout, arrays=(*(("in", offset) for offset in offsets), ("out", 0)))
    program = trace(lambda a, b, c, d: [(a + b) / (c + d)], [FLOAT32] * 4)
    launch = elementwise(program, forms, layout, HOPPER)
    assert launch.description.startswith("a patch")
    assert_compiles(launch, architecture)


def test_a_patch_takes_long_offsets_if_only_its_shifts_pass_32_bits():
    shape, pitch = (31, 1 << 24), 4 << 24
    forms, program = [form("float32", shape)] * 4, trace(lambda a, b, c: [a + b + c], [FLOAT32] * 3)
    layout = Layout(
        (Axis(31, (pitch,) * 4), Axis(1 << 24, (4,) * 4)),
        (0,) * 4,
        ((0, 0), (0, pitch), (0, 2 * pitch), (1, 0)),
    )
    launch = elementwise(program, forms, layout, HOPPER)
    assert launch.description.startswith("a patch")
    assert "using Offset = i64;" in launch.code.source()


@pytest.mark.parametrize(
    ("shape", "axis", "loops"),
    [
        ((9999, 5), 1, ["rows in registers"]),
        ((99, 8192), 1, ["rows in registers"]),
        ((10, 9999), 0, ["rows in registers"]),
        ((2, 50257), 1, ["rows in registers"]),
        ((2, 1 << 18), 1, [*["reduce_rows"] * 4, "vector, repeated, repeated, vector"]),
    ],
)
def test_each_shape_of_gufunc_gets_its_loops_and_compiles(shape, axis, loops, nvrtc, monkeypatch):
    monkeypatch.setitem(_opened, "cuda:0", gpu := Compiling())
    options = gm.softmax._read_options({"axis": axis})
    gm.softmax._new_call([form("bfloat16", shape)], [None], options).kernel()
    assert sorted(gpu.loops) == loops  # they compile side by side


def test_folds_and_listed_pieces_compile(nvrtc):
    gpu, (forms, layout) = Compiling(), along((50, 40), 0, "float16")
    pieces = Pieces(3, 32, (0, 80), listed=True)
    gpu.indexer().segments(SUM, forms, layout, pieces)
    for scans in (False, True):
        gpu.fold(reducers.left_fold(ADD, FLOAT16, FLOAT16), forms, layout, pieces, scans=scans)
    assert gpu.loops == ["segments", "fold", "fold"]
