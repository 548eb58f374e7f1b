"""NumPy's reductions by name, as functions and as methods."""

import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gumathpy as gm
from tests import floats, samples
from tests.devices import get, put
from tests.layouts import shapes, strided

METHODS = "sum prod min max any all mean var std argmin argmax cumsum cumprod count_nonzero ptp"
NAN_FORMS = "sum prod min max mean var std argmin argmax cumsum cumprod"
NAMES = [*METHODS.split(), *(f"nan{name}" for name in NAN_FORMS.split())]


def assert_agrees(name, a, x, **keywords):
    """Same dtype and shape as NumPy, and its values to rounding; or its exception."""
    function = getattr(np, name)
    with warnings.catch_warnings(action="ignore"):
        try:
            expected = np.asarray(function(a, **keywords))
        except (TypeError, ValueError) as error:
            with pytest.raises(type(error)):
                function(x, **keywords)
            return
        truth = function(floats.widen(a), **keywords)
    result = get(function(x, **keywords))
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
    if result.dtype.kind in "biu":
        np.testing.assert_array_equal(result, expected)
    else:
        tolerance = 64 * np.finfo(result.dtype).eps if result.itemsize > 2 else 2**-10
        np.testing.assert_allclose(result, truth, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("dtype", ["bool", "uint8", "float16", "complex64"])
@pytest.mark.parametrize("name", NAMES)
def test_each_kind_of_dtype_agrees_with_numpy(name, dtype, device):
    a = samples.ordinary(np.random.default_rng(0), dtype, (9, 7), 0, 2)
    if dtype in ("float16", "complex64"):
        a[0, 3] = a[4, 1] = a[4, 5] = np.nan
    assert_agrees(name, a, put(a, device), axis=1)


@pytest.mark.parametrize("name", NAMES)
def test_empty_and_0_d_input_agrees_with_numpy(name, device):
    for shape, axis in [((0, 3), 0), ((0, 3), 1), ((0,), None), ((), None)]:
        a = np.ones(shape)
        assert_agrees(name, a, put(a, device), axis=axis)


@pytest.mark.parametrize("name", ["argmax", "nanargmin", "var", "ptp"])
@settings(max_examples=40)
@given(data=st.data())
def test_any_layout_and_axis_agrees_with_numpy(name, device, data):
    shape = data.draw(shapes(empty=False))
    a = data.draw(strided("float32", shape))
    buffer = a.buffer()
    host = a.within(buffer)
    host[...] = np.rint(host)  # many ties
    if data.draw(st.booleans()):
        host[host == 7] = np.nan
    axis = data.draw(st.sampled_from([None, *range(len(shape))]))
    x = a.within(put(buffer, device))
    assert_agrees(name, host, x, axis=axis, keepdims=data.draw(st.booleans()))


MASK = np.arange(63).reshape(9, 7) % 3 != 0
KEYWORDS = [
    ("sum", {"axis": (0, 1), "dtype": "i4", "initial": 5, "where": MASK}),
    ("nansum", {"where": MASK[0], "keepdims": True}),
    ("nanmax", {"axis": 0, "where": MASK, "initial": 1.0}),
    ("all", {"axis": 0, "where": MASK}),
    ("mean", {"axis": 0, "where": MASK, "dtype": "f4"}),
    ("nanmean", {"axis": 1, "where": np.zeros(7, bool)}),
    ("var", {"axis": 1, "ddof": 1, "where": MASK}),
    ("var", {"axis": 1, "ddof": 7}),
    ("nanvar", {"axis": 1, "ddof": 7}),
    ("std", {"axis": 0, "correction": 2, "mean": np.ones((1, 7))}),
    ("std", {"ddof": 1, "correction": 1}),
    ("cumsum", {"dtype": "f4"}),
    ("cumulative_sum", {"axis": 1, "include_initial": True}),
    ("cumulative_prod", {"axis": 0}),
    ("cumulative_prod", {}),
    ("argmax", {"axis": (0, 1)}),
    ("amax", {"axis": 2}),
]


@pytest.mark.parametrize(("name", "keywords"), KEYWORDS, ids=[name for name, _ in KEYWORDS])
def test_keywords_agree_with_numpy(name, keywords, device):
    a = samples.ordinary(np.random.default_rng(0), "float64", (9, 7), 0, 2)
    assert_agrees(name, a, put(a, device), **keywords)


@pytest.mark.parametrize("name", METHODS.split())
def test_a_method_is_its_function_and_takes_out(name, device):
    x = put(np.arange(12.0).reshape(3, 4), device)
    expected = getattr(np, name)(x, axis=0)
    floats.assert_same(get(getattr(x, name)(0)), get(expected))
    if name != "count_nonzero":
        out = put(np.ones_like(get(expected)), device)
        assert getattr(x, name)(0, out=out) is out
        floats.assert_same(get(out), get(expected))


def test_a_row_of_only_nan_has_no_position_and_nothing_is_written(device):
    x, out = put(np.array([[1, 2], [np.nan, np.nan]]), device), put(np.array([7, 7]), device)
    with pytest.raises(ValueError, match="All-NaN"):
        np.nanargmax(x, 1, out=out)
    assert out.tolist() == [7, 7]
    assert int(np.nanargmax(put(np.array([np.nan, -np.inf]), device))) == 1


@pytest.mark.parametrize("dtype", ["bfloat16", "complex32"])
def test_types_that_numpy_lacks_are_computed_wide_and_rounded_once(dtype, device):
    a = samples.ordinary(np.random.default_rng(0), dtype, 3000, 1, 2)
    x, wide = put(a, device), floats.widen(a)
    for name in ("mean", "std", "max", "ptp"):
        result = get(getattr(np, name)(x))
        floats.assert_same(result, floats.narrow(getattr(np, name)(wide), result.dtype.name))
    assert int(x.argmin()) == wide.argmin()
    assert gm.asarray(x).var().dtype.name == floats.PARTS.get(dtype, dtype)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize("name", ["argmax", "argmin", "max", "min"])
def test_ties_and_nans_at_every_place_of_a_row(name, dtype, device):
    rng, size = np.random.default_rng(0), 333
    for special in (np.nan, 9, -9, np.inf):
        a = rng.integers(1, 4, (size, size)).astype(dtype)
        a[range(size), range(size)] = a[range(size), rng.integers(size, size=size)] = special
        floats.assert_same(get(getattr(put(a, device), name)(1)), getattr(a, name)(1))
