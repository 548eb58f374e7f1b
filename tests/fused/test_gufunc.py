import numpy as np
import pytest

import gumathpy as gm
from tests import floats, trees
from tests.devices import get, put
from tests.memory import peak_bytes


@gm.gufunc("(n),(n)->()")
def distance(a, b):
    return np.sqrt(np.sum((a - b) ** 2))


@gm.gufunc("(n),(n),()->(n),()")
def rescale(x, weight, floor):
    total = np.maximum((x * weight).sum(), floor)
    return x / total, total


def normal(*shape):
    return np.random.default_rng(len(shape)).normal(size=shape).astype("float32")


def tree_sum(x, axis=-1):
    return trees.tree(np.add, np.moveaxis(x, axis, -1))


def test_loop_dimensions_broadcast(device):
    a, b = normal(4, 1, 50), normal(3, 50)
    floats.assert_same(
        get(distance(put(a, device), put(b, device))), np.sqrt(tree_sum((a - b) ** 2))
    )


@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        ((20_000, 3), 1),
        ((999, 32), 1),
        ((37, 129), 1),
        ((5, 8192), 1),
        ((3, 16383), 1),
        ((300_001,), 0),
        ((7, 5000), 0),
        ((700, 60), 0),
        ((6, 40, 9), 1),
    ],
)
def test_every_shape_of_work_follows_the_tree(shape, axis, device):
    x, weight = normal(*shape), normal(*shape)[::-1]
    scaled, total = rescale(put(x, device), put(weight, device), 0.5, axis=axis, keepdims=True)
    expected = np.expand_dims(np.maximum(tree_sum(x * weight, axis), np.float32(0.5)), axis)
    floats.assert_same(get(total), expected)
    floats.assert_same(get(scaled), x / expected)


@pytest.mark.parametrize("dtype", ["int8", "float16", "float32", "float64", "complex128"])
def test_rows_up_to_and_past_the_longest_that_registers_hold(dtype, device):
    centre = gm.gufunc("(n)->(n)")(lambda x: x - x.sum(dtype=x.dtype))
    for length in (1000, 2048, 4096, 8190, 16384, 16400, 32768, 50257, 131_071, 131_073):
        x = np.random.default_rng(0).integers(-1, 2, (5, length)).astype(dtype)
        floats.assert_same(get(centre(put(x, device))), x - x.sum(1, dtype, keepdims=True))


def test_axes_places_each_operand(device):
    a, b = normal(9, 4), normal(4, 9)
    result = distance(put(a, device), put(b, device), axes=[0, 1])
    floats.assert_same(get(result), np.sqrt(tree_sum((a.T - b) ** 2)))


def test_two_core_dimensions_reduce_apart(device):
    gap = gm.gufunc("(m),(n)->(n),()")(lambda a, b: (b - a.max(), b.argmin() + a.size))
    a, b = normal(5, 7), normal(5, 30)
    shifted, place = gap(put(a, device), put(b, device))
    floats.assert_same(get(shifted), b - a.max(1, keepdims=True))
    floats.assert_same(get(place), b.argmin(1) + 7)


def test_out_may_overlap_an_input(device):
    centre = gm.gufunc("(n)->(n)")(lambda x: x - x.max())
    host = normal(6, 40)
    for rows in (slice(None), slice(None, None, -1)):
        x = put(host, device)
        centre(x[rows], out=x)
        floats.assert_same(get(x), (host - host.max(1, keepdims=True))[rows])


def test_empty_rows_and_no_rows(device):
    empty = put(np.zeros((3, 0), "float32"), device)
    floats.assert_same(get(distance(empty, empty)), np.zeros(3, "float32"))
    assert distance(empty.T, empty.T).shape == (0,)
    with pytest.raises(ValueError, match="no identity"):
        gm.gufunc("(n)->()")(lambda x: x.max())(empty)


def test_it_calls_other_gufuncs(device):
    unit = gm.gufunc("(n)->(n)")(lambda x: x / distance(x, np.zeros_like(x)))
    x = normal(4, 20)
    floats.assert_same(get(unit(put(x, device))), x / np.sqrt(tree_sum(x**2))[:, None])


@pytest.mark.parametrize("shape", [(1 << 21,), (1 << 19, 4)])
def test_no_temporary_has_the_size_of_the_input(shape):
    x = normal(*shape)
    out = np.empty_like(x)
    assert peak_bytes(lambda: gm.softmax(x, out=out)) < x.nbytes / 4


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: distance(x, x[:, :2]), ValueError, "core dimension n"),
        (lambda x: distance(x, x[:2]), ValueError, "could not be broadcast"),
        (lambda x: distance(x, 1.0), ValueError, "too few dimensions"),
        (lambda x: distance(x, x, axis=2), np.exceptions.AxisError, "axis 2"),
        (lambda x: distance(x, x, where=True), TypeError, "no where="),
        (lambda x: distance(x, x, out=x), ValueError, "could not be broadcast"),
        (lambda x: distance(np.ma.array(x), x), TypeError, "takes no mask"),
        (lambda x: distance.reduce(x), TypeError, "core dimensions"),
        (lambda x: gm.gufunc("(n)->()")(lambda v: v)(x), TypeError, r"output 0 is \(n\)"),
        (lambda x: gm.gufunc("(n)->()")(lambda v, w: v), TypeError, "takes 2 argument"),
        (lambda x: gm.gufunc("n->"), ValueError, "a signature looks like"),
    ],
)
def test_bad_calls_are_refused_with_nothing_written(call, error, message):
    x = normal(3, 4)
    with pytest.raises(error, match=message):
        call(x)
    floats.assert_same(x, normal(3, 4))


def test_axis_none_is_refused_and_not_taken_for_the_last(device):
    with pytest.raises(TypeError, match="axis= cannot be None"):
        gm.softmax(put(np.ones((2, 3)), device), axis=None)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (lambda x: np.unique(x)[0], "outside the fused function"),
        (lambda x: np.float32(x).sum(), r"x.astype\(dtype\)"),
        (lambda x: [x.sum()], "a tuple of values"),
    ],
)
def test_a_refusal_says_what_to_write(body, words):
    with pytest.raises(TypeError, match=words):
        gm.gufunc("(n)->()")(body)(np.ones(3))


def positive_part(x):
    x[x < 0] = 0
    return x.sum()


@pytest.mark.parametrize("body", [lambda x: x[0], np.linalg.norm, positive_part])
def test_indexing_and_routines_work_on_a_slice(body, device):
    x = put(normal(4, 9), device)
    result = gm.gufunc("(n)->()")(lambda row: body(row))(x)
    floats.assert_same(get(result), np.array([get(body(row.copy())) for row in x]))


def first_positive(x):
    for value in np.sort(x):
        if value > 0:
            return value
    return 0.0


ORDERING = {
    "sort": lambda x: np.sort(x, stable=True),
    "argsort": lambda x: np.argsort(x, stable=True),
    "integers": lambda x: np.sort((x > 0).astype("uint8").reshape(3, 3), axis=0).ravel(),
    "median": np.median,
    "nanpercentile": lambda x: np.nanpercentile(x, [25, 50]),
    "before a loop": first_positive,
    "convolve": lambda x: np.convolve(x, [1.0, 2.0, 4.0], "same"),
}


@pytest.mark.parametrize("body", ORDERING.values(), ids=ORDERING.keys())
def test_a_slice_is_sorted_and_convolved_as_by_numpy(body, device):
    x = np.random.default_rng(0).integers(-3, 4, (5, 9)).astype(float)
    x[0, [2, 4]], x[1, :4] = np.nan, (-np.inf, -0.0, 0.0, -0.0)
    expected = np.array([body(row) for row in x])
    function = gm.gufunc("(n)->(m)" if expected.ndim > 1 else "(n)->()")(lambda row: body(row))
    np.testing.assert_array_equal(get(function(put(x, device))), expected, strict=True)


def test_a_long_sort_in_a_kernel_is_refused():
    with pytest.raises(TypeError, match="a sort of more than 256 elements: call it outside"):
        gm.gufunc("(n)->()")(lambda x: np.median(x))(np.ones(257))
