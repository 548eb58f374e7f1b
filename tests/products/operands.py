"""Small whole numbers, whose products are exact in any order, in many layouts."""

import numpy as np

from tests import floats
from tests.devices import put

LAYOUTS = {
    "rows": lambda x, move: move(x),
    "columns": lambda x, move: move(np.ascontiguousarray(x.T)).T,
    "padded": lambda x, move: move(np.concatenate([x, x], -1))[..., x.shape[-1] :],
    "spaced": lambda x, move: move(np.repeat(x, 2, -1))[..., ::2],
    "reversed": lambda x, move: move(x[::-1].copy())[::-1],
}


def whole(*shape, dtype="float32", seed=0):
    real, imaginary = np.random.default_rng([seed, *shape]).integers(-3, 4, (2, *shape))
    kind = floats.kind(dtype)
    return floats.narrow(
        real + 1j * imaginary if kind == "c" else real > 1 if kind == "b" else real, dtype
    )


def laid_out(x, layout, device):
    return LAYOUTS[layout](x, lambda y: put(y, device))


def product(a, b, function=np.matmul):
    return floats.narrow(function(floats.widen(a), floats.widen(b)), a.dtype.name)


def assert_equal(actual, expected):
    """Same dtype, shape and values. The sign of a zero sum is BLAS's to choose."""
    assert actual.dtype == expected.dtype
    np.testing.assert_array_equal(floats.widen(actual), floats.widen(expected), strict=True)
