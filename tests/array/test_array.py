import copy
import operator
import pickle

import numpy as np
import pytest

import gumathpy as gm
from tests import floats, samples
from tests.devices import get, put

CUBE = np.arange(60, dtype="i4").reshape(3, 4, 5)
KEYS = [
    1,
    -1,
    (1, 2, 3),
    np.int8(2),
    (..., 2),
    np.s_[::-1, 1:3, ::2],
    np.s_[None, :, None, -2],
    np.s_[5:],
    (),
    ...,
]


@pytest.mark.parametrize("dtype", floats.ALL)
def test_every_dtype_travels_with_its_axis_order(dtype, device):
    host = samples.ordinary(np.random.default_rng(0), dtype, (3, 4, 5)).transpose(1, 2, 0)
    x = gm.asarray(host, device=device)
    assert (x.dtype, x.shape, x.strides, x.device) == (host.dtype, host.shape, host.strides, device)
    assert x.to_device("cpu").strides == host.strides
    floats.assert_same(x.to_numpy(), host)
    floats.assert_same(x[::-2, 1].to_numpy(), host[::-2, 1])
    floats.assert_same(get(gm.asarray(host[1:, ::-2], device=device)), host[1:, ::-2])
    again = pickle.loads(pickle.dumps(x))
    assert again.device == device
    floats.assert_same(get(again), host)


def test_asarray_shares_memory_unless_something_changes():
    x = gm.asarray(CUBE)
    assert np.shares_memory(x.unwrap(), CUBE)
    assert gm.asarray(x, "int32", "cpu") is x.to_device("cpu") is x
    assert np.shares_memory(np.asarray(x), CUBE)
    assert np.shares_memory(np.from_dlpack(x), CUBE)


def test_asarray_converts_python_numbers_exactly(device):
    assert gm.asarray([2**53 + 1, 2**63], "uint64", device).tolist() == [2**53 + 1, 2**63]
    assert gm.asarray([3 + 2**-7 + 2**-38], gm.bfloat16, device).tolist() == [3.015625]
    assert gm.asarray([2**70, 1], "float32", device).tolist() == [2.0**70, 1.0]
    with pytest.raises(OverflowError):
        gm.asarray([300], "uint8", device)
    with pytest.raises(TypeError, match="datetime64"):
        gm.asarray(np.zeros(2, "M8[s]"), device=device)


def test_a_gpu_array_never_moves_to_the_host_unasked(gpu):
    x = put(CUBE, gpu)
    with pytest.raises(TypeError, match=r"to_numpy\(\)"):
        np.asarray(x)
    assert not hasattr(x, "__cuda_array_interface__")


@pytest.mark.parametrize("key", KEYS, ids=str)
def test_basic_indexing_reads_and_writes_as_numpys_does(key, device):
    host, x = CUBE.copy(), put(CUBE, device)
    floats.assert_same(get(x[key]), host[key])
    for value in (7, -2.9, 100 + np.asarray(host[key]), np.asarray(host[key]).tolist() or 0):
        host[key] = x[key] = value
        floats.assert_same(get(x), host)


def test_one_element_keeps_its_value_like_a_numpy_scalar(device):
    x = put(np.array([1, 2]), device)
    x[0], x[1] = x[1], x[0]
    assert x.tolist() == [2, 1]


def test_bad_indices_and_assignments_change_nothing(device):
    x = put(CUBE, device)
    for key in (3, (0, 0, 0, 0), 1.5, "a"):
        with pytest.raises(IndexError):
            x[key]
    with pytest.raises(ValueError, match="broadcast"):
        x[0] = np.ones(3)
    with pytest.raises(OverflowError):
        x[0] = 2**40
    with pytest.raises(ValueError, match="read-only"):
        np.broadcast_to(x, x.shape)[0] = 1
    floats.assert_same(get(x), CUBE)


VIEWS = {
    "T": lambda x: x.T,
    "transpose": lambda x: np.transpose(x, (1, 0, 2)),
    "reshape": lambda x: x.reshape(-1, 10),
    "reshape of a slice": lambda x: x[:, ::2].reshape(3, 2, 5, 1),
    "reshape that copies": lambda x: x.T.reshape(6, 10),
    "reshape in Fortran order": lambda x: np.reshape(x, (10, 6), order="F"),
    "reshape of a broadcast": lambda x: np.broadcast_to(x[0, 0], (4, 5)).reshape(-1),
    "ravel": lambda x: x[..., ::2].ravel(),
    "ravel in memory order": lambda x: x.T.ravel("K"),
    "copy": lambda x: x.T.copy(),
    "deep copy": lambda x: copy.deepcopy(x.T),
    "astype": lambda x: x.T.astype("f2"),
    "broadcast_to": lambda x: np.broadcast_to(x[:, :1], (2, 3, 4, 5)),
    "real": lambda x: (x * (1 + 2j)).real,
    "imag": lambda x: (x * (1 + 2j)).imag,
    "imag of reals": lambda x: x.imag + 0,
    "round": lambda x: np.round(x / 8, 2),
    "round of integers": lambda x: x.round(-1),
    "round to even": lambda x: np.round(x / 2),
    "clip": lambda x: np.clip(x, 5, x.T.reshape(x.shape)),
    "clip on one side": lambda x: x.clip(-(2**40), 9),
    "where": lambda x: np.where(x % 3, x, 0.5),
}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_views_and_copies_are_numpys(view, device):
    host, x = CUBE.copy(), put(CUBE, device)
    expected, result = view(host), view(x)
    floats.assert_same(get(result), expected)
    host += 1
    x += 1
    floats.assert_same(get(result), expected)  # a view follows, and a copy does not


BINARY = "add sub mul truediv floordiv mod pow lshift rshift and_ or_ xor lt le gt ge eq ne"


@pytest.mark.parametrize("name", BINARY.split())
def test_operators_are_numpys(name, device):
    host = np.arange(1, 9)
    apply, x = getattr(operator, name), put(host, device)
    floats.assert_same(get(apply(x, 3)), apply(host, 3))
    floats.assert_same(get(apply(3, x)), apply(3, host))
    if name != "truediv" and (in_place := getattr(operator, f"i{name.rstrip('_')}", None)):
        assert in_place(x, 3) is x
        floats.assert_same(get(x), in_place(host, 3))


def test_unary_operators_and_divmod_are_numpys(device):
    host = np.arange(-4, 4)
    for apply in (
        operator.neg,
        operator.pos,
        operator.abs,
        operator.invert,
        lambda x: divmod(x, 3)[1],
    ):
        floats.assert_same(get(apply(put(host, device))), apply(host))


def test_fill_and_copyto(device):
    x = put(np.zeros((2, 3), "f4"), device)
    x.fill(2.5)
    np.copyto(x, put(np.arange(3.0), device), where=np.array([True, False, True]))
    assert x.tolist() == [[0, 2.5, 2]] * 2
    with pytest.raises(TypeError, match="same_kind"):
        np.copyto(x, 1j * x)
    with pytest.raises(TypeError, match="float32 to int8"):
        x.astype("int8", casting="safe")


def test_python_numbers_come_out(device):
    x = gm.asarray([[1.5, 0], [3, 4]], "bfloat16", device)
    assert (float(x[0, 0]), int(x[1, 0]), x.item(3), x.item(1, 0), len(x)) == (1.5, 3, 4, 3, 2)
    assert (bool(x[0, 0]), bool(x[0, 1]), f"{x[0, 0]:.2f}") == (True, False, "1.50")
    assert complex(gm.asarray(1 - 2j, "complex32", device)) == 1 - 2j
    assert [row.tolist() for row in x] == [[1.5, 0], [3, 4]]
    with pytest.raises(ValueError, match="ambiguous"):
        bool(x)
    with pytest.raises(TypeError, match="one element"):
        float(x)
    with pytest.raises(TypeError, match="no length"):
        len(x[0, 0])


def test_text_is_numpys_with_the_dtype_and_device(device):
    assert repr(put(np.arange(3), device)) == f"Array([0, 1, 2], dtype=int64, device={device!r})"
    long = np.arange(6000.0).reshape(2, 100, 30)
    assert str(put(long, device)) == str(long)


def test_the_host_does_not_walk_through_an_array_to_find_that_a_reshape_must_copy(device):
    repeated = np.broadcast_to(gm.ones(2, device=device), (2**50, 2))
    with pytest.raises(ValueError, match="copy"):
        repeated.reshape(-1, copy=False)
