"""Complex exponentials, logarithms, and trigonometric and hyperbolic functions.

mpmath has no signed zeros, and its complex functions lose a part that is far smaller than the
other. So each part is written here from real functions, on the side of a cut that the sign of a
zero chooses. Special values, and the signs of zeros, are those of NumPy's C library.
"""

import numpy as np
from mpmath import mp

from tests import floats
from tests.reference.complex_arithmetic import BY_MODULUS, join, neither
from tests.reference.table import reference

EXACT = 4500
"""Bits enough for a sum of squares of any float64, and for its square root to keep both."""
COUNT = 150


def _limits(row):
    return floats.FORMATS[row.input_types[0].part.name]


def random_signs(rng):
    return rng.choice([-1, 1], COUNT)


def small(row, rng):
    """Either sign, and any size from the least subnormal to 1."""
    precision, top = _limits(row)
    return random_signs(rng) * np.exp2(
        -rng.uniform(0, rng.choice([precision, top + precision], COUNT))
    )


def turned(z):
    """i z, exactly."""
    return join(-z.imag, z.real)


def _angle(y, x):
    return mp.atan2(abs(y), x if x or y else np.copysign(1, x)) * int(np.copysign(1, y))


# Exponentials


def _bounded(x):
    """Far past the point where every result has overflowed or underflowed."""
    return mp.mpf(min(max(x, -1e4), 1e4))


def _steep(row, rng):
    """Real parts about the thresholds of overflow; imaginary ones tiny, or beside k pi / 2."""
    precision, top = _limits(row)
    edges = np.log(2) * np.array(
        [0, 0.5, top / 4, top / 2, top, top + precision, 2 * top + precision]
    )
    x = random_signs(rng) * (rng.choice(edges, COUNT) + rng.uniform(-2, 2, COUNT))
    quarters = np.pi / 2 * rng.integers(-40, 40, COUNT)
    tiny = small(row, rng)
    pairs = [(x, tiny), (x, quarters), (tiny, quarters), (x, rng.uniform(-4, 4, COUNT))]
    return [np.concatenate([join(*pair) for pair in pairs])]


def _aimless(z):
    return ~np.isfinite(z.imag)


def _exp_signs(z):
    return np.isinf(z.real) & _aimless(z), (z.real == -np.inf) & _aimless(z)


def _true_exp(z):
    return mp.exp(_bounded(z.real)) * mp.expj(z.imag)


def _true_exp2(z):
    with mp.extraprec(max(mp.frexp(z.imag)[1], 0)):
        return 2 ** _bounded(z.real) * mp.expj(z.imag * mp.ln2)


def _exp2(z):
    """C's special values of exp. Beside an infinite x, their signs need the true angle."""
    angles = z.imag * np.log(2)
    for i in np.flatnonzero(np.isinf(z.real) & np.isfinite(angles) & (abs(angles) > 1)):
        angles[i] = mp.arg(_true_exp2(1j * z.imag[i].item()))
    return np.exp(join(z.real * np.log(2), angles))


def _true_expm1(z):
    x, y = _bounded(z.real), mp.mpf(z.imag)
    return mp.mpc(mp.expm1(x) * mp.cos(y) - 2 * mp.sin(y / 2) ** 2, mp.exp(x) * mp.sin(y))


def _expm1(z):
    """NumPy's, but C's special values of exp, less 1, where NumPy multiplies infinity by 0."""
    far = np.exp(z)
    return np.where(abs(z.real) < 700, np.expm1(z), join(far.real - 1, far.imag))


reference("exp", "c", np.exp, _true_exp, hard=_steep, either_sign=_exp_signs)
reference(
    "exp2",
    "c",
    _exp2,
    _true_exp2,
    always_true=True,
    hard=lambda row, rng: [_steep(row, rng)[0] / np.log(2)],
    either_sign=_exp_signs,
    **BY_MODULUS,
)
reference("expm1", "c", _expm1, _true_expm1, hard=_steep, either_sign=_exp_signs, **BY_MODULUS)


# Hyperbolic functions, and by a quarter turn the trigonometric ones


def _true_sinh(z):
    x = _bounded(z.real)
    return mp.mpc(mp.sinh(x) * mp.cos(z.imag), mp.cosh(x) * mp.sin(z.imag))


def _true_cosh(z):
    x = _bounded(z.real)
    return mp.mpc(mp.cosh(x) * mp.cos(z.imag), mp.sinh(x) * mp.sin(z.imag))


def _true_tanh(z):
    x, y = _bounded(z.real), mp.mpf(z.imag)
    return mp.mpc(mp.sinh(2 * x), mp.sin(2 * y)) / (2 * (mp.sinh(x) ** 2 + mp.cos(y) ** 2))


def _sinh_signs(z):
    return ((z.real == 0) | np.isinf(z.real)) & _aimless(z), neither(z)


def _cosh_signs(z):
    on_axis = ((z.real == 0) & _aimless(z)) | (np.isnan(z.real) & (z.imag == 0))
    return np.isinf(z.real) & np.isinf(z.imag), on_axis


def _tanh_signs(z):
    return neither(z), np.isinf(z.real) & _aimless(z)


def with_circular_kin(name, true, signs, hard, *, odd=True):
    """Enter a hyperbolic function f, and its kin: f(i z) / i if f is odd, or else f(i z)."""

    def kin(z):
        value = true(complex(-z.imag, z.real))
        return value * -1j if odd and value is not None else value

    reference(name, "c", getattr(np, name), true, hard=hard, either_sign=signs)
    reference(
        name.removesuffix("h"),
        "c",
        getattr(np, name.removesuffix("h")),
        kin,
        hard=lambda row, rng: [turned(hard(row, rng)[0])],
        either_sign=lambda z: signs(turned(z))[:: -1 if odd else 1],
    )


with_circular_kin("sinh", _true_sinh, _sinh_signs, _steep)
with_circular_kin("cosh", _true_cosh, _cosh_signs, _steep, odd=False)
with_circular_kin("tanh", _true_tanh, _tanh_signs, _steep)


# Logarithms


def on_circle(row, rng):
    """The floats nearest the unit circle, at any angle and at angles close to an axis."""
    angles = np.concatenate([rng.uniform(-4, 4, COUNT), small(row, rng)])
    x = floats.widen(floats.narrow(np.cos(angles), row.input_types[0].part.name))
    y = np.sqrt((1 - x) * (1 + x))
    return [np.concatenate([np.exp(1j * angles), join(x, y), join(-y, -x)])]


def _around_minus_one(row, rng):
    """The floats nearest the circle |1 + z| = 1, and points close to its centre."""
    precision, top = _limits(row)
    underflowing = np.exp2(-(top + rng.uniform(0, precision, COUNT)) / 2)
    y = np.concatenate([rng.uniform(-1, 1, COUNT), small(row, rng), underflowing])
    y = floats.widen(floats.narrow(y, row.input_types[0].part.name))
    x = -y * y / (1 + np.sqrt(1 - y * y))
    centre = join(small(row, rng) - 1, small(row, rng))
    return [np.concatenate([join(x, y), join(-2 - x, y), centre])]


def true_log(z, shift=0):
    """log(shift + z)."""
    with mp.workprec(EXACT):
        x = mp.mpf(z.real) + shift
        norm = x * x + mp.mpf(z.imag) ** 2
        excess = norm - 1
    real = mp.log1p(excess) if abs(excess) < 0.5 else mp.log(norm)
    return mp.mpc(real / 2, _angle(z.imag, x if shift else z.real))


def _logarithm(name, base):
    def array(z):
        log = np.log(z)
        return join(log.real / float(mp.log(base)), log.imag / float(mp.log(base)))

    def true(z):
        return true_log(z) / mp.log(base) if z else None

    reference(name, "c", array, true, hard=on_circle)


_logarithm("log", mp.e)
_logarithm("log2", 2)
_logarithm("log10", 10)
reference(
    "log1p",
    "c",
    np.log1p,
    lambda z: true_log(z, 1) if z != -1 else None,
    always_true=True,
    hard=_around_minus_one,
)
