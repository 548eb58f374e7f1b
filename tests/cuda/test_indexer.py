"""Which loops a scatter, a sort or a mask gets on a GPU. NVRTC compiles each."""

import pytest

from gumathpy.dtypes import as_dtype
from gumathpy.typetable import TABLE
from gumathpy.ufuncs import scatter, sorting
from tests.cuda.test_compile import Compiling, form

RADIX = ["count", "running sums", "radix sort"]


@pytest.mark.parametrize(
    ("name", "dtype", "shape", "picks", "loops"),
    [
        ("", "f4", (9,), 40, ["few"]),
        ("", "f4", (999,), 9999, ["clear", "claim", "winners by cell"]),
        ("", "f2", (999_999, 8), 999, ["clear", "claim", "winners by pick"]),
        ("", "c16", (9, 3), 1, ["apart"]),
        ("add", "i8", (99,), 9999, ["add in blocks"]),
        ("add", "i4", (99_999,), 9999, ["add"]),
        ("maximum", "f2", (99,), 9999, ["compare and swap"]),
        ("add", "f4", (99,), 8192, ["sort by counting", "fold runs"]),
        ("add", "f4", (99,), 99_999, [*RADIX, "fold runs"]),
        ("add", "c16", (99, 3), 99_999, [*RADIX, "fold runs"]),
    ],
)
def test_scatters(name, dtype, shape, picks, loops, nvrtc):
    own = as_dtype(dtype)
    work = scatter._assigning(own)
    if name:
        work = scatter._updating(TABLE[name], TABLE[name].resolve((own, own)), own, own)
    forms = form("i8", (picks,)), form(dtype, (picks, *shape[1:])), form(dtype, shape)
    (gpu := Compiling()).indexer().scatter(work, forms)
    assert gpu.loops == loops


@pytest.mark.parametrize(
    ("name", "dtype", "length", "kept", "loops"),
    [
        ("sort", "f4", 4096, 4096, ["bitonic sort"]),
        ("argsort", "f8", 20, 20, ["bitonic sort"]),
        ("top_k", "f4", 9999, 5, ["selection"] * 2),
        ("top_k", "i1", 99_999, 999, RADIX),
    ],
)
def test_sorts(name, dtype, length, kept, loops, nvrtc):
    work = sorting._sorting(name, as_dtype(dtype), 1, "ascending", False).origin
    results = [form(t, (7, kept)) for t in [dtype] * work.values + ["i8"] * work.positions]
    (gpu := Compiling()).indexer().sort(work, [form(dtype, (7, length)), *results])
    assert gpu.loops == loops


def test_masks(nvrtc):
    (gpu := Compiling()).indexer().compress([form("bool", (9, 9)), form("f4", (9, 9), (4, 36))])
    assert gpu.loops == ["count", "running sums", "count"]
