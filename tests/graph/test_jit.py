"""`@gm.jit`"""

import dataclasses
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gumathpy as gm
from gumathpy import kernel_cache
from gumathpy.fused import replaying
from tests import floats
from tests.devices import get, put

X = np.linspace(-2, 3, 12, dtype="float32").reshape(3, 4)
SCALE, OFFSET = 2.0, None


@gm.jit
def affine(x, k=3):
    """A line."""
    return x * k + 1


def counted(function):
    """`function` under `jit`, and a list that grows each time that its Python runs."""
    runs = []

    def body(*arguments, **keywords):
        runs.append(None)
        return function(*arguments, **keywords)

    return gm.jit(body), runs


def test_it_keeps_its_name_and_docstring_and_pickles():
    assert (affine.__name__, affine.__doc__) == ("affine", "A line.")
    assert pickle.loads(pickle.dumps(affine)) is affine
    floats.assert_same(pickle.loads(pickle.dumps(gm.jit(np.negative)))(X), -X)


def test_later_calls_skip_the_python_and_give_new_arrays(device):
    function, runs = counted(affine)
    results = [function(put(X + i, device)) for i in range(3)]
    for i, result in enumerate(results):
        floats.assert_same(get(result), (X + i) * 3 + 1)
    assert len(runs) == 1


def test_a_new_number_records_again_and_compiles_nothing(device, monkeypatch):
    (function, runs), x = counted(lambda x, k: x * k - 7), put(X, device)
    function(x, 0.5)
    monkeypatch.setattr(kernel_cache, "key_of", None)
    for k in (0.0, -0.0, 0.5, 0.0):
        floats.assert_same(get(function(x, k)), X * k - 7)
    assert len(runs) == 3


def test_recordings_are_bounded(monkeypatch):
    monkeypatch.setattr(replaying, "MOST_RECORDINGS", 4)
    function = gm.jit(lambda x, k: x + k)
    for k in range(20):
        function(gm.asarray(X), k)
    assert len(function._entries) == 4


def test_what_goes_in_comes_out_at_any_depth():
    function, runs = counted(
        lambda d, *, s: {"a": [d["x"][0] * 2, (d["x"][1], s)], "b": d["y"].sum()}
    )
    for _ in range(2):
        given = {"x": (X.copy(), X.copy()), "y": X}
        result = function(given, s="text")
        floats.assert_same(result["a"][0], X * 2)
        assert result["a"][1][0] is given["x"][1]
        assert (result["a"][1][1], type(result["b"])) == ("text", np.float32)
    assert len(runs) == 1


def test_tensors_give_tensors():
    torch = pytest.importorskip("torch")
    for _ in range(2):
        assert torch.equal(affine(torch.tensor(X)), torch.tensor(X * 3 + 1))
    assert torch.equal(gm.jit(lambda x: x.relu())(torch.tensor(X)), torch.tensor(X).relu())


def test_writes_reach_arguments_however_they_overlap():
    def shift(a, b):
        a += b
        b *= 2
        return a[1:]

    function = gm.jit(shift)
    for first, second in [(0, 4), (0, 1), (1, 0), (2, 2), (0, 4), (1, 5), (1, 2)] * 2:
        ours, theirs = np.arange(9.0), np.arange(9.0)
        for f, x in ((function, ours), (shift, theirs)):
            assert np.shares_memory(f(x[first : first + 4], x[second : second + 4]), x)
        floats.assert_same(ours, theirs)


def test_a_new_offset_is_replayed(device):
    def halve(row):
        row[1:] = row[:-1] / 2

    (function, runs), x, expected = counted(halve), put(X, device), X.copy()
    for i in (1, 2, 1):
        function(x[i])
        halve(expected[i])
    floats.assert_same(get(x), expected)
    assert len(runs) == 1


def scaled(x):
    return x * SCALE + OFFSET


def test_rebinding_a_global_that_a_callee_names_is_seen(device, monkeypatch):
    (function, runs), x = counted(lambda x: scaled(x)), put(X, device)
    for scale, offset in ((2.0, 1), (2.0, 2), (3.0, 2)):
        monkeypatch.setitem(globals(), "SCALE", scale)
        monkeypatch.setitem(globals(), "OFFSET", put(X + offset, device))
        floats.assert_same(get(function(x)), X * scale + (X + offset))
    assert len(runs) == 2


def test_changes_to_closures_are_seen(device):
    weights, settings, x = np.ones(4, "float32"), {"k": 1}, put(X, device)
    function, runs = counted(lambda x: x * (weights * settings["k"]))
    function(x)
    weights += 1
    floats.assert_same(get(function(x)), X * 2)
    settings["k"] = 2
    for _ in range(2):
        floats.assert_same(get(function(x)), X * 4)
    assert len(runs) == 3


@dataclasses.dataclass
class Body:
    position: gm.Array
    speed: float

    @gm.jit
    def drift(self, dt):
        self.position += self.speed * dt

    @gm.jit
    def leap(self, dt):
        self.position = self.position + self.speed * dt


def test_it_works_as_a_method(device):
    body = Body(put(np.zeros(2), device), 1.0)
    for speed in (1.0, 1.0, 3.0):
        body.speed = speed
        body.drift(0.5)
        body.leap(0.5)
    assert body.position.tolist() == [5, 5]
    assert not body.drift.explain(0.5).not_replayed
    assert "changes a variable or an attribute" in body.leap.explain(0.5).not_replayed


def test_our_generators_advance_as_they_would_plainly(device):
    ours, theirs = (gm.random.default_rng(3, device) for _ in range(2))

    def noisy(x, rng):
        return x + rng.normal(size=x.shape) + gm.random.default_rng(0, x.device).random(x.shape)

    (function, runs), x = counted(noisy), put(X, device)
    function.explain(x, ours)
    for _ in range(3):
        floats.assert_same(get(function(x, ours)), get(noisy(x, theirs)))
    assert (len(runs), ours.position) == (1, 3)


def test_constants_that_it_changes_or_returns_are_fresh_each_time(device):
    def made(x):
        table = gm.asarray([1.0, 2.0], device=x.device)
        table[0] += x.sum()
        return table

    function, x = gm.jit(made), put(np.ones(3), device)
    for _ in range(3):
        result = function(x)
        assert result.tolist() == [4, 2]
        result += 1


OUT, NUMPY_RNG = np.zeros_like(X), np.random.default_rng(0)
NOT_REPLAYED = {
    "branches on a value": lambda x: x if x.sum() > 0 else -x,
    "as a Python number": lambda x: x + float(x[0, 0]),
    "depends on a mask": lambda x: x[x > 0],
    "writes to an array of another library": lambda x: np.add(x, 1, out=OUT),
    "numpy's own random": lambda x: x + np.random.rand(),
    "cannot be keyed": lambda x: x + NUMPY_RNG.random(),
    "from the operating system": lambda x: x + gm.random.default_rng().random(),
}


@pytest.mark.parametrize("reason", NOT_REPLAYED)
def test_what_cannot_be_replayed_just_runs_and_explain_says_why(reason):
    (function, runs), x = counted(NOT_REPLAYED[reason]), gm.asarray(X)
    assert all(function(x).ndim for _ in range(3))
    assert len(runs) == 3
    assert reason in function.explain(x)


def test_reading_what_follows_from_constants_does_not_stop_a_replay(device):
    def shifted(x, taints):
        shifts = gm.arange(4, device=device) - 1
        shifts[1:] *= 2
        if taints:
            shifts[2] += (x.sum() > 0).astype(int)
        return sum(np.roll(x, n) for n in shifts)

    jitted = gm.jit(shifted)
    for taints in (False, True):
        for x in (put(X, device), put(-X, device)):
            floats.assert_same(get(jitted(x, taints)), get(shifted(x, taints)))
        assert bool(jitted.explain(x, taints).not_replayed) == taints


def test_a_bad_index_in_a_replay_names_its_line_and_stops_later_writes(device):
    @gm.jit
    def update(x, index):
        x += 1
        x[0] = x[index][0]

    x = put(X, device)
    update(x.copy(), put(np.array([1]), device))
    with pytest.raises(IndexError, match=r"x\[0\] = x\[index\]\[0\]"):
        update(x, put(np.array([7]), device))
    floats.assert_same(get(x), X + 1)


def interpolated(table, x):
    i = np.floor(x).astype(int)
    t = x - i
    x += (1 - t) * table[i] + t * table[i + 1]


@pytest.mark.parametrize(("bad", "index"), [(9.5, 10), (-10.5, -11)])
def test_the_check_of_a_computed_index_stores_nothing_and_stops_later_writes(bad, index, device):
    table, x = np.arange(10.0), np.linspace(0, 8.9, 5000)
    jitted, expected = gm.jit(interpolated), x.copy()
    interpolated(table, expected)
    table, spoilt = put(table, device), np.append(x[1:], bad)
    kernels = jitted.explain(table, put(x, device)).kernels
    assert sum(kernel.written for kernel in kernels) < x.nbytes + 100
    for function in (jitted, jitted, gm.fusion()(interpolated)):
        function(table, ours := put(x.copy(), device))
        floats.assert_same(get(ours), expected)
        with pytest.raises(IndexError, match=f"index {index} is out of bounds"):
            function(table, ours := put(spoilt.copy(), device))
        floats.assert_same(get(ours), spoilt)


def test_a_library_call_is_replayed(device):
    function, runs = counted(lambda x: np.sort(-x) * 2)
    for sign in (1, -1):
        floats.assert_same(get(function(put(sign * X, device))), np.sort(-sign * X) * 2)
    assert len(runs) == 1


def test_explain_leaves_its_arguments_as_they_were(device):
    x = put(X, device)
    gm.jit(lambda x: np.add.at(np.add(x, 1, out=x), [0], 1)).explain(x)
    floats.assert_same(get(x), X)


def test_it_nests_and_runs_in_threads(device):
    outer, x = gm.jit(lambda x, k: affine(affine(x), k)), put(X, device)
    assert len(outer.explain(x, 2).kernels) == 1
    with ThreadPoolExecutor(4) as pool:
        for k, result in enumerate(pool.map(lambda k: get(outer(x, k % 3)), range(24))):
            floats.assert_same(result, (X * 3 + 1) * (k % 3) + 1)


def test_it_runs_in_dasks_map_blocks():
    da = pytest.importorskip("dask.array")
    floats.assert_same(da.from_array(X, chunks=2).map_blocks(affine).compute(), X * 3 + 1)


def test_a_recording_made_outside_reproducible_is_not_replayed_inside():
    function, runs = counted(lambda x: x @ x.T)
    function(X)
    with gm.reproducible():
        function(X)
    assert len(runs) == 2


def test_numpys_generator_is_not_frozen_when_numpy_is_an_argument(device):
    noisy, x = gm.jit(lambda xp, x: x + xp.random.rand()), gm.zeros(3, device=device)
    assert len({float(noisy(np, x)[0]) for _ in range(3)}) == 3


@pytest.mark.parametrize("base", [int, float])
def test_a_number_of_a_users_class_is_not_taken_for_another(base):
    number, x = type("Number", (base,), {}), gm.asarray(np.ones(1))
    scaled = gm.jit(lambda x, factor: x * float(factor))
    assert [scaled(x, number(n)).item() for n in (3, 4, 5)] == [3, 4, 5]
