"""Keywords, scalars, containers and refusals."""

import pickle
import sys

import numpy as np
import pytest

import gumathpy as gm
from tests import floats
from tests.devices import get, put


def test_one_object_stands_behind_every_spelling():
    assert gm.abs is gm.absolute is gm.functions["abs"]
    assert pickle.loads(pickle.dumps(gm.abs)) is gm.absolute
    assert (gm.add.nin, gm.add.nout, gm.add.nargs, gm.add.identity) == (2, 1, 3, 0)
    assert "ff->f" in gm.add.types
    assert all(hasattr(gm, name) for name in gm.__all__)


def test_resolve_gives_the_row_of_a_call():
    row = gm.add.resolve("int8", "float16")
    assert (row.inputs, row.outputs) == ((np.dtype("f2"),) * 2, (np.dtype("f2"),))
    assert row in gm.add.signatures
    assert gm.add.resolve("bfloat16", float).outputs == (np.dtype(gm.bfloat16),)


def test_explain_shows_row_layout_kernel_and_source(device):
    x = put(np.ones((40, 40), "f4"), device)
    text = gm.add.explain(x, x.T)
    for part in ("float32, float32 -> float32", device, "40 steps of (4, 160, 4)", "kernel:"):
        assert part in text
    assert ("fadd" if device == "cpu" else "__global__") in text


def test_numpy_in_gives_numpy_out():
    assert type(gm.add(np.ones(3), [1, 2, 3])) is np.ndarray
    assert type(gm.add(np.float32(1), 2.0)) is np.float32
    assert type(gm.sqrt(np.array(4.0))) is np.float64
    assert type(gm.sqrt(4.0, out=...)) is np.ndarray


def test_any_array_operand_gives_an_array_on_its_device(device):
    x = put(np.arange(6.0).reshape(2, 3), device)
    host = np.arange(12.0).reshape(2, 6)[::-1, ::2]
    for other in (
        host,
        np.broadcast_to(host[0], (2, 3)),
        np.float32(2),
        np.ones((1, 1)),
        [1, 2, 3],
        True,
    ):
        for result in (np.add(other, x), x + other, other + x):
            assert result.device == device
            floats.assert_same(get(result), get(x) + other)
    assert np.sin(x[0, 0]).shape == ()


def test_cupy_in_gives_cupy_out_with_no_copy(gpu):
    import cupy

    host = np.linspace(0, 9, 77, dtype="f4")
    x = cupy.asarray(host)
    assert gm.asarray(x).unwrap() is x
    for _ in range(2):
        result = gm.apply("log1p", x[3:])
        assert type(result) is cupy.ndarray
        floats.assert_same(result.get(), gm.log1p(host[3:]))
    assert gm.add(x, host, out=x) is x
    floats.assert_same(x.get(), host + host)
    assert type(x + gm.asarray(x)) is type(gm.asarray(x) + x) is gm.Array


def test_calls_run_on_the_current_stream(gpu):
    import cupy

    x = put(np.ones(1000, "f4"), gpu)
    np.add(x, 1, out=x)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        np.add(x, 1, out=x)
        graph = stream.end_capture()
        assert float(x[0]) == 2
        graph.launch()
        assert float(x[0]) == 3


@pytest.mark.parametrize(
    ("dtype", "scalar", "expected"),
    [
        ("float32", 0.1, float(np.float32(0.1))),
        ("float32", 2**62 + 2**38 + 1, 2.0**62 + 2.0**39),  # float64 would round to a tie first
        ("float16", 1e10, np.inf),
        ("float16", 65519.9, 65504.0),
        ("bfloat16", 3 + 2**-7 + 2**-38, 3.015625),
        ("complex32", 0.5 - 2j, 0.5 - 2j),
        ("uint64", 2**64 - 1, 2**64 - 1),
    ],
)
def test_a_python_scalar_is_weak_and_rounds_once(dtype, scalar, expected, device):
    result = get(put(floats.narrow([0], dtype), device) + scalar)
    assert result.dtype.name == dtype
    assert floats.widen(result).item() == expected


def test_a_new_scalar_value_is_not_a_stale_one(device):
    x = put(np.zeros(3, "i2"), device)
    assert [get(x + value)[0] for value in (1, 2, -3)] == [1, 2, -3]
    with pytest.raises(OverflowError, match="40000 out of bounds for int16"):
        x + 40_000
    assert get(x < 40_000).all()
    assert not get(x == -(2**70)).any()


def test_dtype_picks_the_row_and_out_is_cast(device):
    x = put(np.array([100, 120], "i1"), device)
    floats.assert_same(get(np.add(x, x, dtype="int16")), np.array([200, 240], "i2"))
    out = put(np.zeros(2), device)
    floats.assert_same(get(gm.add(x, x, out)), np.array([-56.0, -16.0]))
    floats.assert_same(get(np.divide(x, 0.25, out=x, casting="unsafe")), np.array([127, 127], "i1"))


def test_a_mask_without_out_leaves_zeros(device):
    result = gm.negative(put(np.array([1.0, 2.0]), device), where=[True, False])
    floats.assert_same(get(result), np.array([-1.0, 0.0]))


REFUSALS = [
    (ValueError, "'log1q'.*did you mean 'log1p'", lambda x, out: gm.apply("log1q", x, out=out)),
    (
        TypeError,
        "(?s)no signature.*complex64.*float32 -> float32",
        lambda x, out: gm.cbrt(x.astype("F"), out=out),
    ),
    (TypeError, "sin: dtype <U1 is not supported", lambda x, out: gm.sin(["a"], out=out)),
    (TypeError, "dtype object is not supported", lambda x, out: gm.add(x, None, out=out)),
    (ValueError, r"add: .*broadcast.*\(4,\) \(3,\)", lambda x, out: gm.add(x, x[:3], out=out)),
    (ValueError, r"out= has shape \(4,\).*\(4, 4\)", lambda x, out: gm.add(x, x[:, None], out=out)),
    (ValueError, "read-only", lambda x, out: gm.sin(x, out=np.broadcast_to(out, (4,)))),
    (TypeError, "cast output 0 from complex64 to float32", lambda x, out: gm.add(x, 1j, out=out)),
    (
        TypeError,
        "cast input 0 from float32 to int8",
        lambda x, out: gm.add(x, x, out=out, dtype="i1"),
    ),
    (TypeError, "where= must have dtype bool", lambda x, out: gm.sin(x, out=out, where=x)),
    (ValueError, "casting must be one of", lambda x, out: gm.sin(x, out=out, casting="any")),
    (ValueError, "order must be one of", lambda x, out: gm.sin(x, out=out, order="Z")),
    (TypeError, "unexpected keyword 'axis'", lambda x, out: gm.sin(x, out=out, axis=0)),
    (TypeError, "takes 2 input", lambda x, out: gm.add(x, out=out)),
    (TypeError, "both by position and by keyword", lambda x, out: gm.sin(x, out, out=out)),
    (TypeError, "out= must be a gumathpy", lambda x, out: gm.sin(x, out=[0.0] * 4)),
]


@pytest.mark.parametrize(("error", "message", "call"), REFUSALS, ids=[row[1] for row in REFUSALS])
def test_bad_input_is_named_and_out_is_untouched(error, message, call, device):
    x, out = put(np.ones(4, "f4"), device), put(np.full(4, 7, "f4"), device)
    with pytest.raises(error, match=message):
        call(x, out)
    assert get(out).tolist() == [7] * 4


def test_a_read_only_out_is_refused_even_by_a_planned_call():
    x, out = np.ones(4), np.zeros(4)
    gm.negative(x, out=out)
    out.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        gm.negative(2 * x, out=out)
    assert out.tolist() == [-1] * 4


def test_a_host_out_for_a_gpu_call_names_both(gpu):
    with pytest.raises(ValueError, match=f"runs on {gpu} but out= is on cpu"):
        gm.sin(put(np.ones(3), gpu), out=np.zeros(3))


def test_cuda_without_cupy_says_what_to_install(monkeypatch):
    from gumathpy.cuda import driver

    monkeypatch.setitem(sys.modules, "cupy", None)
    monkeypatch.setattr(driver, "device_count", driver.device_count.__wrapped__)
    with pytest.raises(gm.DeviceError, match=r"needs CuPy.*pip install.*cuda13"):
        gm.asarray([1.0], device="cuda")
    assert gm.devices() == ["cpu"]
    assert gm.asarray([1.0], device="auto").device == "cpu"


@pytest.mark.parametrize("name", ["gpu", "cuda:", "cuda:-1", 0])
def test_an_unknown_device_lists_the_known_ones(name):
    with pytest.raises(ValueError, match='"cpu", "cuda", "cuda:N" or "auto"'):
        gm.asarray([1.0], device=name)


def test_a_foreign_array_is_deferred_to(device):
    class Labelled:
        def __array_ufunc__(self, ufunc, method, *inputs, **keywords):
            return ufunc, method

        def __radd__(self, other):
            return "reflected"

    x = put(np.ones(2), device)
    assert gm.add(x, Labelled()) == (gm.add, "__call__")
    assert np.add(x, Labelled()) == (np.add, "__call__")
    assert x + Labelled() == "reflected"


def test_a_masked_array_keeps_its_mask():
    for _ in range(2):
        result = gm.add(np.ma.array([1.0, 2.0], mask=[True, False]), np.ones(2))
        assert result.tolist() == [None, 3.0]


def test_a_byte_swapped_input_gives_the_clean_result():
    x = np.linspace(0, 1, 9)
    floats.assert_same(gm.exp(x.astype(">f8")), gm.exp(x))


def test_a_ufunc_that_we_lack_runs_only_on_the_cpu(device):
    from scipy.special import spence

    x = put(np.array([0.5, 2.0]), device)
    if device == "cpu":
        floats.assert_same(get(spence(x)), spence(get(x)))
    else:
        with pytest.raises(TypeError, match="no kernel for spence"):
            spence(x)


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("erf", "erf"),
        ("erfc", "erfc"),
        ("gamma", "tgamma"),
        ("gammaln", "lgamma"),
        ("expit", "sigmoid"),
    ],
)
def test_scipys_ufuncs_reach_our_rows(theirs, ours, device):
    import scipy.special

    x = floats.narrow(np.linspace(0.1, 4, 50), "bfloat16")
    floats.assert_same(get(getattr(scipy.special, theirs)(put(x, device))), gm.apply(ours, x))


def test_a_repeated_call_heeds_each_keyword(device):
    x, mask = put(np.ones((2, 3), "int8"), device), np.array([True, False, True])
    out = put(np.zeros((2, 3), "float32"), device)
    for _ in range(2):
        assert gm.add(x, x).dtype == "int8"
        assert gm.add(x, x, dtype="float32").dtype == "float32"
        assert gm.add(x, x, dtype="float32", order="F").strides == (4, 8)
        assert gm.add(x, x, signature=["int16"] * 3).dtype == "int16"
        assert gm.add(x, 127, out=out)[0].tolist() == [-128] * 3
        assert gm.add(x, 127, out=out, dtype="int16")[0].tolist() == [128] * 3
        assert gm.add(x, 1, out=out, dtype="int16", where=mask)[0].tolist() == [2, 128, 2]
        with pytest.raises(TypeError, match="cannot cast"):
            gm.add(x, 127, out=out, casting="no")
        assert gm.softmax(out, axis=0)[0].tolist() == [0.5] * 3
        assert gm.softmax(out, axis=1)[0].tolist() == [0, 1, 0]
        for one in (np.float32(1), np.float64(1)):
            assert gm.sin(x, dtype=one).dtype == one.dtype
        for keywords in ({"axis": 1.0}, {"axis": 1, "where": True}):
            with pytest.raises(TypeError):
                gm.softmax(out, **keywords)
