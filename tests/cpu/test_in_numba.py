"""Functions called on scalars in `numba.njit` code have the bits of a call on arrays."""

import textwrap

import numba
import numpy as np
import pytest
from numba.core.errors import TypingError

import gumathpy as gm
from gumathpy.typetable import TABLE
from tests import processes, samples
from tests.floats import assert_same


@gm.ufunc
def gelu(x):
    return 0.5 * x * (1 + gm.erf(x * 0.7071067811865476))


@gm.ufunc
def polar(z):
    return abs(z), np.arctan2(z.imag, z.real)


@gm.ufunc
def scaled(x, factor):
    return x * (factor + 1)


@gm.ufunc
def nested(x):
    return scaled(gelu(x), 2.5) + x


@gm.ufunc
def through_float16(x):
    return np.exp(x.astype("float16")).astype(x.dtype)


def assert_agree(calls, **options):
    """Make each call, a function and its dtypes, in one compiled loop."""
    rng, lines, names, expected, arrays = np.random.default_rng(0), [], {}, [], {}
    for k, (function, dtypes) in enumerate(calls):
        columns = samples.mixed(rng, dtypes, 200)
        chosen = rng.permutation(np.resize(rng.permutation(len(columns[0])), 1500))
        inputs = {f"x{k}_{i}": column[chosen] for i, column in enumerate(columns)}
        results = function(*inputs.values())
        results = results if isinstance(results, tuple) else (results,)
        outputs = {f"y{k}_{i}": np.zeros_like(y) for i, y in enumerate(results)}
        left, right = (", ".join(f"{name}[i]" for name in side) for side in (outputs, inputs))
        lines.append(f"        {left} = f{k}({right})")
        names[f"f{k}"] = function
        arrays |= inputs | outputs
        expected += [(function, dtypes, *pair) for pair in zip(outputs.values(), results)]
    head = f"def loop({', '.join(arrays)}):\n    for i in prange(1500):\n"
    exec(head + "\n".join(lines), names := names | {"prange": numba.prange})
    numba.njit(**options)(names["loop"])(*arrays.values())
    for function, dtypes, found, wanted in expected:
        try:
            assert_same(found, wanted)
        except AssertionError as error:
            error.add_note(f"in {function.__name__} of {dtypes}")
            raise


def one_row(name):
    """float32 where the function has it, which is quick to compile, or else its widest row."""
    rows = [row for row in TABLE[name].sorted_signatures() if not row.on_request]
    singles = [row for row in rows if np.dtype("float32") in row.inputs]
    return [dtype.name for dtype in (singles or rows[::-1])[0].inputs]


@pytest.mark.parametrize("share", range(6))
def test_every_built_in_function_agrees(share):
    assert_agree([(gm.functions[name], one_row(name)) for name in sorted(TABLE)[share::6]])


VARIED = [
    (gm.sin, ["float64"]),
    (gm.log, ["float64"]),
    (gm.isnan, ["float64"]),
    (gm.divide, ["float32", "float64"]),
    (gm.maximum, ["float32", "float32"]),
    (gm.multiply, ["complex128", "complex128"]),
    (gm.sqrt, ["complex64"]),
    (gm.divmod, ["int64", "int64"]),
    (gm.power, ["int8", "uint8"]),
    (gm.less, ["int64", "uint64"]),
    (gm.logical_xor, ["bool", "bool"]),
    (gelu, ["float32"]),
    (polar, ["complex64"]),
]


@pytest.mark.parametrize("options", [{}, {"fastmath": True}], ids=str)
def test_other_dtypes_and_traced_functions_agree(options):
    assert_agree(VARIED, **options)


@pytest.mark.parametrize("function", [nested, through_float16], ids=lambda f: f.__name__)
def test_traced_functions_may_nest_and_use_16_bit_types(function):
    assert_agree([(function, ["float32"])])


def test_a_parallel_loop_agrees():
    # In a process of its own, because Numba's threads do not survive other tests' forks.
    processes.run("""
        from tests.cpu.test_in_numba import assert_agree, gelu, gm
        assert_agree([(gelu, ["float32"]), (gm.divmod, ["int64"] * 2)], parallel=True)
    """)


def test_fastmath_does_not_merge_a_call_with_its_neighbours():
    @numba.njit(fastmath=True)
    def residue(a, b, c):
        return gm.multiply(a, b) - c, gm.subtract(gm.add(a, 2.0**60), 2.0**60)

    a = 1 + 2.0**-30
    assert residue(a, a, a * a) == (0, 0)


def test_results_have_the_rows_types_and_literals_are_64_bits_wide():
    @numba.njit
    def calls(x):
        return gm.sqrt(x), gm.add(x, 1), gm.frexp(x), gm.signbit(x)

    assert calls(np.float32(4)) == (2, 5, (0.5, 3), False)
    returned = str(calls.nopython_signatures[0].return_type)
    assert returned == "Tuple(float32, float64, Tuple(float32, int32), bool)"


def test_a_function_may_be_an_argument():
    call = numba.njit(lambda function, x: function(x))
    first, second = gm.ufunc(lambda x: x + 1), gm.ufunc(lambda x: x + 2)
    assert [call(f, 9.0) for f in (gm.sqrt, first, second, first)] == [3, 10, 11, 10]


def test_cached_code_runs_in_another_process(tmp_path):
    script = tmp_path / "cached.py"
    script.write_text(
        textwrap.dedent("""
            import numba, gumathpy as gm

            @gm.ufunc
            def traced(x):
                return gm.sin(x) + gm.log(x)

            @numba.njit(cache=True)
            def both(x):
                return traced(x), gm.exp(x)

            print(both(1e22) == (traced(1e22), gm.exp(1e22)), len(both.stats.cache_hits))
        """)
    )
    runs = [processes.python(script, NUMBA_CACHE_DIR=tmp_path) for _ in range(2)]
    assert runs == ["True 0\n", "True 1\n"]


@gm.ufunc
def sorts(x):
    return np.sort(x)


@pytest.mark.parametrize(
    ("caller", "words"),
    [
        (lambda x: gm.sin(np.ones(3)), "sin takes 1 scalar number"),
        (lambda x: gm.add(x), "add takes 2 scalar number"),
        (lambda x: gm.sin(x, dtype=np.float32), "no keyword"),
        (lambda x: gm.softmax(x), "softmax has core dimensions"),
        (lambda x: gm.invert(x), "invert has no signature that takes"),
        (lambda x: gm.sin(np.int8(x)), "float16, which Numba lacks"),
        (lambda x: sorts(x), "outside the fused function"),
    ],
)
def test_bad_calls_are_typing_errors(caller, words):
    with pytest.raises(TypingError, match=words):
        numba.njit(caller)(1.0)
