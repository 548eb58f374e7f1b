"""Scalar code in `@gm.ufunc`, against the same Python run on each element."""

import cmath
import math
import pickle

import numba
import numpy as np
import pytest

import gumathpy as gm
from tests import floats, processes
from tests.devices import get, put

X = np.concatenate([np.random.default_rng(0).normal(size=61) * 3, [0.0, -0.0, 1.0, 2.5, -2.5]])
N = np.arange(1, 67)
TABLE = np.array([0.5, 1.5, 2.5, 4.0])
PRIMES = [2, 3, 5, 7, 11]


def in_python(body, *operands):
    return np.array([body(*each) for each in zip(*(x.tolist() for x in operands))])


def huber(x):
    if abs(x) <= 1:
        y = 0.5 * x * x
    elif x > 0:
        y = x - 0.5
    else:
        return -x - 0.5
    return y


def logic(x):
    inside = -1 < x <= 2.5 != x or not x > -4
    return (x and 2.0) + (0 or x) if inside and x not in (0, 1) else 7


def newton(x):
    guess = x
    guess *= x
    target = guess
    while abs(guess * guess - target) > 1e-12 * target:
        guess -= (guess * guess - target) / (2 * guess)
    return guess + x


def collatz(n):
    steps, m = 0, n
    while m != 1:
        m = 3 * m + 1 if m % 2 else m // 2
        steps += 1
    return steps * 100 + n


def least_factor(n):
    for k in range(2, n):
        if k * k > n:
            break
        if n % k:
            continue
        return k
    else:
        return -1
    return n


def nested(n):
    total = 0
    for i in range(n, 0, -3):
        for j in range(i % 4, i, n % 5 + 1):
            if j > 20:
                break
            total += i ^ j
        else:
            total -= 1
    return total


def escape(x):
    z, c = 0j, complex(x / 4, 0.5)
    for i in range(200):
        z = z * z + c
        if z.real * z.real + z.imag * z.imag > 4:
            return i
    return 200


def forever(n):
    a, b = 0, 1
    while True:
        a, b = b, a + b
        if a > n:
            return a


def first_trip_differs(x):
    previous = None
    for k in range(30):
        term = x / (k + 1)
        if previous is not None and abs(term - previous) < 0.1:
            break
        previous = term
    return k


def _sign(x, zero=0):
    if x == 0:
        return zero, False
    return (1 if x > 0 else -1), True


def helpers(x):
    def twice(y):
        return y * 2 if y > x else y

    sign, known = _sign(x, zero=5)
    return twice(sign) if known else sum(k if x < k else 0 for k in range(3))


def tables(n):
    return TABLE[n % 4] * PRIMES[-(n % 5)] + (n, 2 * n)[n % 2]


def guarded(n):
    if n < len(TABLE):
        return TABLE[n]
    return TABLE[9] if n > 99 else 1 / 0 if n > 999 else -1.0


def numbers(x):
    whole, part = divmod(x, 2)
    return min(x, 1, -x) + max([x, 0]) + int(x) + round(x) + float(bool(x)) + whole * part


def functions_by_counter(x):
    for k in range(12):
        x = [abs, lambda y: y - 1][k % 2](x) if x > 0 else x
    return x


@pytest.mark.parametrize(
    ("body", "x"),
    [
        *((f, X) for f in (huber, logic, newton, escape, first_trip_differs, helpers, numbers)),
        *((f, N) for f in (collatz, least_factor, nested, forever, tables, guarded)),
        (functions_by_counter, X),
        (lambda x: x if x > 0 else -x, X),
    ],
    ids=lambda x: getattr(x, "__name__", ""),
)
def test_it_gives_what_python_gives(body, x, device):
    floats.assert_same(get(gm.ufunc(body)(put(x, device))), in_python(body, x))


@pytest.mark.parametrize(
    "body",
    [
        lambda x: math.sin(x) + math.exp(x) + math.atan2(x, 2) + math.erf(x) + math.hypot(x, 1, 2),
        lambda x: math.log(abs(x) + 1, 3) + math.sqrt(x * x) + math.pow(2, x) + math.fmod(x, 2),
        lambda x: math.floor(x) + math.ceil(x) + math.trunc(x) + math.gcd(int(x), 6) + 99,
        lambda x: math.remainder(x, 1) + math.ldexp(*math.frexp(x)) + math.modf(x)[0] + 99,
        lambda x: math.isqrt(int(x * x)) + math.factorial(int(abs(x))) + math.isclose(x, 1.0),
        lambda x: math.comb(int(x * x), 3) + math.perm(5, abs(int(x))) + float(x).is_integer(),
        lambda x: math.fsum([1e20, x, -1e20, 1e-30]),
        lambda x: cmath.sqrt(x) + cmath.exp(x * 1j) + cmath.rect(*cmath.polar(x + 1j)),
    ],
)
def test_math_and_cmath(body):
    result, expected = gm.ufunc(body)(X), in_python(body, X)
    assert result.dtype == expected.dtype
    np.testing.assert_allclose(result, expected, rtol=1e-14)


def halved(x):
    total = 0
    for i in range(int(x)):
        total += x * i
    return total


@pytest.mark.parametrize(
    ("body", "given", "made"),
    [
        (huber, "float32", "float32"),
        (huber, "float16", "float16"),
        (halved, "float32", "float32"),
        (lambda x: math.exp(x), "float32", "float32"),
        (lambda x: math.exp(x), "int8", "float64"),
        (lambda x: x if x > 2 else 0.5, "int8", "float64"),
        (lambda x: x if x > 2 else 0, "int8", "int8"),
        (lambda x: x * (1.0 if x > 2 else 2), "float32", "float32"),
        (lambda x: np.float32(x) if x else np.int32(x), "int8", "float64"),
    ],
)
def test_a_variable_has_the_promotion_of_its_types(body, given, made):
    assert gm.ufunc(body).resolve(given).outputs == (np.dtype(made),)


@pytest.mark.parametrize(
    "body",
    [
        lambda x: np.nan_to_num(np.log(x)) + np.sinc(x),
        lambda x: np.polyval(TABLE, x) + np.select([x < 0, x < 1], [x, 2.0], 3) * np.isclose(x, 1),
        lambda x: np.interp(x, TABLE, PRIMES[:4]),
        lambda x: x + np.take(TABLE, np.searchsorted(TABLE[:3], x)),
        lambda x: np.choose(np.digitize(x, [0, 1]), [x, -x, 3]) + np.isin(np.rint(x), PRIMES),
        lambda x: np.piecewise(x, [x < 0], [np.exp, 2]),
        lambda x: np.dot(TABLE[:2], np.array([x, 1])) + np.max(np.stack([x, -x])),
    ],
)
def test_routines_have_the_bits_of_the_plain_call(body, device):
    x = put(X[:9], device)
    floats.assert_same(get(gm.ufunc(body)(x)), np.array([get(body(gm.asarray(v))) for v in X[:9]]))


@gm.ufunc
def ramp(x, edge=1.0, kind="linear", *, steps=2):
    for _ in range(steps):
        x = x / 2 if x > edge else x
    return x if kind == "linear" else x * x


def test_default_and_keyword_arguments(device):
    x, body = put(X, device), ramp.__wrapped__
    assert ramp.nin == 1
    for given, named in [
        ((), {}),
        ((0.5,), {}),
        ((), {"edge": 5.0}),
        ((2, "square"), {"steps": 3}),
    ]:
        expected = np.array([body(v, *given, **named) for v in X.tolist()])
        floats.assert_same(get(ramp(x, *given, **named)), expected)
    ramp(x=x, edge=put(X[::-1].copy(), device), out=x)
    floats.assert_same(get(x), in_python(body, X, X[::-1]))
    powers = gm.ufunc(lambda x, p=(1, 0): np.polyval(p, x))
    floats.assert_same(powers(X, [2, 1, 0]), np.polyval([2, 1, 0], X))
    with pytest.raises(TypeError, match="several values"):
        ramp(x, 1.0, edge=2.0)


def test_python_scalars_raise_nothing_in_a_branch_not_taken():
    scaled = gm.ufunc(lambda x, k: x * (1 / k) if k else x)
    floats.assert_same(scaled(X, 0), X)
    floats.assert_same(scaled(X, 4), X / 4)


def checked_root(x):
    if x < 0:
        raise ValueError("negative")
    assert x < 100
    return math.sqrt(x)


def test_the_kernel_raises_only_where_it_gets(device):
    root, pick = gm.ufunc(checked_root), gm.ufunc(lambda n: TABLE[n])
    x = put(X, device)
    with pytest.raises(ValueError, match="negative"):
        root(x)
    with pytest.raises(AssertionError):
        root(x * x + 100)
    floats.assert_same(get(root(x, where=x > 0)), np.sqrt(np.where(X > 0, X, 0)))
    for bad in (4, -5, 2**62):
        with pytest.raises(IndexError, match="size 4") as caught:
            pick(put(np.array([0, bad]), device))
    assert "TABLE[n]" in caught.value.__notes__[0]


@gm.ufunc
def euclid(a, b):
    while b != 0:
        a, b = b, a % b
    return a


def test_the_methods_pickling_and_numba(device):
    n = np.random.default_rng(0).integers(1, 9, (5, 7)) * 6
    x = put(n, device)
    for method, rest in [("reduce", ()), ("accumulate", ()), ("reduceat", ([0, 2],))]:
        expected = getattr(np.gcd, method)(n, *rest)
        floats.assert_same(get(getattr(euclid, method)(x, *rest)), expected)
    floats.assert_same(get(euclid.outer(x[0], x[1])), np.gcd.outer(n[0], n[1]))
    euclid.at(x, [0], 4)
    floats.assert_same(get(x[0]), np.gcd(n[0], 4))
    assert pickle.loads(pickle.dumps(gm.ufunc(collatz)))(6) == 806


def test_a_pickle_carries_the_source_of_a_local_function_and_its_helpers(tmp_path):
    cloudpickle = pytest.importorskip("cloudpickle")

    def step(n):
        return (lambda m: 3 * m + 1 if m % 2 else m // 2)(n)

    function = gm.ufunc(lambda n: step(n) if n > 1 else 0)
    (path := tmp_path / "function").write_bytes(cloudpickle.dumps(function))
    code = f"import pickle; print(pickle.load(open({str(path)!r}, 'rb'))([1, 2, 3]))"
    assert processes.run(code).strip() == "[ 0  1 10]"


def test_numba_calls_it_and_raises_its_errors():
    root = gm.ufunc(checked_root)
    compiled = numba.njit(lambda a, b: root(float(euclid(a, b))))
    assert compiled(27, 18) == 3
    with pytest.raises(ValueError, match="negative"):
        compiled(-4, 0)


def test_an_element_that_is_left_out_never_starts_its_loop(device):
    steps, n = gm.ufunc(collatz), put(np.array([0, 6, -1]), device)
    assert get(steps(n, where=n > 0)).tolist() == [0, 806, 0]
    assert get(gm.ufunc(lambda n: steps(n) if n > 0 else 0)(n)).tolist() == [0, 806, 0]
    assert get(gm.ufunc(lambda a, b: steps(a) + b).reduce(n[1:])) == 805
    assert get(gm.jit(lambda n: np.pad(steps(n[1:2]), 1) + 1)(n)).tolist() == [1, 807, 1]


def test_it_fuses_with_its_neighbours(device):
    steps = gm.ufunc(collatz)
    program, n = gm.jit(lambda n: steps(n + 1) * 2), put(N, device)
    floats.assert_same(get(program(n)), in_python(collatz, N + 1) * 2)
    assert "1 kernel" in program.explain(n)


def appends(x):
    found = []
    if x > 0:
        found.append(x)
    return len(found)


def recurses(n):
    return 1 if n < 2 else n * recurses(n - 1)


def sometimes_none(x):
    if x > 0:
        return x
    return None


def sometimes_text(x):
    y = x
    if x > 0:
        y = "large"
    return y * 2


def sized_by_value(n):
    return np.zeros(n)[0]


@pytest.mark.parametrize(
    ("body", "line", "advice"),
    [
        (appends, "if x > 0:", "in variables"),
        (recurses, "recurses(n - 1)", "as a loop"),
        (sometimes_none, "def sometimes_none", "on every path"),
        (sometimes_text, "return y * 2", "on every path"),
        (sized_by_value, "np.zeros(n)", "must be a constant"),
    ],
)
def test_what_cannot_be_compiled_points_at_the_line(body, line, advice):
    with pytest.raises(TypeError, match="cannot trace") as caught:
        gm.ufunc(body)(N)
    assert all(part in str(caught.value) for part in (__file__, line, advice))


def test_a_function_with_no_source_is_only_traced(tmp_path):
    floats.assert_same(gm.ufunc(eval("lambda x: x * 2"))(X), X * 2)
    path, names = tmp_path / "edited.py", {}
    path.write_text("f = lambda x: x + 2 if x else x\n")
    exec(compile("f = lambda x: x + 1 if x else x", str(path), "exec"), names)
    for body in (eval("lambda x: x if x > 0 else -x"), names["f"]):
        with pytest.raises(TypeError, match=r"source cannot be read.*np\.where"):
            gm.ufunc(body)(X)


ENDLESS = """
import os, signal, threading, numpy as np, gumathpy as gm

@gm.ufunc
def spin(x):
    while x > 0:
        x = x * 1
    return x

for size in (1, 100_000):
    spin(np.zeros(size))
    try:
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        spin(np.ones(size))
    except KeyboardInterrupt:
        print("stopped")
"""


def test_ctrl_c_ends_an_endless_loop(tmp_path):
    (path := tmp_path / "endless.py").write_text(ENDLESS)
    assert processes.run(f"import runpy; runpy.run_path({str(path)!r})").split() == ["stopped"] * 2


@pytest.mark.skipif(not hasattr(math, "fma"), reason="math.fma came with Python 3.13")
def test_fma_rounds_once(device):
    error = gm.ufunc(lambda x: math.fma(x, x, -(x * x)))
    assert error(put([1 + 2.0**-30, 3], device)).tolist() == [2.0**-60, 0]
    assert gm.grad(gm.ufunc(lambda x: math.fma(x, x, x)))(3.0) == 7


def with_statements(x):
    try:
        scale = {"a": 2.0}["b"]
    except KeyError:
        scale = 3.0
    finally:
        shift = 1.0
    with np.errstate(all="ignore"):
        if (y := x * scale) > 1:
            return y + shift
    return round(y, 1) + complex(x, y).imag + max(np.array([x, y, 0.5])) + (x in TABLE)


def test_try_with_and_assignment_expressions(device):
    expected = in_python(with_statements, X)
    np.testing.assert_allclose(get(gm.ufunc(with_statements)(put(X, device))), expected, 1e-15)


def test_a_try_cannot_catch_what_the_kernel_raises():
    def catching(x):
        try:
            return TABLE[int(x)]
        except IndexError:
            return 0.0

    with pytest.raises(TypeError, match="a try round code that raises on a value"):
        gm.ufunc(catching)(X)
