import pickle

import numpy as np
import pytest
from scipy import stats

from gumathpy.random import HybridTaus, binarize_probs
from tests import floats
from tests.devices import get, put

START = (12345, 67890, 13579, 24680)


def step(z1, z2, z3, z4):
    def tausworthe(z, p, q, r, mask):
        return ((z & mask) << r) % 2**32 ^ (((z << p) % 2**32 ^ z) >> q)

    return (
        tausworthe(z1, 13, 19, 12, 0xFFFFFFFE),
        tausworthe(z2, 2, 25, 4, 0xFFFFFFF8),
        tausworthe(z3, 3, 11, 17, 0xFFFFFFF0),
        (1664525 * z4 + 1013904223) % 2**32,
    )


def rand(z, name):
    while True:
        z = step(*z)
        u = np.dtype(name).type(2.3283064365387e-10 * (z[0] ^ z[1] ^ z[2] ^ z[3]))
        if 0 < u < 1:
            return u, z


def about_to_give(word):
    z1, z2, z3, _ = step(*START)
    return (*START[:3], ((word ^ z1 ^ z2 ^ z3) - 1013904223) * pow(1664525, -1, 2**32) % 2**32)


def states(count):
    """Some that give 0 or round to 1 at the first step, and then any."""
    chosen = [about_to_give(word) for word in (0, 1, 2**32 - 1, 2**32 - 128, 2**32 - 129)]
    return chosen + np.random.default_rng(0).integers(16, 2**32, (count, 4)).tolist()


def test_the_known_answers(device):
    taus = HybridTaus(*START, device=device)
    expected = [0.6409661369398246, 0.8812153174076243, 0.23053740779869294]
    assert [float(taus.rand()) for _ in expected] == expected
    assert float(HybridTaus(*START, device=device).gauss_rand()) == -0.6403709679897416


@pytest.mark.parametrize("name", ["float32", "float64"])
def test_each_element_follows_the_definition(device, name):
    state = states(200)
    taus = HybridTaus(*put(state, device).T)
    for _ in range(2):
        expected, state = zip(*(rand(z, name) for z in state))
        floats.assert_same(get(taus.rand(name)), np.array(expected))
    u0, state = zip(*(rand(z, name) for z in state))
    u1, state = zip(*(rand(z, name) for z in state))
    expected = np.sqrt(-2 * np.log(np.float64(u0))) * np.sin(2 * np.pi * np.float64(u1))
    np.testing.assert_allclose(get(taus.gauss_rand(name)), expected, 0, 16 * np.finfo(name).eps)
    np.testing.assert_array_equal([get(z) for z in taus.state], np.transpose(state))


def test_the_numbers_are_uniform_and_normal(device):
    taus = HybridTaus(*np.transpose(states(50_000)), device=device)
    assert stats.kstest(get(taus.rand()), "uniform").pvalue > 1e-3
    assert stats.kstest(get(taus.gauss_rand()), "norm").pvalue > 1e-3


def test_the_state_is_copied_and_a_pickle_resumes_it(device):
    start = np.array(states(7), np.uint32).T.reshape(4, 3, 4)
    given = put(start, device)
    taus = HybridTaus(*given)
    taus.rand()
    floats.assert_same(get(given), start)
    twin, out = pickle.loads(pickle.dumps(taus)), put(np.zeros((4, 3)), device).T
    assert twin.rand(out=out) is out
    floats.assert_same(get(out), get(taus.rand()))


@pytest.mark.parametrize(
    ("error", "words", "state"),
    [
        (ValueError, "z1 must be from 2 ", (1, 8, 16, 0)),
        (ValueError, "z2 must be from 8 ", (2, 7, 16, 0)),
        (ValueError, "z3 must be from 16 ", ([2, 2], [8, 8], [16, 15], [0, 0])),
        (ValueError, "got -1", (2, 8, 16, -1)),
        (ValueError, "got 4294967296", (2**32, 8, 16, 0)),
        (ValueError, "one shape", ([2, 3], 8, 16, 0)),
        (TypeError, "z4 must hold integers", (2, 8, 16, 0.5)),
    ],
)
def test_a_dead_or_malformed_state_is_refused(device, error, words, state):
    with pytest.raises(error, match=words):
        HybridTaus(*(put(z, device) for z in state))


def test_a_refused_draw_leaves_the_state(device):
    taus = HybridTaus(*START, device=device)
    with pytest.raises(TypeError, match="float32, float64; got dtype float16"):
        taus.rand("float16")
    with pytest.raises(ValueError, match="out= has shape"):
        taus.gauss_rand(out=put(np.zeros(2), device))
    assert tuple(map(int, taus.state)) == START


@pytest.mark.parametrize("name", floats.FLOATS)
def test_binarize_probs_compares_exactly_and_keeps_the_dtype(device, name):
    probs = floats.narrow([0, 0.5, 0.5, 0.5, 1, np.nan], name)
    noise = np.array([0, 0.5, 0.5 - 1e-12, 0.75, 0.99, 0.5])
    found = binarize_probs(put(probs, device), put(noise, device))
    floats.assert_same(get(found), floats.narrow([0, 0, 1, 0, 1, 0], name))
    assert pickle.loads(pickle.dumps(binarize_probs)) is binarize_probs
