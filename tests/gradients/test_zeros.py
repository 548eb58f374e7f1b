"""A cotangent of zero gives zero, whatever it meets."""

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.gradients.guarded import product

from .checks import host, normal

VALID = np.array([True, False, True])


def by_terms(a, b):
    a, b = a.astype("float64")[..., None], b.astype("float64")[..., None, :, :]
    with np.errstate(invalid="ignore"):
        return np.where((a == 0) | (b == 0), 0, a * b).sum(-2)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_a_product_leaves_out_terms_with_a_zero(device, dtype):
    rng = np.random.default_rng(0)
    values, odds = [0, 1, -2, 3, np.inf, -np.inf, np.nan], [0.6, 0.1, 0.1, 0.11, 0.03, 0.03, 0.03]
    a, b = (rng.choice(values, shape, p=odds).astype(dtype) for shape in ((2, 1, 5, 7), (3, 19, 7)))
    expected = by_terms(a[..., ::-1], b.mT)
    assert np.isnan(expected).any()
    assert np.isinf(expected).any()
    x, y = (gm.asarray(z, device=device) for z in (a, b))
    for function in (product, gm.jit(lambda x, y: product(x, y))):
        np.testing.assert_array_equal(host(function(x[..., ::-1], y.mT)), expected)


PRODUCTS = {
    "a vector": lambda x, w: (x @ w[:, 0])[:, None],
    "a matrix": lambda x, w: x @ w,
    "einsum": lambda x, w: np.einsum("ij,jk,lk->il", x, w, w),
}


@pytest.mark.parametrize("name", PRODUCTS)
def test_rows_that_are_masked_out_may_hold_nans(device, name):
    def loss(w, x, valid):
        return np.where(valid[:, None], np.tanh(PRODUCTS[name](x, w)), 0).sum()

    def curvature(w, x, valid):
        return (gm.grad(loss)(w, x, valid) ** 2).sum()

    w, x = gm.asarray(normal(4, 2), device=device), normal(3, 4)
    x[1] = np.nan, np.inf, -np.inf, 1
    for function in (loss, curvature) if name == "a matrix" else (loss,):
        expected = gm.grad(function)(w, x[VALID], VALID[VALID])
        np.testing.assert_allclose(host(gm.grad(function)(w, x, VALID)), host(expected), 1e-12)


SINGULAR, UNKNOWN = np.zeros((3, 3)), np.full((3, 3), np.nan)
SOLVERS = {
    "solve": (lambda a: np.linalg.solve(a, np.ones((3, 2))), UNKNOWN),
    "inv": (np.linalg.inv, UNKNOWN),
    "det": (np.linalg.det, UNKNOWN),
    "slogdet": (lambda a: np.linalg.slogdet(a)[1], SINGULAR),
    "qr": (lambda a: np.linalg.qr(a)[1], SINGULAR),
    "cond": (np.linalg.cond, SINGULAR),
}


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize(("function", "bad"), SOLVERS.values(), ids=SOLVERS.keys())
def test_a_matrix_that_is_not_used_gets_zero(device, function, bad):
    good = gm.asarray(normal(3, 3), device=device)
    found = host(gm.grad(lambda a: function(a)[0].sum())(np.stack([good, bad])))
    np.testing.assert_allclose(found[0], host(gm.grad(lambda a: function(a).sum())(good)), 1e-12)
    assert not found[1].any()


def test_a_right_hand_side_that_is_not_used_may_hold_nans(device):
    a, b = gm.asarray(normal(3, 3), device=device), normal(3, 2)
    expected = gm.grad(lambda a: np.linalg.solve(a, b[:, 0]).sum())(a)
    b[1, 1] = np.nan
    found = gm.grad(lambda a: np.linalg.solve(a, b)[:, 0].sum())(a)
    np.testing.assert_allclose(host(found), host(expected), 1e-12)
