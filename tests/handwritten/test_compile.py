"""Calls are planned as on a GPU, and their kernels compiled, with no GPU at hand."""

import runpy

import pytest

import gumathpy as gm
from gumathpy.backends import _opened
from gumathpy.cuda import compiler
from gumathpy.cuda.device import Gpu
from gumathpy.cuda.launch import Hardware
from gumathpy.dtypes import WEAK_INT, as_dtype
from gumathpy.plan.device import Kernel
from gumathpy.plan.form import IMMEDIATE, Form
from gumathpy.plan.shapes import dense_strides
from gumathpy.ufuncs.elementwise import Options
from tests import processes
from tests.handwritten.kernels import register

NAME = "cuda:99"


class Compiling(Gpu):
    """Keeps the source of each hand-written kernel, and checks the size of its parameter."""

    def __init__(self):
        self.name, self.hardware, self.sources, self.copies = NAME, Hardware(90, 132, 232448), [], 0

    def allocator(self, *form):
        return None

    def elementwise(self, program, forms, layout):
        self.copies += 1
        return Kernel(None, "", str)

    def _bind(self, launch, forms):
        size = 16 * (len(forms) + -(-len(launch.words) // 2))
        source = f'{launch.code.source()}\nstatic_assert(sizeof(Handwritten<K>) == {size}, "");'
        assert compiler.cubin(source, 75 if self.sources else 90).startswith(b"\x7fELF")
        self.sources.append(source)
        return Kernel(None, "", str)


@pytest.fixture
def compiling(nvrtc, monkeypatch):
    monkeypatch.setitem(_opened, NAME, Compiling())
    return _opened[NAME]


def form(dtype, *shape, misalignment=0):
    dtype = as_dtype(dtype)
    return Form(NAME, dtype, shape, dense_strides(shape, dtype.itemsize), misalignment)


def plan(function, *sources):
    function._new_call(sources, [None] * function.nout, Options()).kernel()


THREE = Form(IMMEDIATE, WEAK_INT, (), ())
CALLS = {
    "broadcast": ("gemv", 0, form("f8", 5, 1, 3, 4), form("f8", 6, 4)),
    "16-bit": ("gemv", 3, form("bfloat16", 3, 4), form("bfloat16", 4)),
    "unaligned": ("least", 1, form("f8", 9, 4, misalignment=4)),
    "three core dimensions": ("rotate", 0, form("i2", 3, 4, 2)),
    "scalar": ("times", 0, form("f4", 9), THREE),
    "mask": ("times", 1, form("f8", 9), THREE, form("?", 9)),
    "scalar mask": ("times", 1, form("f8", 9), THREE, THREE),
    "bool": ("same", 0, form("?", 9)),
    "complex": ("same", 2, form("complex32", 9)),
    "long": ("same", 0, form("u1", 1 << 33)),
}


@pytest.mark.parametrize("call", CALLS)
def test_each_kind_of_call_compiles_and_copies_only_what_it_must(call, compiling):
    name, copies, *sources = CALLS[call]
    plan(register(name), *sources)
    (source,) = compiling.sources
    assert compiling.copies == copies
    assert ("Index = u64" in source) == (call == "long")


def test_pdist_compiles(compiling):
    pdist = runpy.run_path(str(processes.ROOT / "examples" / "pdist.py"))["pdist"]
    for dtype in ("float32", "float64"):
        plan(pdist, form(dtype, 9, 5, 3))
    assert len(compiling.sources) == 2


def test_a_users_names_and_macros_do_not_clash_with_ours(compiling):
    source = """
        #define threads 0
        struct K {}; struct Slot {};
        __device__ float add(float a, float b) { return a + b; }
        __device__ void kernel(float x, View<float, 1> y) { y[0] = add(sinf(x), threads); }
        // no final newline"""
    plan(register("same", types="f->f", cuda=source), form("f4", 9))
    assert len(compiling.sources) == 1


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("\nvoid kernel(View<const float, 1> x, View<float, 1> y) { oops; }", r"cuda\(2\).*oops"),
        ("float kernel(View<const float, 1> x, View<float, 1> y) { return 1; }", "returns a value"),
        ("void kernel(View<const float, 1> x, View<float, 1> y) { x[0] = 1; }", "modifiable"),
        ("void kernel(View<const float, 1> x, View<float, 1> y) { y(0, 0) = 1; }", "one index"),
        ("void kernel(View<const double, 1> x, View<float, 1> y) {}", "View<const f.*, 1>"),
    ],
)
def test_a_bad_kernel_gets_an_error_that_names_the_cause(source, words, compiling):
    with pytest.raises(gm.DeviceError, match=words) as caught:
        plan(gm.register("bad", "(n)->(n)", types="f->f", cuda=source), form("f4", 9))
    assert caught.value.__notes__ == ["in bad, for the signature float32 -> float32"]
