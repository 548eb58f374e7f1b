"""The complete elliptic integrals, of the parameter m = k**2.

Up to m = 1/2 they are power series. Beyond it they are series in 1 - m, with a logarithm. A
negative m is taken to m / (m - 1) by the imaginary-modulus transformation (DLMF 19.7.2).
"""

from __future__ import annotations

import math

from ...expr import Value, fma, rare, select
from ..coefficients.elliptic import E_FACTOR, E_FAR, E_NEAR, K_FAR, K_NEAR
from ..coefficients.trigonometric import PI
from ..declare import derivative
from ..logarithm import log, natural_log, reduce_log
from ..paired import Pair, exact_sum
from ..polynomials import exact, split
from ..precise import multiply_pairs
from . import slopes
from .blocks import inverse_root, piecewise
from .declare import special

_RANGES = [(0, 1), (-3, 1), (-1000, 0)]


def _first_kind(u: Value, is_near: Value, log_u: Value) -> Value:
    """K(u) if `is_near`, else K(1 - u), for u in [0, 1/2]."""
    high, low = split(exact(PI) / 2, u.dtype)
    excess = u * piecewise(u, K_NEAR)
    far = fma(log_u, -0.5, fma(log_u, -excess, piecewise(u, K_FAR)))
    return select(is_near, fma(excess, exact(PI), low) + high, far)


def _second_kind(u: Value, is_near: Value, log_u: Value) -> Value:
    high, low = split(exact(PI) / 2, u.dtype)
    far = fma(u, fma(-log_u, piecewise(u, E_FACTOR), piecewise(u, E_FAR)), 1)
    return select(is_near, fma(u, piecewise(u, E_NEAR), low) + high, far)


def _folded(m: Value) -> tuple[Value, Value, Value]:
    """The arguments of `_first_kind` for 0 <= m < 1."""
    u = select(m < 0.5, m, 1 - m)
    return u, m < 0.5, natural_log(reduce_log(u)).total


def _transformed(m: Value) -> tuple[Value, Value, Value]:
    """The same for m / (m - 1), where m < 0."""
    return select(m > -1, -m, 1) / (1 - m), m > -1, -log(1 - m)


def _inverse_root_of_complement(m: Value) -> Pair:
    high, low = exact_sum(-m, 1)
    root = inverse_root(high)
    return Pair(root.high, fma(root.high * -0.5, low / high, root.low))


@special(ranges=_RANGES)
@derivative(lambda f, m: slopes.of_elliptic(f, m, kind=1))
def ellipk(m: Value) -> Value:
    """The integral of (1 - m sin(t)**2)**(-1/2) from 0 to pi / 2. It is NaN for m > 1."""
    value, factor = _first_kind(*_transformed(m)), _inverse_root_of_complement(m)
    negative = select(m == -math.inf, 0, fma(value, factor.high, value * factor.low))
    unusual = select(m < 0, negative, select(m == 1, math.inf, m.like(math.nan)))
    return rare(~((m >= 0) & (m < 1)), unusual, _first_kind(*_folded(m)))


@special(ranges=_RANGES)
@derivative(lambda f, m: slopes.of_elliptic(f, m, kind=2))
def ellipe(m: Value) -> Value:
    """The integral of (1 - m sin(t)**2)**(1/2) from 0 to pi / 2. It is NaN for m > 1."""
    value = _second_kind(*_transformed(m))
    factor = multiply_pairs(exact_sum(-m, 1), _inverse_root_of_complement(m))
    negative = select(m == -math.inf, -m, fma(value, factor.high, value * factor.low))
    unusual = select(m < 0, negative, select(m == 1, m, math.nan))
    return rare(~((m >= 0) & (m < 1)), unusual, _second_kind(*_folded(m)))
