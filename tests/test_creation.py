import numpy as np
import pytest

import gumathpy as gm
from tests import floats
from tests.devices import get, put


@pytest.mark.parametrize("dtype", floats.ALL)
def test_filled_arrays_of_every_dtype(dtype, device):
    for make, value in ((gm.zeros, 0), (gm.ones, 1)):
        x = make((2, 3), dtype, "F", device=device)
        assert (x.device, x.strides) == (device, (x.itemsize, 2 * x.itemsize))
        floats.assert_same(get(x), floats.narrow(np.full((2, 3), value), dtype))


def test_full_takes_its_dtype_and_device_from_the_value(device):
    floats.assert_same(get(gm.full(3, 7, device=device)), np.full(3, 7))
    rows = gm.full((2, 2), put(np.float32([1, 2]), device))
    assert rows.device == device
    floats.assert_same(get(rows), np.float32([[1, 2], [1, 2]]))
    assert (gm.empty(()).dtype, gm.empty([0, 4]).shape) == ("float64", (0, 4))


@pytest.mark.parametrize(
    "arguments",
    [
        (5,),
        (0,),
        (3, -3),
        (10_000, -9000, -3),
        (2**62, 2**62 + 3),
        (0.1, 900, 0.1),
        (1, 2.0),
        (0, 5, 0.5, "int32"),
        (250, 256, 1, "uint8"),
        (255, 256, 1, "uint8"),
        (0, 4, 1, "complex64"),
    ],
    ids=str,
)
def test_arange_is_numpys(arguments, device):
    floats.assert_same(get(gm.arange(*arguments, device=device)), np.arange(*arguments))


@pytest.mark.parametrize("dtype", floats.FLOATS)
def test_ranges_round_once(dtype, device):
    for name, arguments in (("arange", (0, 700, 0.3)), ("linspace", (-1, 3, 999))):
        result = getattr(gm, name)(*arguments, dtype=dtype, device=device)
        floats.assert_same(get(result), floats.narrow(getattr(np, name)(*arguments), dtype))


@pytest.mark.parametrize(
    ("arguments", "keywords"),
    [
        ((0, 1), {}),
        ((2, 3, 7), {"endpoint": False}),
        ((2, 3, 1), {}),
        ((2, 3, 0), {}),
        ((-5, 5, 8), {"dtype": "int16"}),
        ((0, 1e-323, 9), {}),
        ((1j, 4, 5), {}),
        (([0, 1], [[2], [4]], 5), {"axis": -1}),
        ((np.float32(0), 4, 5), {}),
    ],
    ids=str,
)
def test_linspace_is_numpys(arguments, keywords, device):
    values, step = gm.linspace(*arguments, **keywords, retstep=True, device=device)
    expected, their_step = np.linspace(*arguments, **keywords, retstep=True)
    floats.assert_same(get(values), expected)
    np.testing.assert_array_equal(get(step), their_step)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: gm.zeros((2, -1)), ValueError, "none negative"),
        (lambda: gm.zeros((1,) * 65), ValueError, "up to 64"),
        (lambda: gm.zeros(2.5), TypeError, "integer"),
        (lambda: gm.zeros(2, "U3"), TypeError, "not supported"),
        (lambda: gm.empty((2**40, 2**40)), ValueError, "too big"),
        (lambda: gm.zeros(2, device="gpu"), ValueError, "device must be"),
        (lambda: gm.full(2, 300, "int8"), OverflowError, "300"),
        (lambda: gm.full(2, [1, 2, 3]), ValueError, "broadcast"),
        (lambda: gm.arange(0, 1, 0), ZeroDivisionError, "step"),
        (lambda: gm.arange(np.inf), ValueError, "cannot count"),
        (lambda: gm.linspace(0, 1, -1), ValueError, "negative"),
    ],
)
def test_bad_arguments_are_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_an_array_that_offers_only_the_cuda_array_interface_keeps_its_device():
    producer = type("Producer", (), {"__cuda_array_interface__": {}})()
    assert not gm.creation.is_host_data(producer)
    assert gm.creation.is_host_data(memoryview(b"1"))


@pytest.mark.parametrize("ends", [(0, 1), (2**53 + 1, -0.1), (-1e308, 1e308), (0.0, 5e-324)])
def test_linspace_has_the_same_bits_from_numbers_as_from_arrays(ends, device):
    arrays = [gm.asarray(x, device=device) for x in ends]
    for num in (0, 1, 2, 7, 33):
        for endpoint in (True, False):
            ours = gm.linspace(*ends, num, endpoint, device=device)
            expected = gm.linspace(*arrays, num, endpoint)
            assert (ours.device, ours.shape) == (expected.device, (num,))
            assert ours.tobytes() == expected.tobytes()
