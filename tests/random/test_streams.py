"""The numbers are those of their definition, wherever and however they are stored."""

import hashlib
import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mpmath import mp

import gumathpy as gm
from gumathpy.cpu.device import CPU
from gumathpy.cuda import compiler
from gumathpy.cuda.elementwise import elementwise
from gumathpy.dtypes import FLOAT32, UINT64, as_dtype
from gumathpy.plan.form import IMMEDIATE, Form
from gumathpy.random import default_rng, distributions, filling, philox4x32
from gumathpy.typetable import Function, TypeSignature
from gumathpy.ufuncs.ufunc import Ufunc
from tests import floats, layouts
from tests.devices import get, put
from tests.reference import philox as reference
from tools.instructions import HOPPER

KNOWN = {
    "0 0 0 0 0 0": "6627e8d5 e169c58d bc57ac4c 9b00dbd8",
    "ffffffff " * 6: "408f276d 41c83b0e a20bc7c6 6d5451fd",
    "243f6a88 85a308d3 13198a2e 03707344 a4093822 299f31d0": "d16cfe09 94fdcceb 5001e420 24126ea1",
}


def hexadecimal(lines):
    return np.array([[int(word, 16) for word in line.split()] for line in lines], np.uint32).T


def test_philox_gives_the_known_answers(device):
    inputs, answers = hexadecimal(KNOWN), hexadecimal(KNOWN.values())
    floats.assert_same([get(y) for y in philox4x32(*put(inputs, device))], answers)
    floats.assert_same(reference.philox(inputs[:4], inputs[4:]).T, answers)


def test_philox_is_a_ufunc_of_uint32():
    floats.assert_same(philox4x32(0, 0, 0, 0, 0, 0), hexadecimal(KNOWN.values())[:, 0])
    assert pickle.loads(pickle.dumps(philox4x32)) is philox4x32
    with pytest.raises(OverflowError):
        philox4x32(2**32, 0, 0, 0, 0, 0)
    with pytest.raises(TypeError, match="uint32"):
        philox4x32(np.arange(3), 0, 0, 0, 0, 0)


@pytest.mark.parametrize("name", floats.FLOATS)
def test_random_is_the_top_bits_of_each_word_rounded_down(device, name):
    rng = default_rng(11, device)
    rng.position = 2**32 - 2
    for size in (1, 7, 64, 1027, 4 * 70_001 + 3):
        u = reference.fractions(11, rng.position, size, name)
        step = floats.last_place(u, name)
        floats.assert_same(get(rng.random(size, name)), floats.narrow(u // step * step, name))


def on_words(distribution, name, words, device, *parameters):
    """The values made of chosen words, with a row of `words` to each of a group."""
    dtype = as_dtype(name)

    def body(*group):
        scalars = (group[0].to(dtype.working).like(x) for x in parameters)
        values = distribution.body(lambda: group, dtype, *scalars)
        return values if len(values) > 1 else values[0]

    row = TypeSignature(
        (distribution.word_for(dtype),) * distribution.together,
        (dtype,) * distribution.together,
        body,
    )
    results = Ufunc(
        Function("distribution", "", distribution.together, distribution.together, [row])
    )(*put(words, device))
    return floats.widen([get(y) for y in (results if distribution.together > 1 else [results])])


def extreme_words(name):
    bits = 64 if name == "float64" else 32
    near = [(1 << k) + d for k in range(bits + 1) for d in (-1, 0, 1)]
    near += [(eighth << bits - 3) + d for eighth in range(8) for d in (-1, 0, 1)]
    return np.array([w % 2**bits for x in near for w in (x, -x)], f"uint{bits}")


@pytest.mark.parametrize("name", floats.FLOATS)
def test_no_word_rounds_up_to_the_top_of_the_range(device, name):
    words = extreme_words(name)[None]
    u = on_words(distributions.RANDOM, name, words, device)
    assert (u.min(), u.max()) == (0, 1 - 2.0 ** -floats.FORMATS[name][0])
    for low, high in [(3, 5), (-5, -3), (-1, 0)]:
        y = on_words(distributions.UNIFORM, name, words, device, low, high)
        assert y.min() == low
        assert high - 0.04 < y.max() < high


@pytest.mark.parametrize("name", ["float32", "float64"])
def test_normals_and_exponentials_are_accurate_for_any_word(device, name):
    special = extreme_words(name)
    bits, rng = 8 * special.itemsize, np.random.default_rng(0)
    words = np.concatenate([special, rng.integers(2**bits, size=1500, dtype=special.dtype)])
    words = np.stack([words, rng.permutation(words)])
    with mp.workprec(120):
        u = (words[0].astype(name) + 0.5) / 2.0**bits
        logs = [-mp.log(x) for x in u.tolist()]
        turns = [mp.mpf(2 * w) / 2**bits for w in words[1].tolist()]
        normals = [
            [mp.sqrt(2 * x) * f(t) for x, t in zip(logs, turns)] for f in (mp.cospi, mp.sinpi)
        ]
    for found, truth, bound in [
        (on_words(distributions.EXPONENTIAL, name, words[:1], device, 1), [logs], 2),
        (on_words(distributions.STANDARD_NORMAL, name, words, device), normals, 5),
    ]:
        truth = np.array(truth, float)
        assert np.max(abs(found - truth) / floats.last_place(truth, name)) <= bound


@pytest.mark.parametrize(("name", "bits"), [("float32", 32), ("float64", 64)])
def test_normals_come_in_pairs_by_box_and_muller(device, name, bits):
    first, second = reference.words(5, 0, 2050, bits).reshape(-1, 2).T
    u = ((first.astype(name) + 0.5) / 2.0**bits).astype(float)
    pairs = np.sqrt(-2 * np.log(u)) * np.exp(2j * np.pi * (second / 2.0**bits))
    found = get(default_rng(5, device).standard_normal(2049, name))
    np.testing.assert_allclose(found, pairs.view(float)[:-1], 0, 30 * np.finfo(name).eps)


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_16_bit_normals_are_float32_ones_rounded_once(device, name):
    wide, narrow = (get(default_rng(2, device).normal(1, 3, 400, dtype=t)) for t in ("f4", name))
    floats.assert_same(narrow, floats.narrow(wide, name))


@pytest.mark.parametrize("size", [301, 400])
@pytest.mark.parametrize("count", [1, 6, 2**32 + 1, 2**63, 2**63 + 1, 3 << 62, 2**64 - 1, 2**64])
def test_integers_reject_exactly_the_surplus_words(device, count, size):
    expected, retries = reference.integers(3, 0, size, -(2**63), count)
    found = default_rng(3, device).integers(-(2**63), count - 2**63, size)
    assert get(found).tolist() == expected
    assert (retries > 1) == (count in (2**63 + 1, 3 << 62))


def test_bernoulli_compares_each_word_with_the_probability(device):
    for p in (0, 1e-3, 0.3, 1):
        expected = reference.words(4, 0, 5001, 32).astype(int) < math.floor(p * 2**32)
        floats.assert_same(get(default_rng(4, device).bernoulli(p, 5001)), expected)


def test_a_permutation_sorts_64_bit_words(device):
    expected = np.argsort(reference.words(9, 0, 5000, 64), kind="stable")
    floats.assert_same(get(default_rng(9, device).permutation(5000)), expected)


@settings(max_examples=20)
@given(st.data())
def test_strides_do_not_change_the_values(device, data):
    target = data.draw(layouts.strided("float32", data.draw(layouts.shapes())))
    expected, buffer = target.buffer(), put(target.buffer(), device)
    size = math.prod(target.shape)
    target.within(expected)[...] = reference.fractions(1, 0, size, "float32").reshape(target.shape)
    default_rng(1, device).random(out=target.within(buffer))
    floats.assert_same(get(buffer), expected)


@pytest.mark.parametrize("step", [2, -1])
def test_a_long_strided_output_gets_the_dense_values(device, step):
    out = put(np.zeros((140_003, 2), np.float32), device)[::step].T
    dense = default_rng(1, device).standard_normal(out.shape, "float32")
    floats.assert_same(get(default_rng(1, device).standard_normal(out=out)), get(dense))


def test_threads_do_not_change_the_values():
    before = gm.get_num_threads()
    try:
        gm.set_num_threads(3)
        found = default_rng(1).random(1_000_003, "float32")
    finally:
        gm.set_num_threads(before)
    np.testing.assert_array_equal(get(found), reference.fractions(1, 0, 1_000_003, "float32"))


@pytest.mark.heavy
def test_indices_go_past_32_bits(device):
    found = default_rng(1, device).bernoulli(0.5, 2**32 + 4099)[2**32 - 8 :]
    floats.assert_same(get(found), reference.words(1, 0, 4107, 32, start=2**32 - 8) < 2**31)


def test_an_empty_output_needs_no_launch():
    assert not list(filling.pieces(distributions.RANDOM, (), Form("cuda:0", FLOAT32, (0,), (4,))))


def test_a_block_number_goes_past_32_bits():
    *_, last = filling.pieces(distributions.RANDOM, (), Form("cpu", FLOAT32, (2**40 + 3,), (4,)))
    layout = type(last.layout)(last.layout.axes, (*last.layout.offsets[:-1], 0))
    key = [k.tobytes() for k in np.random.SeedSequence(1).generate_state(2)]
    out = np.zeros(3, np.float32)
    launch = CPU.elementwise(last.program, last.forms, layout).launch
    launch(*key, filling.word(0), 0, out)
    np.testing.assert_array_equal(out, reference.fractions(1, 0, 3, "float32", start=2**40))


@pytest.mark.parametrize(
    ("distribution", "name", "parameters"),
    [
        (distributions.NORMAL, "float32", [FLOAT32] * 2),
        (distributions.INTEGERS, "int64", [UINT64] * 3),
    ],
)
def test_a_gpu_stores_whole_blocks_of_a_dense_output(nvrtc, distribution, name, parameters):
    dtype, scalars = as_dtype(name), tuple(Form(IMMEDIATE, t, (), ()) for t in parameters)
    target = Form("cuda:0", dtype, (2**24 + 1,), (dtype.itemsize,))
    whole, tail = filling.pieces(distribution, scalars, target)
    assert (whole.layout.size * 16, tail.layout.size) == (2**24 * dtype.itemsize, 1)
    for program, forms, layout in (whole, tail):
        source = elementwise(program, forms, layout, HOPPER).code.source()
        assert compiler.cubin(source, HOPPER.architecture).startswith(b"\x7fELF")


@pytest.mark.parametrize(("name", "count"), [("HYPERGEOMETRIC", 3), ("NEGATIVE_BINOMIAL", 2)])
def test_a_rejection_sampler_compiles_for_a_gpu(nvrtc, name, count):
    scalars = (Form(IMMEDIATE, as_dtype("float64"), (), ()),) * count
    target = Form("cuda:0", as_dtype("int64"), (2**24 + 1,), (8,))
    (piece,) = filling.pieces(getattr(distributions, name), scalars, target)
    source = elementwise(*piece, HOPPER).code.source()
    assert compiler.cubin(source, HOPPER.architecture).startswith(b"\x7fELF")


# These never change: users rely on a seed giving the same numbers in every release.
DIGESTS = {
    "random float16": "c29b14f530271240",
    "random bfloat16": "aa3ed5a98b028238",
    "random float32": "6c82ba2d728c959d",
    "random float64": "995ba2a753db99ff",
    "uniform float16": "948faab549607cf3",
    "uniform bfloat16": "2c8f9e21d3c51e9e",
    "uniform float32": "8f8f487fe41b9676",
    "uniform float64": "0bef5880ee55f124",
    "standard_normal float16": "4c6ccecb2e409f67",
    "standard_normal bfloat16": "715071e6473cfa44",
    "standard_normal float32": "a7bfffd5d023966e",
    "standard_normal float64": "39791e1646dcc97b",
    "normal float16": "2f53d0a67192940a",
    "normal bfloat16": "99be08ded5505faf",
    "normal float32": "b2e8bcc4143c5240",
    "normal float64": "b1547457a48837ec",
    "exponential float16": "dd25a3fb179ac10a",
    "exponential bfloat16": "a6f78b06af0ad32f",
    "exponential float32": "e14507173c534eff",
    "exponential float64": "a92733db8031da10",
    "bernoulli bool": "9f277d18275690f8",
    "integers int8": "82ed1c459331520f",
    "integers int64": "763ce934e1633fc3",
}
ARGUMENTS = {"uniform": (-2.5, 7), "normal": (1, 0.3), "exponential": (2.5,), "bernoulli": (0.3,)}
ARGUMENTS["integers"] = (-100, 100)


def digest(call, device):
    method, name = call.split()
    draw = getattr(default_rng(2024, device), method)
    arrays = [draw(*ARGUMENTS.get(method, ()), size=n, dtype=name) for n in (1000, 50_000)]
    return hashlib.sha256(b"".join(get(x).tobytes() for x in arrays)).hexdigest()[:16]


@pytest.mark.parametrize("call", DIGESTS)
def test_the_stream_has_its_digest(device, call):
    assert digest(call, device) == DIGESTS[call]
