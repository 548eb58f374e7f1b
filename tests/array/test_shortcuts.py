"""The compiled methods give what the Python ones do, and leave the rest to them."""

import gc
import random
import sys

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.array.shortcuts import install
from gumathpy.array.views import indexed
from gumathpy.cpu.methods.keys import OFTEN


@pytest.fixture(autouse=True)
def installed():
    install()


def random_key(rng):
    def bound():
        return rng.choice([None, rng.randint(-7, 7), rng.randint(-7, 7), 2**70, np.int8(2)])

    def item():
        step = rng.choice([None, None, 1, -1, 2, -3, 0, 2**40])
        slices = [slice(bound(), bound(), step), slice(None, None, step)]
        whole = [rng.randint(-6, 6), rng.randint(-2, 2), np.int64(rng.randint(-4, 4))]
        return rng.choice([None, ..., *slices, *slices, *whole, *whole, -(2**70)])

    return item() if rng.random() < 0.3 else tuple(item() for _ in range(rng.randint(0, 4)))


def test_random_keys_get_and_set_as_in_numpy(device):
    rng, host = random.Random(0), np.arange(120.0).reshape(4, 5, 6)
    array = gm.asarray(host.copy(), device=device)
    for turn in range(1500):
        outer = rng.choice([..., 1, (1, 2), (slice(None, None, -1), 3), (1, slice(2, 2))])
        ours, theirs, key = array[outer], host[outer], random_key(rng)
        try:
            expected = theirs[key]
        except (IndexError, ValueError, OverflowError):
            with pytest.raises((IndexError, ValueError, OverflowError)):
                ours[key]
            continue
        result = ours[key]
        if result.ndim:
            assert result.strides == indexed(ours, key).strides, key
            assert result._offset == indexed(ours, key)._offset, key
        ours[key] = theirs[key] = turn  # a view changes with it, and an element does not
        np.testing.assert_array_equal(result.to_numpy(), expected, strict=True, err_msg=str(key))
    np.testing.assert_array_equal(array.to_numpy(), host)


STATEMENTS = [
    "x[1:] += x[:-1]",
    "x[:-2] = x[2:]",
    "x[::-1] = x",
    "x[:] = x",
    "x[3:7] *= x[3:7]",
    "x[:5] -= x[5:10]",
    "x[2] = x[5] * 2 - np.float32(0.25)",
    "x[4] = np.int64(3)",
    "x[:] = 1 - x / 3",
    "x[:] = np.where(x > 1, -x, 0.5)",
    "np.add(x[:-1], 1, out=x[1:])",
    "np.subtract(x[:4], x[4:8], out=(x[8:],))",
    "x[0] = np.dot(x[:2], x[2:4])",
    "x[:3] = x.reshape(3, 4) @ (x[:4] > 0).astype(float)",
    "s = x[1]; t = s; s += 1; x[0] = t",
]


@pytest.mark.parametrize("statement", STATEMENTS)
def test_a_statement_does_the_same_each_time(statement):
    host = np.arange(12.0)
    ours = gm.asarray(host.copy())
    for _ in range(2 * OFTEN + 4):
        host[:] = ours[:] = np.arange(12.0)
        for x in (host, ours):
            exec(statement, {"np": np, "x": x})
        np.testing.assert_allclose(ours.to_numpy(), host, rtol=1e-15)


def test_what_depends_on_a_value_is_still_checked():
    x = gm.arange(5, dtype="uint8")
    for _ in range(OFTEN + 2):
        x[0] = 1
        assert (x + 1)[1] == 2
        assert not (x < 1).any()
    assert (x < 1000).all()
    with pytest.raises(OverflowError, match="300 out of bounds for uint8"):
        x + 300
    with pytest.raises(OverflowError, match="-1"):
        x[0] = -1
    with pytest.raises(ValueError, match="read-only"):
        np.broadcast_to(x, (5,))[0] = 1


def test_no_reference_is_kept_or_lost():
    x, number = gm.arange(8.0), 2.5

    def counts(times):
        for _ in range(times):
            x[1:3] = np.sin(x[2:4]) * number + x[0]
            np.add(x, number, out=x)
            x[..., None][::2] -= 1
            x[1:] = x[:-1]
            x[:4] = np.concatenate([x[:2] * np.ones(2), x[6:]]).clip(-number, number) * float(x[0])
        gc.collect()
        held = x, x._buffer, x._form, number, gm.Array
        return [sys.getrefcount(each) for each in held], sys.getallocatedblocks()

    (before, blocks), (after, more) = counts(200), counts(2000)
    assert after == before
    assert more - blocks < 200


def test_index_arrays_pick_as_in_numpy_and_leak_nothing(device):
    host, rows = np.arange(24.0).reshape(6, 4), np.array([5, -1, 0])
    for a in (host, host[:, 0].copy(), host.T):
        for key in (rows % len(a), rows[:0], a.reshape(len(a), -1)[:, 0] > 2):
            x, index = (gm.asarray(each, device=device).copy("K") for each in (a, key))
            before = sys.getrefcount(x), sys.getrefcount(index._buffer.memory)
            found = x[index].to_numpy()
            np.testing.assert_array_equal(found, a[key], strict=True)
            assert (sys.getrefcount(x), sys.getrefcount(index._buffer.memory)) == before
    with pytest.raises(IndexError, match="index 9 is out of bounds for axis 0 with size 4"):
        x[gm.asarray([9], device=device)]


def test_assignment_by_an_index_array_keeps_its_rules(device):
    x, index, y = (gm.asarray(each, device=device) for each in ([0, 1, 2], [2, 0, 2], [7, 8, 9]))
    x[index] = y
    assert x.tolist() == [8, 1, 9]
    index[index] = index
    assert index.tolist() == [0, 0, 2]
    with pytest.raises(IndexError, match="index 9"):
        x[y] = index
    with pytest.raises(ValueError, match="could not be broadcast"):
        x[index] = y[:2].copy()
    assert x.tolist() == [8, 1, 9]


def test_two_wrappers_of_one_array_are_seen_to_overlap():
    a = np.array([2, 0, 1])
    gm.asarray(a)[gm.asarray(a)] = gm.asarray(np.array([7, 8, 9]))
    assert a.tolist() == [8, 9, 7]
