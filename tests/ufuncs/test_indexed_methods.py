"""`reduceat`, `at` and `outer`."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gumathpy as gm
from tests import floats, samples, trees
from tests.devices import get, put
from tests.layouts import shapes, strided


@pytest.mark.parametrize(
    ("name", "dtype"), [("add", "int16"), ("minimum", "float32"), ("subtract", "float64")]
)
@settings(max_examples=30)
@given(data=st.data())
def test_reduceat_agrees_with_numpy(name, dtype, device, data):
    shape = data.draw(shapes(min_ndim=1, most=20_000, empty=False))
    a, axis = data.draw(strided(dtype, shape)), data.draw(st.integers(0, len(shape) - 1))
    indices = np.array(data.draw(st.lists(st.integers(0, shape[axis] - 1), max_size=9)), "i4")
    ours = put(indices, device) if data.draw(st.booleans()) else indices
    method = getattr(np, name).reduceat
    floats.assert_same(get(method(a.on(device), ours, axis)), method(a.host(), indices, axis))


@pytest.mark.parametrize("shape", [(700_001,), (300_000, 8)], ids=str)
def test_each_stretch_of_reduceat_is_the_documented_tree(shape, device):
    a = samples.ordinary(np.random.default_rng(0), "float32", shape)
    bounds = [3, 4, 9, 266, 523, 10_000, len(a)]
    expected = [trees.tree(np.add, a[i:j].T) for i, j in zip(bounds, bounds[1:])]  # noqa: RUF007
    floats.assert_same(get(np.add.reduceat(put(a, device), bounds[:-1])), np.array(expected))


def test_reduceat_may_write_over_its_input(device):
    x = put(np.arange(8), device)
    np.add.reduceat(x, [4, 0, 2], out=x[:3])
    assert x.tolist() == [4, 1, 27, 3, 4, 5, 6, 7]


ROWS, COLUMNS = np.array([3, 0, 3, -1, 3]), np.array([[1], [1], [-5]], "i1")
KEYS = {
    "list": [0, 0, 2],
    "integer": 2,
    "empty": [],
    "slices": np.s_[1:, ::-2],
    "rows": ROWS,
    "last axis": (..., ROWS),
    "neighbours": (ROWS, COLUMNS),
    "apart": (ROWS, slice(None), COLUMNS),
    "apart by an ellipsis": (slice(None), ROWS, ..., COLUMNS),
    "integer apart": (1, slice(2, None), ROWS),
    "middle": (slice(None), ROWS, None),
    "mask": np.arange(20).reshape(4, 5) % 3 == 0,
    "mask and array": (np.array([True, False, True, False]), slice(None), [7, 7]),
    "true": True,
}


@pytest.mark.parametrize("key", KEYS.values(), ids=KEYS)
def test_at_takes_every_kind_of_key(key, device):
    rng = np.random.default_rng(0)
    a = samples.ordinary(rng, "float32", (4, 5, 20))[::-1]
    x = put(a[::-1], device)[::-1]
    items = key if isinstance(key, tuple) else (key,)
    moved = tuple(put(item, device) if isinstance(item, np.ndarray) else item for item in items)
    b = samples.ordinary(rng, "float32", a[key].shape)
    np.subtract.at(a, key, b)
    np.subtract.at(x, moved, put(b, device))
    np.multiply.at(a, key, 1.1)
    np.multiply.at(x, key, 1.1)
    np.negative.at(a, key)
    np.negative.at(x, key)
    floats.assert_same(get(x), a)


@pytest.mark.parametrize("shape", [(50,), (50, 40)], ids=str)
def test_at_applies_many_duplicates_in_order(shape, device):
    rng = np.random.default_rng(0)
    indices, a = rng.integers(50, size=30_000), np.zeros(shape, "f4")
    x, b = put(a, device), samples.ordinary(rng, "float32", (30_000, *shape[1:]))
    np.add.at(a, indices, b)
    np.add.at(x, indices, b)
    floats.assert_same(get(x), a)


def test_at_casts_each_step_and_reads_an_overlapping_operand_first(device):
    x = put(np.arange(4), device)
    np.add.at(x, [1, 2, 3], x[:3])
    np.add.at(x, [0, 0], 1.5)
    assert x.tolist() == [2, 1, 3, 5]


REFUSALS = [
    (IndexError, "index 3 is out of bounds for axis 0", lambda x, at: np.add.at(x, at([0, 3]), 1)),
    (IndexError, "index -4 is out of bounds", lambda x, at: np.add.at(x, at([-4]), 1)),
    (IndexError, "integer or boolean", lambda x, at: np.add.at(x, at([0.0]), 1)),
    (IndexError, "too many indices", lambda x, at: np.add.at(x, (0, at([0])), 1)),
    (IndexError, "boolean index", lambda x, at: np.add.at(x, at([True]), 1)),
    (ValueError, "could not be broadcast", lambda x, at: np.add.at(x, at([0, 1]), [1, 2, 3])),
    (ValueError, "a second operand", lambda x, at: gm.add.at(x, at([0]))),
    (
        IndexError,
        r"index 3 out-of-bounds in add.reduceat \[0, 3\)",
        lambda x, at: np.add.reduceat(x, at([0, 1, 3]), out=x),
    ),
    (IndexError, "index -1 out-of-bounds", lambda x, at: np.add.reduceat(x, at([0, -1, 1]), out=x)),
    (ValueError, "1 dimension", lambda x, at: np.add.reduceat(x, at([[0]]), out=x)),
]


@pytest.mark.parametrize(("error", "message", "call"), REFUSALS, ids=[row[1] for row in REFUSALS])
def test_bad_indices_are_named_and_nothing_is_written(error, message, call, device):
    x = put(np.full(3, 7), device)
    for place in (np.array, lambda indices: put(np.array(indices), device)):
        with pytest.raises(error, match=message):
            call(x, place)
    assert x.tolist() == [7] * 3


def test_outer_pairs_every_element(device):
    a, b = np.arange(6, dtype="i1").reshape(2, 3), np.array([1.5, 2, 4], "f4")
    floats.assert_same(get(np.subtract.outer(put(a, device), b)), np.subtract.outer(a, b))
    floats.assert_same(get(np.add.outer(2, put(a, device))), np.add.outer(2, a))
    for ours, theirs in zip(np.divmod.outer(a, put(b, device)), np.divmod.outer(a, b)):
        floats.assert_same(get(ours), theirs)
    out = put(np.zeros((3, 3)), device)
    assert np.multiply.outer(b, b, out=out) is out
    floats.assert_same(get(out), np.multiply.outer(b, b).astype(float))
