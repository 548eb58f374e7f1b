"""A call on a new small shape borrows another's kernel, and gives what a planned one does."""

import operator

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.graph.resizing import Resized


def updated(x, y):
    x = x.copy()
    x[::-1] += y
    return x


def overlapped(x, y):
    x = x.copy()
    x[1:] = x[:-1]
    x[:-1] *= x[1:]
    return x


CALLS = {
    "map": lambda x, y: np.sin(x) * y + 2,
    "cast": lambda x, y: (x * 100).astype(np.int16),
    "where": lambda x, y: np.where(x > y, x, 0.5),
    "broadcast": lambda x, y: x[:1] - y,
    "sum": lambda x, y: x.ravel()[::2].sum(),
    "mean": lambda x, y: x.ravel()[::2].mean(),
    "argmax": lambda x, y: x.ravel().argmax(),
    "dot": lambda x, y: x.ravel() @ y.ravel(),
    "updated": updated,
    "overlapped": overlapped,
}
VIEWS = {
    "vector": lambda a, k: a.ravel()[k : 38 * k],
    "backwards": lambda a, k: a.ravel()[7 * k :: -1],
    "column": lambda a, k: a[k:, 3],
    "block": lambda a, k: a[k:, 1 : k + 2],
    "transposed": lambda a, k: a[: k + 1, k:].T,
}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_each_length_agrees_with_the_planned_call_and_with_numpy(device, view, monkeypatch):
    hosts = np.random.default_rng(0).standard_normal((2, 48, 56)).astype(np.float32)
    arrays = [gm.asarray(x, device=device) for x in hosts]
    cases = [(call, k) for call in CALLS.values() for k in (2, 3, 5, 16, 17, 33, 46)]
    results = [call(*(view(x, k) for x in arrays)) for call, k in cases]
    monkeypatch.setattr(Resized, "_prepared", lambda *arguments: None)
    for (call, k), result in zip(cases, results):
        planned, numpys = (call(*(view(x, k) for x in side)) for side in (arrays, hosts))
        assert result.to_numpy().tobytes() == planned.to_numpy().tobytes()
        assert (result.dtype, result.strides) == (numpys.dtype, numpys.strides)
        np.testing.assert_allclose(result.to_numpy(), numpys, rtol=1e-4, atol=1e-4)


def test_shapes_that_do_not_broadcast_are_still_refused(device):
    x = gm.arange(40.0, device=device)
    for k in range(2, 6):
        assert float((x[:k] + x[:k])[-1]) == 2 * (k - 1)
    with pytest.raises(ValueError, match=r"\(7,\).*\(8,\)"):
        x[:7] + x[:8]
    with pytest.raises(ValueError, match="7"):
        x[:7] @ x[:8]


def test_a_matrix_of_each_size_times_a_vector(device):
    host = np.random.default_rng(1).standard_normal((30, 30))
    a = gm.asarray(host, device=device)
    for k in range(1, 29):
        np.testing.assert_allclose((a[k:, :k] @ a[0, :k]).to_numpy(), host[k:, :k] @ host[0, :k])


def test_a_lenders_memory_is_not_taken_for_an_array_of_its_form(device):
    class Lender:
        def __init__(self, x):
            self.x = x

        def __dlpack_device__(self):
            return self.x.__dlpack_device__()

        def __dlpack__(self, **keywords):
            return self.x.__dlpack__(**keywords)

    x = gm.arange(9.0, device=device)
    for k in (4, 4, 5, 6, 6):
        out = x[:k] + 1
        gm.add(x[:k], 2, out=out)
        assert gm.add(Lender(x[:k]), 1).tolist() == [*range(1, k + 1)]
        gm.add(Lender(x[:k]), 3, out=out)
        gm.add(out, 1, out=Lender(out))
        with gm.fusion():
            assert gm.subtract(out, Lender(x[:k])).tolist() == [4] * k


def test_an_unaligned_scalar_beside_each_length(device):
    scalar = gm.zeros(8, "uint8", device=device)[1:5].view("float32").reshape(())
    scalar[...] = 2
    for n in (3, 4, 5):
        assert (gm.ones(n, "float32", device=device) + scalar).tolist() == [3] * n


@pytest.mark.parametrize("call", [operator.add, operator.iadd, lambda x, y: x.sum()])
def test_a_shape_that_keeps_coming_gets_a_call_of_its_own(call, device, monkeypatch):
    x, y = (gm.ones(977, device=device) for _ in range(2))
    for length in (976, *[977] * 100):
        call(x[:length], y[:length])
    monkeypatch.setattr(Resized, "_prepared", lambda *_: pytest.fail("it is still resized"))
    expected = call(x.to_numpy().copy(), y.to_numpy())
    assert call(x, y).tolist() == expected.tolist()
