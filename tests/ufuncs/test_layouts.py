"""Every kind of loop, against NumPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gumathpy as gm
from tests import floats, samples
from tests.devices import get, put
from tests.layouts import broadcasting_to, shapes, strided


@pytest.mark.parametrize("dtype", ["int8", "float16", "float32", "complex128"])
@settings(max_examples=40)
@given(data=st.data())
def test_any_strides_give_numpys_values_and_order(dtype, device, data):
    shape = data.draw(shapes())
    a, b = (data.draw(strided(dtype, data.draw(broadcasting_to(shape)))) for _ in range(2))
    order = data.draw(st.sampled_from("KKKCFA"))
    expected = np.asarray(np.subtract(a.host(), b.host(), order=order))
    result = np.subtract(a.on(device), b.on(device), order=order)
    floats.assert_same(get(result), expected)
    if expected.size:
        steps = zip(expected.shape, result.strides, expected.strides)
        assert all(extent == 1 or ours == theirs for extent, ours, theirs in steps)


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
@settings(max_examples=40)
@given(data=st.data())
def test_out_is_written_only_at_its_own_elements_and_under_its_mask(dtype, device, data):
    shape = data.draw(shapes())
    a, out = (
        data.draw(strided(dtype, data.draw(broadcasting_to(shape)))),
        data.draw(strided(dtype, shape)),
    )
    mask = data.draw(st.none() | strided("bool", data.draw(broadcasting_to(shape))))
    expected, buffer = out.buffer(), put(out.buffer(), device)
    np.add(a.host(), 3, out=out.within(expected), where=True if mask is None else mask.host())
    target = out.within(buffer)
    assert (
        np.add(a.on(device), 3, out=target, where=True if mask is None else mask.on(device))
        is target
    )
    floats.assert_same(get(buffer), expected)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_odd_sizes_and_offsets_match_the_whole(dtype, device):
    x = samples.ordinary(np.random.default_rng(0), dtype, 2100)
    x[::97] = 60_000  # some elements take the rare branch
    whole, operand = gm.sin(x), put(x, device)
    for start in (0, 1, 3):
        for size in (0, 1, 2, 7, 8, 9, 33, 1023, 1024, 1025, 2049):
            piece = slice(start, start + size)
            floats.assert_same(get(np.sin(operand[piece])), whole[piece])
            out = put(np.zeros(start + size, dtype), device)[start:]
            floats.assert_same(get(np.sin(operand[piece], out=out)), whole[piece])


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize("name", ["sin", "log1p"])
def test_a_long_16_bit_array_gives_the_bits_of_a_short_one(name, dtype, device):
    values = samples.all_values(dtype)
    x = put(np.tile(values, 70)[:-3], device)
    expected = np.tile(gm.apply(name, values), 70)[:-3]
    floats.assert_same(get(gm.apply(name, x)), expected)
    floats.assert_same(get(gm.apply(name, x, out=x)), expected)


OVERLAPS = {
    "in place": lambda x: (x, x, x),
    "transposed": lambda x: (x, x.T, x),
    "shifted on": lambda x: (x[:, :-1], x[:, :-1], x[:, 1:]),
    "shifted back": lambda x: (x[1:], x[:-1], x[:-1]),
    "reversed": lambda x: (x[::-1, ::-1], x, x),
    "its own row": lambda x: (x, x[0], x),
    "its own element": lambda x: (x, x[5, 5, ...], x),
    "interleaved": lambda x: (x[:, ::2], x[:, 1::2], x[:, ::2]),
}


@pytest.mark.parametrize("views", OVERLAPS.values(), ids=OVERLAPS)
def test_an_out_that_overlaps_an_input_gets_the_result_of_the_old_values(views, device):
    expected = np.arange(300 * 300).reshape(300, 300)
    x = put(expected, device)
    for _ in range(2):  # the second call finds the first one's plan
        for array in (expected, x):
            a, b, out = views(array)
            np.add(a, b, out=out)
        floats.assert_same(get(x), expected)


def test_64_dimensions_work(device):
    x = np.arange(2.0**10).reshape((2,) * 10 + (1,) * 54)
    floats.assert_same(
        get(put(x, device) + put(x, device).T[(0,) * 54].reshape(x.shape)), x + x.T.reshape(x.shape)
    )


@pytest.mark.heavy
def test_more_than_2_to_the_32_elements(device):
    column, row = np.arange(70_001) % 100, np.arange(65_539) % 27
    result = put(column.astype("i1"), device)[:, None] + put(row.astype("i1"), device)
    result += 1
    assert result.size > 2**32
    for i in (0, 32_768, 65_535, 70_000):
        floats.assert_same(get(result[i]), (column[i] + row + 1).astype("i1"))


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float32", "complex128"])
@pytest.mark.parametrize(
    "shape", [(128, 192), (100, 132), (67, 129), (3, 5000), (4, 3000)], ids=str
)
def test_transposed_operands_in_whole_and_partial_tiles(shape, dtype, device):
    rng = np.random.default_rng(0)
    a, b = (samples.ordinary(rng, dtype, (2, *each)) for each in (shape, shape[::-1]))
    crossed = put(b, device).transpose(0, 2, 1)
    floats.assert_same(get(put(a, device) + crossed), a + b.transpose(0, 2, 1))
    floats.assert_same(get(crossed[:, ::-1].copy()), b.transpose(0, 2, 1)[:, ::-1])
    b.flat[::7] = 0  # these take the rare branch
    result = np.log(put(b, device).transpose(0, 2, 1), order="C")
    floats.assert_same(get(result), gm.log(b).transpose(0, 2, 1))
