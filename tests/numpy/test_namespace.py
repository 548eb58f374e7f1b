"""`gumathpy.numpy` gives what NumPy gives, as arrays on the default device."""

import inspect
import pickle

import numpy
import pandas as pd
import pytest

import gumathpy as gm
import gumathpy.numpy as np
from gumathpy.numpy.namespace import MISSING
from tests import processes
from tests.devices import get
from tests.numpy.calls import CLOSE, EXACT, FLOATS, HOST, OTHERS, VIEWS, lines
from tests.numpy.test_calls import pairs

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

OPERANDS = {name: x.astype("float32") for name, x in FLOATS.items()} | OTHERS | HOST

FROM_NOTHING = lines("""
    np.zeros((2, 3)) ; np.ones(2, np.int8) ; np.full((2,), 1.5) ; np.arange(5) ; np.eye(2, k=1)
    np.array([[1, 2]], ndmin=3) ; np.asarray(3.0) ; np.array(["1.5"], float) ; np.array(range(3))
    np.linspace(0, 1, 5) ; np.logspace(0, 3, 4, base=2) ; np.logspace([0, 1], 2, 3, axis=1)
    np.geomspace(1, 1000, 4) ; np.geomspace(-8, -1, 3, False) ; np.geomspace(1j, 8j, 4)
    np.indices((2, 3)) ; np.indices((2, 3), float, True) ; np.diag_indices(3) ; np.tril_indices(3)
    np.triu_indices(3, 1, 4) ; np.mask_indices(3, np.triu, 1) ; np.triu_indices_from(a, -1)
    np.tril_indices_from(a) ; np.diag_indices_from(s) ; np.ix_([0, 1], [True, False, True])
    np.fromfunction(lambda i, j: i * 3 + j, (2, 3)) ; np.fromiter((n * n for n in range(4)), int)
    np.frombuffer(b"ab", np.uint8) ; np.fromstring("1 2", sep=" ") ; np.loadtxt(["1 2", "3 4"])
    np.mgrid[0:3, 0:1:3j] ; np.mgrid[1:7:2] ; np.ogrid[:2, :3] ; np.r_[1:4, 0, v, 0:1:3j]
    np.r_[u, 7] ; np.r_["1,2,0", v, w] ; np.r_["0,2", v, w] ; np.c_[v, a.T] ; np.c_[[1, 2], [3, 4]]
    np.hamming(6) ; np.hanning(5) ; np.blackman(7) ; np.bartlett(4) ; np.kaiser(5, 8.6)
    np.hanning(1) ; np.hanning(0) ; np.fft.fftfreq(5, 0.1) ; np.fft.rfftfreq(6)
    np.sin([1, 2]) ; np.add(1, [1, 2]) ; np.maximum.accumulate([1, 3, 2]) ; np.add.reduce([1, 2])
    np.multiply.outer([1, 2], v) ; np.divmod([7, 8], 2) ; np.matmul([[1, 2]], [3, 4])
    np.round([0.5, 1.5, 2.5]) ; np.sum([[1, 2]], axis=0) ; np.mean(a=[1, 2]) ; np.tile(1.5, 3)
    np.concatenate([[1], [2, 3]]) ; np.block([[1, 2], [3, 4]]) ; np.meshgrid([1, 2], [3])
    np.where([True, False], 1, 2.5) ; np.einsum("i,i", [1, 2], [3, 4]) ; np.isclose([1], 1)
    np.linalg.solve([[2, 0], [0, 4]], [1, 1]) ; np.fft.fft([1, 2]) ; np.zeros_like([1, 2])
    np.require(a.T, "float64", ["C", "W"]) ; np.asarray_chkfinite([1, 2]) ; np.from_dlpack(v)
    np.sort_complex([3, 1]) ; np.sort_complex(u) ; np.trim_zeros(np.array([0, 1, 0, 2, 0]))
    np.trim_zeros(np.array([0, 1, 0]), "b") ; np.trim_zeros(np.zeros(3))
    np.lib.stride_tricks.as_strided(v, (4, 3), (4, 4)) ; np.lib.scimath.sqrt([4, -9])
    np.emath.log([1.0, 2.0]) ; np.emath.arccos([2.0]) ; np.emath.power([-2, 4], -2)
    np.emath.logn(2, [-4, 8]) ; np.polyadd([1, 2], [3, 4, 5]) ; np.polysub(v, [1])
    np.polymul([0, 1, 2], [3, 4]) ; np.polydiv([3, 5, 2, 1], [2, 1]) ; np.polydiv([1], [1, 2])
    np.polyder([1, 2, 3, 4], 2) ; np.polyint([3, 2], 2, [1, 5]) ; np.poly([1, 2, 3])
    np.poly([1j, -1j]) ; np.sort(np.roots([0, 1, -3, 2, 0]).real) ; np.poly1d(np.array([1, 2]))(v)
    np.apply_along_axis(np.diag, 1, t) ; np.apply_along_axis(lambda x, n: x[0] * n, 0, a, 2)
    np.apply_over_axes(np.sum, t, [0, 2]) ; np.piecewise(v, [v < 0, v > 1], [np.abs, 7, np.square])
    np.piecewise(v, v < 0, [1]) ; np.vectorize(lambda x, y: max(x, y))(i, 2)
    np.broadcast(a, v).shape ; [(at, int(x)) for at, x in np.ndenumerate(u)] ; np.array2string(v)
    np.einsum_path("ij,kj", a, b)[0] ; np.isscalar(v.sum()) ; np.isfortran(a.T) ; np.shape([1])
""")


def evaluate(call, module, convert):
    code = compile(call, call, "eval")
    operands = {name: convert(OPERANDS[name].copy()) for name in code.co_names if name in OPERANDS}
    windows = module.lib.stride_tricks.sliding_window_view
    return eval(code, {"np": module, "windows": windows, **operands})


def assert_like_numpys(call, convert, device):
    with numpy.errstate(all="ignore"):
        expected = evaluate(call, numpy, numpy.asarray)
    with gm.default_device(device):
        actual = evaluate(call, np, convert)
    for x, y in pairs(actual, expected, device):
        scale = numpy.abs(y[numpy.isfinite(y)].astype(complex)).max(initial=0)
        numpy.testing.assert_allclose(x, y, 1e-5, 1e-5 * scale, strict=True)


@pytest.mark.parametrize("call", FROM_NOTHING)
def test_a_call_makes_numpys_result_on_the_default_device(call, device):
    assert_like_numpys(call, np.asarray, device)


def _is_one_call(call):
    """Whether its result is that of a function, and not an operand's own method or value."""
    others = ("like=", "out=", "np.put", "np.place", "np.fill", "copy=False", "memory")
    return call.startswith(("np.", "windows")) and not any(word in call for word in others)


@pytest.mark.parametrize("call", list(filter(_is_one_call, VIEWS + EXACT + CLOSE)))
def test_numpy_operands_go_to_the_default_device(call, device):
    assert_like_numpys(call, numpy.asarray, device)


def test_every_name_is_there_or_is_refused_with_advice():
    for ours, theirs in ((np, numpy), (np.linalg, numpy.linalg), (np.fft, numpy.fft)):
        lacking = {name for name in theirs.__all__ if not hasattr(ours, name)}
        assert lacking <= {*MISSING, "__version__"}
    assert len(MISSING) <= 40
    for name in MISSING:
        with pytest.raises(AttributeError, match=f"does not have NumPy's {name}: "):
            getattr(np, name)
    assert [name for name in np.__all__ if inspect.ismodule(getattr(np, name))] == [
        *("emath", "fft", "lib", "linalg", "random", "testing")
    ]


def test_text_dates_and_objects_stay_numpys():
    for call in lines("""
        np.array(["b", "a"]) ; np.zeros(2, object) ; np.sort(["b", "a"]) ; np.add("a", ["b"])
        np.arange("2020-01", "2020-03", dtype="M8[M]") ; np.concatenate([["a"], ["b"]])
        np.where(m, "a", "b") ; np.select([m], ["a"], "b") ; np.full(2, None)
        np.repeat(["a", "b", "c"], u) ; np.zeros_like(v, "U1") ; np.array([(1, 2)], "i4,f4")
    """):
        with gm.default_device("cpu"):
            actual = evaluate(call, np, np.asarray)
        assert type(actual) is numpy.ndarray
        assert isinstance(actual, np.ndarray)
        numpy.testing.assert_array_equal(actual, evaluate(call, numpy, numpy.asarray), strict=True)


def test_labelled_and_masked_arrays_keep_their_kind(device):
    series, masked = pd.Series([4.0, 9.0]), numpy.ma.array([1, 2], mask=[True, False])
    with gm.default_device(device):
        pd.testing.assert_series_equal(np.sqrt(series), pd.Series([2.0, 3.0]))
        assert np.sum(masked) == 2
        assert np.array(series).device == device


def test_an_array_with_a_device_keeps_it_and_numpys_is_written_in_place(device):
    x, host = gm.arange(3.0), numpy.zeros(3)
    with gm.default_device(device):
        results = [np.asarray(x), np.array([x, x]), np.add([1], x), np.append([1], x), np.r_[x, 1]]
        assert {y.device for y in results} == {"cpu"}
        assert np.add([1, 2, 3], 1, out=host) is host
        np.add.at(host, [0], 5)
        np.put(host, 1, 0)
        assert np.zeros(1, device="cpu").device == np.zeros(1, like=x).device == "cpu"
    assert host.tolist() == [7, 0, 4]


def test_a_ufunc_of_scalars_gives_a_numpy_scalar(device):
    with gm.default_device(device):
        assert (type(np.sqrt(4)), np.sqrt(4)) == (numpy.float64, 2)


def test_the_gpu_is_the_default_only_here():
    code = "import gumathpy as gm; print(gm.numpy.ones(1).device, gm.ones(1).device)"
    assert processes.run(code).split() == [gm.asarray(0, device="auto").device, "cpu"]


def test_classes_and_types():
    x = np.ones(2, np.bfloat16)
    assert isinstance(x, np.ndarray)
    assert isinstance(np.add, np.ufunc)
    assert not isinstance([1], np.ndarray | np.ufunc)
    assert np.ndarray((2,), int).shape == (2,)
    assert np.issubdtype(x.dtype, np.floating)
    assert np.isdtype(x.dtype, ("integral", "real floating"))
    assert (float(np.finfo(x).eps), np.finfo(np.complex32).bits) == (2**-7, 16)
    assert np.promote_types(np.bfloat16, "float16") == np.result_type(x, np.int16) == np.float32
    assert np.iinfo(np.ones(1, "int8")).max == 127
    with pytest.raises(TypeError, match="cannot be subclassed"):
        type("Mine", (np.ndarray,), {})
    for function in (np.sin, np.sum, np.concat, np.linalg.norm, np.zeros, np.ndarray):
        assert pickle.loads(pickle.dumps(function)) is function


def test_files_are_written_from_and_read_to_the_device(device, tmp_path):
    with gm.default_device(device):
        x = np.arange(6.0).reshape(2, 3)
        np.save(tmp_path / "x.npy", x)
        np.savetxt(tmp_path / "x.txt", x)
        np.savez_compressed(tmp_path / "x.npz", x=x.astype("bfloat16"), names=["a"])
        with np.load(tmp_path / "x.npz") as archive:
            assert archive["names"].tolist() == ["a"]
            loaded = [archive["x"], np.load(tmp_path / "x.npy"), np.loadtxt(tmp_path / "x.txt")]
    for y in loaded:
        assert (y.device, y.tolist()) == (device, [[0, 1, 2], [3, 4, 5]])


def test_assertions_take_arrays_on_any_device(device):
    x = np.arange(3.0, device=device)
    np.testing.assert_equal({"x": x, "sum": x.sum()}, {"x": [0, 1, 2], "sum": 3})
    np.testing.assert_allclose(x, desired=x + 1e-9, atol=1e-8)
    with pytest.raises(AssertionError, match="Mismatched"):
        np.testing.assert_array_equal(x, x[::-1])


def test_a_strided_view_stays_inside_its_array(device):
    with pytest.raises(ValueError, match="would reach bytes"):
        np.lib.stride_tricks.as_strided(np.ones(4, device=device), (3, 3), (8, 8))


def test_an_arrays_namespace_makes_arrays_beside_it(device):
    for own, default in (("cpu", device), (device, "cpu"), (device, device)):
        with gm.default_device(default):
            xp = gm.ones(1, device=own).__array_namespace__(api_version="2025.12")
            made = [xp.zeros(1), xp.asarray([1]), xp.exp([1]), xp.fft.fftfreq(2), xp.r_[1, 2]]
            assert {x.device for x in made} == {xp.__array_namespace_info__().default_device()}
            assert made[0].device == own
            assert xp == np
    with pytest.raises(ValueError, match="api_version"):
        np.ones(1).__array_namespace__(api_version="2000.01")


def test_the_standards_own_keywords(device):
    x = np.asarray([1, np.nan, 3, 1], device=device)
    assert np.argsort(x, descending=True).tolist() == [2, 0, 3, 1]
    numpy.testing.assert_array_equal(get(np.sort(x, descending=True)), [3, 1, 1, np.nan])
    assert np.sort(np.array([-128, 127], "int8"), descending=True).tolist() == [127, -128]
    assert np.fft.rfftfreq(4, dtype=np.float32).dtype == np.float32
