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


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("axis", [None, 0, 1])
def test_one_item_is_inserted_or_deleted_at_any_place(axis, order, device):
    host = np.arange(6, dtype=np.int16).reshape(2, 3).copy(order)
    x, length = put(host, device), host.size if axis is None else host.shape[axis]
    calls = [lambda a, i: np.delete(a, i, axis), lambda a, i: np.insert(a, i, 7.5, axis)]
    calls += [lambda a, i: np.insert(a, np.intp(i), [[8], [9]] if axis == 0 else [8, 9], axis)]
    for call in calls:
        for i in range(-length - 1, length + 2):
            try:
                expected = call(host, i)
            except IndexError:
                with pytest.raises(IndexError):
                    call(x, i)
                continue
            result = call(x, i)
            np.testing.assert_array_equal(result.to_numpy(), expected, strict=True)
            assert result.flags.c_contiguous
            assert result._buffer is not x._buffer


@pytest.mark.parametrize("shape", [(), (0,), (1,), (3,), (2, 2)])
def test_elements_go_on_any_diagonal(shape, device):
    host = np.asfortranarray(-np.arange(np.prod(shape), dtype=np.float32)).reshape(shape).T
    for k in range(-2, 3):
        floats.assert_same(get(np.diagflat(put(host, device), k)), np.diagflat(host, k))
