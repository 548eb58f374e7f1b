"""A call on a new small shape borrows another's kernel, and gives what a planned one does."""

import operator

import numpy as np
import pytest

import gumathpy as gm
import gumathpy.numpy
from gumathpy.graph.call import Call
from gumathpy.graph.resizing import Resized
from gumathpy.plan.cache import forget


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
    "NumPy's scalar": lambda x, y: np.float32(3) * x - np.float64(0.1),
    "round": lambda x, y: np.round(x.copy(), 2),
    "isclose": lambda x, y: np.isclose(x, y, 0.5, atol=0.25),
    "search": lambda x, y: np.searchsorted(np.sort(x.ravel()), y.copy()),
    "vdot": np.vdot,
    "two results": lambda x, y: np.subtract(*np.divmod(x, np.abs(y[:1]) + 1)),
    "of two dtypes": lambda x, y: np.ldexp(*np.frexp(x)),
    "masked": lambda x, y: np.subtract(x, y, out=y.copy(), where=x > 0),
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


@pytest.mark.parametrize(
    "call",
    [
        *("np.float32(k) * x", "x + np.array(k)", "np.add(x, np.int8(k), out=x)"),
        *("np.round(x, 2)", "np.isclose(x, k, 0.1)", "np.add(x, k, out=x, where=x > 3)"),
        *("xp.linspace(0, k, k)", "xp.arange(0.5, k)", "xp.arange(2, k, dtype='int16')"),
        *("np.searchsorted(xp.arange(9.0), x)", "np.vdot(x, x)", "np.trapezoid(x)"),
        *("np.divmod(x, 0.3)[1]", "np.frexp(x)[1]"),
    ],
)
def test_a_new_length_needs_no_plan(call, monkeypatch):
    function, host = eval(f"lambda xp, x, k: {call}"), np.arange(120.0) / 8
    planned, plan = [], Call.__init__
    monkeypatch.setattr(Call, "__init__", lambda *a, **k: planned.append(plan(*a, **k)))
    with gm.default_device("cpu"):
        forget()
        for k in range(5, 120):
            ours = function(gumathpy.numpy, gm.asarray(host[:k].copy()), k)
            np.testing.assert_allclose(
                ours.to_numpy(), function(np, host[:k].copy(), k), 1e-14, strict=True
            )
    assert len(planned) < 30


def test_a_mask_may_overlap_the_output_at_each_length(device):
    for k in range(2, 12):
        host = np.arange(k + 1) % 3 > 0
        flags = gm.asarray(host.copy(), device=device)
        for x in (flags, host):
            np.logical_not(x[1:], out=x[1:], where=x[:-1])
        assert flags.tolist() == host.tolist()
        with pytest.raises(ValueError, match="broadcast"):
            np.logical_not(flags, out=flags, where=flags[:-1])


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64", "uint8", "int64"])
def test_short_ranges_and_dots_have_the_bits_of_fused_ones(dtype):
    x = gm.asarray(np.random.default_rng(2).standard_normal(700) * 9, dtype, "cpu")

    def results(k):
        ranges = (0.1, k / 7, 0.3), (k, 0, -3), (-0.0, k)
        made = [gm.arange(*ends, dtype=dtype, device="cpu") for ends in ranges]
        made.append(gm.linspace(-3, k / 7, k, endpoint=k % 2 > 0, device="cpu"))
        return [*made, np.vdot(x[:k], x[k:0:-1]), np.vdot(x[:k] * 0, -abs(x[:k]))]

    for k in (0, 1, 2, 17, 130, 250):
        plain = results(k)
        with gm.fusion():
            fused = results(k)
        assert [y.tobytes() for y in plain] == [y.tobytes() for y in fused]
