"""Gradients beside PyTorch's, for functions written once for both libraries."""

import numpy as np
import pytest

import gumathpy as gm


def host(x):
    return x.to_numpy() if isinstance(x, gm.Array) else np.asarray(x)


def normal(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).normal(size=shape)


def weights(y):
    return normal(*y.shape, seed=99)


def agree(device, ours, theirs, *operands, second=False, tolerance=1e-11):
    """The gradient of a weighted sum of the result; with `second`, that of its own square too."""
    torch = pytest.importorskip("torch")
    positions = tuple(range(len(operands)))

    def loss(*x):
        y = ours(*x)
        return (y * y * weights(y) + y).sum() if second else (y * weights(y)).sum()

    tensors = [torch.tensor(x, requires_grad=True) for x in operands]
    y = (theirs or ours)(*tensors)
    w = torch.tensor(weights(y))
    total = (y * y * w + y).sum() if second else (y * w).sum()
    expected = torch.autograd.grad(total, tensors, create_graph=second, materialize_grads=True)
    function = gm.grad(loss, positions)
    if second:
        first = function
        function = gm.grad(lambda *x: sum((g * g).sum() for g in first(*x)), positions)
        total = sum((g * g).sum() for g in expected)
        expected = torch.autograd.grad(total, tensors, materialize_grads=True)
    found = function(*(gm.asarray(x, device=device) for x in operands))
    for g, reference, x in zip(found, expected, operands, strict=True):
        assert (g.shape, g.dtype, g.device) == (x.shape, x.dtype, gm.empty(0, device=device).device)
        scale = float(reference.abs().max()) if x.size else 0
        np.testing.assert_allclose(host(g), reference.numpy(), tolerance, tolerance * scale)
