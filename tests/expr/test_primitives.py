"""Each back end against the evaluator, and the evaluator against exact arithmetic."""

import operator
from fractions import Fraction

import numpy as np
import pytest

from gumathpy import expr
from gumathpy.dtypes import BFLOAT16, BOOL, FLOAT16, FLOAT32, FLOAT64, INT32, INTEGERS, UINT32
from gumathpy.expr.evaluate import evaluate
from gumathpy.expr.software import software_conversion
from gumathpy.typetable import TABLE, Function, TypeSignature
from gumathpy.ufuncs.ufunc import Ufunc
from tests import floats, samples
from tests.devices import get, put


def as_ufunc(body, inputs):
    program = expr.trace(body, inputs)
    several = len(program.outputs) > 1
    row = TypeSignature(
        program.inputs, program.outputs, body if several else lambda *x: body(*x)[0]
    )
    return Ufunc(Function("probe", "", len(inputs), len(program.outputs), [row])), program


def assert_matches_evaluator(body, inputs, device, size=500):
    ufunc, program = as_ufunc(body, inputs)
    arrays = samples.mixed(np.random.default_rng(0), [t.name for t in inputs], size)
    results = ufunc(*(put(x, device) for x in arrays))
    for got, expected in zip(
        results if isinstance(results, tuple) else [results],
        evaluate(program, *arrays),
        strict=True,
    ):
        floats.assert_same(get(got), expected)


@pytest.mark.parametrize("dtype", INTEGERS, ids=str)
def test_integer_primitives(dtype, device):
    def body(a, b):
        operations = "add sub mul and_ or_ xor lshift rshift lt le eq ne".split()  # noqa: SIM905
        results = [getattr(operator, name)(a, b) for name in operations]
        results += [-a, ~a, abs(a), expr.quotient(a, b), expr.select(a < b, a, 5)]
        results += [expr.count_ones(a.bits), expr.leading_zeros(a.bits)]
        return results + ([expr.multiply_high(a.bits, b.bits)] if dtype.bits >= 32 else [])

    assert_matches_evaluator(body, [dtype, dtype], device)


@pytest.mark.parametrize("dtype", [FLOAT32, FLOAT64], ids=str)
def test_float_primitives(dtype, device):
    def body(a, b, c):
        results = [a + b, a - b, a * b, a / b, -a, abs(a), a < b, a <= b, a == b, a != b]
        results += [f(a) for f in (expr.sqrt, expr.rint, expr.floor, expr.trunc)]
        results += [expr.greater_of(a, b), expr.lesser_of(a, b)]
        return [*results, expr.fma(a, b, c), expr.fma(a, b, -(a * b)), a * b + c]

    assert_matches_evaluator(body, [dtype] * 3, device)


@pytest.mark.parametrize("dtype", [BOOL, *INTEGERS, FLOAT32, FLOAT64], ids=str)
def test_conversions(dtype, device):
    targets = [*INTEGERS, FLOAT32, FLOAT64]
    assert_matches_evaluator(lambda a: [a.to(t) for t in targets], [dtype], device)


@pytest.mark.parametrize("dtype", [FLOAT32, FLOAT64, UINT32], ids=str)
def test_lookup_wraps_its_index_over_a_padded_table(dtype, device):
    assert_matches_evaluator(lambda i: [expr.lookup([3, 1, 4, 1, 5], i, dtype)], [INT32], device)


def test_branches_and_loops_nest(device):
    def body(a, b):
        def step(state):
            x, y, steps = state
            return y, expr.rare(y > 1000, x - y * expr.quotient(x, y), x & y), steps + 1

        x, _, steps = expr.loop(lambda s: s[1] != 0, step, (a, b, a.like(0)), limit=5)
        return [*expr.rare(a < b, (x, steps), (a + b, a)), steps]

    assert_matches_evaluator(body, [INT32, INT32], device)


@pytest.mark.parametrize("name", sorted(TABLE))
def test_evaluator_gives_the_kernels_bits_for_every_function(name):
    rows = [row for row in TABLE[name].sorted_signatures() if FLOAT32 in row.input_types]
    row = (rows or TABLE[name].sorted_signatures())[0]
    arrays = samples.mixed(np.random.default_rng(1), [t.name for t in row.input_types], 50)
    arrays = [x[:: len(x) // 300 + 1].copy() for x in arrays]
    results = Ufunc(TABLE[name])(*arrays, signature=row.inputs + row.outputs)
    expected = evaluate(expr.trace(row.compute, row.input_types), *arrays)
    for pair in zip(results if isinstance(results, tuple) else [results], expected, strict=True):
        floats.assert_same(*pair)


def test_evaluator_rounds_a_fused_product_once():
    # The product is 2**-25 short of a tie, which rounding through float64 would lose.
    a, b, c = (np.array([x], "f4") for x in (1 + 2**-23, 1 - 2**-23, 2**24 + 2))
    (result,) = evaluate(expr.trace(lambda *x: [expr.fma(*x)], [FLOAT32] * 3), a, b, c)
    assert Fraction(a.item()) * Fraction(b.item()) < 1
    assert result.item() == 2**24 + 2


@pytest.mark.parametrize("dtype", [FLOAT16, BFLOAT16], ids=str)
def test_integer_conversions_of_16_bit_floats_round_to_nearest_even(dtype):
    values = samples.all_values(dtype.name)
    (wide,) = evaluate(software_conversion(dtype, FLOAT32), values)
    floats.assert_same(wide, floats.narrow(floats.widen(values), "float32"))
    with np.errstate(all="ignore"):
        ties = (
            floats.widen(values) + floats.last_place(floats.widen(values), dtype.name) / 2
        ).astype("f4")
        near = np.concatenate([wide, ties, np.nextafter(ties, 0), np.nextafter(ties, ties * 2)])
    near = np.concatenate([near, samples.random_bits(np.random.default_rng(0), "float32", 50_000)])
    (narrow,) = evaluate(software_conversion(FLOAT32, dtype), near)
    floats.assert_same(narrow, floats.narrow(floats.widen(near), dtype.name))


def test_a_chain_longer_than_the_recursion_limit_is_traced():
    def body(x):
        for i in range(20_000):
            x = x + i
        return [x]

    (result,) = evaluate(expr.trace(body, [INT32]), np.array([1], "i4"))
    assert result.item() == 1 + sum(range(20_000))


def test_primitives_never_promote():
    with pytest.raises(TypeError, match="one type"):
        expr.trace(lambda a, b: [a + b], [FLOAT32, FLOAT64])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("target", INTEGERS, ids=str)
def test_a_lone_float_at_an_integer_limit_saturates_among_ordinary_ones(target, dtype, device):
    edges = np.array([2.0**bits for bits in (7, 8, 15, 16, 31, 32, 63, 64)], dtype)
    sizes = np.concatenate([edges, np.nextafter(edges, 0), np.nextafter(edges, np.inf), [np.inf]])
    x = np.full((2 * sizes.size + 1, 257), -2.75, dtype)
    x[:, 100] = [*sizes, *-sizes, np.nan]
    clipped = [[min(max(v, target.min), target.max) for v in row] for row in x.tolist()]
    expected = np.array([[int(v) if v == v else 0 for v in row] for row in clipped], target.numpy)
    floats.assert_same(get(put(x, device).astype(target.numpy)), expected)
