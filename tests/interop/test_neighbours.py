"""Libraries that are given an `Array` where they expect NumPy's."""

import io

import numba
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import gumathpy as gm
from gumathpy.interop import pandas as pandas_shim
from tests import processes
from tests.devices import get, put

MATRIX = np.arange(16.0).reshape(4, 4) % 7


def test_xarray_gets_and_sets_the_right_cells(device):
    rows, columns = xr.DataArray([0, 2], dims="p"), xr.DataArray([1, 3], dims="p")
    for key in (([0, 2], [1, 3]), (rows, columns), (1, [3, 0]), (slice(1, None), columns)):
        ours, theirs = xr.DataArray(put(MATRIX, device)), xr.DataArray(MATRIX.copy())
        assert ours[key].data.device == device
        np.testing.assert_array_equal(get(ours[key].data), theirs[key].data)
        ours[key] = theirs[key] = 9
        np.testing.assert_array_equal(get(ours.data), theirs.data)


def test_xarray_still_needs_its_shim():
    """When this fails, delete `interop/xarray.py`."""
    adapter = xr.core.indexing.as_indexable.__wrapped__(gm.asarray(MATRIX))
    with pytest.raises(TypeError, match="Vectorized indexing is not supported"):
        adapter.vindex[xr.core.indexing.VectorizedIndexer((np.arange(2), np.arange(2)))]


@pytest.mark.parametrize("labels", [[5, 6, 7, 8], list("abcd"), pd.date_range("2020", periods=4)])
def test_xarray_finds_the_label_of_a_maximum(labels):
    ours, theirs = (
        xr.DataArray(x, {"b": labels}, ("a", "b")).idxmax("b") for x in (gm.asarray(MATRIX), MATRIX)
    )
    np.testing.assert_array_equal(np.asarray(ours.data), theirs.data, strict=True)


def test_xarray_mixes_devices(device):
    parts = [xr.DataArray(put(MATRIX, place)) for place in ("cpu", device)]
    joined = xr.concat(parts, "z").data
    assert (joined.device, joined.tolist()) == (device, [MATRIX.tolist()] * 2)


@pytest.mark.parametrize(
    "expression",
    [
        *("frame.iloc[mask]", "frame.loc[mask, ['a']]", "frame[mask]", "frame.a[mask].to_frame()"),
        *("frame.iloc[:, mask[:2]]", "frame.index[mask].to_frame()", "frame.groupby(keys).sum()"),
        *("frame.iloc.__setitem__(mask, 0) or frame", "frame.groupby([keys, mask]).max()"),
        *("frame.iloc[keys.argmax()].to_frame()", "frame.assign(c=keys.mean())"),
        *("frame.__setitem__('c', keys.sum()) or frame", "frame.shift().fillna(keys.mean())"),
        *("pd.DataFrame({'a': keys, 'b': keys.mean()})", "pd.Series(keys[1], [0]).to_frame()"),
        *("frame.clip(keys[0], keys.sum())", "frame.where(frame > 2, keys.mean())"),
        *("pd.DataFrame([{'m': keys.mean(), 'n': keys.max()}])", "pd.DataFrame(zip(keys, mask))"),
        *("frame.iloc[: keys.sum()]", "frame[keys.max() :]"),
        *("frame.map(lambda v: v * keys.sum())", "frame.groupby(keys).agg(lambda v: keys.mean())"),
    ],
)
def test_pandas_reads_masks_keys_and_scalars(expression):
    def result(make):
        frame = pd.DataFrame({"a": [1.0, 2, 3, 4], "b": [5.0, 6, 7, 8]})
        operands = {"mask": make([True, False, True, False]), "keys": make([0, 1, 1, 0])}
        return eval(expression, {"pd": pd, "frame": frame, **operands})

    pd.testing.assert_frame_equal(ours := result(gm.asarray), result(np.array))
    assert all(type(column.values) is np.ndarray for _, column in ours.items())


def test_pandas_still_has_each_helper_that_is_wrapped():
    for path, name, *_ in pandas_shim._HELPERS:
        assert getattr(pytest.importorskip(path), name).__wrapped__


def test_pandas_takes_only_scalars_from_a_gpu(gpu):
    frame, mask = pd.DataFrame({"a": [1, 2]}), put([False, True], gpu)
    assert frame.a.iloc[mask.argmax()] == 2
    with pytest.raises(TypeError, match="to_numpy"):
        frame.iloc[mask]


@pytest.mark.parametrize(
    "call", ["axes.bar(m[0], m[1], yerr=m[2])", "axes.imshow(m, vmax=m.max())", "axes.plot(m)"]
)
def test_matplotlib_draws_a_cpu_array(call):
    figures = pytest.importorskip("matplotlib.figure")

    def picture(m):
        figure, file = figures.Figure((2, 2)), io.BytesIO()
        eval(call, {"axes": figure.subplots(), "m": m})
        figure.savefig(file, format="raw")
        return file.getvalue()

    assert picture(gm.asarray(MATRIX)) == picture(MATRIX)


def test_numba_reads_and_writes_a_cpu_array():
    @numba.njit
    def scale(x, factor):
        x *= factor
        return x, (x + 1).sum()

    x = gm.asarray(MATRIX.copy())
    same, total = scale(x[:, ::2], x[0, 2])
    assert get(x)[:, ::2].tolist() == same.tolist() == (2 * MATRIX[:, ::2]).tolist()
    assert total == (2 * MATRIX[:, ::2] + 1).sum()
    assert not numba.typeof(np.broadcast_to(x, (2, 4, 4))).mutable


def test_numba_compiles_the_namespace_as_numpy():
    xp = gm.numpy
    roots = numba.njit(lambda n: xp.sqrt(xp.arange(n, dtype=xp.float32) ** 2).sum() + xp.pi)
    assert roots(4) == 6 + np.pi


def test_scipy_and_scikit_learn_keep_arrays_on_their_device(device):
    """SciPy reads its switch on import, so this takes a process."""
    printed = processes.python("-m", "tests.interop.array_api_users", device, SCIPY_ARRAY_API="1")
    assert printed.endswith("done\n")
