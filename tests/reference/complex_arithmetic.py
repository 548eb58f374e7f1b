"""Complex arithmetic and square roots.

Special values are NumPy's, computed in the row's own working type, since they depend on which
finite products overflow.
"""

import numpy as np
from mpmath import mp

from tests import floats
from tests.reference.table import reference

BY_MODULUS = {"scale": lambda true, *_: abs(true), "unbounded": lambda true, *_: abs(true)}


def join(real, imag):
    """real + imag * 1j, with every zero's sign and every infinity kept."""
    return np.stack(np.broadcast_arrays(real, imag), axis=-1).astype(float).view(complex)[..., 0]


def in_row_type(function, row, *operands):
    name = row.input_types[0].working.name
    return function(*(z.astype(name) for z in operands)).astype(complex)


def schoolbook(z, w):
    """NumPy's product as its scalars compute it. Its vector loops fuse on some processors."""
    return join(z.real * w.real - z.imag * w.imag, z.real * w.imag + z.imag * w.real)


def product(z, w, row):
    finite = np.isfinite(z) & np.isfinite(w)
    return np.where(finite, schoolbook(z, w), in_row_type(schoolbook, row, z, w))


def quotient(z, w, row):
    special = ~(np.isfinite(z) & np.isfinite(w)) | (w == 0)
    ordinary = _zeros_of_quotient(z, w) if row.input_types[0].name == "complex128" else z / w
    return np.where(special, in_row_type(np.divide, row, z, w), ordinary)


def _zeros_of_quotient(z, w):
    """The signs of Smith's formula without its overflows, for where mpmath gives the sizes."""
    a, b, c, d = (np.copysign(x != 0, x) for x in (z.real, z.imag, w.real, w.imag))
    s = np.where(abs(w.real) >= abs(w.imag), c, d)
    return join((a * c * s + b * d * s) * s, (b * c * s - a * d * s) * s)


def _cancels_below_the_range(z, w):
    """The parts of z / w whose two products cancel, where the ratio of w's parts may underflow.

    One product is then lost, and the zero takes the other's sign, in NumPy too.
    """
    with np.errstate(all="ignore"):
        a, b, c, d = (np.log2(abs(x)) for x in (z.real, z.imag, w.real, w.imag))
        return [(abs(c - d) > 126) & (abs(gap) < 1e-9) for gap in (a + c - b - d, b + c - a - d)]


def _parts_of(true):
    """`true` of the four parts, whose products are exact in mpmath."""
    return lambda z, w: true(*map(mp.mpf, (z.real, z.imag, w.real, w.imag)))


@_parts_of
def true_product(a, b, c, d):
    return mp.mpc(a * c - b * d, a * d + b * c)


@_parts_of
def _true_quotient(a, b, c, d):
    return mp.mpc(a * c + b * d, b * c - a * d) / (c * c + d * d) if c or d else None


def _near_overflow(row, rng):
    """Operands whose product, or quotient, has a modulus near an end of the range."""
    top = floats.FORMATS[row.input_types[0].part.name][1]
    z, w = np.exp(2j * np.pi * rng.random((2, 600)))
    share = rng.uniform(0.4, 1, 600)
    size = rng.uniform(top, top + 1, 600) * rng.choice([-1, 1], 600)
    w_exponent = (size * (1 - share) + rng.uniform(0, 0.6, 600)) * rng.choice([-1, 1], 600)
    return [z * np.exp2(size * share), w * np.exp2(w_exponent)]


for name in ("add", "subtract", "negative", "conjugate"):
    reference(name, "c", getattr(np, name))

reference("multiply", "c", product, true_product, typed=True, hard=_near_overflow, **BY_MODULUS)
reference(
    "square",
    "c",
    lambda z, row: product(z, z, row=row),
    lambda z: true_product(z, z),
    typed=True,
    **BY_MODULUS,
)
reference(
    "divide",
    "c",
    quotient,
    _true_quotient,
    typed=True,
    hard=_near_overflow,
    either_sign=_cancels_below_the_range,
    **BY_MODULUS,
)
reference("reciprocal", "c", np.reciprocal, lambda z: _true_quotient(1, z), **BY_MODULUS)


def _direction(z):
    """NumPy's sign, which needs a modulus that does not overflow."""
    huge = np.isfinite(z) & np.isinf(abs(z))
    return np.sign(np.where(huge, join(z.real / 2, z.imag / 2), z))


reference("sign", "c", _direction, lambda z: mp.sign(mp.mpc(z)))


reference("absolute", "c", lambda z: np.hypot(z.real, z.imag), lambda z: abs(mp.mpc(z)))


def _true_sqrt(z):
    root = mp.sqrt(mp.mpc(z.real, abs(z.imag)))
    return mp.conj(root) if np.signbit(z.imag) else root


def neither(z):
    return np.zeros(z.shape, bool)


reference(
    "sqrt",
    "c",
    np.sqrt,
    _true_sqrt,
    either_sign=lambda z: (neither(z), (z.real == -np.inf) & np.isnan(z.imag)),
)
