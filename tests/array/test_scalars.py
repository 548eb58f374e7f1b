"""A 0-d result acts as NumPy's scalar, and any other 0-d array as an array."""

import math
import operator
from collections import Counter

import numpy as np
import pytest
import scipy.sparse

import gumathpy as gm
from tests.devices import get, put

VALUES = np.array([3.0, 1.0, 2.0])

SOURCES = {
    "sum": lambda v, zero: v.sum(),
    "element": lambda v, zero: v[1],
    "ufunc": lambda v, zero: zero + 1,
    "product": lambda v, zero: v @ v,
    "einsum": lambda v, zero: np.einsum("i,i", v, v),
    "median": lambda v, zero: np.median(v),
    "take": lambda v, zero: np.take(v, 1),
    "interp": lambda v, zero: np.interp(zero, v[1:], v[1:]),
    "nan_to_num": lambda v, zero: np.nan_to_num(zero),
    "cast scalar": lambda v, zero: v[1].astype("float32"),
    "part of a scalar": lambda v, zero: v[1].real,
    "0-d array": lambda v, zero: zero,
    "copy": lambda v, zero: zero.copy(),
    "view": lambda v, zero: v[1, ...],
    "reshaped": lambda v, zero: v[:1].reshape(()),
    "zeros_like": lambda v, zero: np.zeros_like(v[1]),
}


@pytest.mark.parametrize("change", [operator.iadd, operator.ipow])
@pytest.mark.parametrize("source", SOURCES)
def test_augmented_assignment_changes_only_what_numpy_changes(source, change, device):
    def outcome(wrap):
        v = wrap(VALUES.copy())
        before = SOURCES[source](v, wrap(np.array(0.5)))
        after = change(before, 2)
        return after is before, float(before), float(after), v.tolist()

    assert outcome(lambda x: put(x, device)) == outcome(lambda x: x)


def test_augmented_assignment_may_change_a_scalars_type_and_shape(device):
    counts = put(np.array([1, 2, 4]), device)
    total = counts.sum()
    total /= 2
    assert (total.dtype, float(total)) == (np.float64, 3.5)
    total += counts
    assert total.tolist() == [4.5, 5.5, 7.5]
    counts[2] /= 3
    assert counts.tolist() == [1, 2, 1]


def test_scalars_are_keys_and_arrays_are_not(device):
    labels = put(np.array([2, 0, 2]), device)
    assert Counter(labels) == {2: 2, 0: 1}
    assert {0: "cat", 2: "dog"}[labels.max()] == "dog"
    nan = put(np.array([np.nan]), device)[0]
    assert nan in {nan}
    for array in (labels, labels[0, ...], gm.zeros((), device=device)):
        with pytest.raises(TypeError, match="unhashable"):
            hash(array)


def test_an_integer_scalar_repeats_a_sequence(device):
    v = put(np.array([2, 5]), device)
    assert ([0] * v[0], v[0] * (1,), "-" * v[0]) == ([0, 0], (1, 1), "--")
    assert ([1, 3] * v).tolist() == [2, 15]
    assert ([1, 3] * v[0, ...]).tolist() == [2, 6]


def test_a_scalar_passes_for_a_python_number(device):
    two = put(np.array([1, 1]), device).sum()
    assert math.trunc(two / -0.75) == -2
    square = put(np.eye(2), device)
    assert gm.nn.gemm(square, square, alpha=two / 4).tolist() == [[0.5, 0], [0, 0.5]]
    ours, plain = (gm.random.default_rng(n, device).permutation(n * 4) for n in (two, 2))
    assert ours.tolist() == plain.tolist()


@pytest.mark.parametrize("name", ["eq", "ne", "lt", "le", "gt", "ge"])
def test_flat_compares_each_element(name, device):
    compare, grid = getattr(operator, name), np.arange(6).reshape(2, 3)
    assert get(compare(put(grid, device).T.flat, 3)).tolist() == compare(grid.T.flat, 3).tolist()


def test_a_sparse_matrix_on_the_right_gets_its_turn():
    dense = np.arange(6.0).reshape(3, 2)
    product = gm.asarray(VALUES) @ scipy.sparse.csr_array(dense)
    assert product.tolist() == (VALUES @ dense).tolist()
