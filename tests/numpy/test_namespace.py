"""`gumathpy.numpy` gives what NumPy gives, as arrays on the default device."""

import inspect
import pickle

import numpy
import pandas as pd
import pytest

import gumathpy as gm
import gumathpy.numpy as np
from bench.programs import classic
from gumathpy.numpy.namespace import MISSING, _on_device
from gumathpy.numpy.operands import fetched
from tests import processes
from tests.devices import get
from tests.numpy.calls import CLOSE, EXACT, FLOATS, FROM_NOTHING, HOST, OTHERS, VIEWS, lines
from tests.numpy.test_calls import pairs

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

OPERANDS = {name: x.astype("float32") for name, x in FLOATS.items()} | OTHERS | HOST


def evaluate(call, module, convert):
    code = compile(call, call, "eval")
    operands = {name: convert(OPERANDS[name].copy()) for name in code.co_names if name in OPERANDS}
    windows = module.lib.stride_tricks.sliding_window_view
    return eval(code, {"np": module, "windows": windows, **operands})


def assert_like_numpys(call, convert, device):
    with numpy.errstate(all="ignore"), gm.default_device(device):
        expected = evaluate(call, numpy, numpy.asarray)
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
    others += ("interp(0.25",)  # of a scalar, it gives one
    return call.startswith(("np.", "windows")) and not any(word in call for word in others)


@pytest.mark.parametrize("call", list(filter(_is_one_call, VIEWS + EXACT + CLOSE)))
def test_numpy_operands_go_to_the_default_device(call, device):
    assert_like_numpys(call, numpy.asarray, device)


@pytest.mark.parametrize("call", (VIEWS + EXACT + CLOSE + FROM_NOTHING)[::8])
def test_a_call_gives_the_same_bits_fused_and_replayed(call, device):
    names = [name for name in compile(call, call, "eval").co_names if name in OPERANDS]
    known = {"np": np, "windows": np.lib.stride_tricks.sliding_window_view, "__name__": "user"}
    plain = eval(f"lambda {', '.join(names)}: ({call})", known)
    replayed = gm.jit(plain)
    with gm.default_device(device):
        expected, *results = (
            fetched(function(*(np.array(OPERANDS[name]) for name in names)))
            for function in (plain, gm.fusion()(plain), replayed, replayed)
        )
    numpy.testing.assert_equal(results, [expected] * 3)


@pytest.mark.parametrize(
    ("function", "good", "bad", "error"),
    [
        (lambda x: np.average(x * x, weights=x), [1.0, 2], [1.0, -1], ZeroDivisionError),
        (lambda x: np.digitize(x, x), [3, 2, 1], [1, 3, 2], ValueError),
        (lambda x: np.histogram(x, x)[0], [1, 2, 3], [1, 3, 2], ValueError),
        (lambda x: np.quantile(x, x), [0, 0.5], [0, 1.5], ValueError),
        (lambda x: np.choose(x, [5, 6]), [0, 1], [0, 2], ValueError),
    ],
)
def test_a_check_of_values_is_repeated_by_a_replay(function, good, bad, error, device):
    replayed, x = gm.jit(function), np.array(good, device=device)
    assert replayed(x).tolist() == function(x).tolist()
    assert "not replayed" not in replayed.explain(x)
    with pytest.raises(error):
        replayed(np.array(bad, device=device))


@pytest.mark.parametrize(
    ("program", "operands"), [(f, classic.operands(*spec)) for f, *spec in classic.cases(2**15, 32)]
)
def test_a_benchmark_program_runs_with_only_its_import_changed(program, operands, device):
    expected = program(numpy, *(x.copy() for x in operands))
    with gm.default_device(device):
        plain, fused = (f(np, *map(np.array, operands)) for f in (program, gm.jit(program)))
    numpy.testing.assert_equal(fetched(fused), fetched(plain))
    for x, y in pairs(plain, expected, device):
        numpy.testing.assert_allclose(x, y, 1e-3, 1e-3, strict=True)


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
        u.astype(str) ; i.astype("M8[D]") ; np.datetime64("2020-01-01") + i ; v.astype(object)
        i * np.timedelta64(2, "h") ; np.frompyfunc(oct, 1, 1)(u)
        np.where(m, np.datetime64(0, "D"), np.datetime64("NaT", "D"))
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


def test_a_call_on_scalars_gives_a_numpy_scalar(device):
    with gm.default_device(device):
        assert (type(np.sqrt(4)), np.sqrt(4)) == (numpy.float64, 2)
        results = np.round(2.5), np.clip(3, 0, 2), np.isclose(1, 1), np.real(2 + 1j)
    assert repr(results) == "(np.float64(2.0), np.int64(2), np.True_, np.float64(2.0))"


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
    for function in (np, np.sin, np.sum, np.concat, np.linalg.norm, np.zeros, np.ndarray):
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


def test_a_narrow_kaiser_window_does_not_overflow():
    assert np.kaiser(3, 800).tolist() == [0, 1, 0]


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


def test_a_namespace_with_another_default_equals_the_module_and_pickles(device):
    xp = _on_device(device)
    assert {xp, np} == {np}
    assert xp.ones(1).device == xp.linalg.norm([1]).device == device
    assert all(x is y for x, y in zip(pickle.loads(pickle.dumps([xp, xp.fft])), [xp, xp.fft]))


def test_the_standards_own_keywords(device):
    x = np.asarray([1, np.nan, 3, 1], device=device)
    assert np.argsort(x, descending=True).tolist() == [2, 0, 3, 1]
    numpy.testing.assert_array_equal(get(np.sort(x, descending=True)), [3, 1, 1, np.nan])
    assert np.sort(np.array([-128, 127], "int8"), descending=True).tolist() == [127, -128]
    assert np.fft.rfftfreq(4, dtype=np.float32).dtype == np.float32
