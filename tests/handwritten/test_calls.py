"""Calls of hand-written functions. The data are small whole numbers, so sums are exact."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gumathpy as gm
from tests import floats, layouts, samples
from tests.devices import get, put
from tests.floats import assert_same
from tests.handwritten.kernels import register


def whole(*shape, dtype="float64"):
    return np.random.default_rng(shape).integers(-9, 10, shape).astype(dtype)


def product(a, x):
    return (a * x[..., None, :]).sum(-1) + 0


@pytest.mark.parametrize(
    ("first", "second"),
    [((), ()), ((7,), ()), ((5, 1), (6,)), ((2, 1, 3), (1, 4, 1)), ((0,), ()), ((30_001,), (1,))],
)
def test_loop_dimensions_broadcast(first, second, device):
    a, x = whole(*first, 3, 4), whole(*second, 4)
    assert_same(get(register("gemv")(put(a, device), put(x, device))), product(a, x))


@pytest.mark.parametrize("shape", [(2, 0, 4), (2, 3, 0)])
def test_core_dimensions_may_be_empty(shape, device):
    a, x = whole(*shape), whole(shape[-1])
    assert_same(get(register("gemv")(put(a, device), put(x, device))), product(a, x))


def test_inputs_and_outputs_may_have_any_strides(device):
    rotate = register("rotate")

    @settings(max_examples=25)
    @given(st.data())
    def check(data):
        *loop, a, b = data.draw(st.lists(st.integers(1, 5), min_size=2, max_size=4))
        x = data.draw(layouts.strided("int16", (*loop, a, b, 2)))
        y = data.draw(layouts.strided("int16", (*loop, b, 2, a)))
        buffer, expected = put(y.buffer(), device), y.buffer()
        rotate(x.on(device), out=y.within(buffer))
        y.within(expected)[...] = np.moveaxis(x.host(), -3, -1)
        assert_same(get(buffer), expected)

    check()


def test_axes_say_where_the_core_dimensions_are(device):
    a, x = whole(4, 5, 3), whole(4, 5)
    y = register("gemv")(put(a, device), put(x, device), axes=[(2, 0), 0, 0])
    assert_same(get(y), product(a.transpose(1, 2, 0), x.T).T)


def test_scalar_outputs_take_axis_and_keepdims(device):
    x = whole(6, 5)
    low, where = register("least")(put(x, device), axis=0, keepdims=True)
    assert_same(get(low), x.min(0, keepdims=True))
    assert_same(get(where), x.argmin(0, keepdims=True).astype("int32"))


@pytest.mark.parametrize("shift", [0, 1])
def test_out_may_overlap_an_input(shift, device):
    a, x = whole(4, 4), whole(301, 4)
    both = put(x, device)
    out = both[shift : 300 + shift]
    assert register("gemv")(put(a, device), both[:300], out=out) is out
    x[shift : 300 + shift] = product(a, x[:300])
    assert_same(get(both), x)


def test_operands_are_cast_to_the_row_and_results_to_out(device):
    gemv, a, x = register("gemv"), whole(5, 3, 4, dtype="int32"), whole(4, dtype="float32")
    out = put(np.zeros((5, 3), "complex64"), device)
    gemv(put(a, device), x, out=out)
    assert_same(get(out), product(a, x).astype("complex64"))
    assert_same(get(gemv(put(a, device), x, dtype="float16")), product(a, x).astype("float16"))
    with pytest.raises(TypeError, match="cannot cast input 0 from int32 to float64"):
        gemv(put(a, device), x, casting="no")
    with pytest.raises(TypeError, match="cannot cast output 0 from float64 to int8"):
        gemv(put(a, device), x, out=put(np.zeros((5, 3), "int8"), device))
    with pytest.raises(TypeError, match="has no signature that takes"):
        gemv(put(a, device), x * 1j)


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_16_bit_rows_compute_in_float32_and_round_once(name, device):
    a, x = np.abs(whole(5, 300)), np.abs(whole(300))
    operands = [put(floats.narrow(each, name), device) for each in (a, x)]
    gemv, expected = register("gemv"), floats.narrow(a @ x, name)
    assert_same(get(gemv(*operands)), expected)
    assert_same(get(gemv(*operands, out=put(np.zeros(5), device))), floats.widen(expected))


@pytest.mark.parametrize("name", ["bool", "uint8", "complex32", "complex128"])
def test_each_kind_of_element_reaches_the_kernel(name, device):
    same, x = register("same"), samples.special(name)
    assert_same(get(same(put(x, device))), x)
    out = put(x[[0, 0, 0]], device)
    same(x[1:2], out=out)
    assert_same(get(out), x[[1, 1, 1]])


def test_a_python_scalar_takes_the_type_of_its_parameter(device):
    times, x = register("times"), whole(9, dtype="float32")
    for count in (3, 5, np.int64(7), np.int8(2), put(np.int64(4), device)):
        assert_same(get(times(put(x, device), count)), x * int(count))
    assert_same(get(times(0.1, put(np.arange(3), device))), 0.1 * np.arange(3))
    with pytest.raises(OverflowError):
        times(put(x, device), 2**63)


def test_scalars_alone_give_a_numpy_scalar():
    result = register("times")(0.1, 3)
    assert (type(result), result) == (np.float64, 0.1 * 3)


def test_where_keeps_out_or_else_gives_zero(device):
    times, x, mask = register("times"), whole(4, 5), whole(5) > 0
    out = put(np.full((4, 5), 0.5), device)
    times(put(x, device), 3, where=False, out=out)
    times(put(x, device), 2, where=put(mask, device), out=out)
    assert_same(get(out), np.where(mask, 2 * x, 0.5))
    assert_same(get(times(put(x, device), 2, where=mask)), np.where(mask, 2 * x, 0))
    with pytest.raises(TypeError, match="where= must have dtype bool"):
        times(put(x, device), 2, where=x)
    with pytest.raises(TypeError, match="takes no where="):
        register("least")(put(x, device), where=mask)


def test_an_elementwise_function_has_outer_but_no_other_method(device):
    times, x = register("times", types="ll->l"), put(np.arange(4), device)
    assert_same(get(times.outer(x, x)), np.outer(range(4), range(4)))
    for call in (
        lambda: times.reduce(x),
        lambda: times.accumulate(x),
        lambda: times.reduceat(x, [0, 2]),
        lambda: times.at(x, [0], 2),
        lambda: gm.ufunc(lambda a: times(a, a))(x),
    ):
        with pytest.raises(
            TypeError, match=r"times is hand-written|times: it has kernels of its own"
        ):
            call()
    assert_same(get(x), np.arange(4))


def test_shapes_that_do_not_fit_are_refused(device):
    with pytest.raises(ValueError, match=r"gemv: core dimension n .* is 4, but 3"):
        register("gemv")(put(whole(3, 4), device), put(whole(3), device))
    with pytest.raises(ValueError, match=r"rotate: core dimension 2 .* is 2, but 3"):
        register("rotate")(put(whole(2, 2, 3, dtype="int16"), device))
    with pytest.raises(ValueError, match="too few dimensions"):
        register("least")(1.0)


def test_explain_shows_the_kernel(device):
    text = register("least").explain(put(whole(3), device))
    assert "float64 -> float64, int32" in text
    assert "x[i] < low[0]" in text
