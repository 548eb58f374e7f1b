"""The files in `format1/` were written by release 0.1.0, with pickle's protocols 2 and 5."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.ufuncs import registry
from tests import floats
from tests.devices import get
from tests.stored import functions

X = np.arange(6.0).reshape(2, 3)


@pytest.fixture(params=[2, 5])
def load(request):
    folder = Path(__file__).parent / "format1"
    return lambda name: pickle.loads((folder / f"{name}.{request.param}.pickle").read_bytes())


def test_arrays_of_every_dtype_open(load):
    arrays = load("arrays")
    for name in floats.ALL:
        expected = floats.narrow(X, name).T
        floats.assert_same(get(arrays[name]), expected)
        assert arrays[name].strides == expected.strides
    assert (arrays["scalar"].shape, arrays["scalar"].item()) == ((), 15.0)
    assert arrays["empty"].shape == (0, 3)


def test_built_in_functions_open_as_themselves(load):
    assert load("built_in") == [gm.sin, gm.add, gm.softmax, gm.matmul, gm.random.philox4x32]


def test_traced_functions_open(load):
    named, added, centred = load("traced")
    assert named is functions.by_name
    assert (added.identity, added.reduce(X, None)) == (0, 15)
    floats.assert_same(centred(X), X - X.mean(1, keepdims=True))


def test_a_hand_written_function_opens(load, monkeypatch):
    monkeypatch.setitem(registry._by_name, "stored_doubled", gm.sin)
    registered = functions.register()
    assert load("handwritten") is registered


def test_generators_resume_their_streams(load):
    generator, following, child, taus, taus_following = load("random")
    assert generator.random(3).tolist() == following
    assert generator.spawn(1)[0].integers(1000, size=3).tolist() == child
    assert taus.rand("float64").tolist() == taus_following
