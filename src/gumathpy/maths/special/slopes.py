"""The special functions' derivatives that take more than a line.

Most are differences that cancel somewhere. So they are worked out in float64, and from a series
where even that would not be enough. See `maths.declare.derivative` for `f` and the operands.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from ..slopes import gaussian

Slope = Callable[..., Any]

_ROOT_PI = math.sqrt(math.pi)


def _in_float64(slope: Slope) -> Slope:
    return lambda f, *x, **settings: slope(f, *(y.astype("float64") for y in x), **settings)


def _series(x: Any, coefficients: Sequence[float]) -> Any:
    total: Any = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        total = total * x + coefficient
    return total


def _differenced(f: Any, function: Slope, x: Any, scale: Any, *others: Any) -> Any:
    """The central difference of order 6, for a function that changes little within `scale`.

    For parameters in which no closed form is known. About ten digits are right.
    """
    step = f.exp2(f.logb(scale) - 8)
    points = x[..., None] + step[..., None] * f.array([1.0, 2, 3, -1, -2, -3])
    y = function(points, *(other[..., None] for other in others))
    near, middle, far = (y[..., k] - y[..., k + 3] for k in range(3))
    return (45 * near - 9 * middle + far) / (60 * step)


def of_order_1(f: Any, x: Any, order_0: Any, order_1: Any, sign: int) -> Any:
    """For J (a sign of -1) or I, whose formula is 0 / 0 at 0."""
    series = _series(sign * x * x, [1 / 2, 3 / 16, 5 / 384, 7 / 18432])
    return f.where(abs(x) < 0.02, series, order_0 - order_1 / x)


def _hankel(f: Any, x: Any, order: int, sign: int) -> Any:
    """The derivative of x**-0.5 times Hankel's expansion: of I, with a sign of -1, or of K."""
    term, terms = 1.0, []
    for k in range(18):
        terms.append(-(k + 0.5) * term)
        term *= sign * (4 * order**2 - (2 * k + 1) ** 2) / (8 * (k + 1))
    return _series(1 / x, terms) / x / f.sqrt(x)


@_in_float64
def of_scaled_i(f: Any, x: Any, order: int) -> Any:
    zeroth, first, side = f.i0e(x), f.i1e(x), f.sign(x)
    far = _hankel(f, abs(x), order, -1) / math.sqrt(2 * math.pi)
    if order == 0:
        return f.where(abs(x) > 30, side * far, first - side * zeroth)
    series = of_order_1(f, x, f.i0(x), f.i1(x), 1) * f.exp(-abs(x))
    near = f.where(abs(x) < 0.02, series, zeroth - first / x) - side * first
    return f.where(abs(x) > 30, far, near)


@_in_float64
def of_scaled_k(f: Any, x: Any, order: int) -> Any:
    zeroth, first = f.k0e(x), f.k1e(x)
    near = first - zeroth - first / x if order else zeroth - first
    return f.where(x > 30, _hankel(f, x, order, 1) * math.sqrt(math.pi / 2), near)


def of_rgamma(f: Any, x: Any) -> Any:
    """At the pole -n it is (-1)**n n!, written so that the next derivative is right too."""
    whole, mirrored = f.floor(x), f.gamma(1 - x)
    at_pole = (1 - 2 * f.remainder(whole, 2)) * mirrored * (mirrored / f.gamma(1 - whole))
    return f.where((x <= 0) & (x == whole), at_pole, -f.rgamma(x) * f.digamma(x))


@_in_float64
def of_betaln(f: Any, a: Any, b: Any) -> Any:
    def gap(x: Any, h: Any) -> Any:
        """digamma(x) - digamma(x + h). Over a short way, by Gauss's rule for the trigamma."""
        nodes = f.array([0.5 - math.sqrt(0.15), 0.5, 0.5 + math.sqrt(0.15)])
        y = f.polygamma(1, x[..., None] + h[..., None] * nodes)
        integral = h * (5 * (y[..., 0] + y[..., 2]) + 8 * y[..., 1]) / 18
        return f.where(abs(h) < x / 100, -integral, f.digamma(x) - f.digamma(x + h))

    return gap(a, b), gap(b, a)


@_in_float64
def of_elliptic(f: Any, m: Any, kind: int) -> Any:
    k, e = f.ellipk(m), f.ellipe(m)
    terms = [math.pi / 2 * n * (math.comb(2 * n, n) / 4**n) ** 2 for n in range(1, 19)]
    if kind == 1:
        far = f.where(m == 1, math.inf, (e / (1 - m) - k) / m / 2)
    else:
        far, terms = (e - k) / m / 2, [term / (-1 - 2 * n) for n, term in enumerate(terms)]
    return f.where(abs(m) < 0.1, _series(m, terms), far)


@_in_float64
def log_ratio(f: Any, x: Any, y: Any) -> Any:
    ratio = x / y
    far = f.where((ratio > 1e-300) & (ratio < 1e300), f.log(ratio), f.log(x) - f.log(y))
    return f.where(abs(x - y) < y / 2, f.log1p((x - y) / y), far)


def _tail(x: Any, sign: int) -> Any:
    """The derivative of the sum of (2k - 1)!! (sign / 2)**k / x**(2k + 1)."""
    terms = [-math.prod(range(1, 2 * k + 2, 2)) * (sign / 2) ** k for k in range(22)]
    return _series(1 / x / x, terms) / x / x


@_in_float64
def of_erfcx(f: Any, x: Any) -> Any:
    return f.where(x > 8, _tail(x, -1) / _ROOT_PI, 2 * x * f.erfcx(x) - 2 / _ROOT_PI)


@_in_float64
def of_dawsn(f: Any, x: Any) -> Any:
    return f.where(abs(x) > 8, _tail(x, 1) / 2, 1 - 2 * x * f.dawsn(x))


def normal_density(f: Any, x: Any) -> Any:
    return gaussian(f, x, 0.5) * (1 / math.sqrt(2 * math.pi))


def of_log_ndtr(f: Any, x: Any) -> Any:
    below = math.sqrt(2 / math.pi) / f.erfcx(x * -math.sqrt(0.5))
    return f.where(x < 0, below, normal_density(f, x) / f.ndtr(x))


def of_inverse_erf(f: Any, x: Any, side: Any, tail: Any) -> Any:
    """sqrt(pi) / 2 e**(x**2), where erfc(side * x) = tail. An error in x is not magnified."""
    return f.where(tail == 0, math.inf, _ROOT_PI / 2 * f.erfcx(side * x) / tail)


def of_erfinv(f: Any, y: Any) -> Any:
    side = f.copysign(1, y)
    return of_inverse_erf(f, f.erfinv(y), side, 1 - side * y)


def of_erfcinv(f: Any, y: Any) -> Any:
    return -of_inverse_erf(f, f.erfcinv(y), f.copysign(1, 1 - y), f.where(y > 1, 2 - y, y))


def of_ndtri(f: Any, p: Any) -> Any:
    x, tail = f.ndtri(p) * math.sqrt(0.5), 2 * f.where(p < 0.5, p, 1 - p)
    return math.sqrt(8) * of_inverse_erf(f, x, f.copysign(1, p - 0.5), tail)


@_in_float64
def of_exprel(f: Any, x: Any) -> Any:
    series, y = _series(x, [k / math.factorial(k + 1) for k in range(1, 20)]), f.exprel(x)
    return f.where(abs(x) < 1, series, f.where(x > 0, y * (1 - 1 / x) + 1 / x, (f.exp(x) - y) / x))


@_in_float64
def of_boxcox(f: Any, x: Any, lmbda: Any) -> Any:
    log = f.log(x)
    by_lmbda = f.where(x == 0, 1 / lmbda / lmbda, log * log * of_exprel(f, lmbda * log))
    return f.power(x, lmbda - 1), by_lmbda


@_in_float64
def of_gammainc(f: Any, a: Any, x: Any) -> Any:
    """In `a`, through the logarithm of the lesser tail, which is smooth however small that is."""

    def tail(a: Any, x: Any, is_upper: Any) -> Any:
        return f.where(is_upper, f.gammaincc(a, x), f.gammainc(a, x))

    is_upper = f.gammainc(a, x) > 0.5
    scale = f.minimum(a, f.sqrt(a))
    rate = _differenced(f, lambda *y: f.log(tail(*y)), a, scale, x, is_upper)
    by_a = f.times(tail(a, x, is_upper), f.where(is_upper, -rate, rate))
    return by_a, f.exp(f.xlogy(a - 1, x) - x - f.gammaln(a))


@_in_float64
def of_betainc(f: Any, a: Any, b: Any, x: Any) -> Any:
    """As `of_gammainc`. The upper tail is the lower one with `a` and `b` exchanged."""
    by_x = f.exp(f.xlogy(a - 1, x) + f.xlog1py(b - 1, -x) - f.betaln(a, b))
    is_upper = (f.betainc(a, b, x) > 0.5) & (x > 1e-4)
    p, q, t = (f.where(is_upper, *pair) for pair in ((b, a), (a, b), (1 - x, x)))
    tail = f.betainc(p, q, t)
    by_p, by_q = (
        f.times(tail, _differenced(f, log_tail, y, f.minimum(y, f.sqrt(y)), other, t))
        for log_tail, y, other in (
            (lambda p, q, t: f.log(f.betainc(p, q, t)), p, q),
            (lambda q, p, t: f.log(f.betainc(p, q, t)), q, p),
        )
    )
    return f.where(is_upper, -by_q, by_p), f.where(is_upper, -by_p, by_q), by_x


@_in_float64
def of_hurwitz_zeta(f: Any, x: Any, q: Any) -> Any:
    """The first term is taken apart: it may be nearly all of the sum, and none of the slope."""
    rate = _differenced(f, lambda *y: f.log(f.hurwitz_zeta(*y)), x, f.minimum(x - 1, 4), q + 1)
    by_x = f.times(f.hurwitz_zeta(x, q + 1), rate) - f.log(q) * f.power(q, -x)
    return by_x, -x * f.hurwitz_zeta(x + 1, q)


@_in_float64
def of_riemann_zeta(f: Any, x: Any) -> Any:
    left = _differenced(f, f.riemann_zeta, x, f.minimum(abs(x - 1), 1))
    return f.where(x > 1, of_hurwitz_zeta(f, x, f.ones_like(x))[0], left)
