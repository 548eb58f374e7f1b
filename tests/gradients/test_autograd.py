"""Our functions inside PyTorch's autograd."""

import numpy as np
import pytest

import gumathpy as gm

from .checks import normal

torch = pytest.importorskip("torch")


@gm.ufunc
def swish(x, beta):
    return x * gm.sigmoid(beta * x)


@gm.gufunc("(n),(n)->(n)")
def rms_norm(x, gain):
    return x / np.sqrt((x * x).mean() + 1e-3) * gain


@gm.jit
def layer(x, w, activation="tanh"):
    y = x @ w.T
    y[0] *= 2
    return getattr(np, activation)(y), (y > 0).sum()


@gm.custom_vjp
def cube(x):
    return gm.stop_gradient(x) ** 3


cube.defvjp(lambda x: (cube(x), x), lambda x, g: (3 * x * x * g,))

CALLS = {
    "built-in": lambda x, v: gm.arctan2(x, v),
    "special": lambda x, v: gm.special.ndtr(x) * v,
    "ufunc": swish,
    "with a number": lambda x, v: swish(x, 1.5) + v,
    "gufunc": rms_norm,
    "softmax": lambda x, v: gm.softmax(x * v, axis=0),
    "method": lambda x, v: gm.add.accumulate(x * v, axis=1),
    "jit": lambda x, v: layer(x, v[None], activation="sin")[0],
    "custom": lambda x, v: cube(x * v),
}


@pytest.fixture
def leaves(device):
    if device != "cpu" and not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    return [torch.tensor(x, device=device, requires_grad=True) for x in (normal(2, 3), normal(3))]


@pytest.mark.parametrize("name", CALLS)
def test_gradcheck_and_gradgradcheck(leaves, name):
    assert torch.autograd.gradcheck(CALLS[name], leaves)
    assert torch.autograd.gradgradcheck(CALLS[name], leaves, fast_mode=True)


def test_a_random_function_is_not_drawn_again(leaves, device):
    generator = gm.random.default_rng(0, device=device)
    dropout = gm.jit(lambda x: x * (generator.random(x.shape) > 0.5))
    for _ in range(3):
        y = dropout(leaves[0])
        assert torch.equal(torch.autograd.grad(y.sum(), leaves[0])[0], (y != 0).double())


def test_what_would_lose_a_gradient_is_refused(leaves):
    x, v = leaves
    with pytest.raises(TypeError, match="cannot write"):
        gm.exp(x, out=torch.empty_like(x))
    with pytest.raises(TypeError, match="an Array beside it"):
        gm.add(x, gm.ones(3))
    with pytest.raises(TypeError, match="an Array beside it"):
        gm.jit(lambda x: gm.add(x, v * 2))(x)
    with pytest.raises(NotImplementedError, match="writes to a tensor that requires"):
        gm.jit(lambda x: x.fill(0))(x)


def test_a_change_before_the_backward_pass_is_seen(leaves):
    x, scale = leaves[0] * 1, 2.0
    function = gm.jit(lambda x: x * scale)
    y, z = function(x), gm.exp(x)
    scale = 3.0
    with pytest.raises(RuntimeError, match="has changed since the forward pass"):
        y.sum().backward()
    x += 1
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        z.sum().backward()


def test_no_grad_lets_a_parameter_be_updated(leaves):
    x = leaves[0]
    with torch.no_grad():
        assert not gm.exp(x).requires_grad
        assert gm.multiply(x, 0, out=x) is x
    assert not x.any()
