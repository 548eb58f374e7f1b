"""Users' functions with loops, checks and indices that are values, beside central differences."""

import numpy as np
import pytest

import gumathpy as gm

from .checks import host, weights

X = np.random.default_rng(0).uniform(0.2, 0.9, (4, 5))
TABLE = np.array([1.0, 2, 3, 4])


@gm.ufunc
def newton(a):
    if a < 0:
        raise ValueError("negative")
    x = a
    while abs(x * x - a) > 1e-14:
        x = (x + a / x) / 2
    return x * TABLE[int(a * 4)]


@gm.ufunc
def nested(a):
    total = 0.0
    for i in range(int(a * 6)):
        for j in range(i):
            if j == 2:
                break
            total += np.sin(a * j)
    return total


@gm.gufunc("(n)->(n)")
def carried(x, y):
    y[:] = x
    i = 0
    while i < len(x) - 1 and y[i] < 0.7:
        y[i + 1] += y[i] * x[0]
        i += 1


@gm.gufunc("(n)->(n)")
def picking(x):
    i = x.argmax()
    if i > 0:
        x = x[np.array([1, 1, 0, 2, -1])] * x[i - 1]
    return gm.softmax(x) + x[: i + 1].sum()


@gm.gufunc("(n)->(n)")
def calling(x):
    return gm.softmax(x) * x.std() + gm.logsumexp(x) * (x @ x)


@pytest.mark.parametrize(
    "function", [newton, nested, carried, lambda x: picking(x.T, axis=0), calling]
)
def test_a_gradient_is_the_difference_quotient(device, function):
    def loss(x):
        return ((y := function(x)) * weights(y)).sum()

    steps = np.eye(X.size).reshape(-1, *X.shape) * 1e-6
    expected = [(loss(X + h) - loss(X - h)) / 2e-6 for h in steps]
    found = gm.grad(loss)(gm.asarray(X, device=device))
    np.testing.assert_allclose(host(found).ravel(), expected, 1e-6, 1e-8)
