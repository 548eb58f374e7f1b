"""Real arithmetic and comparisons.

float64 has over twice the bits of the narrower types, so a sum, product, quotient or square root
rounded from it is correctly rounded.
"""

import numpy as np
from mpmath import mp

from tests import floats, samples
from tests.reference.table import reference

for name in ("add", "subtract", "multiply", "divide", "negative", "absolute", "sqrt"):
    reference(name, "biuf", getattr(np, name))

for name in ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal"):
    reference(name, "biufc", getattr(np, name))

for name in ("conjugate", "sign", "square"):
    reference(name, "iuf", getattr(np, name))

reference("positive", "iufc", np.positive)
reference("reciprocal", "f", np.reciprocal)
# NumPy converts 1.0 / 0 to an integer, which C leaves undefined.
reference("reciprocal", "iu", lambda x: np.where(x == 0, 0, np.reciprocal(x)))


def _equal_or_both_nan(x, y):
    pairs = [(x.real, y.real), (x.imag, y.imag)]
    return np.logical_and(*((a == b) | (np.isnan(a) & np.isnan(b)) for a, b in pairs))


reference("equaln", "biufc", _equal_or_both_nan)


def cast(x, row):
    """Each element of `x` as the row's output type, by exact arithmetic where rounding matters."""
    name = row.output_types[0].name
    if name == "bool":
        return x != 0
    if name in floats.INTEGERS:
        if x.dtype.kind in "biu":
            return x.astype(name)
        limits = np.iinfo(name)
        whole = [0 if v != v else int(min(max(v, limits.min), limits.max)) for v in x.real.tolist()]
        return np.array(whole, name)
    if x.dtype.kind in "iu":
        with mp.workprec(floats.FORMATS[floats.PARTS.get(name, name)][0]):
            x = np.array([float(mp.mpf(v)) for v in x.tolist()])
    return x.astype(np.complex128) if name in floats.COMPLEXES else x.real.astype(np.float64)


def _near_midpoints(row, rng):
    """Values at and just beside the points where the output type's rounding changes."""
    source, target = row.input_types[0].name, row.output_types[0].part.name
    if target not in floats.FLOATS or source == "bool":
        return [np.zeros(0)]
    precision = floats.FORMATS[target][0]
    if source in floats.INTEGERS:
        length = np.iinfo(source).max.bit_length()
        odd = rng.integers(2 ** (precision - 1), 2**precision, 500).astype(object) * 2 + 1
        shifts = rng.integers(max(length - precision, 1), size=500).astype(object)
        points = [int(v) + step for v in odd << shifts for step in (-1, 0, 1)]
        points += [-v for v in points if source.startswith("int")]
        return [np.array([v for v in points if v.bit_length() <= length], source)]
    values = floats.widen(samples.random_bits(rng, target, 2000))
    values = np.concatenate([values, floats.widen(samples.special(target))])
    with np.errstate(all="ignore"):
        middles = values + floats.last_place(values, target) / 2
        gap = floats.last_place(middles, source)
        return [np.concatenate([middles - gap, middles, middles + gap])]


reference("copy", "biufc", cast, typed=True, hard=_near_midpoints)
