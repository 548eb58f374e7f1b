"""Where new arrays and generators go."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.backends import default_device_name
from tests import processes


def new_things():
    return [
        *(gm.empty(2), gm.zeros(2), gm.ones(2), gm.full(2, 3), gm.arange(2), gm.linspace(0, 1)),
        *(gm.asarray([1]), gm.asarray(np.ones(2)), gm.random.default_rng(0)),
    ]


def test_a_block_says_where_new_things_go(device):
    with gm.default_device(device) as name:
        assert {x.device for x in new_things()} == {name} == {device}
        with gm.default_device("cpu"):
            assert {x.device for x in new_things()} == {"cpu"}
        assert gm.zeros(2).device == device
        assert gm.zeros(2, device="cpu").device == "cpu"
    assert {x.device for x in new_things()} == {"cpu"}


def test_a_block_holds_for_its_thread_and_the_setting_for_all(device):
    with ThreadPoolExecutor(1) as pool:
        with gm.default_device(device):
            assert pool.submit(default_device_name, False).result() == "cpu"
        gm.set_default_device(device)
        try:
            assert pool.submit(default_device_name, False).result() == device
        finally:
            gm.set_default_device(None)
    assert gm.zeros(1).device == "cpu"


def test_calls_on_cpu_arrays_give_cpu_arrays(device):
    x = gm.arange(4.0)
    with gm.default_device(device):
        results = [gm.asarray(x), gm.asarray([x, x]), x + [1, 2, 3, 4], np.take(x, [0])]  # noqa: RUF005
        results += [np.zeros_like(x), np.append(x, 1), np.diff(x, prepend=0), gm.full(2, x[0])]
    assert {y.device for y in results} == {"cpu"}


def test_the_environment_names_the_default(device):
    code = "import gumathpy as gm; print(gm.zeros(1).device)"
    assert processes.run(code, GUMATHPY_DEVICE=device).strip() == device
    assert "GUMATHPY_DEVICE is 'gpu'" in processes.run(code, status=1, GUMATHPY_DEVICE="gpu")


def test_a_bad_name_changes_nothing():
    with pytest.raises(ValueError, match="device must be"):
        gm.set_default_device("gpu")
    assert gm.zeros(1).device == "cpu"
