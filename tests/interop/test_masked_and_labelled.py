"""Masked arrays, pandas and SciPy."""

import operator

import awkward as ak
import numpy as np
import pandas as pd
import pytest
import scipy.special

import gumathpy as gm
from tests import floats
from tests.devices import get, put

MEETINGS = {
    "operator": lambda x, m: x + m,
    "ufunc": lambda x, m: np.multiply(m, x),
    "equality": lambda x, m: x == m,
    "in place": operator.iadd,
    "out": lambda x, m: np.negative(x, out=m),
    "where": lambda x, m: np.where(x > 0, m, 0),
    "clip": lambda x, m: np.clip(m, x, 9),
    "assignment": lambda x, m: operator.setitem(x, ..., m),
    "masked constant": lambda x, m: operator.setitem(x, 0, np.ma.masked),
    "list": lambda x, m: gm.asarray([m, m]),
    "copyto": lambda x, m: np.copyto(m, x),
    "at": lambda x, m: np.add.at(x, [0, 1], m),
    "outer": lambda x, m: np.add.outer(x, m),
    "accumulate": lambda x, m: np.add.accumulate(x, out=m),
    "a ufunc that we lack": lambda x, m: scipy.special.jv(x, m),
}


@pytest.mark.parametrize("meet", MEETINGS.values(), ids=MEETINGS)
def test_a_masked_array_beside_an_array_is_refused(meet, device):
    x, masked = put([1.0, 2.0], device), np.ma.array([3.0, 4.0], mask=[True, False])
    for _ in range(2):
        with pytest.raises(TypeError, match=r"no mask.*filled\(\)"):
            meet(x, masked)
    assert (x.tolist(), masked.data.tolist()) == ([1, 2], [3, 4])


def test_a_masked_arrays_own_operator_keeps_its_mask():
    masked = np.ma.array([3.0, 4.0], mask=[True, False])
    assert (masked * gm.asarray([1.0, 2.0])).tolist() == [None, 8]


@pytest.mark.parametrize("name", ["log2", "sqrt", "negative", "divide"])
def test_masks_and_domains_are_numpys(name):
    ours, theirs = getattr(gm, name), getattr(np, name)
    masked = np.ma.array([-1.0, 0.0, 4.0, 16.0], mask=[False, False, True, False])
    for x in (masked, masked, masked.data, masked.data):
        inputs = [x] * ours.nin
        out, expected = (np.ma.array(np.zeros(4), mask=[0, 0, 0, 1]) for _ in range(2))
        with np.errstate(all="ignore"):
            theirs(*inputs, out=expected)
        assert ours(*inputs, out=out) is out
        assert out.tolist() == expected.tolist()
        if x is masked:
            assert ours(*inputs).tolist() == expected.tolist()


LABELLED = {
    "maximum": np.maximum,
    "maximum, swapped": lambda x, s: np.maximum(s, x),
    "by our name": lambda x, s: (gm if isinstance(x, gm.Array) else np).minimum(x, s),
    "operator": operator.sub,
    "comparison": operator.lt,
    "clip": lambda x, s: np.clip(x, s, 4),
    "clip of a Series": lambda x, s: np.clip(s, x, 4),
}


@pytest.mark.parametrize("call", LABELLED.values(), ids=LABELLED)
def test_a_series_keeps_its_type_on_the_cpu_and_is_uploaded_to_a_gpu(call, device):
    host, series = np.array([3.0, 2.0]), pd.Series([1.0, 5.0], index=["a", "b"])
    result, expected = call(put(host, device), series), call(host, series)
    if device == "cpu":
        pd.testing.assert_series_equal(result, expected)
    else:
        assert result.device == device
        floats.assert_same(get(result), expected.to_numpy())


def test_a_series_is_a_host_operand_where_the_result_is_an_array(device):
    x, series = put([3.0, 2.0], device), pd.Series([1.0, 5.0], index=["a", "b"])
    assert get(np.where(x > 2, series, 0)).tolist() == [1, 0]
    assert get(np.negative(x, where=series > 2)).tolist() == [0, -2]
    assert operator.iadd(x, series) is x
    np.add.at(x, pd.Series([0, 0]), series)
    np.negative(x, out=x, where=series > 2)
    assert x.tolist() == [10, -7]
    assert get(gm.add.reduceat(x, indices=pd.Series([0]))).tolist() == [3]


def test_a_gpu_array_is_not_written_to_a_series(gpu):
    series = pd.Series([1.0, 5.0])
    with pytest.raises(TypeError, match=r"to_numpy\(\)"):
        gm.maximum(put([3.0, 2.0], gpu), 0, out=series)


@pytest.mark.parametrize("name", ["erf", "erfc", "gamma", "gammaln", "expit"])
@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "float16", "float32"])
def test_scipys_ufuncs_give_scipys_dtypes(name, dtype, device):
    function, host = getattr(scipy.special, name), np.array([1, 3]).astype(dtype)
    result, expected = get(function(put(host, device))), function(host)
    assert result.dtype == expected.dtype
    np.testing.assert_allclose(result, expected, rtol=8 * np.finfo(expected.dtype).eps)


def test_scipys_ufuncs_promote_alike_when_fused(device):
    x = put(np.array([1, 3], "i1"), device)
    fused = gm.ufunc(lambda x: scipy.special.erf(x))
    floats.assert_same(get(fused(x)), get(scipy.special.erf(x)))


@pytest.mark.parametrize("name", ["erf", "gamma"])
def test_scipy_itself_takes_complex_numbers_on_the_cpu(name, device):
    function, host = getattr(scipy.special, name), np.array([1 + 2j, -0.5j])
    if device == "cpu":
        floats.assert_same(get(function(put(host, device))), function(host))
    else:
        with pytest.raises(TypeError, match=f"no kernel for {name}"):
            function(put(host, device))


@pytest.mark.parametrize("keywords", [{}, {"axis": 0}])
def test_a_gufunc_sees_a_data_frame_as_one_matrix(keywords):
    frame = pd.DataFrame({"a": [0.0, 1.0, 2.0], "b": [1, 1, 5]}, index=list("xyz"))
    result = gm.softmax(frame, **keywords)
    expected = scipy.special.softmax(frame.to_numpy(), keywords.get("axis", -1))
    pd.testing.assert_frame_equal(result, pd.DataFrame(expected, frame.index, frame.columns))


def test_a_gufunc_that_drops_an_axis_gives_a_data_frames_rows():
    frame = pd.DataFrame({"a": [1.0, -np.inf, 3.0], "b": [-np.inf, 2.0, -np.inf]})
    assert gm.logsumexp(frame).tolist() == [1, 2, 3]


def test_a_gufunc_refuses_ragged_lists():
    with pytest.raises(TypeError, match="flattened lists"):
        gm.softmax(ak.Array([[1.0, 2.0], [3.0]]))
