"""Powers."""

import math

import numpy as np
from mpmath import mp

from tests import floats
from tests.reference.table import reference


def integer_power(x, y):
    """In Python's integers, wrapped. A negative exponent truncates, and 0 to it gives 0."""

    def one(base, exponent):
        if exponent < 0 and abs(base) != 1:
            return 0
        return pow(base, abs(exponent), 2**64)

    return np.array(list(map(one, x.tolist(), y.tolist())), np.uint64).astype(x.dtype)


def true_power(x, y):
    if x == 0 or (x < 0 and y != math.floor(y)) or abs(y * math.log(abs(x))) > 1000:
        return None
    return mp.power(abs(x), y) * (-1 if x < 0 and y % 2 else 1)


def hard_powers(row, rng, size=1500):
    """Results of every size, from the bases whose logarithms are hardest; and whole exponents."""
    name = row.input_types[0].name
    precision, top = floats.FORMATS[name]
    bottom = 2 - top - precision
    bases = [
        np.exp2(rng.choice([-0.5, 0.5], size) + rng.uniform(-0.03, 0.03, size)),
        1 + rng.choice([-1, 1], size) * np.exp2(rng.uniform(-precision, -1, size)),
        np.exp2(rng.uniform(bottom, top, size)),
    ]
    x = floats.widen(floats.narrow(np.concatenate(bases), name))
    x = x[x != 1]
    anywhere = rng.uniform(bottom - 3, top + 3, len(x))
    at_a_limit = rng.choice([bottom - 1, 1 - top, top + 1], len(x)) + rng.normal(0, 1, len(x))
    y = np.where(rng.random(len(x)) < 0.7, anywhere, at_a_limit) / np.log2(x)
    negative = rng.random(len(x)) < 0.25
    return np.where(negative, -x, x), np.where(negative, np.rint(y), y)


reference("power", "iu", integer_power)
reference("power", "f", np.power, true_power, hard=hard_powers)
reference("float_power", "f", np.float_power, true_power, hard=hard_powers)
