"""Python's numbers, lists and built-ins beside an Array."""

import operator
from fractions import Fraction

import numpy as np
import pytest

import gumathpy as gm
from tests import floats
from tests.devices import get, put


@pytest.mark.parametrize("power", [operator.pow, operator.ipow])
@pytest.mark.parametrize(
    ("values", "exponent"),
    [
        ([-0.0, -np.inf, 2.0], 0.5),
        ([-4 + 0j, complex(-np.inf, 1)], 0.5),
        ([complex(np.inf, 1), 2j], -1),
        ([-3, 4], 2),
    ],
)
def test_the_power_operator_has_numpys_special_values(power, values, exponent, device):
    host = np.array(values)
    result = power(put(host, device), exponent)
    with np.errstate(all="ignore"):
        floats.assert_same(get(result), power(host, exponent))


def test_the_square_of_bools_is_int8(device):
    floats.assert_same(get(put([True, False], device) ** 2), np.array([1, 0], "i1"))


@pytest.mark.parametrize("casting", ["no", "equiv", "exact", "safe", "same_kind", "unsafe"])
def test_integers_compare_with_any_int_under_any_casting(casting, device):
    x = put(np.array([-5, 2**63 - 1]), device)
    assert gm.less(x, 2**63, casting=casting).tolist() == [True, True]
    assert gm.greater(-(10**400), x, casting=casting).tolist() == [False, False]


def test_other_comparisons_with_a_huge_int_overflow(device):
    for host, number in (([np.inf], 10**400), ([1j], 10**400), ([True], 2**70)):
        with pytest.raises(OverflowError):
            operator.eq(put(host, device), number)
    x = put(np.ones(1, "i1"), device)
    with pytest.raises(OverflowError):
        np.less(x, 300, signature="bb->?")
    with pytest.raises(TypeError, match="cast output"):
        np.less(x, 300, out=x, casting="no")


@pytest.mark.parametrize("other", [None, "a", b"a", object(), [["a"], ["b"]], [None, None]])
def test_what_is_no_number_equals_no_element(other, device):
    host = np.array([0.0, np.nan])
    for compare in (operator.eq, operator.ne):
        floats.assert_same(get(compare(put(host, device), other)), compare(host, other))


def test_an_object_that_may_equal_a_number_is_refused(device):
    with pytest.raises(TypeError, match="object"):
        operator.eq(put([1.0], device), Fraction(1))


def test_in_looks_at_every_element(device):
    host = np.arange(4).reshape(2, 2)
    for value in (3, 7, None, [0, 9], [9, 0]):
        assert (value in put(host, device)) is (value in host)
    assert 3 in put(3, device)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "c16", "i8", "?"])
def test_one_value_prints_as_a_numpy_scalar(dtype, device):
    host = np.array(1000 / 3).astype(dtype)
    x, scalar = put(host, device), host[()]
    assert (str(x), f"{x}", f"{x:>30}") == (str(scalar), f"{scalar}", f"{scalar:>30}")


def test_round_is_a_numpy_scalars(device):
    assert [round(put(value, device)) for value in (2.5, 3.5, 2**62 + 1)] == [2, 4, 2**62 + 1]
    assert type(round(put(2.5, device))) is int
    floats.assert_same(get(round(put(np.float32(2.567), device), 2)), round(np.float32(2.567), 2))
    with pytest.raises(TypeError, match=r"np\.round"):
        round(put([2.5], device))


@pytest.mark.parametrize("dtype", ["bfloat16", "complex32", "uint64"])
def test_lists_of_arrays_are_stacked_where_they_are(dtype, device):
    host = floats.narrow([[1, 2], [3, 4]], dtype)
    x = put(host, device)
    for data in ([x[0], x[1]], [(x[0, 0], x[0, 1]), host[1]]):
        stack = gm.asarray(data)
        assert stack.device == device
        floats.assert_same(get(stack), host)
    x[0] = [x[0, 1], x[0, 0]]
    floats.assert_same(get(x), floats.narrow([[2, 1], [3, 4]], dtype))


def test_lists_may_mix_arrays_and_numbers(device):
    x = gm.asarray([1.5, 2], "bfloat16", device)
    floats.assert_same(get(gm.asarray([x[0], 0.1])), np.array([1.5, 0.1]))
    floats.assert_same(
        get(gm.asarray([x, [7, 8]], "int8", "cpu")), np.array([[1, 2], [7, 8]], "i1")
    )
    with pytest.raises(ValueError, match="one shape"):
        gm.asarray([x, x[0]])


def test_a_list_that_holds_itself_is_refused():
    data = []
    data += [data, data]
    with pytest.raises(ValueError, match="nested deeper"):
        gm.asarray(data)


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
def test_long_ints_in_a_list_round_once(dtype, device):
    for scale, other in ((1, 0.5), (-1, 2**63), (2**20, 1), (np.int64(1), 0.5)):
        x = gm.asarray([scale * (2**60 + 2**36 + 1), scale * (2**60 + 2**36), other], dtype, device)
        assert x.tolist() == [scale * (2**60 + 2**37), scale * 2**60, other]
    assert gm.asarray([2**70 + 1, 0.5], "float64", device).tolist() == [2.0**70, 0.5]


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "int8"])
@pytest.mark.parametrize("value", [1j, [1, 1 + 0j]], ids=str)
def test_a_python_complex_does_not_become_real(value, dtype, device):
    x = gm.asarray([3, 4], dtype, device)
    with pytest.raises(TypeError, match=f"complex cannot be converted to {dtype}"):
        x[...] = value
    with pytest.raises(TypeError, match="complex"):
        gm.asarray(value, dtype, device)
    assert x.tolist() == [3, 4]
    assert gm.asarray(value, bool, device).all()


@pytest.mark.parametrize(
    ("dtype", "value"),
    [("i1", 300), ("u1", -1), ("i1", 1.5), ("f4", 2**-24 + 2**-50), ("f4", 2**70)],
)
def test_at_takes_python_scalars_as_numpy_does(dtype, value, device):
    host = np.ones(2, dtype)
    x = put(host, device)
    for array in (host, x):
        np.add.at(array, [0], value)
    floats.assert_same(get(x), host)


def test_at_refuses_what_numpy_refuses(device):
    x = put(np.array([2, 3]), device)
    with pytest.raises(ValueError, match="negative integer powers"):
        np.power.at(x, [0], -1)
    with pytest.raises(OverflowError):
        np.add.at(x, [0], 2**70)
    assert x.tolist() == [2, 3]


def test_keywords_take_numpys_spellings(device):
    x = put(np.array([1, 2, 4]), device)
    assert np.add(x, 1, where=[1, 0, 2], out=x.copy()).tolist() == [2, 2, 5]
    assert np.add.reduce(x, where=(1, 0, 1)).item() == x.sum(where=[1, 0, 1]).item() == 5
    assert np.add(x, x, dtype=np.dtypes.Float32DType).dtype == np.float32
    for add in (np.add, gm.add):
        assert add.reduceat(x, indices=[0, 2]).tolist() == [3, 4]
        assert add.reduceat(array=x, indices=[0, 2]).tolist() == [3, 4]
        assert add.reduce(array=x).item() == 7


def test_the_parts_can_be_set(device):
    z = put(np.zeros(2, "c8"), device)
    z.real, z.imag = [1, 2], 3
    z.imag += 1
    assert z.tolist() == [1 + 4j, 2 + 4j]
    with pytest.raises(TypeError, match="no imaginary part"):
        z.real.imag = 1


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_reshaping_a_shared_numpy_array_in_place_leaves_the_array_alone():
    host = np.arange(4.0)
    x = gm.asarray(host)
    for theirs in (host, x.unwrap(), x.to_numpy(), np.asarray(x)):
        theirs.dtype = np.uint8
        theirs.shape = (2, 16)
        assert (x[::-1] + 1).tolist() == [4, 3, 2, 1]
