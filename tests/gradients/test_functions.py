"""Each declared derivative, beside mpmath's, at ordinary points and where formulas fail."""

import math

import mpmath as mp
import numpy as np
import pytest

import gumathpy as gm
from gumathpy.maths import special_functions
from gumathpy.typetable import TABLE

from .checks import host

ANY = [-30.3, -2.2, -0.4, -1e-9, 1e-5, 0.015, 0.7, 3.3, 9.1, 31.7]
WIDE = [*ANY, -1e15, 1e15]
POSITIVE = [1e-12, 0.015, 0.6, 1.7, 9.1, 31.7]
UNIT = [-1 + 2**-20, -0.6, 1e-9, 0.3, 1 - 2**-20]
PROBABILITY = [1e-30, 0.01, 0.4, 0.8, 1 - 2**-20]
PAIRS = [(-2.2, 0.7), (3.3, -1.9), (0.4, 1e-5), (31.7, 9.1)]
POSITIVE_PAIRS = [(0.3, 2.5), (7.5, 0.25), (20.5, 20.5001), (1e4, 0.01)]
TAILS = [(0.3, 2.5), (7.5, 0.25), (20.5, 19), (3, 60), (300, 280)]


def expit(x):
    return 1 / (1 + mp.exp(-x))


def erfcx(x):
    return mp.exp(x * x) * mp.erfc(x)


def hurwitz(x, q):
    return mp.zeta(x, q)


def lgamma(x):
    return mp.log(abs(mp.gamma(x)))


BUILT_IN = {
    **dict.fromkeys(("copy", "positive", "conjugate"), (lambda x: x, ANY)),
    **dict.fromkeys(("absolute", "fabs"), (abs, ANY)),
    **dict.fromkeys(("floor", "ceil", "trunc", "rint", "round"), (lambda x: 0, ANY)),
    **dict.fromkeys(("sign", "logb", "spacing"), (lambda x: 0, ANY)),
    **dict.fromkeys(("maximum", "fmax"), (max, PAIRS)),
    **dict.fromkeys(("minimum", "fmin"), (min, PAIRS)),
    **dict.fromkeys(("floor_divide", "heaviside"), (lambda x, y: 0, PAIRS)),
    **dict.fromkeys(("power", "float_power"), (mp.power, [(1e30, 0.3), (1e-9, 3), (2.2, -1.7)])),
    **{name: (getattr(mp, name), ANY) for name in ("exp", "expm1", "sinh", "cosh", "tanh")},
    **{name: (getattr(mp, name), WIDE) for name in ("sin", "cos", "tan")},
    **{name: (getattr(mp, name), POSITIVE) for name in ("sqrt", "cbrt", "log", "log10", "log1p")},
    **{f"arc{name}": (getattr(mp, f"a{name}"), UNIT) for name in ("sin", "cos", "tanh")},
    **{name: (getattr(mp, name), [*ANY[1:-2], 5.123, 8.77]) for name in ("erf", "erfc")},
    "add": (lambda x, y: x + y, PAIRS),
    "subtract": (lambda x, y: x - y, PAIRS),
    "multiply": (lambda x, y: x * y, PAIRS),
    "divide": (lambda x, y: x / y, [*PAIRS, (1e30, 1e25)]),
    "negative": (lambda x: -x, ANY),
    "square": (lambda x: x * x, WIDE),
    "reciprocal": (lambda x: 1 / x, WIDE),
    "hypot": (mp.hypot, [*PAIRS, (3e38, 3e38), (1e-44, 3e-44)]),
    "exp2": (lambda x: 2**x, ANY),
    "sigmoid": (expit, [*ANY, -80, 80]),
    "deg2rad": (mp.radians, ANY),
    "rad2deg": (mp.degrees, ANY),
    "log2": (lambda x: mp.log(x, 2), POSITIVE),
    "arcsinh": (mp.asinh, [*WIDE, 1e30]),
    "arccosh": (mp.acosh, [1 + 2**-20, 1.7, 1e30]),
    "arctan": (mp.atan, WIDE),
    "arctan2": (mp.atan2, [*PAIRS, (1e30, -1e31), (1e-30, 1e-30)]),
    "where": (lambda c, x, y: x if abs(c) > 0.5 else y, [(1, 2, 3), (0, 2, 3)]),
    "clip": (lambda x, a, b: min(max(x, a), b), [(0, 1, 2), (1, 0, 2), (3, 0, 2), (0, 2, 1)]),
    "copysign": (lambda x, y: abs(x) * mp.sign(y), PAIRS),
    "nextafter": (lambda x, y: x, PAIRS),
    "remainder": (lambda x, y: x - mp.floor(x / y) * y, PAIRS[:2]),
    "fmod": (lambda x, y: x - int(x / y) * y, PAIRS[:2]),
    "lgamma": (lgamma, ANY),
    "tgamma": (mp.gamma, ANY[1:]),
    "logaddexp": (lambda x, y: mp.log(mp.exp(x) + mp.exp(y)), [(1e4, 1e4), (-900, -870), (1, 2)]),
    "logaddexp2": (lambda x, y: mp.log(2**x + 2**y, 2), [(1e4, 1e4), (1, 2), (0, 9)]),
}
SPECIAL = {
    **{f"j{n}": (lambda x, n=n: mp.besselj(n, x), ANY) for n in (0, 1)},
    **{f"y{n}": (lambda x, n=n: mp.bessely(n, x), POSITIVE[:4]) for n in (0, 1)},
    **{f"i{n}": (lambda x, n=n: mp.besseli(n, x), ANY) for n in (0, 1)},
    **{f"k{n}": (lambda x, n=n: mp.besselk(n, x), POSITIVE[:4]) for n in (0, 1)},
    **{f"i{n}e": (lambda x, n=n: mp.besseli(n, x) / mp.exp(abs(x)), WIDE) for n in (0, 1)},
    **{f"k{n}e": (lambda x, n=n: mp.besselk(n, x) * mp.exp(x), [0.6, 31.7, 1e9]) for n in (0, 1)},
    **{name: (getattr(mp, name), [-9.1, *UNIT, 0.09]) for name in ("ellipk", "ellipe")},
    "gammaln": (lgamma, ANY),
    "gammasgn": (lambda x: 0, ANY),
    "rgamma": (mp.rgamma, [*ANY, 0, -3]),
    "digamma": (mp.digamma, ANY[1:]),
    "polygamma": (lambda n, x: mp.psi(int(n + 0.5), x), [(1, 0.3), (3, 7.5)]),
    "beta": (mp.beta, POSITIVE_PAIRS),
    "betaln": (lambda a, b: mp.log(mp.beta(a, b)), POSITIVE_PAIRS),
    "xlogy": (lambda x, y: x * mp.log(y), POSITIVE_PAIRS),
    "xlog1py": (lambda x, y: x * mp.log1p(y), POSITIVE_PAIRS),
    "entr": (lambda x: -x * mp.log(x), POSITIVE),
    "rel_entr": (lambda x, y: x * mp.log(x / y), POSITIVE_PAIRS),
    "kl_div": (lambda x, y: x * mp.log(x / y) - x + y, POSITIVE_PAIRS),
    "exp1": (mp.e1, POSITIVE),
    "expi": (mp.ei, [*ANY, 712]),
    "erfcx": (erfcx, [*ANY[1:], 7.9, 1e6]),
    "dawsn": (lambda x: mp.sqrt(mp.pi) / 2 * mp.erfi(x) / mp.exp(x * x), [*ANY, 7.9, 1e6]),
    "ndtr": (mp.ncdf, ANY[:-1]),
    "log_ndtr": (lambda x: mp.log(mp.ncdf(x)), [*ANY[:-1], -1e6]),
    "log_expit": (lambda x: mp.log(expit(x)), ANY),
    "logit": (lambda p: mp.log(p / (1 - p)), PROBABILITY),
    "exprel": (lambda x: mp.expm1(x) / x, [*ANY, -1e15, 712]),
    "boxcox": (lambda x, y: mp.expm1(y * mp.log(x)) / y, [(0.3, 2.5), (7.5, 1e-9), (1.001, -3)]),
    "erfinv": (mp.erfinv, UNIT),
    "erfcinv": (lambda y: mp.erfinv(1 - y), [1e-12, 0.4, 1.3, 2 - 2**-20]),
    "ndtri": (lambda p: mp.sqrt(2) * mp.erfinv(2 * p - 1), [1e-12, *PROBABILITY[1:]]),
}
BY_DIFFERENCES = {
    "gammainc": (lambda a, x: mp.gammainc(a, 0, x, regularized=True), TAILS),
    "gammaincc": (lambda a, x: mp.gammainc(a, x, regularized=True), TAILS),
    "betainc": (
        lambda a, b, x: mp.betainc(a, b, 0, x, regularized=True),
        [(0.3, 2.5, 0.2), (7.5, 3.5, 0.01), (4.5, 30.5, 0.7)],
    ),
    "riemann_zeta": (mp.zeta, [-7.5, 0.3, 0.999, 1.001, 3.3, 40]),
    "hurwitz_zeta": (hurwitz, [(1.01, 0.3), (3.3, 20.5), (30, 1)]),
}
TESTED_BELOW = {"frexp", "ldexp", "modf", "divmod"}
RENAMED = {"gamma", "expit", "erf", "erfc"}


def partials(reference, point):
    """By a central difference, with enough digits that neither of its errors counts."""
    with mp.workdps(100):
        point = list(map(mp.mpf, point))
        for i, x in enumerate(point):
            step = min(abs(x) or 1, 1) * mp.mpf(10) ** -20
            above, below = (reference(*point[:i], x + h, *point[i + 1 :]) for h in (step, -step))
            yield float((above - below) / (2 * step))


def check(function, reference, points, dtype, device, tolerance):
    columns = np.array(points, dtype).reshape(len(points), -1).T.copy()
    operands = [gm.asarray(column, device=device) for column in columns]
    found = gm.grad(lambda x: function(*x).sum())(operands)
    expected = np.array([list(partials(reference, point)) for point in columns.T.tolist()]).T
    assert {g.dtype for g in found} == {np.dtype(dtype)}
    np.testing.assert_allclose(list(map(host, found)), expected, tolerance, 0)


def test_every_function_of_floats_is_tested():
    def of_floats(table):
        rows = ((name, row) for name, function in table.items() for row in function.signatures)
        sides = ((name, row.input_types, row.output_types) for name, row in rows)
        return {name for name, *types in sides if all("f" in [t.kind for t in x] for x in types)}

    assert of_floats(TABLE) == BUILT_IN.keys() | TESTED_BELOW
    assert of_floats(special_functions()) == SPECIAL.keys() | BY_DIFFERENCES.keys() | RENAMED


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_derivative_is_within_8_epsilons(device, name):
    check(getattr(gm, name), *BUILT_IN[name], "float64", device, 8 * 2**-52)


@pytest.mark.parametrize("name", ["tanh", "sigmoid", "hypot", "power", "erfc", "arctan2", "divide"])
def test_float32_neither_cancels_nor_overflows(device, name):
    check(getattr(gm, name), *BUILT_IN[name], "float32", device, 8 * 2**-23)


@pytest.mark.parametrize("name", SPECIAL)
def test_a_special_derivative_has_12_digits(device, name):
    check(getattr(gm.special, name), *SPECIAL[name], "float64", device, 1e-12)


@pytest.mark.parametrize("name", BY_DIFFERENCES)
def test_a_derivative_with_no_closed_form_has_9_digits(device, name):
    check(getattr(gm.special, name), *BY_DIFFERENCES[name], "float64", device, 1e-9)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_a_narrow_derivative_is_rounded_once(device, dtype):
    x = gm.asarray([-3, 0.3, 1.7], dtype, device)
    expected = gm.asarray(1 / np.cosh(host(x.astype("float64"))) ** 2, dtype)
    assert host(gm.grad(lambda x: np.tanh(x).sum())(x)).tobytes() == expected.tobytes()


KINKS = [
    (lambda x: np.frexp(x)[0] + np.ldexp(x, 3), 5.0, 8.125),
    (lambda x: np.modf(x)[0] + 2 * np.modf(x)[1], 5.5, 1),
    (lambda x: sum(np.modf(x)), 5.5, 1),
    (lambda y: sum(np.divmod(7.0, y)), 2.0, -3),
    (abs, 0.0, 0),
    (lambda x: np.maximum(x, 0), 0.0, 0.5),
    (lambda x: np.fmin(x, math.nan), 2.0, 1),
    (lambda x: np.clip(x, 0, 1), 1.0, 1),
    (lambda x: np.hypot(x, 0), 0.0, 0),
    (lambda x: np.linalg.norm(x * np.ones(3)), 0.0, 0),
    (lambda x: np.power(x, 0.0) + np.power(x, 3.0), 0.0, 0),
    (lambda x: np.power(x, 3.0), -2.0, 12),
    (lambda y: np.power(0.0, y), 2.0, 0),
    (np.sqrt, 0.0, math.inf),
    (lambda x: np.where(x > 0, np.sqrt(x), 0), -1.0, 0),
    (lambda x: np.sqrt(np.maximum(x, 0)), -1.0, 0),
    (lambda x: np.logaddexp(x, -math.inf), -math.inf, 0.5),
    (lambda x: gm.special.xlogy(0, x), 0.0, 0),
    (lambda x: np.where(x > 0, gm.logsumexp(x - np.full(2, np.inf)), 0), -1.0, 0),
]


@pytest.mark.parametrize(("function", "x", "expected"), KINKS)
def test_kinks_ties_and_branches_not_taken(device, function, x, expected):
    assert float(gm.grad(function)(gm.asarray(x, device=device))) == expected


def test_sinc_keeps_its_digits_near_zero(device):
    points = [1e-300, 1e-9, -1e-3, 0.3, 0.499, 0.5, -0.8, 2.25, 3.0, 1e6 + 0.125]
    found = gm.grad(lambda x: np.sinc(x).sum())(gm.asarray(points, device=device)).tolist()
    with mp.workdps(700):
        expected = [float((mp.cospi(x) - mp.sincpi(x)) / x) for x in points]
    np.testing.assert_allclose(found, expected, 8 * 2.0**-52)
    assert float(gm.grad(gm.grad(np.sinc))(0.0)) == pytest.approx(-(math.pi**2) / 3, 1e-15)
