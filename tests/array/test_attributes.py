import numpy as np
import pytest

from tests import floats, samples
from tests.devices import get, put


@pytest.mark.parametrize("key", [np.s_[:], np.s_[:1], np.s_[:, ::2], np.s_[:0], np.s_[::-1]])
def test_the_flags_are_numpys(key, device):
    host = np.ones((3, 4))
    x = put(host, device)
    for ours, theirs in ((x[key], host[key]), (x[key].T, host[key].T)):
        for flag in ("C", "F_CONTIGUOUS", "FORC", "WRITEABLE", "A"):
            assert ours.flags[flag] == theirs.flags[flag]
    with pytest.raises(KeyError, match="no flag 'Q'"):
        x.flags["Q"]


def test_an_array_can_be_locked_without_locking_its_source(device):
    source = put([1, 2], device)
    x = source.view()
    x.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        x[:1] += 1
    source[1] = 5
    x.setflags(write=True)
    x[0] = 4
    assert source.tolist() == [4, 5]


def test_flat_gets_and_sets_in_c_order_whatever_the_strides(device):
    x = put([[1, 2, 3], [4, 5, 6]], device).T
    assert x.flat[x.ravel() > 3].tolist() == [4, 5, 6]
    x.flat = [7, 8, 9]
    x.flat[-1] = 0
    assert x.tolist() == [[7, 8], [9, 7], [8, 0]]


@pytest.mark.parametrize("dtype", ["bool", "int16", "float32", "complex128"])
def test_byteswap_reverses_each_part(dtype, device):
    host = samples.ordinary(np.random.default_rng(0), dtype, (5, 6))
    x = put(host.copy(), device)
    assert x.T.byteswap().tobytes() == host.T.byteswap().tobytes()
    view = x[::2, 1:]
    assert view.byteswap(inplace=True) is view
    host[::2, 1:].byteswap(inplace=True)
    assert x.tobytes() == host.tobytes()
    assert x.reshape(30, *[1] * 63).byteswap().tobytes() == host.byteswap().tobytes()
    for fixed, words in ((np.broadcast_to(x, (2, 5, 6)), "read-only"), (x[0, 0], "scalar")):
        with pytest.raises(ValueError, match=words):
            fixed.byteswap(inplace=True)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_tofile_writes_c_order_as_bytes_or_text(dtype, device, tmp_path):
    x, path = put(floats.narrow(np.array([[1.5, 2], [3, 4]]), dtype), device).T, tmp_path / "x"
    x.tofile(path)
    assert path.read_bytes() == get(x).tobytes()
    x.tofile(path, ",", "%.1f")
    assert path.read_text() == "1.5,3.0,2.0,4.0"
