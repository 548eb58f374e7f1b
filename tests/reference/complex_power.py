"""Complex powers."""

import numpy as np
from mpmath import mp

from tests.reference.complex_arithmetic import in_row_type, join, product, true_product
from tests.reference.complex_functions import true_log
from tests.reference.table import reference


def _is_whole(w):
    """Whether NumPy multiplies, rather than taking a logarithm."""
    return (w.imag == 0) & (abs(w.real) < 100) & (w.real == np.rint(w.real))


def _array(z, w, row):
    """NumPy's special values, and its signs of zeros. mpmath gives every other size."""
    # NumPy's products could overflow and lose a zero's sign, so they are made near 1.
    shift = -np.frexp(np.maximum(abs(z.real), abs(z.imag)))[1]
    near_one = join(np.ldexp(z.real, shift), np.ldexp(z.imag, shift))
    ordinary = np.power(np.where(_is_whole(w), near_one, z), w)
    special = ~(np.isfinite(z) & np.isfinite(w))
    result = np.where(special, in_row_type(np.power, row, z, w), ordinary)
    return np.where(w == 2, product(z, z, row), result)


def _true(z, w):
    if z == 0:
        return None
    if w == 2:
        return true_product(z, z)
    if _is_whole(w):
        return mp.mpc(z) ** int(w.real)
    exponent = w * true_log(z)
    return mp.exp(min(max(exponent.real, -1e4), 1e4)) * mp.expj(exponent.imag)


def _scale(true, z, w):
    return abs(true) * np.where(z == 0, 1, 1 + abs(w * np.log(z)))


def _hard(row, rng):
    """Whole and half exponents, and large powers of numbers close to 1."""
    z = np.exp(rng.uniform(-3, 3, 300) + 1j * rng.uniform(-4, 4, 300))
    near_one = 1 + z * np.exp2(rng.uniform(-24, -4, 300))
    whole = rng.integers(-105, 105, 300)
    bases = [z, z, z.real, near_one, near_one]
    exponents = [whole, whole % 9 - 4, whole / 2, whole, z / (near_one - 1)]
    return [np.concatenate(bases), np.concatenate(exponents)]


def _signs_of_an_aimless_result(z, w):
    """C leaves the signs of e**t unspecified where the imaginary part of t is not finite."""
    with np.errstate(all="ignore"):
        log = np.log(z)
        aimless = ~np.isfinite(w.real * log.imag + w.imag * log.real)
        aimless &= ~(np.isfinite(z) & np.isfinite(w)) & (z != 0) & ~_is_whole(w)
    return aimless, aimless


for name in ("power", "float_power"):
    reference(
        name,
        "c",
        _array,
        _true,
        always_true=True,
        typed=True,
        hard=_hard,
        scale=_scale,
        unbounded=lambda true, z, w: abs(true) * (1 + abs(w * true_log(z))),
        either_sign=_signs_of_an_aimless_result,
    )
