"""`reduce` and `accumulate`: NumPy's results, in the documented order."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gumathpy as gm
from gumathpy.dtypes import as_dtype
from gumathpy.maths.reducers import reduction_signature
from gumathpy.typetable import TABLE
from tests import floats, samples, trees
from tests.devices import get, put
from tests.layouts import broadcasting_to, shapes, strided

BINARY = sorted(
    name
    for name, f in TABLE.items()
    if (f.nin, f.nout) == (2, 1) and isinstance(getattr(np, name, 0), np.ufunc)
)


def axes_of(shape):
    return st.sets(st.sampled_from(range(len(shape)))).map(tuple) if shape else st.just(())


def tree_sum(a, axes):
    """The documented sum, with 16-bit floats added as float32."""
    x = trees.leaves(a, axes)
    x = floats.narrow(floats.widen(x), "float32") if a.itemsize == 2 else x
    total = 0 + trees.tree(np.add, x) if x.shape[-1] else np.zeros(x.shape[:-1])
    return floats.narrow(total, a.dtype.name)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "complex128"])
@settings(max_examples=50)
@given(data=st.data())
def test_a_float_sum_is_the_documented_tree_in_any_layout(dtype, device, data):
    shape = data.draw(shapes(most=200_000))
    a, axes = data.draw(strided(dtype, shape)), data.draw(axes_of(shape))
    floats.assert_same(get(np.add.reduce(a.on(device), axes)), tree_sum(a.host(), axes))


@pytest.mark.parametrize("dtype", ["float32", "float16"])
@settings(max_examples=50)
@given(data=st.data())
def test_a_float_scan_is_the_documented_one_in_any_layout(dtype, device, data):
    shape = data.draw(shapes(min_ndim=1, most=200_000))
    a, axis = data.draw(strided(dtype, shape)), data.draw(st.integers(0, len(shape) - 1))
    expected = trees.scan(np.add, np.moveaxis(a.host(), axis, -1).astype("f4"))
    result = np.add.accumulate(a.on(device), axis)
    floats.assert_same(get(result), np.moveaxis(expected, -1, axis).astype(dtype))


LONG = [
    ((5_000_003,), 0),
    ((3, 1 << 20), 1),
    ((300, 9001), 1),
    ((300_001, 3), 0),
    ((70_000, 32), 0),
    ((5000, 1030), 0),
    ((40, 110_000), 0),
    ((9, 4100, 36), 1),
    ((100_000, 33), 1),
]


@pytest.mark.parametrize(("shape", "axis"), LONG, ids=str)
def test_work_that_takes_several_passes_or_threads_keeps_the_order(shape, axis, device):
    a = samples.ordinary(np.random.default_rng(0), "float32", shape)
    x = put(a, device)
    floats.assert_same(get(x.sum(axis)), tree_sum(a, [axis]))
    expected = np.moveaxis(trees.scan(np.add, np.moveaxis(a, axis, -1)), -1, axis)
    floats.assert_same(get(x.cumsum(axis)), expected)
    floats.assert_same(get(x.argmax(axis)), a.argmax(axis))
    floats.assert_same(get(x.min(axis)), a.min(axis))


@pytest.mark.parametrize(
    ("name", "dtype"),
    [("add", "int8"), ("maximum", "float32"), ("logical_and", "uint8"), ("subtract", "int32")],
)
@settings(max_examples=40)
@given(data=st.data())
def test_every_keyword_of_reduce_agrees_with_numpy(name, dtype, device, data):
    shape = data.draw(shapes(most=5000))
    a, function = data.draw(strided(dtype, shape)), getattr(np, name)
    keywords = {"axis": data.draw(st.none() | st.integers(-3, 2) | axes_of(shape))}
    for keyword, values in [("keepdims", [True]), ("initial", [1, None]), ("dtype", [a.dtype])]:
        if data.draw(st.booleans()):
            keywords[keyword] = data.draw(st.sampled_from(values))
    mask = data.draw(st.none() | strided("bool", data.draw(broadcasting_to(shape))))
    ours = keywords | {"where": True if mask is None else mask.on(device)}
    try:
        expected = np.asarray(
            function.reduce(a.host(), **keywords, where=True if mask is None else mask.host())
        )
    except (TypeError, ValueError) as error:
        with pytest.raises(type(error)):
            function.reduce(a.on(device), **ours)
        return
    floats.assert_same(get(function.reduce(a.on(device), **ours)), expected)
    if data.draw(st.booleans()):
        out = data.draw(strided(expected.dtype.name, expected.shape))
        whole, buffer = out.buffer(), put(out.buffer(), device)
        out.within(whole)[...] = expected
        function.reduce(a.on(device), **ours, out=out.within(buffer))
        floats.assert_same(get(buffer), whole)


@pytest.mark.parametrize("name", BINARY)
def test_result_dtypes_and_refusals_are_numpys(name):
    def ours(source, dtype):
        row = reduction_signature(TABLE[name], as_dtype(source), dtype and as_dtype(dtype), None)
        return row.outputs[0]

    for source in floats.NUMPY:
        for dtype in (None, source):
            try:
                expected = getattr(np, name).reduce(np.ones(1, source), dtype=dtype).dtype
            except TypeError:
                with pytest.raises(TypeError):
                    ours(source, dtype)
            else:
                assert ours(source, dtype) == expected, (source, dtype)


@pytest.mark.parametrize("name", BINARY)
def test_every_binary_function_reduces_and_accumulates(name, device):
    function, rows = getattr(np, name), gm.functions[name].types
    dtype = next(t for t in ("d", "i", "?") if any(row[0] == row[-1] == t for row in rows))
    a = samples.ordinary(np.random.default_rng(0), np.dtype(dtype).name, (9, 5), 0.5, 1.5)
    a = a.astype("i") * 2 + 1 if name == "ldexp" else a
    # Step by step, because NumPy's own arctan2.reduce is wrong with AVX-512.
    steps = [a[:, 0].astype(function.reduce(a[0]).dtype)]
    for column in a.T[1:]:
        steps.append(function(steps[-1], column))
    for method, expected in (
        (function.reduce, steps[-1]),
        (function.accumulate, np.stack(steps, 1)),
    ):
        result = get(method(put(a, device), 1))
        assert result.dtype == expected.dtype
        np.testing.assert_allclose(result, expected, rtol=1e-13)


@pytest.mark.parametrize("axis", [0, 1])
def test_a_function_that_is_not_associative_folds_from_the_left(axis, device):
    a = samples.ordinary(np.random.default_rng(0), "float32", (700, 530))
    floats.assert_same(
        get(np.subtract.accumulate(put(a, device), axis)), np.subtract.accumulate(a, axis)
    )
    floats.assert_same(
        get(np.subtract.reduce(put(a, device), axis, initial=3)),
        np.subtract.reduce(a, axis, initial=3),
    )


@pytest.mark.parametrize("name", ["multiply", "hypot", "logaddexp"])
def test_other_associative_functions_follow_the_tree(name, device):
    a = samples.ordinary(np.random.default_rng(0), "float32", (20, 5001), 0.99, 1.01)
    function = gm.functions[name]
    for x, axis in ((a, 1), (a.T.copy(), 0)):
        expected = function(np.float32(function.identity), trees.tree(function, a))
        floats.assert_same(get(function.reduce(put(x, device), axis)), expected)
        floats.assert_same(
            np.moveaxis(get(function.accumulate(put(x, device), axis)), axis, 1),
            trees.scan(function, a),
        )


def test_a_masked_leaf_is_the_identity_and_initial_joins_last(device):
    rng = np.random.default_rng(0)
    a, mask = rng.normal(size=999).astype("f4"), rng.random(999) < 0.5
    expected = np.float32(1e4) + trees.tree(np.add, np.where(mask, a, 0))
    floats.assert_same(get(np.add.reduce(put(a, device), where=mask, initial=1e4)), expected)


def test_16_bit_floats_accumulate_in_float32(device):
    assert float(gm.asarray(np.ones(10_000), "bfloat16", device).sum()) == 9984
    assert float(gm.asarray(np.full(10_000, 60_000), "float16", device).mean()) == 60_000
    assert float(gm.asarray(np.ones(10_000), "bfloat16", device).cumsum()[-1]) == 9984


def test_a_running_sum_never_decreases_and_ends_on_the_sum(device):
    x = put(np.random.default_rng(0).random(3_000_001, "f4") ** 8, device)
    running = get(x.cumsum())
    assert (np.diff(running) >= 0).all()
    assert running[-1] == float(x.sum())
    assert abs(running[-1] / get(x).sum(dtype="f8") - 1) < 3e-7


@pytest.mark.parametrize("size", [2, 100, 70_000])
def test_extremes_order_zeros_and_keep_or_skip_nan(size, device):
    for dtype in ("float32", "float64"):
        for place in (0, size // 2, size - 1):
            a = np.full(size, -0.0, dtype)
            a[place] = 0
            floats.assert_same(get(put(a, device).max()), a[place])
            floats.assert_same(get(put(-a, device).min()), -a[place])
            for nan in (np.nan, -np.nan):
                a[place] = nan
                x = put(a - 1, device)
                assert [np.isnan(float(f(x))) for f in (np.max, np.min)] == [True, True]
                assert [float(f(x)) for f in (np.nanmax, np.nanmin)] == [-1, -1]


def test_out_decides_the_type_as_in_numpy_and_may_overlap(device):
    out = put(np.zeros((), "i2"), device)
    assert int(np.add.reduce(put(np.array([100, 100], "i1"), device), out=out)) == 200
    a = np.arange(300 * 300).reshape(300, 300)
    x = put(a, device)
    np.add.reduce(x, 0, out=x[:, 7])
    a[:, 7] = a.sum(0)
    np.add.accumulate(x, 1, out=x)
    np.add.accumulate(x, 0, out=x[::-1])
    floats.assert_same(get(x), a.cumsum(1).cumsum(0)[::-1])


def test_numpy_in_gives_numpy_out():
    assert type(gm.add.reduce(np.ones(3, "f4"))) is np.float32
    assert gm.maximum.accumulate([1, 3, 2]).tolist() == [1, 3, 3]


REFUSALS = [
    (
        np.exceptions.AxisError,
        "axis 2 is out of bounds",
        lambda x, out: np.add.reduce(x, 2, out=out),
    ),
    (ValueError, "duplicate", lambda x, out: np.add.reduce(x, (0, -2), out=out)),
    (TypeError, "integer", lambda x, out: np.add.reduce(x, 1.0, out=out)),
    (
        ValueError,
        "zero-size array .* no identity",
        lambda x, out: np.maximum.reduce(x[:0], 0, out=out),
    ),
    (ValueError, "needs initial", lambda x, out: np.maximum.reduce(x, 0, out=out, where=x > 0)),
    (ValueError, "at most one axis", lambda x, out: np.subtract.reduce(x, None, out=out[0, ...])),
    (ValueError, r"out= has shape \(3,\)", lambda x, out: np.add.reduce(x, 1, out=out)),
    (
        ValueError,
        "could not be broadcast",
        lambda x, out: np.add.reduce(x, 0, out=out, where=[True] * 2),
    ),
    (ValueError, "binary", lambda x, out: gm.sin.reduce(x, out=out)),
    (ValueError, "exactly one axis", lambda x, out: gm.add.accumulate(x, None, out=out)),
    (TypeError, "scalar", lambda x, out: gm.add.accumulate(x[0, 0], out=out)),
    (TypeError, "cannot reduce float64", lambda x, out: np.less.reduce(x, out=out)),
    (ValueError, "read-only", lambda x, out: np.add.reduce(x, out=np.broadcast_to(out, 3))),
    (ValueError, "empty sequence", lambda x, out: np.argmax(x[:0], 0, out=out.astype(int))),
]


@pytest.mark.parametrize(("error", "message", "call"), REFUSALS, ids=[row[1] for row in REFUSALS])
def test_bad_input_is_named_and_out_is_untouched(error, message, call, device):
    x, out = put(np.ones((2, 3)), device), put(np.full(3, 7.0), device)
    with pytest.raises(error, match=message):
        call(x, out)
    assert get(out).tolist() == [7] * 3


@pytest.mark.heavy
def test_a_scan_of_more_than_2_to_the_32_elements(device):
    size = 2**32 + 77
    running = np.broadcast_to(put(np.ones(1, "u1"), device), size).cumsum(dtype="u1")
    for index in (0, 2**31, 2**32 - 1, size - 1):
        assert int(running[index]) == (index + 1) % 256
    assert int(np.count_nonzero(running)) == size - size // 256


@pytest.mark.parametrize("length", [200, 8192 + 300, 2**18 + 20_000])
def test_a_reduction_of_bools_stops_only_once_it_is_decided(length, device):
    for place in {0, 127, 128, 199, 8191 % length, 8400 % length, length - 130, length - 1}:
        flags = np.arange(length) == place
        x, others = put(flags, device), put(~flags, device)
        assert (bool(x.any()), bool(x.all())) == (True, False)
        assert (bool(others.any()), bool(others.all())) == (True, False)
        assert np.logical_xor.reduce(x)
        assert np.logical_xor.reduce(others)  # of an odd number
        assert not (x & others).any()
        assert (x | others).all()


@pytest.mark.parametrize("name", ["max", "min", "argmax", "sum", "any", "all"])
@pytest.mark.parametrize("shape", [(3, 40), (700, 401), (9, 21, 130), (200, 5)])
def test_order_free_reductions_of_an_interior(name, shape, device):
    inner = (slice(1, -1),) * len(shape)
    for seed in range(4):
        values = np.random.default_rng(seed).integers(1, 99_999, shape)
        if name in ("any", "all"):
            values = (values == values.max()) == (name == "any")
        for x in (values, values.astype("float32" if name != "sum" else "int32")):
            found = getattr(put(x, device)[inner], name)()
            assert found.item() == getattr(x[inner], name)()
