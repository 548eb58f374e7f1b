import numpy as np
import pytest

import gumathpy as gm
from gumathpy.cpu.device import CPU
from tests import floats, samples
from tests.devices import get, put

SHAPE = (4, 6, 8)
_rng = np.random.default_rng(0)
ROWS, MASK = np.array([3, 0, -1, 3, 0]), _rng.random(SHAPE) < 0.4
KEYS = {
    "rows": ROWS,
    "list": [2, 2, 1],
    "empty list": [],
    "narrow indices": (..., ROWS.astype("int8")),
    "unsigned indices": np.array([1, 3], "uint64"),
    "middle": (slice(None), ROWS),
    "pairs": (ROWS, ROWS[::-1]),
    "outer": (ROWS[:, None], slice(None, None, -2), ROWS),
    "beside an integer": (1, slice(1, 4), ROWS),
    "new axes": (None, ROWS, None, slice(2, 5), slice(1, None)),
    "mask": MASK,
    "no element": np.zeros(SHAPE, bool),
    "mask of rows": MASK[:, :, 0],
    "mask of columns": (..., MASK[0, 0]),
    "mask and array": (np.array([True, False, True, False]), [1, 1]),
    "true": True,
    "false": (0, np.array(False)),
}


@pytest.fixture(autouse=True, params=["few", "many"])
def either_path(request, monkeypatch):
    """A CPU leaves a few indices to NumPy. As "many", they take the path of a long array."""
    if request.param == "many":
        monkeypatch.setattr(CPU, "indexes_itself", False)


def moved(key, device):
    if isinstance(key, tuple):
        return tuple(moved(item, device) for item in key)
    return put(key, device) if isinstance(key, np.ndarray) else key


@pytest.mark.parametrize("dtype", ["uint8", "bfloat16", "float32", "complex128"])
@pytest.mark.parametrize("key", KEYS.values(), ids=list(KEYS))
def test_getting_and_setting_are_numpys(key, dtype, device):
    rng = np.random.default_rng(1)
    for view in (lambda x: x[:, :6, :8].copy(), lambda x: x[::-1, 1:, 1:]):
        base = samples.ordinary(rng, dtype, (4, 7, 9))
        for ours in (key, moved(key, device)):
            host, x = view(base.copy()), view(put(base, device))
            floats.assert_same(get(x[ours]), host[key])
            for shape in (host[key].shape, host[key].shape[-1:], ()):
                values = samples.ordinary(rng, dtype, shape)
                x[ours], host[key] = put(values, device), values
                floats.assert_same(get(x), host)


def test_assignment_casts_once_and_saturates(device):
    x, y = gm.zeros(3, "int8", device=device), gm.zeros(2, "bfloat16", device=device)
    x[[0, 2]] = np.array([1e9, np.nan])
    y[y == 0] = 3 + 2**-7 + 2**-38
    assert (x.tolist(), y.tolist()) == ([127, 0, 0], [3.015625] * 2)


def test_a_list_of_0_d_arrays_is_an_index(device):
    x = put([5, 9, 2], device)
    assert x[[x.argmin(), x.argmax()]].tolist() == [2, 9]


def test_the_values_may_overlap_the_array(device):
    x = gm.arange(5000, device=device)
    x[gm.arange(4999, -1, -1, device=device)] = x
    floats.assert_same(get(x), np.arange(5000)[::-1])


@pytest.mark.parametrize(
    ("key", "value", "error"),
    [
        (np.array([0, 4]), 1, IndexError),
        (np.array([-5]), 1, IndexError),
        (np.array([0.0]), 1, IndexError),
        (np.array([True, False]), 1, IndexError),
        ((np.array([0, 1]), np.array([0, 1, 2])), 1, IndexError),
        (([0], [0], [0]), 1, IndexError),
        (np.array([0, 1]), [1, 2, 3], ValueError),
        ([0], 300, OverflowError),
    ],
)
def test_a_bad_assignment_writes_nothing(key, value, error, device):
    x = gm.zeros((4, 4), "int8", device=device)
    with pytest.raises(error):
        x[moved(key, device)] = value
    assert not x.any()


def test_a_broadcast_view_is_read_only(device):
    with pytest.raises(ValueError, match="read-only"):
        np.broadcast_to(gm.zeros(1, device=device), 3)[[0]] = 1
