"""Which row a call takes, where NumPy has no say: bfloat16, complex32 and `casting="exact"`."""

import dataclasses
import itertools
import operator

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.dtypes import as_dtype, can_cast
from gumathpy.typetable import TABLE
from tests import floats, samples
from tests.devices import get, put


def result_of(function, *specs, **keywords):
    return function.resolve(*specs, **keywords).outputs[0].name


def promotions(table):
    return [(other, result) for result, others in table.items() for other in others]


@pytest.mark.parametrize(
    ("other", "result"),
    promotions(
        {
            "bfloat16": ["bool", "int8", "uint8", "bfloat16", int, float],
            "float32": ["int16", "uint16", "float16", "float32"],
            "float64": ["int32", "uint32", "int64", "uint64", "float64"],
            "complex64": ["complex32", "complex64", complex],
            "complex128": ["complex128"],
        }
    ),
)
def test_bfloat16_absorbs_8_bit_integers_and_meets_16_bit_types_at_float32(other, result):
    assert result_of(gm.maximum, "bfloat16", other) == result
    assert result_of(gm.maximum, other, "bfloat16") == result


@pytest.mark.parametrize(
    ("other", "result"),
    promotions(
        {
            "complex32": ["bool", "int8", "uint8", "float16", "complex32", int, float, complex],
            "complex64": ["int16", "uint16", "bfloat16", "float32", "complex64"],
            "complex128": ["int32", "uint32", "int64", "uint64", "float64", "complex128"],
        }
    ),
)
def test_complex32_promotes_as_float16_does_in_each_part(other, result):
    assert result_of(gm.maximum, "complex32", other) == result
    assert result_of(gm.maximum, other, "complex32") == result


def test_a_python_complex_with_float16_gives_complex64():
    assert result_of(gm.maximum, "float16", complex) == "complex64"


@pytest.mark.parametrize("name", TABLE)
def test_every_row_for_float32_or_complex64_has_a_16_bit_counterpart(name):
    rows = {row.input_types for row in TABLE[name].signatures}
    for wide, narrow in [("float32", "bfloat16"), ("complex64", "complex32")]:
        for inputs in rows:
            assert tuple(as_dtype(narrow) if t.name == wide else t for t in inputs) in rows


@pytest.mark.parametrize("name", ["add", "less", "ldexp", "absolute", "sin"])
def test_the_order_of_rows_carries_no_meaning(name):
    function = TABLE[name]
    backwards = dataclasses.replace(function, signatures=function.signatures[::-1])
    for types in itertools.product(map(as_dtype, floats.ALL), repeat=function.nin):
        try:
            row = function.resolve(types)
        except TypeError:
            continue
        assert backwards.resolve(types) is row


@pytest.mark.parametrize("casting", ["no", "equiv", "safe", "same_kind", "unsafe"])
def test_casting_rules_are_numpys(casting):
    for a, b in itertools.product(floats.NUMPY, repeat=2):
        assert can_cast(as_dtype(a), as_dtype(b), casting) == np.can_cast(a, b, casting), (a, b)


@pytest.mark.parametrize("source", ["bool", *floats.INTEGERS, *floats.FLOATS])
def test_a_cast_to_a_float_is_exact_only_if_it_keeps_every_special_value(source):
    values = [v for v in floats.widen(samples.special(source)).tolist() if v == v]
    for target in floats.FLOATS:
        kept = floats.widen(floats.narrow(values, target)).tolist() == values
        assert can_cast(as_dtype(source), as_dtype(target), "exact") == kept, target


@pytest.mark.parametrize(
    ("name", "specs"),
    [
        ("sin", ["int64"]),
        ("sin", ["uint64"]),
        ("add", ["int64", "float64"]),
        ("add", ["uint64", "int64"]),
        ("add", ["uint64", "int8"]),
        ("divide", ["int64", "int64"]),
        ("less", ["int64", "float32"]),
        ("negative", ["uint64"]),
        ("where", ["bool", "int64", "float64"]),
    ],
)
def test_exact_casting_refuses_a_conversion_that_could_lose_a_value(name, specs):
    gm.functions[name].resolve(*specs)
    with pytest.raises(TypeError, match=f"{name}: cannot cast input .* casting='exact'"):
        gm.functions[name].resolve(*specs, casting="exact")


@pytest.mark.parametrize(
    ("name", "specs", "result"),
    [
        ("sin", ["int32"], "float64"),
        ("sin", ["uint8"], "float16"),
        ("add", ["uint32", "int32"], "int64"),
        ("add", ["int32", "float32"], "float64"),
        ("add", ["float32", float], "float32"),
        ("less", ["uint64", "int8"], "bool"),
        ("negative", ["uint8"], "int16"),
        ("negative", ["uint16"], "int32"),
        ("negative", ["uint32"], "int64"),
        ("negative", ["int8"], "int8"),
    ],
)
def test_exact_casting_takes_a_row_that_holds_every_value(name, specs, result):
    assert result_of(gm.functions[name], *specs, casting="exact") == result


def test_exact_casting_applies_to_the_row_that_dtype_names():
    assert result_of(gm.copy, "int16", dtype="float32", casting="exact") == "float32"
    for function in (gm.copy, gm.sqrt):
        with pytest.raises(TypeError, match="from int32 to float32"):
            function.resolve("int32", dtype="float32", casting="exact")


def test_a_refusal_names_the_function_what_it_got_and_what_it_takes():
    with pytest.raises(TypeError, match=r"(?s)gcd .*\(float32, int8\).*int8, int8 -> int8"):
        gm.gcd.resolve("float32", "int8")
    with pytest.raises(TypeError, match="subtract does not take bool: use logical_xor"):
        gm.subtract.resolve("bool", "bool")


@pytest.mark.parametrize("name", ["add", "maximum", "left_shift", "floor_divide", "bitwise_and"])
@pytest.mark.parametrize(("dtype", "value"), [("uint8", 256), ("uint8", -1), ("int64", 2**63)])
def test_a_python_int_outside_the_rows_type_is_an_overflow_error(name, dtype, value, device):
    with pytest.raises(OverflowError, match=f"{value} out of bounds for {dtype}"):
        gm.apply(name, put(np.ones(3, dtype), device), value)


@pytest.mark.parametrize(
    ("name", "compare"),
    [("less", operator.lt), ("greater_equal", operator.ge), ("equaln", operator.eq)],
)
@pytest.mark.parametrize("dtype", ["uint8", "int64"])
def test_comparisons_take_any_python_int_by_its_value(name, compare, dtype, device):
    x = samples.special(dtype)
    limits = np.iinfo(dtype)
    for value in (limits.min - 1, limits.min, limits.max, limits.max + 1, -(10**400), 10**400):
        expected = [compare(element, value) for element in x.tolist()]
        assert get(gm.apply(name, put(x, device), value)).tolist() == expected


def test_a_python_int_need_only_fit_the_row_and_not_the_array(device):
    x = put(np.array([3], "uint8"), device)
    floats.assert_same(get(gm.divide(x, -300)), np.array([-0.01]))
    floats.assert_same(get(gm.logical_and(x, 256)), np.array([True]))
