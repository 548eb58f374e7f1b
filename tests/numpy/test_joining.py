"""Joins of large arrays, which a GPU makes in one kernel if the parts are alike."""

import numpy as np
import pytest

from tests import floats, samples
from tests.devices import get, put

JOINS = [
    lambda x, y: np.concatenate([x, y]),
    lambda x, y: np.concatenate([x.ravel()[1:], y.ravel()[:-1], x.ravel()[:0:-1]]),
    lambda x, y: np.concatenate([x.T, y.reshape(x.T.shape)], 1),
    lambda x, y: np.concatenate([x, y[1:]]),
    lambda x, y: np.stack([x, y, x, np.broadcast_to(y[0], y.shape)], -1),
]


@pytest.mark.parametrize("dtype", ["int8", "float16", "float32", "complex128"])
@pytest.mark.parametrize("join", JOINS, ids=range(len(JOINS)))
def test_large_parts_are_joined_as_numpy_joins_them(join, dtype, device):
    a, b = samples.ordinary(np.random.default_rng(0), dtype, (2, 1031, 516))
    if a.dtype.kind != "i":
        a[0, :2] = np.nan, -0.0
    floats.assert_same(get(join(put(a, device), put(b, device))), join(a, b))
