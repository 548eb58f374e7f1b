import itertools

import numpy as np
import pytest

import gumathpy as gm
from tests import floats
from tests.devices import get, put
from tests.floats import assert_same
from tests.products.operands import laid_out
from tests.reproducible.order import inner, normal


@pytest.fixture(autouse=True)
def inside_the_scope():
    with gm.reproducible():
        yield


@pytest.fixture
def threads():
    before = gm.get_num_threads()
    yield gm.set_num_threads
    gm.set_num_threads(before)


@pytest.mark.parametrize("dtype", floats.FLOATS + floats.COMPLEXES)
def test_sums_are_chains_of_128_joined_by_the_tree_of_pairs(dtype, device):
    a, b = normal(70, 1700, dtype=dtype), normal(1700, 100, dtype=dtype)
    found = get(put(a, device) @ put(b, device))
    for i, j in ((0, 0), (69, 99)):
        assert_same(found[i, j], inner(a[i], b[:, j]))
    np.testing.assert_allclose(floats.widen(found), floats.widen(a) @ floats.widen(b), 1e-2, 1e-3)


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int32", "int64"])
def test_integers_wrap_as_numpys_do(dtype, device):
    a, b = normal(70, 600, dtype=dtype), normal(600, 100, dtype=dtype)
    x, y = put(a, device), put(b, device)
    assert_same(get(x @ y), a @ b)
    assert_same(get(x @ x[0]), a @ a[0])
    assert_same(get(x.ravel() @ x.ravel()), a.ravel() @ a.ravel())


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "complex128"])
def test_an_element_depends_on_its_own_row_and_column_alone(dtype, device):
    a, b = normal(70, 1301, dtype=dtype), normal(1301, 100, dtype=dtype)
    whole = gm.matmul(a, b)
    for layout, (m, n) in itertools.product(
        ["rows", "columns"], [(1, 1), (3, 99), (70, 1), (9, 7)]
    ):
        x, y = laid_out(a[:m], layout, device), laid_out(b[:, :n], layout, device)
        assert_same(get(x @ y), whole[:m, :n])
    x, y = put(a, device), put(b, device)
    assert_same(get(x[5] @ y), whole[5])
    assert_same(get(np.dot(x[5], put(b[:, 7], device))), whole[5, 7])
    assert_same(get(y.T @ x.T), whole.T)


def test_no_layout_of_the_factors_or_of_out_changes_a_bit(device):
    a, b = normal(2, 37, 300), normal(2, 300, 50)
    expected, layouts = gm.matmul(a, b), ["rows", "columns", "padded", "spaced", "reversed"]
    for first, second, third in itertools.product(layouts, repeat=3):
        out = laid_out(np.full_like(expected, np.nan), third, device)
        np.matmul(laid_out(a, first, device), laid_out(b, second, device), out=out)
        assert_same(get(out), expected)


@pytest.mark.parametrize(("dtype", "length"), [("float32", 3), ("float64", 6)])
def test_many_short_chains_have_the_bits_of_a_few(dtype, length, device):
    a, b = normal(2, 2100, length, dtype=dtype), normal(2, length, 5, dtype=dtype)
    a[:, 0], b[:, :, 0] = -0.0, abs(b[:, :, 0])
    expected = np.concatenate([gm.matmul(a[:, i : i + 300], b) for i in range(0, 2100, 300)], 1)
    assert_same(expected[1, 7, 4], inner(a[1, 7], b[1, :, 4]))
    for layout in ("rows", "columns", "padded"):
        x, y = laid_out(a, layout, device), laid_out(b, layout, device)
        assert_same(get(x @ y), expected)
        assert_same(get(y.mT @ x.mT), expected.mT)
        assert_same(get(x @ y[:, :, :1]), expected[:, :, :1])


@pytest.mark.parametrize("length", [1, 15, 127, 128, 129, 768, 4096, 4225, 70_001])
def test_every_kernel_takes_any_length(length, device):
    a, b = normal(33, length), normal(length, 33)
    x, y = put(a, device), put(b.T.copy(), device)
    found = get(x @ y.T)
    if length < 5000:
        assert_same(found[32, 32], inner(a[32], b[:, 32]))
    assert_same(get(x @ y[32]), found[:, 32])
    assert_same(get(x[32] @ put(b, device)), found[32])
    assert_same(get(x[:, None] @ y[..., None])[:, 0, 0], found.diagonal())


@pytest.mark.parametrize("shape", [(600, 300, 700), (20, 30_000, 20), (1, 3_000_000, 1)], ids=str)
def test_neither_threads_nor_the_device_change_a_bit(shape, threads, device):
    a, b = normal(*shape[:2]), normal(*shape[1:])
    expected = get(put(a, device) @ put(b, device))
    for count in (1, 3, 16):
        threads(count)
        assert_same(gm.matmul(a, b), expected)


@pytest.mark.parametrize(
    ("dtype", "sizes", "layouts"),
    [
        ("float64", (2102, 70, 1202), ("rows", "rows")),
        ("float64", (1402, 2210, 702), ("columns", "columns")),
        ("float64", (2101, 131, 1203), ("rows", "columns")),
        ("float64", (1401, 3, 1203), ("columns", "rows")),
        ("complex128", (1101, 1100, 603), ("rows", "rows")),
        ("complex128", (1101, 21, 1203), ("columns", "columns")),
        ("float32", (2100, 1100, 1500), ("rows", "columns")),
    ],
    ids=str,
)
def test_the_largest_tiles_have_the_same_bits_on_each_device(dtype, sizes, layouts, device):
    a, b = normal(*sizes[:2], dtype=dtype), normal(*sizes[1:], dtype=dtype)
    found = get(laid_out(a, layouts[0], device) @ laid_out(b, layouts[1], device))
    assert_same(found[-1, -1], inner(a[-1], b[:, -1]))
    assert_same(found, gm.matmul(a, b))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_subnormals_count_and_a_zero_is_positive(dtype, device):
    tiny = np.finfo(dtype).smallest_subnormal
    a = put(np.full((40, 3), -tiny, dtype), device)
    for factor, expected in ((1, -3 * tiny), (0.25, 0.0)):
        found = get(a @ put(np.full((3, 40), factor, dtype), device))
        assert_same(found, np.full((40, 40), expected, dtype))


def test_an_infinity_reaches_its_own_row_only(device):
    a, b = normal(41, 301), abs(normal(301, 53))
    expected = gm.matmul(a, b)
    a[40, 0], expected[40] = np.inf, np.inf
    assert_same(get(put(a, device) @ put(b, device)), expected)


def test_a_matrix_times_its_adjoint_is_exactly_hermitian(device):
    x = put(normal(40, 700, dtype="complex128"), device)
    found = get(x @ x.T.conj())
    np.testing.assert_array_equal(found, found.T.conj())


@pytest.mark.parametrize("length", [1000, 50_000])
def test_the_error_is_no_worse_than_that_of_blas(length):
    a, b = normal(64, length), normal(length, 64)
    exact = a.astype(float) @ b.astype(float)
    ours, theirs = (np.linalg.norm(x - exact) for x in (gm.matmul(a, b), a @ b))
    assert ours <= theirs


def test_gemm_scales_the_same_product(device):
    a, b, c = normal(30, 600), normal(600, 50), normal(30, 50)
    out = gm.nn.gemm(put(a, device), put(b, device), put(c, device), 0.3, -1.7)
    assert_same(get(out), 0.3 * gm.matmul(a, b) - 1.7 * c)
