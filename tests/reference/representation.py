"""Signs, exponents and neighbours."""

import numpy as np

from tests import floats, samples
from tests.reference.table import reference

for name in ("fabs", "copysign", "signbit", "heaviside", "frexp"):
    reference(name, "f", getattr(np, name))


def _logb(x):
    return np.where(np.isfinite(x) & (x != 0), np.frexp(x)[1] - 1.0, np.log2(abs(x)))


def _to_the_ends(row, rng):
    """Exponents that carry any float to the subnormals, where it rounds, or to the top binade."""
    name = row.input_types[0].name
    precision, top = floats.FORMATS[name]
    x = floats.widen(samples.random_bits(rng, name, 6000))
    x = x[np.isfinite(x)]
    ends = [*range(-top - precision - 1, -top + 4), top, top + 1, top + 2]
    return [x, rng.choice(ends, len(x)) - np.frexp(x)[1]]


def _bfloat16_next(x, y):
    """Takes a step of three quarters of a last place, which rounds to the neighbour."""
    inwards = np.where(y > x, x < 0, x > 0)
    start = np.clip(x, -(2.0**128), 2.0**128)
    gap = floats.last_place(np.where(inwards, np.nextafter(start, 0), start), "bfloat16")
    return floats.widen(floats.narrow(start + 0.75 * gap * np.sign(y - x), "bfloat16"))


def _nextafter(x, y, row):
    name = row.input_types[0].name
    if name == "bfloat16":
        beside = _bfloat16_next(x, y)
    else:
        beside = floats.widen(np.nextafter(x.astype(name), y.astype(name)))
    return np.where(x == y, y, beside)  # NumPy 2.4 gives x for float16 zeros, a bug since fixed


def _spacing(x, row):
    name = row.input_types[0].name
    if name == "bfloat16":
        return _bfloat16_next(x, np.where(x < 0, -np.inf, np.inf)) - x
    return floats.widen(np.spacing(x.astype(name)))


reference("logb", "f", _logb)
reference("ldexp", "f", np.ldexp, hard=_to_the_ends)
reference("nextafter", "f", _nextafter, typed=True)
reference("spacing", "f", _spacing, typed=True)
