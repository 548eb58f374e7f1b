"""Inverse trigonometric functions. Each is a multiple of pi / 4 plus a short odd series."""

from __future__ import annotations

from ..dtypes import FLOATS
from ..expr import Operand, Value, fma, rare, select, sqrt
from . import slopes
from .coefficients.inverse_trigonometric import ARCSIN_TAIL, ARCTAN_TAIL
from .coefficients.trigonometric import PI
from .declare import derivative, function
from .floats import copy_sign, guess_reciprocal, is_infinite, rough_reciprocal, sign_bit
from .paired import Pair
from .polynomials import exact, polynomial, split


def _add_octants(octants: Value, angle: Value) -> Pair:
    """octants * pi / 4 + angle, where the first term is 0 or the larger."""
    first, second = split(exact(PI) / 4, angle.dtype)
    high = fma(octants, first, angle)
    return Pair(high, fma(octants, second, fma(octants, first, -high) + angle))


def _is_outer(x: Value) -> Value:
    return abs(x) > 0.5


def _add_arcsine(octants: Value, x: Value, factor: Operand) -> Value:
    """octants * pi / 4 + arcsin x; or, for an outer x, + factor * arcsin(sqrt((1 - |x|) / 2)).

    `factor` is 2 or -2. Either way the arcsine is of at most 1/2.
    """
    outer = _is_outer(x)
    versed = fma(abs(x), -0.5, 0.5)  # exact if x is outer
    root = sqrt(versed)
    leading, square, residual = select(
        outer, (root * factor, versed, fma(-root, root, versed)), (x, x * x, x.like(0))
    )
    high, low = _add_octants(octants, leading)
    # The root's rounding lost residual / (2 root), which `factor` makes 2 residual / leading.
    low = fma(residual * 2, guess_reciprocal(leading), low)
    return high + fma(leading * square, polynomial(square, ARCSIN_TAIL), low)


@function(FLOATS, ulp=1, ranges=[(-1, 1), (0.45, 0.55)], aliases=("asin",))
@derivative(lambda f, x: 1 / f.sqrt((1 - x) * (1 + x)))
def arcsin(x: Value) -> Value:
    """The inverse sine, in [-pi / 2, pi / 2]."""
    # arcsin |x| = pi / 2 - 2 arcsin(sqrt((1 - |x|) / 2)).
    size = abs(x)
    return copy_sign(_add_arcsine(select(_is_outer(size), x.like(2), 0), size, -2), x)


@function(FLOATS, ulp=1, ranges=[(-1, 1), (0.45, 0.55)], aliases=("acos",))
@derivative(lambda f, x: -1 / f.sqrt((1 - x) * (1 + x)))
def arccos(x: Value) -> Value:
    """The inverse cosine, in [0, pi]."""
    # arccos x = pi / 2 + arcsin(-x), arccos |x| = 2 arcsin(sqrt((1 - |x|) / 2)), and
    # arccos(-x) = pi - arccos x.
    factor = copy_sign(2, x)
    return _add_arcsine(select(_is_outer(-x), 2 - factor, 2), -x, factor)


def _first_quadrant(y: Value, x: Value, octants: Value | None = None) -> Value:
    """arctan(y / x), plus any `octants` of pi / 4, for x, y >= 0.

    The larger of the two must be at least 1, and a few binades short of overflow.
    """
    # Turn (x, y) back by 0, pi / 4 or pi / 2: to (x, y), (x + y, y - x) or (y, -x). That leaves a
    # slope |q| <= 1/2, and y - x is exact.
    flat, steep = y < x * 0.5, y > x * 2
    turned = select(flat, 0, select(steep, x.like(2), 1))
    rise = select(steep, 0, y) - select(flat, 0, x)
    run_x, run_y = select(steep, 0, x), select(flat, 0, y)

    # q = rough + residual * inverse.
    inverse = rough_reciprocal(run_x + run_y)
    rough = rise * inverse
    residual = fma(-rough, run_y, fma(-rough, run_x, rise))
    q = fma(residual, inverse, rough)

    square = q * q
    high, low = _add_octants(turned if octants is None else turned + octants, rough)
    return high + fma(q * square, polynomial(square, ARCTAN_TAIL), fma(residual, inverse, low))


@function(FLOATS, ulp=1, ranges=[(-10, 10), (0.4, 0.6)], aliases=("atan",))
@derivative(lambda f, x: 1 / (1 + x * x))
def arctan(x: Value) -> Value:
    """The inverse tangent, in [-pi / 2, pi / 2]."""
    level = x.dtype.epsilon**-2  # the result has stopped growing well before this
    return copy_sign(_first_quadrant(select(abs(x) > level, level, abs(x)), x.like(1)), x)


@function(FLOATS, ulp=1, ranges=[(-10, 10)], aliases=("atan2",))
@derivative(slopes.of_arctan2)
def arctan2(y: Value, x: Value) -> Value:
    """The angle of the point (x, y), in [-pi, pi]. The sign of a zero chooses its side."""
    # Scaled up, so that a residual underflows only where the angle does.
    reach = x.dtype.max_exponent // 2
    total = abs(y) + abs(x)
    rise, run = rare(
        (total < 2.0 ** (4 - reach)) | ~(total < 2.0 ** (reach - 4)),
        _rescaled(abs(y), abs(x)),
        (abs(y) * 2.0**reach, abs(x) * 2.0**reach),
    )
    # On the left the angle is pi - a, which is the size of a - pi.
    return copy_sign(_first_quadrant(rise, run, select(sign_bit(x), x.like(-4), 0)), y)


def _rescaled(y: Value, x: Value) -> tuple[Value, Value]:
    """A point at the same angle as a very near or very far one, in `_first_quadrant`'s range."""
    total = y + x
    factor = select(total < 1, x.like(2.0 ** (2 * x.dtype.max_exponent // 3)), 1 / 4)
    factor = select(is_infinite(x) | is_infinite(y), 0, factor)
    y, x = (select(is_infinite(side), 1, side * factor * factor) for side in (y, x))
    return y, select(total == 0, 1, x)
