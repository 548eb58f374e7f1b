import numpy as np
import pytest

import gumathpy as gm
from tests import floats, samples
from tests.devices import get, put


@pytest.mark.parametrize("dtype", ["int64", "bfloat16", "float64", "complex32"])
def test_a_condition_of_any_type_is_tested_for_truth_before_any_rounding(dtype, device):
    values = samples.special(dtype)
    true = floats.widen(values) != 0
    condition, ones = put(values, device), put(np.ones(len(values), "int8"), device)
    floats.assert_same(get(gm.where(condition, ones, 0)), true.astype("int8"))
    floats.assert_same(get(gm.logical_and(condition, ones)), true)


def test_a_python_scalar_is_tested_for_truth_before_any_rounding(device):
    assert get(gm.logical_and(put(np.ones(2, "float16"), device), 1e-300)).all()


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_where_keeps_every_bit_of_a_nan(dtype, device):
    x = samples.all_values(dtype)
    assert get(gm.where(True, put(x, device), 0)).tobytes() == x.tobytes()
