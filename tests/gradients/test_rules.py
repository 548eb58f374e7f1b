"""The rules for views, writes, reductions, products and linear algebra, beside PyTorch's."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import gumathpy as gm

from .checks import agree, host, normal

torch = pytest.importorskip("torch")

A, B, V = normal(3, 5), normal(3, 5, seed=1), normal(5)
MASK = B > -0.3
SQUARE = normal(4, 4) + 3 * np.eye(4)
WITH_ZEROS = np.array([[2.0, 0, 3, 5, 7], [0, 0, 1, 2, 3], [1, 2, 3, 4, 5]])
TIES = np.array([[1.0, 3, 3, 0, 3], [2, 2, 1, 0, -1], [0, 1, 2, 3, 4]])


def cases(table):
    return pytest.mark.parametrize("case", table.values(), ids=table.keys())


def copy(x):
    return x.clone() if torch.is_tensor(x) else x.copy()


def stencil(x):
    y = copy(x)
    for _ in range(2):
        y[:, 1:-1] = y[:, :-2] * y[:, 2:] if not torch.is_tensor(x) else _stencil_step(y)
    return y


def _stencil_step(y):
    return y[:, :-2].clone() * y[:, 2:].clone()


def masked_out(x, v):
    y = x * 2
    np.multiply(x, v, out=y, where=MASK)
    return y


def into_constant(x):
    y = gm.ones((4, 6), device=x.device)
    y[1:, ::-1][:, 1:] = x
    y[2] = 7
    return y


def into_constant_tensor(x):
    y = torch.ones(4, 6, dtype=x.dtype)
    y[1:, :-1] = x.flip(1)
    y[2] = 7
    return y


VIEWS = {
    "broadcasting": (lambda x, v: x * v + x[:, :1] / (2 + v * v), None, A, V),
    "transpose and reshape": (lambda x: x.T.reshape(5, 3)[1:, ::2] * x.reshape(15)[:2], None, A),
    "an element": (lambda x: x[1, 2] * x[0], None, A),
    "diagonal": (lambda x: np.diagonal(x, 1), lambda x: x.diagonal(1), A),
    "diag": (np.diag, torch.diag, V),
    "resize": (lambda v: np.resize(v, 7), lambda v: v.repeat(2)[:7], V),
    "broadcast_to": (lambda v: np.broadcast_to(v, (3, 5)), lambda v: v.expand(3, 5), V),
    "windows": (lambda x: sliding_window_view(x, 3, 1), lambda x: x.unfold(1, 3, 1), A),
    "joining": (lambda x, v: np.vstack([x, v, x]), lambda x, v: torch.vstack([x, v, x]), A, V),
    "roll": (lambda x: np.roll(x, 2, 1), lambda x: x.roll(2, 1), A),
    "pad": (lambda x: np.pad(x, 1), lambda x: torch.nn.functional.pad(x, (1,) * 4), A),
    "a stencil in place": (stencil, None, A),
    "where=": (masked_out, lambda x, v: torch.where(torch.tensor(MASK), x * v, x * 2), A, V),
    "into a constant": (into_constant, into_constant_tensor, A),
}


def masked(x, fill):
    return torch.where(torch.tensor(MASK), x, fill)


def with_nans(x):
    return np.where(MASK, x, np.nan)


REDUCTIONS = {
    "sum": (lambda x: x.sum(0), None, A),
    "masked sum": (
        lambda x, v: x.sum(1, where=MASK, initial=v[0]),
        lambda x, v: masked(x, 0).sum(1) + v[0],
        *(A, V),
    ),
    "nansum": (lambda x: np.nansum(with_nans(x), 1), lambda x: masked(x, 0).sum(1), A),
    "mean": (lambda x: x.mean(1), None, A),
    "nanmean": (lambda x: np.nanmean(with_nans(x), 1), lambda x: masked(x, np.nan).nanmean(1), A),
    "var": (lambda x: x.var(1), lambda x: x.var(1, correction=0), A),
    "std": (lambda x: x.std(0, ddof=1), lambda x: x.std(0), A),
    "nanstd": (
        lambda x: np.nanstd(with_nans(x)),
        lambda x: x[torch.tensor(MASK)].std(correction=0),
        A,
    ),
    "max with ties": (lambda x: x.max(1), lambda x: x.amax(1), TIES),
    "nanmin": (lambda x: np.nanmin(with_nans(x), 1), lambda x: masked(x, 9).amin(1), A),
    "ptp": (lambda x: np.ptp(x, 1), lambda x: x.amax(1) - x.amin(1), A),
    "prod with zeros": (lambda x: x.prod(1), None, WITH_ZEROS),
    "masked prod": (lambda x: x.prod(where=MASK), lambda x: masked(x, 1).prod(), A),
    "prod from a value": (
        lambda x, v: x.prod(1, initial=v[0]),
        lambda x, v: x.prod(1) * v[0],
        A,
        V,
    ),
    "logaddexp": (lambda x: np.logaddexp.reduce(x, 0), lambda x: x.logsumexp(0), A),
    "a fold": (lambda x: np.divide.reduce(x), lambda x: x[0] / x[1] / x[2], A),
    "cumsum": (lambda x: x.cumsum(1), None, A),
    "cumprod with zeros": (lambda x: x.cumprod(1), None, WITH_ZEROS),
    "running maximum": (lambda x: np.maximum.accumulate(x), lambda x: x.cummax(0)[0], A),
    "softmax": (lambda x: gm.softmax(x, axis=0), lambda x: x.softmax(0), A),
    "log_softmax": (gm.log_softmax, lambda x: x.log_softmax(1), TIES),
    "logsumexp": (gm.logsumexp, lambda x: x.logsumexp(1), TIES),
    "vecdot": (gm.vecdot, lambda x, v: x @ v, A, V),
    "norm": (np.linalg.norm, torch.linalg.norm, A),
}


ROWS, COLUMNS = np.array([2, 0, 2, -1]), np.array([1, 1, 1, 4])


def updated(update):
    def function(x, v):
        y = copy(x)
        update(y, v)
        return y

    return function


def assign(y, v):
    y[ROWS, COLUMNS] = v[:4] * y[0, :4]


def in_turn(join):
    """What `at` means."""

    def function(x, v):
        cells = list(x.ravel())
        for place, value in zip(ROWS % 3 * 5 + COLUMNS, v):
            cells[place] = join(cells[place], value)
        return torch.stack(cells).reshape(3, 5)

    return function


def at(ufunc, join):
    ours = updated(lambda y, v: ufunc.at(y, (ROWS, COLUMNS), v[:4]))
    return ours, in_turn(join), A, V


def segments(ufunc, reduce):
    def theirs(x):
        return torch.stack([reduce(x[:, a:b], 1) for a, b in ((0, 3), (3, 4), (1, 5))], 1)

    return lambda x: ufunc.reduceat(x, [0, 3, 1], 1), theirs, A


def assigned(x, v):
    y = x.clone()
    y[2, 1], y[0, 1], y[2, 4] = v[2] * x[0, 2], v[1] * x[0, 1], v[3] * x[0, 3]
    return y


INDEXING = {
    "rows": (lambda x: x[ROWS] * x[0], None, A),
    "columns": (lambda x: x[1:, COLUMNS.reshape(2, 2)], None, A),
    "elements": (lambda x: x[ROWS[:, None], COLUMNS], None, A),
    "of a broadcast": (lambda v: np.broadcast_to(v, (3, 5))[ROWS], lambda v: v.expand(4, 5), V),
    "a mask": (lambda x: x[x > 0], None, A),
    "assignment": (updated(assign), assigned, A, V),
    "assignment by a mask": (updated(lambda y, v: y.__setitem__(A[:, 0] > 0, v)), None, A, V),
    "add.at": at(np.add, torch.add),
    "subtract.at": at(np.subtract, torch.sub),
    "multiply.at": at(np.multiply, torch.mul),
    "maximum.at": at(np.maximum, torch.maximum),
    "add.reduceat": segments(np.add, torch.sum),
    "multiply.reduceat": segments(np.multiply, torch.prod),
    "sort": (np.sort, lambda x: x.sort(stable=True)[0], TIES),
    "top_k": (lambda x: gm.top_k(x, 2)[0], lambda x: x.topk(2)[0], A),
    "partition": (lambda x: np.partition(x, 1)[:, 1], lambda x: x.kthvalue(2)[0], A),
    "median": (lambda x: np.median(x, 1), lambda x: x.median(1)[0], A),
    "quantile": (lambda x: np.quantile(x, 0.3), lambda x: x.quantile(0.3), A),
    "bincount": (
        lambda v: np.bincount(COLUMNS, v[:4]),
        lambda v: torch.zeros_like(v).index_add(0, torch.tensor(COLUMNS), v[:4]),
        V,
    ),
}


def gemm(a, b, c):
    return gm.nn.gemm(a, b.T, c.copy(), 2.0, 0.5)


PRODUCTS = {
    "matrices": (lambda a, b: a @ b.T, None, A, B),
    "vectors": (lambda a, v: (a @ v) @ a * (v @ v), None, A, V),
    "a shared right factor": (lambda x, a: x @ a, None, normal(2, 4, 3), A),
    "a shared left factor": (lambda a, x: a @ x, None, A, normal(2, 5, 4)),
    "stacks that broadcast": (lambda a, x: a @ x, None, normal(2, 1, 3, 4), normal(3, 4, 2)),
    "matvec": (gm.matvec, lambda a, v: v @ a.T, A, normal(2, 5)),
    "einsum": (
        lambda *x: np.einsum("ij,kj,j->ki", *x),
        lambda *x: torch.einsum("ij,kj,j->ki", *x),
        *(A, B, V),
    ),
    "trace": (lambda x: np.einsum("ii", x), torch.trace, SQUARE),
    "gemm": (gemm, lambda a, b, c: 2 * a @ b.T + 0.5 * c, A, B, normal(3, 3)),
    "convolve": (
        lambda a, v: np.convolve(a, v, "valid"),
        lambda a, v: a.unfold(0, 3, 1) @ v.flip(0),
        *(V, normal(3)),
    ),
}


def solver(function, *operands):
    return lambda *x: function(np.linalg, *x), lambda *x: function(torch.linalg, *x), *operands


def squares(parts):
    return sum((part**4).sum() * (i + 1) for i, part in enumerate(parts))


SOLVERS = {
    "solve": solver(lambda f, a, b: f.solve(a, b), SQUARE, normal(2, 4, 3)),
    "solve for a vector": solver(lambda f, a, b: f.solve(a, b), SQUARE, normal(4)),
    "inv": solver(lambda f, a: f.inv(a), SQUARE),
    "det": solver(lambda f, a: f.det(a), SQUARE),
    "slogdet": solver(lambda f, a: f.slogdet(a)[1], SQUARE),
    "cholesky": solver(lambda f, a: f.cholesky(a @ a.T), SQUARE),
    "qr": solver(lambda f, a: squares(f.qr(a)), A.T),
    "eigh": solver(lambda f, a: squares(f.eigh(a + a.T)), SQUARE),
    "eigvalsh": solver(lambda f, a: f.eigvalsh(a + a.T), SQUARE),
    "svd": solver(lambda f, a: squares(f.svd(a, full_matrices=False)), A),
    "cond": solver(lambda f, a: f.cond(a) + f.cond(a, -2), SQUARE),
    "cond by the inverse": (
        lambda a: np.linalg.cond(a, "fro"),
        lambda a: a.norm() * a.inverse().norm(),
        SQUARE,
    ),
    "complete qr": solver(lambda f, a: squares(f.qr(a, "complete")), SQUARE),
    "lstsq": (lambda a, v: np.linalg.lstsq(a, v)[0], lambda a, v: a.pinverse() @ v, A.T, V),
    "least norm": (lambda *x: np.linalg.lstsq(*x)[0], lambda a, b: a.pinverse() @ b, A, B),
    "svdvals": solver(lambda f, a: f.svdvals(a), A.T),
}


ALL = VIEWS | REDUCTIONS | INDEXING | PRODUCTS | SOLVERS


@cases(ALL)
def test_a_gradient_is_pytorchs(device, case):
    agree(device, *case, tolerance=1e-10)


TWICE = ("a stencil in place", "std", "cumprod with zeros", "log_softmax", "matrices", "solve")


@cases({name: ALL[name] for name in (*TWICE, "rows", "assignment")})
def test_a_gradient_of_a_gradient_is_pytorchs(device, case):
    agree(device, *case, second=True, tolerance=1e-10)


def test_a_reproducible_solver_has_a_gradient(device):
    with gm.reproducible():
        agree(device, *SOLVERS["solve for a vector"])


def test_a_singular_matrix_has_its_cofactors_as_gradient(device):
    found = gm.grad(np.linalg.det)(gm.asarray([[1.0, 2], [2, 4]], device=device))
    np.testing.assert_allclose(host(found), [[4, -2], [-2, 1]], atol=1e-14)


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        ([0.0, 0], [0, 0]),
        ([3e-320, -4e-320], [0.6, -0.8]),
        ([1.2e308, 1.6e308], [0.6, 0.8]),
        ([-np.inf, 1], [-1, 0]),
    ],
)
def test_the_norms_gradient_is_the_direction_at_any_size(device, x, expected):
    found = gm.grad(np.linalg.norm)(gm.asarray(x, device=device))
    np.testing.assert_allclose(found.to_numpy(), expected, rtol=1e-15)
