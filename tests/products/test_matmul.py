import itertools
import pickle

import numpy as np
import pytest

import gumathpy as gm
from tests import floats, samples
from tests.devices import get, put
from tests.products.operands import LAYOUTS, assert_equal, laid_out, product, whole

SHAPES = [
    ((4,), (4,)),
    ((4,), (4, 5)),
    ((3, 4), (4,)),
    ((3, 1), (1, 5)),
    ((1, 1), (1, 1)),
    ((2, 3, 4), (4, 5)),
    ((3, 4), (2, 4, 5)),
    ((2, 3, 4), (4,)),
    ((4,), (2, 4, 5)),
    ((6, 3, 4), (6, 4, 5)),
    ((3, 4), (6, 4, 1)),
    ((2, 1, 3, 4), (6, 4, 5)),
    ((2, 1, 3, 1, 4), (6, 1, 4, 2)),
    ((0, 4), (4, 5)),
    ((3, 0), (0, 5)),
    ((2, 3, 0), (2, 0, 5)),
    ((0, 3, 4), (4, 5)),
    ((0,), (0,)),
]


@pytest.mark.parametrize("dtype", floats.ALL)
def test_each_dtype_multiplies_in_its_own_type(dtype, device):
    a, b = whole(2, 9, 17, dtype=dtype), whole(2, 17, 5, dtype=dtype)
    assert_equal(get(put(a, device) @ put(b, device)), product(a, b))


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "int32"])
def test_vectors_stacks_and_empty_dimensions(dtype, device):
    for first, second in SHAPES:
        a, b = whole(*first, dtype=dtype), whole(*second, dtype=dtype, seed=1)
        assert_equal(get(np.matmul(put(a, device), put(b, device))), product(a, b))


@pytest.mark.parametrize("shapes", [((3, 4), (4, 5)), *SHAPES[1:4], *SHAPES[5:12]], ids=str)
def test_every_layout_of_the_factors_and_of_out(shapes, device):
    a, b = whole(*shapes[0]), whole(*shapes[1], seed=1)
    for first, second, third in itertools.product(LAYOUTS, repeat=3):
        out = laid_out(np.full_like(a @ b, np.nan), third, device)
        assert np.matmul(laid_out(a, first, device), laid_out(b, second, device), out=out) is out
        assert_equal(get(out), a @ b)


def test_broadcast_views_and_host_operands(device):
    row, b = whole(4), whole(4, 5)
    repeated = np.broadcast_to(row, (2, 3, 4))
    assert_equal(get(np.broadcast_to(put(row, device), (2, 3, 4)) @ b), repeated @ b)
    assert_equal(get(repeated @ put(b, device)), repeated @ b)
    assert_equal(get(np.full((1, 1), 2, "f4") @ put(b[:1], device)), 2 * b[:1] + 0)
    assert_equal(get([1, 2, 3, 4] @ put(b, device)), [1, 2, 3, 4] @ b)


def test_promotion_is_numpys():
    for pair in itertools.product(floats.NUMPY, repeat=2):
        expected = np.matmul(*(np.ones(1, name) for name in pair)).dtype
        assert gm.matmul.resolve(*pair).outputs == (expected,)


def test_mixed_types_dtype_and_a_wider_out(device):
    a, b = whole(3, 4, dtype="int8") * 40, whole(4, 5, dtype="int8")
    x, y = put(a, device), put(b, device)
    assert_equal(get(x @ y.astype("float16")), a @ b.astype("float16"))
    assert_equal(get(np.matmul(x, y, dtype="int32")), np.matmul(a, b, dtype="int32"))
    assert_equal(get(np.matmul(x, y, out=put(np.zeros((3, 5)), device))), (a @ b).astype(float))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_16_bit_types_accumulate_in_float32_and_round_once(dtype, device):
    a, b = (abs(whole(*shape, dtype="int8")) for shape in [(16, 12288), (12288, 8)])
    a, b = floats.narrow(a, dtype), floats.narrow(b, dtype)
    x, y = put(a, device), put(b, device)
    assert_equal(get(x @ y), product(a, b))
    wide = np.matmul(x, y, out=put(np.zeros((16, 8), "float32"), device))
    assert_equal(get(wide), floats.narrow(floats.widen(product(a, b)), "float32"))


def test_float32_keeps_all_its_bits(device):
    a = np.random.default_rng(0).uniform(1, 2, (256, 256)).astype("float32")
    assert_equal(get(put(a, device) @ put(np.eye(256, dtype="float32"), device)), a)


def test_overflow_and_nan_raise_no_warning(device):
    a = put(np.array([[3e38, 3e38], [np.inf, 0]], "float32"), device)
    with np.errstate(all="raise"):
        assert_equal(get(a @ a), np.array([[np.inf, np.inf], [np.nan, np.inf]], "float32"))


@pytest.mark.parametrize("dtype", ["float32", "int32"])
def test_out_may_overlap_the_factors(dtype, device):
    for size in (1, 40):
        a = whole(size, size, dtype=dtype)
        x = same = put(a, device)
        x @= x.T
        assert x is same
        assert_equal(get(x), a @ a.T)


def test_axes_and_order(device):
    a, b = whole(4, 2, 3), whole(5, 4)
    x, y = put(a, device), put(b, device)
    for i, axes in [(..., [(2, 0), (1, 0), (1, 0)]), (0, [(2, 0), 0, 0])]:
        assert_equal(get(np.matmul(x, y[i], axes=axes)), np.matmul(a, b[i], axes=axes))
    square = y[:4].T
    assert (square @ square).strides == (16, 4)
    assert np.matmul(square, square, order="F").strides == (4, 16)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "complex32", "complex64", "int32"])
def test_matvec_and_vecmat_which_conjugates(dtype, device):
    for stack in [(), (6,), (2, 1)]:
        a, x = whole(*stack, 4, 4, dtype=dtype), whole(6, 4, dtype=dtype)
        expected = product(a, x, lambda a, x: (a * x[..., None, :]).sum(-1) + 0)
        assert_equal(get(gm.matvec(put(a, device), put(x, device))), expected)
        expected = product(x, a, lambda x, a: (x.conj()[..., None] * a).sum(-2) + 0)
        assert_equal(get(gm.vecmat(put(x, device), put(a, device))), expected)


def test_numpys_matvec_and_vecmat_are_ours(device):
    a, x = whole(4, 4), whole(6, 4)
    assert_equal(get(np.matvec(put(a, device), x)), np.matvec(a, x))
    assert_equal(get(np.vecmat(x, put(a, device))), np.vecmat(x, a))


def test_dot_for_every_number_of_dimensions(device):
    firsts, seconds = [(), (4,), (3, 4), (2, 3, 4), (0, 4)], [(), (4,), (4, 5), (2, 6, 4, 5)]
    for first, second in itertools.product(firsts, seconds):
        a, b = whole(*first) + np.float32(0.5), whole(*second) + np.float32(0.25)
        expected = np.dot(a, b)
        assert_equal(get(np.dot(put(a, device), b)), expected)
        out = put(np.zeros_like(expected), device)
        assert put(a, device).dot(put(b, device), out) is out
        assert_equal(get(out), expected)


def test_what_goes_in_comes_out(device):
    a = whole(3, 3)
    native = put(a, device).unwrap()
    assert type(gm.matmul(native, native)) is type(native)
    assert_equal(gm.asarray(gm.apply("matmul", native, native)).to_numpy(), a @ a)
    assert type(gm.matmul(a[0], a[0])) is np.float32
    assert pickle.loads(pickle.dumps(gm.matmul)) is gm.matmul


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x, out: np.matmul(x, x[:2], out=out), ValueError, "core dimension k"),
        (lambda x, out: np.matmul(x, 2.0, out=out), ValueError, "too few dimensions"),
        (lambda x, out: np.matmul(x[:2], x, out=out), ValueError, "core dimension n"),
        (lambda x, out: np.matmul(x, x * 1j, out=out), TypeError, "cannot cast"),
        (lambda x, out: np.matmul(x, x, out=out, where=True), TypeError, "where"),
        (lambda x, out: np.matmul(x, x, out=out, axis=0), TypeError, "axis"),
        (lambda x, out: np.matmul(x[None], np.ones((2, 3, 3)), out=out), ValueError, "shape"),
        (lambda x, out: out.__imatmul__(x[0]), ValueError, "@="),
        (lambda x, out: np.dot(x, x[:2], out), ValueError, "not aligned"),
        (lambda x, out: np.dot(x, x, out.T), ValueError, "C-contiguous"),
        (lambda x, out: np.dot(x, np.eye(3), out), ValueError, "of float64"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(call, error, words, device):
    out = put(whole(3, 3, seed=1), device)
    with pytest.raises(error, match=words):
        call(put(whole(3, 3), device), out)
    assert_equal(get(out), whole(3, 3, seed=1))


def test_a_masked_array_is_refused():
    with pytest.raises(TypeError, match="takes no mask"):
        gm.matmul(np.ma.masked_less(whole(3, 3), 0), whole(3, 3))


def test_products_run_on_the_current_stream(gpu):
    import cupy

    a = whole(2048, 2048)
    with cupy.cuda.Stream(non_blocking=True):
        x = put(a, gpu)
        assert_equal(get(((x + 1) @ x) - 1), (a + 1) @ a - 1)


@pytest.mark.parametrize(("rows", "inner", "columns"), [(3, 3, 3), (2, 8, 1), (1, 4, 5)])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_long_stack_of_tiny_matrices(dtype, rows, inner, columns, device):
    rng = np.random.default_rng(0)
    a, b = (rng.integers(-9, 9, (2, 600, *shape)) for shape in ((inner, rows), (inner, columns)))
    found = put(a.astype(dtype), device).mT @ put(b.astype(dtype), device)[::-1]
    np.testing.assert_array_equal(get(found), a.mT @ b[::-1])


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_many_points_times_one_small_matrix(dtype, device):
    rng = np.random.default_rng(0)
    x, m = (rng.integers(-9, 9, shape).astype(dtype) for shape in ((90_001, 3), (3, 3)))
    for f in (np.matmul, lambda x, m: m @ x.T, lambda x, m: x @ m[0]):
        np.testing.assert_array_equal(get(f(put(x, device), put(m, device))), f(x, m))


@pytest.mark.parametrize("dtype", ["float16", "float32", "complex128"])
def test_each_new_shape_gives_the_bits_of_a_planned_product(dtype, device):
    host = samples.ordinary(np.random.default_rng(0), dtype, (40, 50), 1, 2)
    x, planned = put(host, device), gm.jit(lambda a, b: a @ b)
    for k in range(1, 40, 3):
        for views in (
            lambda x, k: (x[k:, :k], x[:k, 3]),
            lambda x, k: (x[1, 1 : k + 1], x[k:, :k].T),
            lambda x, k: (x[:k, 2:9].T, x[:k, k:]),
            lambda x, k: (x[:k, 0], x[:k, k:]),
        ):
            found = get(np.matmul(*views(x, k)))
            floats.assert_same(found, get(planned(*views(x, k))))
            np.testing.assert_allclose(found, np.matmul(*views(host, k)), 4e-3, 0.1)


def test_a_stack_that_is_cut_from_a_larger_one(device):
    rng = np.random.default_rng(0)
    images, weights = (rng.integers(9, size=x) * 1.0 for x in [(12, 13, 14, 10), (10, 9)])
    found = put(images, device)[:, 1:-1, 1:-1] @ put(weights, device)
    assert np.array_equal(get(found), images[:, 1:-1, 1:-1] @ weights)
