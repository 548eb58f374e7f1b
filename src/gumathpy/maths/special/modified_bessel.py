"""The modified Bessel functions I and K of orders 0 and 1, plain and scaled.

Near 0 the plain functions are power series, with a logarithm for K. Beyond that the scaled ones
are polynomials in 1 / sqrt(x). So each function takes an exponential in one of its two ranges.
"""

from __future__ import annotations

import math

from ...expr import Value, fma, rare, select
from ..coefficients.modified_bessel import (
    I0,
    I0_FAR,
    I1,
    I1_FAR,
    I_LIMIT,
    I_NEAR_END,
    K0,
    K0_FAR,
    K1,
    K1_FAR,
    K_LIMIT,
    K_NEAR_END,
)
from ..declare import derivative
from ..exponential import reduce_exp
from ..floats import flip_sign, is_positive_normal, power_of_two
from ..logarithm import log, natural_log, reduce_log
from ..polynomials import exact
from . import slopes
from .blocks import Exponential, Pieces, at_most, inverse_root, piecewise, scaled_sum
from .declare import special

_I_RANGES = [(-10, 10), (0, 3), (0, 95), (0, 720)]
_K_RANGES = [(0, 10), (0, 2), (0, 110), (0, 750)]


def _far(x: Value, limit: str, tail: Pieces) -> Value:
    """A scaled function, for a finite x."""
    s = inverse_root(x)
    return scaled_sum(s, exact(limit), s.high * s.high * piecewise(s.high, tail))


def _times_exp(factor: Value, x: Value) -> Value:
    """factor * e**x, for a small x."""
    p, k = reduce_exp(x)
    scale = power_of_two(k, x.dtype)
    return fma(factor, p.high * scale, factor * (p.low * scale))


def _i0_near(x: Value) -> Value:
    return fma(x * x, piecewise(x * x, I0), 1)


def _i1_near(x: Value) -> Value:
    return fma(x, 0.5, x * (x * x) * piecewise(x * x, I1))


def _plain_i(a: Value, near: Value, tail: Pieces) -> Value:
    # As in SciPy and NumPy, it is NaN at infinity.
    far = Exponential.of(a).times(_far(at_most(a, 2048), I_LIMIT, tail)) + (a - a)
    return select(a < I_NEAR_END, near, far)


def _scaled_i(a: Value, near: Value, tail: Pieces) -> Value:
    far = select(a == math.inf, 0, _far(a, I_LIMIT, tail))
    return select(a < I_NEAR_END, _times_exp(near, -a), far)


@special(ranges=_I_RANGES)
@derivative(lambda f, x: f.i1(x))
def i0(x: Value) -> Value:
    """The modified Bessel function of the first kind, of order 0."""
    return _plain_i(abs(x), _i0_near(x), I0_FAR)


@special(ranges=_I_RANGES)
@derivative(lambda f, x: slopes.of_scaled_i(f, x, order=0))
def i0e(x: Value) -> Value:
    """e**-|x| i0(x)."""
    return _scaled_i(abs(x), _i0_near(x), I0_FAR)


@special(ranges=_I_RANGES)
@derivative(lambda f, x: slopes.of_order_1(f, x, f.i0(x), f.i1(x), 1))
def i1(x: Value) -> Value:
    """The modified Bessel function of the first kind, of order 1."""
    return flip_sign(_plain_i(abs(x), _i1_near(abs(x)), I1_FAR), x)


@special(ranges=_I_RANGES)
@derivative(lambda f, x: slopes.of_scaled_i(f, x, order=1))
def i1e(x: Value) -> Value:
    """e**-|x| i1(x)."""
    return flip_sign(_scaled_i(abs(x), _i1_near(abs(x)), I1_FAR), x)


def _k0_near(x: Value) -> Value:
    log_x = natural_log(reduce_log(x)).total
    return fma(-log_x * (x * x), piecewise(x * x, I0), piecewise(x * x, K0)) - log_x


def _k1_near(x: Value) -> Value:
    log_x, pole = natural_log(reduce_log(x)).total, 1 / x
    rest = fma(log_x, _i1_near(x), x * piecewise(x * x, K1))
    return pole + fma(fma(-pole, x, 1), pole, rest)


def _k0_at_the_ends(x: Value) -> Value:
    """For an x that is not positive and normal."""
    return select(x == math.inf, 0, piecewise(x.like(0), K0) - log(x))


def _k1_at_the_ends(x: Value) -> Value:
    return select(x < 0, math.nan, 1 / abs(x))


def _plain_k(x: Value, near: Value, tail: Pieces, ends: Value) -> Value:
    far = Exponential.of(-x).times(_far(x, K_LIMIT, tail))
    return rare(~is_positive_normal(x), ends, select(x < K_NEAR_END, near, far))


def _scaled_k(x: Value, near: Value, tail: Pieces, ends: Value) -> Value:
    usual = select(x < K_NEAR_END, _times_exp(near, x), _far(x, K_LIMIT, tail))
    return rare(~is_positive_normal(x), ends, usual)


@special(ranges=_K_RANGES)
@derivative(lambda f, x: -f.k1(x))
def k0(x: Value) -> Value:
    """The modified Bessel function of the second kind, of order 0. It is NaN for x < 0."""
    return _plain_k(x, _k0_near(x), K0_FAR, _k0_at_the_ends(x))


@special(ranges=_K_RANGES)
@derivative(lambda f, x: slopes.of_scaled_k(f, x, order=0))
def k0e(x: Value) -> Value:
    """e**x k0(x)."""
    return _scaled_k(x, _k0_near(x), K0_FAR, _k0_at_the_ends(x))


@special(ranges=_K_RANGES)
@derivative(lambda f, x: -f.k0(x) - f.k1(x) / x)
def k1(x: Value) -> Value:
    """The modified Bessel function of the second kind, of order 1. It is NaN for x < 0."""
    return _plain_k(x, _k1_near(x), K1_FAR, _k1_at_the_ends(x))


@special(ranges=_K_RANGES)
@derivative(lambda f, x: slopes.of_scaled_k(f, x, order=1))
def k1e(x: Value) -> Value:
    """e**x k1(x)."""
    return _scaled_k(x, _k1_near(x), K1_FAR, _k1_at_the_ends(x))
