"""`grad`, `value_and_grad`, `vjp`, `stop_gradient` and `custom_vjp`."""

import math
import threading
from collections import OrderedDict

import numpy as np
import pytest

import gumathpy as gm

from .checks import agree, host, normal

X = normal(5)


def same(found, expected):
    np.testing.assert_allclose(host(found), expected, 1e-14, 1e-15)


def test_gradients_have_their_arguments_structure_and_types(device):
    def loss(p, scale):
        return (p["w"] * p["rest"][0]).sum() * scale, {"note": p["w"] * 2}

    w, b = gm.asarray(X, "float32", device), gm.asarray(X[:1], device=device)
    function = gm.value_and_grad(loss, (0, 1), has_aux=True)
    (value, aux), (p, scale) = function({"w": w, "rest": (b, None, [b])}, 2.0)
    total = host(w).sum(dtype="float64")
    same(value, total * X[0] * 2), same(aux["note"], host(w) * 2), same(scale, total * X[0])
    same(p["w"], np.full(5, 2 * X[0], "float32")), same(p["rest"][0], [2 * total])
    assert (p["w"].dtype, p["rest"][1], p["rest"][2][0].tolist()) == ("float32", None, [0])


def test_a_kind_of_dict_stays_that_kind():
    found = gm.grad(lambda p: p["a"] * p["b"])(OrderedDict(b=2.0, a=3.0))
    assert type(found) is OrderedDict
    assert list(found.items()) == [("b", 3), ("a", 2)]


def test_a_narrow_element_may_be_picked_many_times(device):
    rows = gm.zeros(4096, "int64", device=device)
    found = gm.grad(lambda x: x[rows].sum())(gm.ones((2, 3), "bfloat16", device=device))
    assert found.tolist() == [[4096] * 3, [0] * 3]


def test_numpy_goes_in_and_comes_out():
    value, g = gm.value_and_grad(lambda x: np.sin(x) @ X)(X)
    assert (type(value), type(g)) == (np.float64, np.ndarray)
    same(g, np.cos(X) * X)


def test_only_the_argument_itself_varies(device):
    x = gm.asarray(X, device=device)
    same(gm.grad(lambda y: (x * y).sum())(x), X)
    same(gm.grad(lambda a, b: (a * b * b).sum())(x, x), X * X)


def test_each_gradient_is_an_array_of_its_own(device):
    x = gm.asarray(X, device=device)
    a, b = gm.grad(lambda a, b: ((a + b) * x).sum(), (0, 1))(x, x)
    a += 1
    same(b, X), same(x, X)


def test_a_write_to_the_argument_leaves_the_callers_array(device):
    def squared(x):
        x *= x
        x[0] = 0
        return x.sum()

    x = gm.asarray(X.copy(), device=device)
    same(gm.grad(squared)(x), [0, *2 * X[1:]]), same(x, X)


def test_a_constant_that_changes_later_counts_as_it_was(device):
    def function(x):
        ours, theirs = gm.asarray(X.copy(), device=device), X.copy()
        y = (x * ours + x * theirs).sum()
        ours[:], theirs[:] = 0, 0
        return y

    same(gm.grad(function)(gm.asarray(X, device=device)), 2 * X)


def test_higher_derivatives():
    same(gm.grad(gm.grad(gm.grad(np.sin)))(0.7), -math.cos(0.7))
    same(gm.grad(gm.grad(lambda x: (np.exp(x) - 1) ** 2))(0.0), 2)  # a cotangent is 0 here
    same(gm.grad(lambda x: x * gm.grad(lambda y: x * y + y)(1.0))(3.0), 7)


def test_python_may_branch_on_values_and_print_them(device):
    def root(a):
        x = a
        for _ in range(int(a)):
            assert str(x)
        while abs(x * x - a) > 1e-14:
            x = (x + a / x) / 2
        return x

    same(gm.grad(root)(gm.asarray(2.0, device=device)), 0.5 / math.sqrt(2))


def test_a_pullback_outlives_changes_to_the_arrays(device):
    x, w = (gm.asarray(X.copy(), device=device) for _ in range(2))
    (y, z), pullback = gm.vjp(lambda x: (y := np.exp(x * w), {"z": y * y}), x)
    same(z["z"], np.exp(2 * X * X))
    x[:], w[:], y[:] = 0, 0, 0
    for _ in range(2):
        (g,) = pullback((np.ones(5), {"z": X}))
        same(g, X * np.exp(X * X) + 2 * X * X * np.exp(2 * X * X))
    with pytest.raises(ValueError, match=r"cotangent of shape \(5,\); got \(4,\)"):
        pullback((np.ones(4), None))


def test_stop_gradient_holds_in_a_ufunc_too(device):
    def function(x):
        return x * gm.stop_gradient(x)

    for each in (function, gm.ufunc(function)):
        same(gm.grad(lambda x, f=each: f(x).sum())(gm.asarray(X, device=device)), X)


def network(p, x):
    h = np.tanh(x * p[0] + p[1])
    h[:, 1:] += h[:, :-1]
    return gm.logsumexp(h).mean() + h.var()


def test_jit_and_every_device_give_the_same_bits(device):
    plain, jitted = gm.grad(network), gm.jit(gm.grad(network))
    for seed in range(2):
        p, x = [normal(5, seed=seed), normal(3, 1, seed=seed)], normal(3, 5, seed=seed)
        expected = [g.tobytes() for g in plain(p, x)]
        p, x = [gm.asarray(y, device=device) for y in p], gm.asarray(x, device=device)
        assert [g.tobytes() for g in jitted(p, x)] == expected
    assert not jitted.explain(p, x).not_replayed


def test_a_gradient_crosses_devices(device):
    g = gm.grad(lambda x: (x.to_device(device) * x).to_device("cpu").sum())(gm.asarray(X))
    assert g.device == "cpu"
    same(g, 2 * X)


@gm.ufunc
def branching(x, scale):
    if x > 0:
        return np.sqrt(x) * scale
    return np.log(1 - x)


@gm.gufunc("(n),(n),()->(n),()")
def normalised(x, gain, eps):
    gaps = x - x.mean()
    spread = np.sqrt((gaps * gaps).mean() + eps)
    gaps[1:] += gaps[:-1]
    return gaps / spread * gain, spread


def test_a_users_ufunc_with_branches(device):
    torch = pytest.importorskip("torch")

    def theirs(x, scale=1.5):
        return torch.where(x > 0, x.abs().sqrt() * scale, (1 + x.abs()).log())

    agree(device, lambda x: branching(x, 1.5), theirs, X)
    agree(device, branching, theirs, X, normal(3, 1), second=True)


def test_a_users_gufunc_along_any_axis(device):
    torch = pytest.importorskip("torch")

    def theirs(x, gain):
        gaps, spread = x - x.mean(0), (x.var(0, correction=0) + 0.1).sqrt()
        return torch.cat([gaps[:1], gaps[1:] + gaps[:-1]]) / spread * gain[:, None] * spread

    def ours(x, gain):
        y, spread = normalised(x, gain, 0.1, axis=0)
        return y * spread

    agree(device, ours, theirs, normal(5, 3), X)


def test_a_gradient_may_be_a_ufunc(device):
    slope = gm.ufunc(lambda x: gm.grad(lambda y: np.sin(y * y))(x))
    same(slope(gm.asarray(X, device=device)), 2 * X * np.cos(X * X))


@pytest.mark.parametrize("name", ["normal", "uniform", "lognormal", "laplace", "exponential"])
def test_a_draw_varies_smoothly_with_its_location_and_scale(device, name):
    def function(p):
        draw = getattr(gm.random.default_rng(0, device), name)
        return (draw(*(p[1:] if name == "exponential" else p), size=5) * X).sum()

    p = gm.asarray([0.3, 1.2], device=device)
    differences = [float(function(p + h) - function(p - h)) / 2e-6 for h in np.eye(2) * 1e-6]
    np.testing.assert_allclose(host(gm.grad(function)(p)), differences, 1e-7)


def test_a_rule_for_a_handwritten_kernel():
    def kernel(x, y):
        for i in range(len(x)):
            y[i] = x[i] ** 3

    kernel = gm.register("cube_to_differentiate", "(n)->(n)", types="d->d", cpu=kernel)
    with pytest.raises(NotImplementedError, match=r"(?s)for cube_to_diff.*kernel\(x\).sum"):
        gm.grad(lambda x: kernel(x).sum())(X)
    cube = gm.custom_vjp(kernel)
    cube.defvjp(lambda x: (cube(x), x), lambda x, g: (3 * x * x * g,))
    same(cube(X), X**3)
    same(gm.jit(gm.grad(lambda x: cube(x).sum()))(X), 3 * X * X)
    same(gm.grad(lambda x: gm.grad(lambda y: (cube(y) ** 2).sum())(x).sum())(X), 30 * X**4)


def test_a_rule_may_return_its_argument(device):
    clipped = gm.custom_vjp(lambda x, limit: x)
    clipped.defvjp(lambda x, limit: (x, limit), lambda limit, g: (np.clip(g, -limit, limit), None))
    g = gm.grad(lambda x: (clipped(x, 0.5) * X + x).sum())(gm.asarray(X, device=device))
    same(g, np.clip(X, -0.5, 0.5) + 1)


def test_a_rule_cannot_hide_what_it_closes_over():
    def function(x):
        scaled = gm.custom_vjp(lambda y: x * y)
        scaled.defvjp(lambda y: (scaled(y), None), lambda _, g: (g * x,))
        return scaled(x)

    with pytest.raises(TypeError, match="closes over a value that is being differentiated"):
        gm.grad(function)(2.0)


def into_numpy(x):
    return np.add(x, 1, out=np.zeros(5)).sum()


LOST = {
    "no derivative for": lambda x: np.fft.rfft(x).real.sum(),
    "complex numbers": lambda x: (x * 1j).imag.sum(),
    "a view in another dtype": lambda x: (x.view("int64") + 1).view("float64").sum(),
    "for a random draw": lambda x: gm.random.default_rng(0).gamma(x * x).sum(),
    "for unique": lambda x: np.unique(x).sum(),
    "reads a value as a Python number": lambda x: math.sin(x[0]),
    "as a Python number": lambda x: x.item(1),
    "reads values as a list": lambda x: sum(x.tolist()),
    "handed to another library": lambda x: np.asarray(x).sum(),
    "add writes to an array of another library": into_numpy,
}


@pytest.mark.parametrize("cause", LOST)
def test_a_gradient_is_never_lost_in_silence(cause):
    with pytest.raises(NotImplementedError, match=rf"(?s){cause}.*test_transformations.py"):
        gm.grad(LOST[cause])(X)
    same(gm.grad(lambda x: LOST[cause](gm.stop_gradient(x)) * 0 + x.sum())(X), np.ones(5))


def test_another_thread_cannot_take_part():
    errors = []

    def work(x):
        with pytest.raises(RuntimeError, match="another thread") as caught:
            x + 1
        errors.append(caught)

    def function(x):
        (worker := threading.Thread(target=work, args=(x,))).start()
        worker.join()
        return x.sum()

    gm.grad(function)(X)
    assert errors


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gm.grad(np.sin)(X), r"one real float; got an array of float64 with shape \(5,\)"),
        (lambda: gm.grad(np.sum)(np.arange(3)), "real floats.*got an array of int64"),
        (lambda: gm.grad(np.sum)(3), "real floats.*got int"),
        (lambda: gm.grad(np.sum, 1)(X), "argnums=1, but there are 1"),
        (lambda: gm.grad(np.sum, has_aux=True)(X), "must return a pair"),
        (lambda: gm.grad(3), "takes a function"),
        (lambda: gm.grad(gm.custom_vjp(np.sum))(X), "call its defvjp"),
    ],
)
def test_misuse_is_named(call, message):
    with pytest.raises(TypeError, match=message):
        call()
