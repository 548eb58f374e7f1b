"""Shuffles and samples."""

import collections
import itertools
import math

import numpy as np
import pytest
from scipy import stats

from gumathpy.random import default_rng
from tests import floats
from tests.devices import get, put
from tests.random import fits
from tests.reference import philox as reference

LEVEL = 1e-4


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_shuffle_applies_the_permutation_in_place(device, axis):
    x = np.arange(210).reshape(5, 6, 7)
    expected = x.take(np.argsort(reference.words(1, 0, x.shape[axis], 64)), axis)
    for own in (put(x, device), put(x, device).unwrap(), put(x, "cpu"), x.copy()):
        assert default_rng(1, device).shuffle(own, axis) is None
        assert own.tolist() == expected.tolist()


def test_shuffle_writes_only_to_a_view(device):
    x = put(np.arange(40).reshape(20, 2), device)
    default_rng(1, device).shuffle(x[::-1, 0])
    assert sorted(get(x)[:, 0]) == list(range(0, 40, 2)) != get(x)[:, 0].tolist()
    assert get(x)[:, 1].tolist() == list(range(1, 40, 2))


def test_lists_strings_and_masks_move_as_numbers_do(device):
    order = np.argsort(reference.words(1, 0, 9, 64))
    words = np.array(list("abcdefghi"))
    masked = np.ma.array(np.arange(9), mask=np.arange(9) % 2)
    for x in (words.tolist(), words.copy(), masked):
        expected = np.ma.asarray(x)[order].tolist()
        default_rng(1, device).shuffle(x)
        assert np.ma.asarray(x).tolist() == expected
    assert default_rng(1, device).permutation(words).tolist() == words[order].tolist()
    assert default_rng(1, device).permuted(words, axis=0).tolist() == words[order].tolist()
    picks = get(default_rng(1, device).choice(9, 20))
    assert default_rng(1, device).choice(words.tolist(), 20).tolist() == words[picks].tolist()
    assert default_rng(1, device).choice(words) == words[picks[0]]
    assert default_rng(1, device).choice([None, {}], p=[0, 1]) == {}


def test_a_target_that_cannot_be_written_draws_nothing(device):
    rng, x = default_rng(1, device), put(np.arange(3.0), device)
    for frozen in (np.broadcast_to(x, (2, 3)), np.broadcast_to("a", 3)):
        with pytest.raises(ValueError, match="read-only"):
            rng.shuffle(frozen)
    with pytest.raises(TypeError, match="out= must be"):
        rng.permuted(x, out=[0, 0, 0])
    with pytest.raises(ValueError, match="shape"):
        rng.permuted(x, out=x[:2])
    with pytest.raises(TypeError, match="annot cast"):
        rng.permuted(x, out=x.astype("float32"))
    assert rng.position == 0


@pytest.mark.parametrize("axis", [None, 0, -1])
def test_permuted_sorts_each_line_by_its_own_words(device, axis):
    x, keys = np.arange(1200.0).reshape(30, 40), reference.words(1, 0, 1200, 64).reshape(30, 40)
    expected = np.take_along_axis(x, np.argsort(keys, axis), axis).reshape(x.shape)
    own, host = put(x, device), np.empty_like(x, ">f8")
    floats.assert_same(get(default_rng(1, device).permuted(own, axis=axis)), expected)
    default_rng(1, device).permuted(own, axis=axis, out=host)
    assert host.tolist() == expected.tolist()
    assert default_rng(1, device).permuted(own, axis=axis, out=own) is own
    floats.assert_same(get(own), expected)


def test_choice_follows_its_probabilities(device):
    p = np.array([0, 0.2, 0, 1e-3, 0.5, 0.299, 0])
    counts = np.bincount(get(default_rng(2, device).choice(7, 100_000, p=put(p, device))), None, 7)
    assert not counts[p == 0].any()
    assert stats.chisquare(counts[p > 0], 100_000 * p[p > 0]).pvalue > LEVEL


@pytest.mark.parametrize("p", [[0.2] * 5, [0.125] * 8, [0.1, 0, 0.2, 0.3, 0.4]])
def test_choice_without_replacement_takes_one_item_after_another(device, p):
    rng, given, size = default_rng(3, device), None if len(set(p)) == 1 else p, 600
    counts = collections.Counter(
        tuple(get(rng.choice(len(p), 2, False, given))) for _ in range(size)
    )
    pairs = list(itertools.permutations(np.flatnonzero(p), 2))
    expected = [size * p[i] * p[j] / (1 - p[i]) for i, j in pairs]
    assert stats.chisquare([counts[pair] for pair in pairs], expected).pvalue > LEVEL


@pytest.mark.parametrize("population", [20_000, 10**9, 2**63 - 1])
def test_a_sparse_sample_is_the_first_distinct_integers(device, population):
    integers, _ = reference.integers(4, 0, 7000, 0, population)
    found = get(default_rng(4, device).choice(population, (50, 100), replace=False))
    assert found.ravel().tolist() == list(dict.fromkeys(integers))[:5000]
    assert fits.p_value(found.ravel(), lambda k: (k + 1.0) / population) > LEVEL


def test_choice_takes_slices_along_an_axis(device):
    x = np.arange(math.prod(shape := (2, 9, 3))).reshape(shape)
    picks = get(default_rng(5, device).choice(9, (2, 2), False))
    found = default_rng(5, device).choice(put(x, device), (2, 2), False, axis=-2)
    floats.assert_same(get(found), x.take(picks, 1))
