"""Every row that libgumath's table lists, its unimplemented ones too, is reached with `dtype=`."""

import csv
from pathlib import Path

import numpy as np
import pytest

import gumathpy as gm
from tests import floats, samples
from tests.devices import get, put
from tests.reference import errors

with (Path(__file__).parent / "libgumath_rows.csv").open(newline="") as file:
    ROWS = list(csv.DictReader(file))

CALLS, REDUCTIONS = (
    [(row["function"], row["input"], row["output"]) for row in ROWS if row["method"] == method]
    for method in ("call", "reduce")
)

BINARY = [
    *("add", "subtract", "multiply", "divide", "floor_divide", "remainder", "power", "divmod"),
    *("less", "less_equal", "greater", "greater_equal", "equal", "not_equal", "equaln"),
    *("bitwise_and", "bitwise_or", "bitwise_xor"),
]


@pytest.mark.parametrize(("name", "source", "target"), CALLS)
def test_a_listed_call_is_the_function_of_its_input_as_the_output_type(
    name, source, target, device
):
    function = gm.functions[name]
    # No listed call loses a value on the way in, so the host can convert the input exactly.
    function.resolve(source, dtype=target, casting="exact")
    row = function.resolve(target, dtype=target)
    (x,) = samples.mixed(np.random.default_rng(0), [source], 20, row.ranges)
    converted = [floats.narrow(floats.widen(x), target)]

    result = get(gm.apply(name, put(x, device), dtype=target))

    assert result.dtype == floats.dtype(target)
    truths = errors.truths_for(function.__name__, row, converted)
    error, at = errors.worst_error(function.__name__, row, converted, truths, [result])
    assert errors.within_bound(row, error), f"{error} ULP at {floats.widen(x)[at]}"


@pytest.mark.parametrize(("name", "source", "target"), REDUCTIONS)
def test_a_listed_reduction_works_in_the_output_type(name, source, target, device):
    # The product is 60 times a unit, and every partial result is exact in every type.
    values = np.array([1] * 30 + [3, 1, 5, 2, 2] + [1] * 6)
    if source in floats.COMPLEXES:
        values = values * np.resize([1, 1j, -1], len(values))
    x = floats.narrow(values, source)
    expected = floats.narrow(getattr(np, name).reduce(floats.widen(x)), target)
    result = get(gm.functions[name].reduce(put(x, device), dtype=target))
    assert (result.dtype, floats.widen(result)) == (expected.dtype, floats.widen(expected))


@pytest.mark.parametrize(
    ("source", "value", "target", "expected"),
    [
        ("int8", -128, "int8", -128),
        ("int8", -128, "int16", 128),
        ("int8", -128, "complex32", 128),
        ("complex64", -3 + 4j, "complex64", 5),
        ("complex32", -3 + 4j, "complex128", 5),
    ],
)
def test_abs_converts_first_and_then_takes_the_magnitude(source, value, target, expected, device):
    x = put(floats.narrow([value], source), device)
    floats.assert_same(get(gm.apply("abs", x, dtype=target)), floats.narrow([expected], target))


@pytest.mark.parametrize("name", BINARY)
def test_libgumaths_binary_functions_are_in_the_table(name):
    assert gm.functions[name].nin == 2
