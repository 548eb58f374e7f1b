"""`np.linalg` under `gm.reproducible()`: LAPACK's results, and the same bits however it runs."""

import math

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.factorizations import lu
from tests.devices import get, put

linalg = np.linalg
CALLS = {
    "solve": lambda a: linalg.solve(a, a.mT[..., :3]),
    "inv": linalg.inv,
    "det": linalg.det,
    "slogdet": linalg.slogdet,
    "cholesky": linalg.cholesky,
    "qr": linalg.qr,
}


@pytest.fixture(autouse=True)
def scope():
    with gm.reproducible():
        yield


def noise(shape, dtype="float64"):
    real, imag = np.random.default_rng(0).standard_normal((2, *shape))
    return (real + 1j * imag if np.dtype(dtype).kind == "c" else real).astype(dtype)


def operand(name, shape, dtype):
    a = noise(shape, dtype)
    return a @ a.conj().mT + np.eye(shape[-1], dtype=dtype) if name == "cholesky" else a


def parts(result):
    return result if isinstance(result, tuple) else (result,)


def assert_like_numpy(function, device, *arrays, ulps=2000):
    results, expected = function(*(put(x, device) for x in arrays)), function(*arrays)
    assert getattr(results, "_fields", None) == getattr(expected, "_fields", None)
    for got, truth in zip(parts(results), parts(expected), strict=True):
        assert (got.device, got.dtype, got.shape) == (device, truth.dtype, truth.shape)
        size = abs(truth[np.isfinite(truth)]).max(initial=0)
        np.testing.assert_allclose(get(got), truth, 0, ulps * np.finfo(got.dtype).eps * size)


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize(
    "shape", [(1, 1), (3, 7, 5, 5), (2, 70, 70), (2, 170, 170), (0, 0), (0, 3, 3)], ids=str
)
@pytest.mark.parametrize("name", CALLS)
def test_results_are_lapacks(name, shape, dtype, device):
    assert_like_numpy(CALLS[name], device, operand(name, shape, dtype))


@pytest.mark.parametrize("name", CALLS)
def test_single_precision_is_rounded_from_double_as_in_numpy(name, device):
    assert_like_numpy(CALLS[name], device, operand(name, (5, 5), "float32"), ulps=1)


def test_types_are_promoted_as_in_numpy(device):
    a = np.array([[2, 1], [1, 3]], "int8")
    assert_like_numpy(linalg.solve, device, a, noise((2,), "complex64"))
    assert_like_numpy(linalg.inv, device, np.eye(2, dtype=bool))
    assert linalg.inv(put(a, device).astype("bfloat16")).dtype == "bfloat16"


def test_residuals_are_at_lapacks_level(device):
    a = noise((200, 200))
    residuals = {
        "inv": lambda x: a @ x - np.eye(200),
        "cholesky": lambda factor: factor @ factor.T - operand("cholesky", a.shape, "f8"),
        "qr": lambda q, r: np.hstack([q @ r - a, 10 * (q.T @ q - np.eye(200))]),
    }
    for name, residual in residuals.items():
        x = operand(name, a.shape, "f8")
        ours = residual(*map(get, parts(CALLS[name](put(x, device)))))
        assert linalg.norm(ours) < 2 * linalg.norm(residual(*parts(CALLS[name](x)))), name


@pytest.mark.parametrize("n", [5, 37, 140])
@pytest.mark.parametrize("name", CALLS)
def test_bits_depend_on_neither_the_batch_nor_the_layout_nor_the_device(name, n, device):
    x, function = operand(name, (17, n, n), "float64"), CALLS[name]
    expected = [get(y) for y in parts(function(gm.asarray(x)))]
    for a, which in ((put(np.asfortranarray(x), device), ...), (put(x[3], device), 3)):
        for got, truth in zip(parts(function(a)), expected):
            assert get(got).tobytes() == truth[which].tobytes()


@pytest.mark.parametrize("n", [5, 31])
@pytest.mark.parametrize("name", ["solve", "cholesky", "qr"])
def test_a_long_stack_of_small_matrices_is_the_same_on_each_device(name, n, device):
    x, function = operand(name, (300, n, n), "float64"), CALLS[name]
    assert_like_numpy(function, device, x, ulps=1e6)
    for found, truth in zip(*(parts(function(a)) for a in (put(x, device), gm.asarray(x)))):
        assert get(found).tobytes() == get(truth).tobytes()


@pytest.mark.parametrize("name", CALLS)
def test_later_calls_on_a_shape_give_the_same_bits_as_the_first(name, device):
    x, function = operand(name, (2, 301, 301), "float64"), CALLS[name]
    first, _, later = [parts(function(put(a, device))) for a in (x, x[::-1].copy(), x)]
    for found, again, truth in zip(first, later, parts(function(gm.asarray(x)))):
        assert get(found).tobytes() == get(again).tobytes() == get(truth).tobytes()


@pytest.mark.parametrize("name", CALLS)
def test_fusion_and_jit_give_the_same_bits(name, device):
    def work(a):
        return parts(CALLS[name](a * 2))

    a, replayed = put(operand(name, (140, 140), "float64"), device), gm.jit(work)
    replayed(a + a)
    with gm.fusion():
        fused = work(a)
    for plain, *others in zip(work(a), fused, replayed(a)):
        assert {get(y).tobytes() for y in others} == {get(plain).tobytes()}


@pytest.mark.parametrize("name", ["inv", "cholesky"])
def test_a_replay_checks_the_pivots(name, device):
    traces = []
    replayed = gm.jit(lambda a: traces.append(None) or CALLS[name](a))
    assert replayed(put(np.eye(3), device)).tolist() == np.eye(3).tolist()
    with pytest.raises(linalg.LinAlgError):
        replayed(put(np.ones((3, 3)), device))
    assert len(traces) == 1


def test_bits_do_not_depend_on_the_threads():
    a, results, before = gm.asarray(noise((9, 140, 140))), set(), gm.get_num_threads()
    try:
        for count in (1, 3):
            gm.set_num_threads(count)
            results.add(get(linalg.inv(a)).tobytes())
    finally:
        gm.set_num_threads(before)
    assert len(results) == 1


def test_an_unaligned_matrix(device):
    x = noise((5, 5), "complex128")
    a = put(np.zeros(x.nbytes + 8, np.uint8), device)[8:].view(x.dtype).reshape(x.shape)
    a[...] = put(x, device)
    assert get(linalg.solve(a, a)).tobytes() == get(linalg.solve(a.copy(), a.copy())).tobytes()


@pytest.mark.parametrize(
    "name", ["eig", "eigvalsh", "svd", "svdvals", "pinv", "cond", "matrix_rank"]
)
def test_iterative_methods_are_refused(name, device):
    with pytest.raises(gm.NotReproducibleError, match=f"linalg.({name}|svd)"):
        getattr(linalg, name)(put(np.eye(3), device))


def test_of_equal_pivots_the_first_is_taken(device):
    a = noise((140, 140)) / 9
    a[[139, 67, 3, 35], 0] = 1, 1, -1, 1
    assert lu(put(a, device)).order[0] == 3


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("shape", [(129, 32), (2, 1001, 19), (7000, 32)], ids=str)
def test_a_tall_panel_with_equal_pivots_is_the_same_on_each_device(shape, dtype, device):
    a = np.rint(noise(shape, dtype)).clip(-2, 2)
    factors, _, order = found = [get(x) for x in lu(put(a, device))]
    assert [x.tobytes() for x in found] == [get(x).tobytes() for x in lu(gm.asarray(a))]
    product = (np.tril(factors, -1) + np.eye(*shape[-2:])) @ np.triu(factors[..., : shape[-1], :])
    np.testing.assert_allclose(product, np.take_along_axis(a, order[..., None], -2), 0, 1e-12)


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("shape", [(129, 32), (2, 1001, 19), (130, 1), (7000, 32)], ids=str)
def test_the_reflections_of_a_tall_panel_are_the_same_on_each_device(shape, dtype, device):
    a = noise(shape, dtype)
    assert_like_numpy(linalg.qr, device, a)
    for found, expected in zip(*(linalg.qr(x, "raw") for x in (put(a, device), gm.asarray(a)))):
        assert get(found).tobytes() == get(expected).tobytes()


@pytest.mark.parametrize("n", [17, 64, 150])
def test_a_right_hand_side_has_the_same_bits_among_few_as_among_many(n, device):
    a, b = put(noise((n, n)), device), put(noise((n, 17_000)), device)
    few, many = get(linalg.solve(a, b[:, :11])), get(linalg.solve(a, b))
    assert few.tobytes() == many[:, :11].tobytes()


@pytest.mark.parametrize(
    ("a", "b"), [((5, 5), (5,)), ((5, 5, 5), (5,)), ((5, 5), (3, 5, 2)), ((2, 1, 5, 5), (3, 5, 0))]
)
def test_solve_broadcasts(a, b, device):
    assert_like_numpy(linalg.solve, device, noise(a), noise(b))


@pytest.mark.parametrize("mode", ["reduced", "complete", "r", "raw"])
@pytest.mark.parametrize("shape", [(150, 35), (35, 150), (40, 50), (3, 0), (0, 3)], ids=str)
def test_qr_has_numpys_modes(mode, shape, device):
    assert_like_numpy(lambda a: linalg.qr(a, mode), device, noise(shape, "complex128"))


@pytest.mark.parametrize(
    "a",
    [[[0, 0], [0, 0]], [[-2, 1], [0, 3]], [[-0.0, 0], [1, 1]], [[0, 1], [0, 1]], [[1j, 0], [0, 1]]],
)
def test_qr_of_columns_with_little_to_reflect(a, device):
    assert_like_numpy(linalg.qr, device, np.array(a) * 1.0)


@pytest.mark.parametrize("exponent", [-1000, 1000])
def test_qr_neither_overflows_nor_underflows(exponent, device):
    a = noise((5, 5))
    (q, r), (scaled_q, scaled_r) = (linalg.qr(put(x, device)) for x in (a, np.ldexp(a, exponent)))
    assert get(scaled_q).tobytes() == get(q).tobytes()
    assert get(scaled_r).tobytes() == np.ldexp(get(r), exponent).tobytes()


@pytest.mark.parametrize("unit", [1, 1j])
def test_a_determinant_overflows_only_if_it_must(unit, device):
    def det(*diagonal):
        return linalg.det(put(np.diag(diagonal) * unit, device)).item()

    assert det(2.0**1000, 2.0**1000, 3 * 2.0**-1070, 2.0**-930) == 3
    assert det(2.0**1000, -(2.0**1000), 1, 1) == -math.inf
    assert det(2.0**-1000, 2.0**-74, 1, 1) == 2.0**-1074


def test_special_values(device):
    for a in ([[math.inf, 0], [0, 1]], [[math.inf, 0], [0, 0]], [[1, 2], [2, 4]], [[math.nan]]):
        with np.errstate(all="ignore"):
            assert_like_numpy(linalg.det, device, np.array(a, float))
            assert_like_numpy(linalg.slogdet, device, np.array(a, float))
    stack = noise((3, 5, 5))
    stack[1, 2, 2] = math.nan
    assert np.isnan(get(linalg.inv(put(stack, device)))).any((1, 2)).tolist() == [0, 1, 0]


@pytest.mark.parametrize("upper", [False, True])
def test_cholesky_reads_one_triangle(upper, device):
    a = operand("cholesky", (140, 140), "complex128") + 1j * np.eye(140)
    unread = np.tri(140, k=-1, dtype=bool)
    a[unread if upper else unread.T] = math.nan
    assert_like_numpy(lambda a: linalg.cholesky(a, upper=upper), device, a)


@pytest.mark.parametrize("n", [-3, -1, 0, 1, 6])
def test_matrix_power_follows(n, device):
    assert_like_numpy(lambda a: linalg.matrix_power(a, n), device, noise((3, 5, 5)))


def test_tensors_and_condition_numbers_follow(device):
    assert_like_numpy(linalg.tensorinv, device, noise((2, 3, 6, 1)))
    assert_like_numpy(linalg.tensorsolve, device, noise((6, 2, 3)), noise((6,)))
    assert_like_numpy(
        lambda *x: linalg.tensorsolve(*x, (1, 0)), device, noise((2, 3, 6)), noise((6,))
    )
    stack = noise((3, 5, 5))
    stack[1] = 1
    for p in (1, -math.inf, "fro"):
        assert_like_numpy(lambda a, p=p: linalg.cond(a, p), device, stack)


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        ("inv(ones)", linalg.LinAlgError),
        ("solve(np.stack([a, ones]), a[0])", linalg.LinAlgError),
        ("matrix_power(ones, -1)", linalg.LinAlgError),
        ("cholesky(ones)", linalg.LinAlgError),
        ("cholesky(-ones)", linalg.LinAlgError),
        ("cholesky(a[0])", linalg.LinAlgError),
        ("det(a[:2])", linalg.LinAlgError),
        ("inv(a[0, 0])", linalg.LinAlgError),
        ("qr(a[0])", linalg.LinAlgError),
        ("cond(a[:0, :0], 1)", linalg.LinAlgError),
        ("tensorsolve(a[:2], a[0])", linalg.LinAlgError),
        ("qr(a, 'thin')", ValueError),
        ("solve(a, a[:2])", ValueError),
        ("solve(a, a[0, 0])", ValueError),
        ("solve(np.stack([a] * 2), np.stack([a] * 3))", ValueError),
        ("tensorinv(a, 0)", ValueError),
        ("matrix_power(a, 0.5)", TypeError),
    ],
)
def test_bad_arguments_raise_what_numpy_raises(call, kind, device):
    for place in (np.array, lambda x: put(x, device)):
        names = {"np": np, "a": place(noise((5, 5))), "ones": place(np.full((5, 5), 49.0))}
        with pytest.raises(kind):
            eval(f"np.linalg.{call}", names)
