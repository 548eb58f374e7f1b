"""Faults that users of other array libraries reported. Each address is the report.

The inputs are new, and the expected values come from mpmath, exact arithmetic or NumPy.
"""

from math import inf, nan
from typing import NamedTuple

import numpy as np
import pytest

import gumathpy as gm
from tests import floats
from tests.devices import get, put


class Case(NamedTuple):
    """Arrays are written as (values, dtype). `steps` is how many floats each part may be out."""

    function: str
    operands: list
    expected: tuple
    steps: int = 0


CASES = {
    # https://github.com/pytorch/pytorch/issues/25110
    "a row of -inf spoils only its own softmax": Case(
        "softmax", [([[-inf, -inf], [7, 7]], "float32")], ([[nan, nan], [0.5, 0.5]], "float32")
    ),
    # https://github.com/numpy/numpy/issues/22609
    "complex log1p of tiny numbers": Case(
        "log1p",
        [([3e-19 + 4e-19j, -2e-17 + 1e-20j], "complex128")],
        ([complex(3e-19, 4e-19), complex(-2e-17, 1e-20)], "complex128"),
        steps=4,
    ),
    # https://github.com/numpy/numpy/issues/14019
    "complex expm1 of tiny numbers": Case(
        "expm1",
        [([2e-17 + 3e-17j, 1e-10j], "complex128")],
        ([complex(2e-17, 3e-17), complex(-5.0000000000000005e-21, 1e-10)], "complex128"),
        steps=4,
    ),
    # https://github.com/numba/numba/issues/2922
    "complex tanh with a large real part": Case(
        "tanh",
        [([200 + 2j, -900 + 0.5j], "complex128")],
        ([complex(1.0, -2.898810259462076e-174), complex(-1.0, 0.0)], "complex128"),
        steps=4,
    ),
    # https://github.com/pytorch/pytorch/issues/138327
    "complex arcsin of large numbers": Case(
        "arcsin",
        [([-3e4 + 0j, 2e25 + 1j], "complex64")],
        (
            [
                complex(-1.5707963705062866, 11.002099990844727),
                complex(1.5707963705062866, 58.95092010498047),
            ],
            "complex64",
        ),
        steps=4,
    ),
    # https://github.com/jax-ml/jax/pull/39651
    "complex sqrt on its cut": Case(
        "sqrt",
        [([complex(-9, 0.0), complex(-9, -0.0)], "complex128")],
        ([complex(0.0, 3.0), complex(0.0, -3.0)], "complex128"),
    ),
    # https://github.com/pytorch/pytorch/issues/92043
    "complex division of large and small numbers": Case(
        "divide",
        [
            ([3e30 + 4e30j, 3e-30 + 4e-30j], "complex64"),
            ([2e30 + 1e30j, 2e-30 + 1e-30j], "complex64"),
        ],
        ([complex(1.9999998807907104, 1.0), complex(2.0, 1.0)], "complex64"),
        steps=4,
    ),
    # https://github.com/cupy/cupy/pull/3449
    "complex powers of zero": Case(
        "power",
        [([0j, 0j], "complex128"), ([0j, 2 - 3j], "complex128")],
        ([complex(1.0, 0.0), complex(0.0, 0.0)], "complex128"),
    ),
    # https://github.com/numba/numba/issues/10845
    "the least integer over -1": Case(
        "floor_divide",
        [([-(2**63), -7, 7, 5], "int64"), ([-1, 2, -2, 0], "int64")],
        ([-9223372036854775808, -4, -4, 0], "int64"),
    ),
    # https://github.com/numba/numba/issues/10845
    "the least integer modulo -1": Case(
        "remainder",
        [([-(2**31), -7, 7, 5], "int32"), ([-1, 3, -3, 0], "int32")],
        ([0, 2, -2, 0], "int32"),
    ),
    # https://github.com/numpy/numpy/issues/10299
    "a shift by the full width": Case(
        "left_shift", [([3] * 19, "uint64"), ([64] * 19, "uint64")], ([0] * 19, "uint64")
    ),
    # https://github.com/numpy/numpy/issues/8851
    "uint64 against int64": Case(
        "greater",
        [([2**53 + 1, 2**63, 0], "uint64"), ([2**53, 2**63 - 1, -1], "int64")],
        ([True, True, True], "bool"),
    ),
    # https://github.com/cupy/cupy/issues/2189
    "integer powers beyond float64": Case(
        "power",
        [([3, -7], "int64"), ([39, 21], "int64")],
        ([4052555153018976267, -558545864083284007], "int64"),
    ),
    # https://github.com/cupy/cupy/issues/7737
    "a quotient that rounds up to a whole number": Case(
        "floor_divide", [([1.0, 6.0], "float64"), ([0.1, 0.2], "float64")], ([9.0, 29.0], "float64")
    ),
    # https://github.com/numpy/numpy/issues/6317
    "the sign of a zero remainder": Case(
        "remainder", [([-6.0, 6.0], "float64"), ([3.0, -3.0], "float64")], ([0.0, -0.0], "float64")
    ),
    # https://github.com/cupy/cupy/issues/8327
    "the sign of NaN": Case("sign", [([nan, -3, 0], "float32")], ([nan, -1.0, 0.0], "float32")),
    # https://github.com/tinygrad/tinygrad/pull/5383
    "sin of large numbers": Case(
        "sin",
        [([52000.0, 3e15, 1e300], "float64")],
        ([0.3507742707763675, 0.045892919104717815, -0.8178819121159085], "float64"),
        steps=2,
    ),
    # https://github.com/cupy/cupy/issues/8382
    "subnormal products": Case(
        "multiply",
        [([2**-126, 2**-149], "float32"), ([0.25, 8], "float32")],
        ([2.938735877055719e-39, 1.1210387714598537e-44], "float32"),
    ),
    # https://github.com/jax-ml/jax/issues/37762
    "log of a subnormal": Case(
        "log", [([3e-42], "float32")], ([-95.60990142822266], "float32"), steps=2
    ),
    # https://github.com/clab/dynet/issues/1525
    "the tails of sigmoid": Case(
        "sigmoid",
        [([-200, -95, -30, 95], "float32")],
        ([0.0, 5.521115949439779e-42, 9.357622912219837e-14, 1.0], "float32"),
        steps=4,
    ),
    # https://github.com/jax-ml/jax/issues/14717
    "erf stays within 1": Case(
        "erf", [([4.0, 4.25, -5.0], "float32")], ([1.0, 1.0, -1.0], "float32")
    ),
    # https://github.com/jax-ml/jax/issues/995
    "erfc to float64 accuracy": Case(
        "erfc",
        [([0.75, 6.0, 26.0], "float64")],
        ([0.28884436634648486, 2.1519736712498913e-17, 5.663192408856143e-296], "float64"),
        steps=5,
    ),
    # https://github.com/scipy/scipy/issues/21810
    "the poles of tgamma": Case(
        "tgamma", [([0.0, -0.0, -4, -inf, 172], "float64")], ([inf, -inf, nan, nan, inf], "float64")
    ),
    # https://github.com/jax-ml/jax/issues/37762
    "logb of a subnormal": Case(
        "logb", [([2**-140, -12, 0, -inf], "float32")], ([-140.0, 3.0, -inf, inf], "float32")
    ),
    # https://github.com/numba/numba/issues/2006
    "float32 to a Python int": Case(
        "power", [([1.5, 2], "float32"), 3], ([3.375, 8.0], "float32"), steps=1
    ),
    # https://github.com/numba/numba/issues/9986
    "uint8 shifted by a Python int": Case("left_shift", [([200], "uint8"), 1], ([144], "uint8")),
    # https://github.com/pytorch/pytorch/issues/43049
    "bfloat16 plus float16": Case(
        "add", [([2**17], "bfloat16"), ([0.5], "float16")], ([131072.5], "float32")
    ),
}


def array(values, name):
    return floats.narrow(values, name) if floats.kind(name) in "fc" else np.array(values, name)


@pytest.mark.parametrize("case", CASES.values(), ids=list(CASES))
def test_a_call_that_another_library_got_wrong_is_right(case, device):
    # Where NumPy has the function, call that: it must reach our kernel.
    function = getattr(np, case.function, None) or gm.functions[case.function]
    operands = [put(array(*x), device) if isinstance(x, tuple) else x for x in case.operands]
    result, expected = get(function(*operands)), array(*case.expected)
    if not case.steps:
        floats.assert_same(result, expected)
        return
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_max_ulp(floats.parts(result), floats.parts(expected), case.steps)


@pytest.mark.parametrize(
    ("values", "target", "expected"),
    [
        # https://github.com/tinygrad/tinygrad/issues/18071
        ([2 + 2**-10 + 2**-35, 2 + 2**-10, 65519.999999], "float16", [2.001953125, 2.0, 65504.0]),
        # https://github.com/jax-ml/ml_dtypes/pull/401
        ([3 + 2**-7 + 2**-38], "bfloat16", [3.015625]),
    ],
)
def test_float64_rounds_to_a_16_bit_float_once(values, target, expected, device):
    floats.assert_same(get(put(values, device).astype(target)), array(expected, target))


# https://github.com/jax-ml/ml_dtypes/issues/189
def test_python_scalars_do_not_widen_bfloat16(device):
    x = put(array([1, 2], "bfloat16"), device)
    floats.assert_same(get(np.multiply(np.add(x, 3), 0.5)), array([2, 2.5], "bfloat16"))


# https://github.com/cupy/cupy/issues/2407
def test_adding_a_transpose_in_place_reads_the_old_values(device):
    x = put(np.arange(90000).reshape(300, 300), device)
    expected = 301 * np.add.outer(np.arange(300), np.arange(300))
    floats.assert_same(get(np.add(x, x.T, out=x)), expected)


# https://github.com/pydata/numexpr/issues/63
def test_a_reversed_and_strided_view_is_read_in_its_own_order(device):
    x = put(np.arange(24000.0).reshape(40, 300, 2), device)
    expected = np.add.outer(600.0 * np.arange(39, -1, -1), 2.0 * np.arange(300)) - 0.5
    floats.assert_same(get(np.subtract(x[::-1, :, 0], 0.5)), expected)


REDUCTIONS = {
    # https://github.com/numpy/numpy/issues/15785
    "a float16 sum down an axis": (
        np.sum,
        0,
        np.ones((5000, 2)),
        "float16",
        [5000, 5000],
        "float16",
    ),
    # https://github.com/jax-ml/ml_dtypes/issues/63
    "a bfloat16 sum": (np.sum, None, np.ones(1000), "bfloat16", 1000, "bfloat16"),
    # https://github.com/chainer/chainer/issues/1366
    "max keeps NaN": (
        np.max,
        1,
        [[1, nan, 3], [nan, 5, 2], [4, 6, 5]],
        "float32",
        [nan, nan, 6],
        "float32",
    ),
    # https://github.com/numba/numba/issues/5788
    "the first NaN wins argmax": (np.argmax, None, [4, 9, nan, 11, nan], "float64", 2, "int64"),
    # https://github.com/cupy/cupy/issues/6937
    "min of no rows": (np.min, 1, np.zeros((0, 3)), "float32", [], "float32"),
}


@pytest.mark.parametrize("case", REDUCTIONS.values(), ids=list(REDUCTIONS))
def test_a_reduction_that_another_library_got_wrong_is_right(case, device):
    function, axis, values, name, *expected = case
    floats.assert_same(get(function(put(array(values, name), device), axis)), array(*expected))


# https://github.com/numpy/numpy/issues/8869
def test_a_sum_down_an_axis_is_pairwise_too(device):
    result = get(np.sum(put(np.full((200_000, 2), 0.1, "float32"), device), axis=0))
    np.testing.assert_array_max_ulp(result, np.full(2, 20_000, "float32"), 16)


# https://github.com/cupy/cupy/issues/8014
@pytest.mark.heavy
def test_argmax_counts_past_2_to_the_31(device):
    v = put(np.arange(46341) == 46340, device)
    floats.assert_same(get(np.argmax(np.logical_and(v[:, None], v))), np.int64(2147488280))


# https://github.com/cupy/cupy/issues/9186
@pytest.mark.heavy
def test_an_axis_sum_counts_past_2_to_the_32(device):
    ones = np.broadcast_to(put(np.ones(1, "uint8"), device), (2, 2**31 + 3))
    floats.assert_same(get(np.sum(ones, axis=1)), np.full(2, 2**31 + 3, "uint64"))
