"""Arrays as people really have them."""

import awkward as ak
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import gumathpy as gm
from tests import floats
from tests.devices import get, put

CLEAN = np.arange(1.0, 121.0).reshape(3, 40)


@gm.ufunc
def add(a, b):
    """It has the name of a function for which pandas and Dask have their own."""
    return a + 2 * b


@gm.ufunc
def sum_and_product(a, b):
    return a + b, a * b


def unaligned(folder):
    x = np.zeros(CLEAN.nbytes + 1, np.uint8)[1:].view(np.float64).reshape(CLEAN.shape)
    x[...] = CLEAN
    return x


def field(folder, code="f8"):
    records = np.zeros(CLEAN.shape, [("flag", "u1"), ("value", code), ("name", "S2")])
    records["value"] = CLEAN
    return records["value"]


def mapped(folder, mode="r+"):
    np.save(folder / "x.npy", CLEAN)
    return np.load(folder / "x.npy", mmap_mode=mode)


WRITEABLE = {
    "Fortran order": lambda folder: np.asfortranarray(CLEAN),
    "byte-swapped": lambda folder: CLEAN.astype(">f8"),
    "unaligned": unaligned,
    "field": field,
    "byte-swapped field": lambda folder: field(folder, ">f8"),
    "memory-mapped": mapped,
}
READ_ONLY = {
    "read-only": lambda folder: np.frombuffer(CLEAN.tobytes()).reshape(CLEAN.shape),
    "read-only, byte-swapped": lambda folder: np.broadcast_to(CLEAN.astype(">f8"), CLEAN.shape),
    "read-only map": lambda folder: mapped(folder, "r"),
}
ALL = {"list": lambda folder: CLEAN.tolist(), **WRITEABLE, **READ_ONLY}

EXACT = [
    lambda lib, x: lib.sqrt(x),
    lambda lib, x: lib.add.reduce(x, 1),
    lambda lib, x: lib.add.accumulate(x, 0),
    lambda lib, x: lib.add.reduceat(x, [0, 7], 1),
    lambda lib, x: lib.vecdot(x, x),
    lambda lib, x: lib.matmul(x, CLEAN.T),
]


@pytest.mark.parametrize("make", ALL.values(), ids=ALL)
def test_an_input_gives_the_clean_arrays_result(make, device, tmp_path):
    x = make(tmp_path)
    floats.assert_same(get(add(put(CLEAN, device), x)), 3 * CLEAN)
    for call in EXACT:
        floats.assert_same(call(gm, x), call(np, CLEAN))
        floats.assert_same(get(call(gm, gm.asarray(x, device=device))), call(np, CLEAN))


@pytest.mark.parametrize("make", WRITEABLE.values(), ids=WRITEABLE)
def test_an_output_gets_the_clean_arrays_result(make, tmp_path):
    target, expected = make(tmp_path), CLEAN.copy()
    for lib, x in ((gm, target), (np, expected)):
        row = x[0]
        assert lib.negative(x, out=x, where=CLEAN > 50) is x
        assert lib.add.accumulate(x, 1, out=x) is x
        assert lib.add.reduce(x, out=row) is row
        assert lib.divmod(CLEAN[0], 7, out=(None, x[2]))[0].tolist() == list(CLEAN[0] // 7)
        lib.vecdot(CLEAN, CLEAN, out=x[:, 0])
        lib.add.at(x, [1, 1], 10)
    assert target.tolist() == expected.tolist()


@pytest.mark.parametrize("make", READ_ONLY.values(), ids=READ_ONLY)
def test_a_read_only_output_is_refused(make, tmp_path):
    with pytest.raises(ValueError, match="read-only"):
        gm.negative(CLEAN, out=make(tmp_path))


@pytest.mark.parametrize("dtype", ["O", "U3", "S3", "T", "M8[s]", "m8[s]", ">m8[s]", "f4,i4"])
def test_what_holds_no_numbers_is_refused_by_its_dtype(dtype):
    x = np.zeros(3, dtype)
    for call in (gm.asarray, gm.sin, gm.add.reduce, gm.softmax, lambda x: add(1, 2, out=x)):
        with pytest.raises(TypeError, match="not supported") as caught:
            call(x)
        assert str(x.dtype) in str(caught.value)


def test_a_traced_function_keeps_masks():
    a = np.ma.array([1.0, 2.0, 3.0], mask=[True, False, False])
    b = np.ma.array([4.0, 5.0, 6.0], mask=[False, False, True])
    for _ in range(2):
        assert add(a, b).tolist() == [None, 12, None]
        assert [y.tolist() for y in sum_and_product(a, 2)] == [[None, 4, 5], [None, 4, 6]]
    assert add.outer(a, [0, 1]).tolist() == [[None, None], [2, 4], [3, 5]]


@pytest.mark.parametrize(
    "call",
    [
        gm.add.reduce,
        gm.add.accumulate,
        gm.logsumexp,
        lambda x: gm.add.reduceat(x, [0]),
        lambda x: gm.add.at(np.zeros(2), [0, 1], x),
    ],
)
def test_what_combines_elements_refuses_a_mask(call):
    with pytest.raises(TypeError, match=r"no mask.*filled\(\)"):
        call(np.ma.array([1.0, 2.0], mask=[True, False]))


CONTAINERS = {
    "Series": (lambda: pd.Series([1.0, 4.0], ["a", "b"], name="x"), pd.testing.assert_series_equal),
    "nullable": (lambda: pd.Series([4.0, None], dtype="Float64"), pd.testing.assert_series_equal),
    "DataFrame": (lambda: pd.DataFrame({"a": [1.0], "b": [9.0]}), pd.testing.assert_frame_equal),
    "Index": (lambda: pd.Index([1.0, 4.0]), pd.testing.assert_index_equal),
    "DataArray": (lambda: xr.DataArray([1.0, 4.0], {"t": [7, 8]}), xr.testing.assert_identical),
    "Dataset": (lambda: xr.Dataset({"a": ("t", [1.0, 4.0])}), xr.testing.assert_identical),
    "Awkward": (lambda: ak.Array([[1.0, None], [], [4.0]]), None),
}


@pytest.mark.parametrize(("make", "check"), CONTAINERS.values(), ids=CONTAINERS)
def test_a_container_keeps_its_type_and_labels(make, check):
    x = make()
    results = gm.sqrt(x), gm.maximum(2, x), add(x, x), *sum_and_product(x, 3)
    expected = np.sqrt(x), np.maximum(2, x), 3 * x, x + 3, x * 3
    for result, truth in zip(results, expected, strict=True):
        assert type(result) is type(x)
        if check:
            check(result, truth)
        else:
            assert (result.type, result.tolist()) == (truth.type, truth.tolist())


def test_xarray_holds_an_array_through_our_functions(device):
    x = xr.DataArray(put(CLEAN, device), dims=("y", "x"))
    floats.assert_same(get(add(x, x.T).data), 3 * CLEAN)
    dots = xr.apply_ufunc(gm.vecdot, x, x, input_core_dims=[["y"], ["y"]])
    floats.assert_same(get(dots.data), (CLEAN * CLEAN).sum(0))
