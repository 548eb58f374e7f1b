"""Indexing and loops in `@gm.gufunc`, against the same Python run on each slice by NumPy."""

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.cpu.device import CPU
from tests import floats
from tests.devices import get, put

WEIGHTS = np.array([0.25, 0.5, 0.25])


def normal(*shape):
    return np.random.default_rng(sum(shape)).normal(size=shape)


def average(x, alpha=0.25):
    out = np.empty_like(x)
    out[0] = x[0]
    for i in range(1, len(x)):
        out[i] = alpha * x[i] + (1 - alpha) * out[i - 1]
    return out


def drawdown(x):
    peak, worst = -np.inf, 0
    for value in x:
        peak = max(peak, value)
        if peak - value > worst:
            worst = peak - value
    return worst


def insertion_sort(x):
    for i in range(1, len(x)):
        j = i
        while j > 0 and x[j - 1] > x[j]:
            x[j - 1], x[j] = x[j], x[j - 1]
            j -= 1
    return x


def first_above(x):
    for i, value in enumerate(x):
        if value > 2:
            return i
    return -1


def counts(x):
    bins = np.zeros(5, dtype=np.int32)
    for a, b in zip(x, reversed(x)):
        if abs(a) < 2:
            bins[int(a + 2)] += 1 + int(a > b)
    return bins


def windows(x):
    out = np.zeros(len(x) - 2)
    for i in range(1, len(x) - 1):
        out[i - 1] = (x[i - 1 : i + 2] * WEIGHTS).max()
    return out


def two_rows(x):
    last, this = np.zeros(len(x)), np.ones(len(x))
    for _ in range(12):
        for j in range(1, len(x)):
            this[j] = min(this[j - 1], last[j]) + x[j]
        last, this = this, last
    return last


def until_small(x):
    while np.abs(x).max() > 0.5:
        x = x * 0.75
    return x


def writes_in_a_branch(x):
    y = x * 2
    if x[0] > 0:
        y[1:] = y[:-1]
    else:
        y += 1
    return y


@pytest.mark.parametrize(
    ("signature", "body"),
    [
        *(("(n)->(n)", f) for f in (average, insertion_sort, two_rows, until_small)),
        *(("(n)->()", f) for f in (drawdown, first_above, lambda x: x[np.argmax(x) - 1])),
        ("(n)->(n)", writes_in_a_branch),
        ("(n)->(5)", counts),
        ("(n)->(m)", windows),
    ],
    ids=lambda x: getattr(x, "__name__", ""),
)
@pytest.mark.parametrize("shape", [(11, 70), (2, 7)], ids=str)
def test_it_gives_what_python_gives(signature, body, shape, device):
    host = normal(*shape)
    x = put(host, device)
    expected = np.array([body(row.copy()) for row in host])
    floats.assert_same(get(gm.gufunc(signature)(body)(x)), expected)
    floats.assert_same(get(x), host)


def test_a_long_row_is_a_loop_in_any_layout(device):
    smooth, host = gm.gufunc("(n),()->(n)")(average), normal(200_000).astype("float32")
    floats.assert_same(get(smooth(put(host, device))), average(host))
    assert len(smooth.explain(host)) < 20_000
    host = normal(40, 9)
    x, expected = put(host, device), np.array([average(row, 0.5) for row in host[::-1].T]).T
    floats.assert_same(get(smooth(x[::-1], alpha=0.5, axis=0)), expected)
    smooth(x[::-1], 0.5, axis=0, out=x)
    floats.assert_same(get(x), expected)
    narrow = put(np.zeros((40, 9), "float32"), device)
    smooth(put(host, device)[::-1], 0.5, axis=0, out=narrow)
    floats.assert_same(get(narrow), expected.astype("float32"))


def test_a_sum_of_terms_is_a_loop():
    def body(x):
        return sum(x[i] * i for i in range(len(x)) if x[i] > 0) + sum(x)

    x = normal(200_000)
    floats.assert_same(gm.gufunc("(n)->()")(body)(x), body(x))


def test_many_rows_are_interleaved_where_a_device_wants_that(device, monkeypatch):
    monkeypatch.setattr(CPU, "coalesces", True)
    smooth, host = gm.gufunc("(n),()->(n)")(average), normal(3, 1500, 21)
    x = put(host, device)[:, :, 1:]
    assert "interleaved" in smooth.explain(x, 0.5)
    floats.assert_same(get(smooth(x, 0.5)), average(host.T[1:], 0.5).T)


def after_a_loop(routine):
    def body(x):
        for i in range(len(x)):
            x[i] *= 2
        return routine(x)

    return body


@pytest.mark.parametrize(
    ("core", "routine"),
    [
        *(("", f) for f in (np.nansum, np.nanmin, np.linalg.norm, np.var, np.nanargmin)),
        ("n", np.cumsum),
        ("n", gm.softmax),
        ("m", np.diff),
        ("2,n", lambda x: np.stack([x, np.roll(x, 3)])),
        ("3", lambda x: x[np.array([4, -1, 0])]),
    ],
    ids=lambda x: getattr(x, "__name__", ""),
)
def test_routines_keep_their_bits_beside_a_loop(core, routine, device):
    x = put(normal(3, 139).astype("float32"), device)
    expected = np.array([get(routine(row * 2)) for row in x])
    floats.assert_same(get(gm.gufunc(f"(n)->({core})")(after_a_loop(routine))(x)), expected)
    floats.assert_same(get(gm.gufunc(f"(n)->({core})")(lambda v: routine(v * 2))(x)), expected)


def kalman(z, noise):
    move, state, spread = np.array([[1, 1], [0, 1.0]]), np.zeros(2), np.eye(2)
    out = np.empty((len(z), 2))
    for t in range(len(z)):
        state = move @ state
        spread = move @ spread @ move.T + 0.01 * np.eye(2)
        gain = spread[:, 0] / (spread[0, 0] + noise)
        state += gain * (z[t] - state[0])
        spread = spread - np.outer(gain, spread[0])
        out[t] = state
    return out


def eliminate(a, b):
    n = len(b)
    for k in range(n):
        for i in range(k + 1, n):
            factor = a[i, k] / a[k][k]
            row = a[i]
            row -= factor * a[k]
            b[i] -= factor * b[k]
    x = np.zeros(n)
    for i in range(n - 1, -1, -1):
        x[i] = (b[i] - np.dot(a[i], x)) / a[i, i]
    return x


def test_matrices_in_loops(device):
    z = normal(5, 30)
    result = gm.gufunc("(n),()->(n,2)")(kalman)(put(z, device), 0.5)
    np.testing.assert_allclose(get(result), [kalman(row, 0.5) for row in z], rtol=1e-12)
    a, b = normal(5, 10, 10) + 9 * np.eye(10), normal(10)
    result = gm.gufunc("(n,n),(n)->(n)")(eliminate)(put(a, device).mT, put(b, device))
    np.testing.assert_allclose(get(result), np.linalg.solve(a.mT, b), rtol=1e-12)


@pytest.mark.parametrize("n", [3, 10])
def test_small_systems_are_solved_with_pivots(n, device):
    def body(a, b):
        return np.linalg.solve(a, b), np.linalg.inv(a), np.linalg.det(a)

    function, a, b = gm.gufunc("(n,n),(n)->(n),(n,n),()")(body), normal(9, n, n), normal(n)
    a[:, 0, 0] = 0
    for result, expected in zip(function(put(a, device), b), body(a, b)):
        np.testing.assert_allclose(get(result), expected, rtol=1e-9)
    with pytest.raises(np.linalg.LinAlgError, match="Singular"):
        function(put(a * 0, device), b)


def test_several_fixed_and_optional_dimensions(device):
    rng = np.random.default_rng(0)
    v, m = rng.integers(-9, 9, (4, 3)), rng.integers(-9, 9, (3, 3))
    x, a = put(v, device), put(m, device)
    quadratic = gm.gufunc("(n),(n,n)->()")(lambda x, a: x @ a @ x)
    floats.assert_same(get(quadratic(x, a)), np.einsum("ki,ij,kj->k", v, m, v))
    cross = gm.gufunc("(3),(3)->(3)")(lambda a, b: np.cross(a, b))
    floats.assert_same(get(cross(x, a[0])), np.cross(v, m[0]))
    ends = gm.gufunc("(n)->(2)")(lambda x: np.array([x.min(), x.max()]))
    floats.assert_same(get(ends(x)), np.stack([v.min(1), v.max(1)], 1))
    product = gm.gufunc("(m?,n),(n,p?)->(m?,p?)")(lambda a, b: a @ b)
    assert product.signature == "(m?,n),(n,p?)->(m?,p?)"
    for i in (0, ...):
        for j in (0, ...):
            floats.assert_same(get(product(x[i], a[j])), np.asarray(v[i] @ m[j]))
    with pytest.raises(ValueError, match="core dimension 3"):
        cross(x.T, x.T)


@gm.gufunc("(n),()->(n),()")
def running(x, start, totals, count):
    total, count[0] = start[0], 0
    above = 0
    for i in range(x.shape[0]):
        total += x[i] / 2
        totals[i] = total
        above += int(total > 0)
    count[0] = above


def test_outputs_may_be_the_last_parameters(device):
    n = np.random.default_rng(0).integers(-9, 9, (6, 20))
    expected, out = np.cumsum(n / 2, 1) + 1, put(np.zeros((6, 20)), device)
    for totals, count in (running(put(n, device), 1), running(put(n, device), 1, out)):
        floats.assert_same(get(totals), expected)
        floats.assert_same(get(count), (expected > 0).sum(1))
    floats.assert_same(get(out), expected)


def test_it_is_called_by_other_functions_and_under_jit(device):
    smooth, host = gm.gufunc("(n)->(n)")(average), normal(6, 20)
    x, expected = put(host, device), np.array([average(row * 2) for row in host]) + 1
    floats.assert_same(get(gm.gufunc("(n)->(n)")(lambda v: smooth(v * 2) + 1)(x)), expected)
    program = gm.jit(lambda x: smooth(x * 2) + 1)
    for _ in range(2):
        floats.assert_same(get(program(x)), expected)


def reads(x, k):
    return x[k]


def writes(x, k, out):
    for i in range(len(x)):
        out[i + k] = x[i]


def runs_off(x, k):
    i = 0
    while x[i] != k:
        i += 1
    return i


@pytest.mark.parametrize(
    ("signature", "body"),
    [("(n),()->()", reads), ("(n),()->(n)", writes), ("(n),()->()", runs_off)],
)
def test_an_index_out_of_range_raises_and_touches_nothing(signature, body, device):
    function, x = gm.gufunc(signature)(body), put(np.zeros((5, 20)), device)
    around = put(np.ones((7, 22)), device)
    for k in (20, -21, 1 << 40):
        with pytest.raises(IndexError, match="out of bounds for axis 0 with size 20"):
            function(x, k, out=around[1:-1, 1:-1] if body is writes else None)
    around[1:-1, 1:-1] = 1
    assert get(around).all()
    assert not get(function(x, 0)).any()


def trailing(x, width):
    out = np.zeros((len(x), 4))
    for i in range(len(x)):
        part = x[max(i - width, 0) : i + 1]
        out[i] = part.mean(), np.max(abs(part - 1)), part.std() + part[-1], len(part)
        out[i, 0] += x[i : i + 3].sum() + x[i::-2].argmin() + sum(x[-i:] > 0)
    return out


def cholesky(a, width):
    a, lower = a @ a.T + width, np.zeros_like(a)
    for i in range(len(a)):
        for j in range(i + 1):
            rest = a[i, j] - np.dot(lower[i, :j], lower[j, :j])
            lower[i, j] = np.sqrt(rest) if i == j else rest / lower[j, j]
    return lower


def shifts(x, width):
    x[width:] += x[:-width] * 2
    x[: width - 1] = 7
    head = x[: width + 1]
    head -= 1
    head[0] = x[width:] @ x[width:]
    return x


@pytest.mark.parametrize(
    ("signature", "body", "shape"),
    [
        ("(n),()->(n,4)", trailing, (9, 30)),
        ("(n,n),()->(n,n)", cholesky, (3, 10, 10)),
        ("(n),()->(n)", shifts, (9, 30)),
    ],
)
def test_slices_whose_length_is_a_value(signature, body, shape, device):
    x, widths = normal(*shape), np.arange(shape[0]) + 1
    result = gm.gufunc(signature)(body)(put(x, device), widths)
    expected = [body(each.copy(), width) for each, width in zip(x, widths)]
    np.testing.assert_allclose(get(result), expected, rtol=1e-10)


def test_what_such_a_slice_cannot_do_is_refused():
    function = gm.gufunc("(n),()->()")
    with pytest.raises(TypeError, match=r"(?s)constant length.*np\.sort"):
        function(lambda x, k: np.sort(x[:k])[0])(normal(9), 3)
    with pytest.raises(ValueError, match="different lengths"):
        function(lambda x, k: x[:k] @ x[k:])(normal(9), 3)
    with pytest.raises(ValueError, match="empty slice"):
        function(lambda x, k: x[:k].max())(normal(9), 0)
