import pickle

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.numpy import random
from tests import floats
from tests.devices import get
from tests.reference import philox as reference


@pytest.fixture(autouse=True)
def _on_the_device(device):
    with gm.default_device(device):
        yield


def test_every_name_of_numpys_is_there():
    assert set(np.random.__all__) <= set(random.__all__) <= set(dir(random))
    assert {name for name in dir(np.random.RandomState) if name[0] != "_"} <= set(
        dir(random.RandomState)
    )


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("rand", ()),
        ("rand", (2, 3)),
        ("randn", (4,)),
        ("sample", ((2, 1),)),
        ("ranf", (2,)),
        ("randint", (5.5,)),
        ("randint", (1, [3, 4], (2, 2), np.uint8)),
        ("uniform", (3, 1, 4)),
        ("uniform", ([3, 0], 1)),
        ("choice", ([1.5, 2], 3)),
        ("permutation", (4,)),
        ("poisson", (3, 2)),
    ],
)
def test_a_function_gives_numpys_shape_and_dtype_on_the_default_device(device, name, given):
    found = getattr(random, name)(*given)
    expected = np.asarray(getattr(np.random, name)(*given))
    assert (found.device, found.shape, found.dtype) == (device, expected.shape, expected.dtype)


def test_seed_starts_the_stream_of_a_generator_whichever_device_is_the_default(device):
    random.seed(5)
    first = random.rand(4)
    with gm.default_device("cpu"):
        second = random.rand(4)
    assert (first.device, second.device) == (device, "cpu")
    for position, x in enumerate([first, second]):
        floats.assert_same(get(x), reference.fractions(5, position, 4, "float64"))
    for rng in (random.RandomState(5), random.default_rng(5), random.Generator(5)):
        assert rng.device == device
        floats.assert_same(get(rng.random(4)), get(first))


def test_a_state_or_a_pickle_resumes_the_stream():
    random.seed([1, 2])
    random.randn(3)
    state, expected = random.get_state(), get(random.randn(3))
    random.seed()
    random.set_state(state)
    floats.assert_same(get(random.randn(3)), expected)
    own = random.RandomState()
    own.set_state(state)
    floats.assert_same(get(pickle.loads(pickle.dumps(own)).randn(3)), expected)
    with pytest.raises(ValueError, match="state must be"):
        random.set_state(np.random.RandomState(0).get_state())
    with pytest.raises(ValueError, match="a seed is"):
        random.seed(-1)
    assert random.get_state()["state"]["position"] == 2


def test_integers_and_reversed_limits_cover_their_ranges():
    rng = random.RandomState(0)
    assert set(get(rng.randint(2, 5, 200))) == {2, 3, 4}
    with pytest.deprecated_call():
        assert set(get(rng.random_integers(3, size=200))) == {1, 2, 3}
    assert set(get(rng.tomaxint(200)) >> 61) == {0, 1, 2, 3}
    assert set(get(rng.uniform(4, 1, 200)).astype(int)) == {1, 2, 3}


def test_generators_are_made_in_numpys_ways(device):
    rng = random.Generator(random.PCG64(random.SeedSequence(1)))
    assert random.default_rng(rng) is rng
    for other in (random.default_rng(), *rng.spawn(1), pickle.loads(pickle.dumps(rng))):
        assert isinstance(other, random.Generator)
        assert other.device == device


@pytest.mark.parametrize("seed", [7, 2**70])
def test_seed_reaches_the_libraries_that_draw_from_numpy(seed):
    draws = []
    for _ in range(2):
        random.seed(seed)
        draws.append(np.random.rand())
    assert draws[0] == draws[1]
