import base64
import pickle

import numpy as np
import pytest

import gumathpy as gm
from tests import floats
from tests.devices import get, put

# Written by release 0.1.0. Every later release must open them.
TRANSPOSED_BFLOAT16 = (
    "gASVbQAAAAAAAACMF2d1bWF0aHB5LmFycmF5LnBpY2tsaW5nlIwHcmVzdG9yZZSTlCiMCGd1bWF0aHB5lIwFQXJyYXmU"
    "k5SMCGJmbG9hdDE2lEsDSwKGlEsBSwCGlIwDY3B1lEMMgD8gQEDAgEAAP8BAlHSUUpQu"
)
COMPLEX32 = (
    "gAWVbQAAAAAAAACMF2d1bWF0aHB5LmFycmF5LnBpY2tsaW5nlIwHcmVzdG9yZZSTlCiMCGd1bWF0aHB5lIwFQXJyYXmU"
    "k5SMCWNvbXBsZXgzMpRLAoWUSwCFlIwDY3B1lJYIAAAAAAAAAAA8AEAAgAC4lHSUUpQu"
)
ON_GPU_99 = (
    "gANjZ3VtYXRocHkuYXJyYXkucGlja2xpbmcKcmVzdG9yZQpxAChjZ3VtYXRocHkKQXJyYXkKcQFYBQAAAGludDE2cQJL"
    "AoVxA0sAhXEEWAcAAABjdWRhOjk5cQVDBAEA/v9xBnRxB1JxCC4="
)


def load(text):
    return pickle.loads(base64.b64decode(text))


def test_stored_pickles_open():
    x, z = load(TRANSPOSED_BFLOAT16), load(COMPLEX32)
    floats.assert_same(get(x), floats.narrow([[1, 4], [2.5, 0.5], [-3, 6]], "bfloat16"))
    assert x.strides == (2, 6)
    floats.assert_same(get(z), floats.narrow([1 + 2j, -0.5j], "complex32"))


def test_an_array_from_a_gpu_that_is_not_here_goes_to_the_best_device_with_a_warning():
    with pytest.warns(UserWarning, match="pickled on cuda:99"):
        x = load(ON_GPU_99)
    assert (x.tolist(), x.dtype) == ([1, -2], np.int16)
    assert x.device == gm.asarray(0, device="auto").device


@pytest.mark.parametrize("protocol", [2, 5])
@pytest.mark.parametrize("name", floats.ALL)
def test_a_pickle_keeps_the_values_the_device_and_the_order_in_memory(name, protocol, device):
    x = floats.narrow(np.arange(24).reshape(2, 3, 4), name).transpose(1, 2, 0)
    for values in (x, x[:0], x[0, 0, 1, ...]):
        y = pickle.loads(pickle.dumps(put(values, device), protocol))
        floats.assert_same(get(y), values)
        assert (y.device, y.flags.writeable) == (device, True)
        assert y.strides == values.strides or not y.size


def test_a_view_is_pickled_without_the_rest_of_its_memory(device):
    x = put(np.arange(10_000), device)
    for view in (x[::-5000], np.broadcast_to(x[:2], (2, 2))):
        data = pickle.dumps(view, 5)
        assert len(data) < 300
        assert pickle.loads(data).tolist() == view.tolist()


def test_protocol_5_passes_the_memory_out_of_band():
    x, buffers = np.arange(1000.0), []
    data = pickle.dumps(gm.asarray(x), 5, buffer_callback=buffers.append)
    assert np.shares_memory(get(pickle.loads(data, buffers=buffers)), x)
