"""`@gm.jit` never replays a call whose Python would now do something else."""

import collections
import contextlib
import dataclasses
import functools

import numpy as np
import pytest

import gumathpy as gm
from tests import processes
from tests.devices import get, put

X = np.arange(4.0)


def class_attribute(jit, x):
    class Settings:
        _rate = 0

    function = jit(lambda x: x * Settings._rate)
    for Settings._rate in range(3):
        yield function(x)


def closure_of_a_method(jit, x):
    class Scaled:
        def __init__(self, x):
            self.y = x * k

    function = jit(lambda x: Scaled(x).y)
    for k in range(3):  # noqa: B007
        yield function(x)


def function_attribute(jit, x):
    def scaled(x):
        return x * scaled.k

    function = jit(scaled)
    for scaled.k in range(3):
        yield function(x)


def bound_method_of_a_dict(jit, x):
    settings = {}
    look_up = settings.get
    function = jit(lambda x: x * look_up("k"))
    for settings["k"] in range(3):
        yield function(x)


def vectorized(jit, x):
    table = np.vectorize(lambda i: i * k)
    function = jit(lambda x: x * table(X))
    for k in range(3):  # noqa: B007
        yield function(x)


def counter_in_a_dict(jit, x):
    state = {"t": 0}

    @jit
    def step(x):
        state["t"] += 1
        return x * state["t"]

    return [step(x) for _ in range(3)]


def default_in_a_dict(jit, x):
    state = {}
    function = jit(lambda x: x * state.setdefault("k", 7))
    yield function(x)
    for state["k"] in range(3):
        yield function(x)


def popped_list(jit, x):
    rates = [1, 2, 3]
    function = jit(lambda x: x * rates.pop())
    return [function(x) for _ in range(3)]


def log_that_is_read(jit, x):
    times = [0.0]

    @jit
    def step(x):
        times.append(times[-1] + 0.5)
        return x * times[-1]

    return [step(x) for _ in range(3)]


def generator_behind_a_library(jit, x):
    stats = pytest.importorskip("scipy.stats")
    function = jit(lambda x: x + stats.norm.rvs(size=4))
    np.random.seed(0)
    return [function(x) for _ in range(3)]


def caught_error(jit, x):
    @jit
    def pick(x, i):
        try:
            return x[i]
        except IndexError:
            return -x

    return [pick(x, (x + k).astype(int)) for k in (0, 9, 0)]


def suppressed_error(jit, x):
    @jit
    def pick(x, i):
        with contextlib.suppress(IndexError):
            return x[i]
        return -x

    return [pick(x, (x + k).astype(int)) for k in (9, 0, 9)]


@pytest.mark.parametrize(
    "program",
    [
        *(class_attribute, closure_of_a_method, function_attribute, bound_method_of_a_dict),
        *(vectorized, counter_in_a_dict, default_in_a_dict, popped_list, log_that_is_read),
        *(generator_behind_a_library, caught_error, suppressed_error),
    ],
)
def test_each_call_gives_the_plain_result(program, device):
    plain, fused = (
        [get(y).tolist() for y in program(jit, put(X, device))] for jit in (lambda f: f, gm.jit)
    )
    assert fused == plain


def test_a_generator_that_it_imports_itself_is_not_frozen():
    @gm.jit
    def noisy(x):
        from numpy import random

        return x + random.default_rng().random(4)

    assert (noisy(X) != noisy(X)).any()


def test_classes_that_do_not_change_are_replayed(device):
    Pair, runs = collections.namedtuple("Pair", "a b"), []

    @dataclasses.dataclass
    class Model:
        k: float = 2.0

        @functools.cached_property
        def unused(self):
            return self.k

        @classmethod
        def _usual(cls):
            return cls()

    @gm.jit
    def function(x):
        runs.append(None)
        return Pair(x * Model._usual().k, x)

    for i in range(3):
        assert get(function(put(X + i, device)).a).tolist() == (2 * (X + i)).tolist()
    assert len(runs) == 1


def test_it_may_assert_that_it_has_numpys_arrays():
    @gm.jit
    def double(x):
        assert isinstance(x, np.ndarray)
        return x * 2

    assert double(X).tolist() == double(X).tolist() == [0, 2, 4, 6]


def test_explain_undoes_a_write_between_overlapping_arguments():
    x = X.copy()
    gm.jit(lambda a, b: np.add(a, 5, out=b)).explain(x[:-1], x[1:])
    assert x.tolist() == X.tolist()


def test_a_write_through_numpy_happens_once_and_explain_undoes_it():
    @gm.jit
    def bump(x):
        np.asarray(x)[:] += 1
        assert isinstance(x, np.ndarray)

    x = X.copy()
    bump(x)
    assert x.tolist() == [1, 2, 3, 4]
    gm.jit(lambda x: np.asarray(x).fill(0)).explain(x)
    assert x.tolist() == [1, 2, 3, 4]


def test_a_function_that_first_imports_the_shared_generator_is_replayed_and_advances_it():
    printed = processes.run(
        """
        import gumathpy as gm
        import gumathpy.numpy as np

        @gm.jit
        def draw():
            print("recording")
            return np.random.rand(3)

        print(len({draw().tobytes() for _ in range(3)}))
        """,
        GUMATHPY_DEVICE="cpu",
    )
    assert printed.split() == ["recording", "3"]


def _read_by_its_twin(x, y):
    first, second = gm.asarray(host := np.zeros(3)), gm.asarray(host)
    second += x
    return y + first


def _read_as_numpy(x, y):
    wrapped = gm.asarray(host := np.zeros(3))
    wrapped += x
    return y + host


def _returned_as_its_twin(x, y):
    first, second = gm.asarray(host := np.zeros(3)), gm.asarray(host)
    second += x
    return first


def _set_then_changed_by_its_twin(x, y):
    step = x * 2
    x[...] = 1
    y += step
    return y * float(x[0])


@pytest.mark.parametrize(
    "function",
    [_read_by_its_twin, _read_as_numpy, _returned_as_its_twin, _set_then_changed_by_its_twin],
)
def test_memory_that_is_written_through_another_wrapper_is_no_constant(function):
    jitted = gm.jit(function)
    for value in (2.0, 3.0):
        ours, theirs = np.full(3, value), np.full(3, value)
        expected = function(gm.asarray(theirs), gm.asarray(theirs))
        assert jitted(gm.asarray(ours), gm.asarray(ours)).tolist() == expected.tolist()
