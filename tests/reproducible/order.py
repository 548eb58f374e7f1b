"""The documented order of a product's sums, in exact arithmetic, and operands that show it."""

import math
from fractions import Fraction

import numpy as np

from tests import floats

BLOCK = 128


def normal(*shape, dtype="float32", seed=0):
    """Floats whose sums depend on the order; integers that use all their bits."""
    generator, kind = np.random.default_rng([seed, *shape]), floats.kind(dtype)
    if kind in "iu":
        return generator.integers(0, 2**64, shape, "uint64").astype(dtype)
    real, imaginary = generator.standard_normal((2, *shape))
    values = real + 1j * imaginary if kind == "c" else real > 1.8 if kind == "b" else real
    return floats.narrow(values, dtype)


def inner(x, y):
    """The product of a row and a column of finite floats."""
    name = x.dtype.name
    working = "float64" if name in ("float64", "complex128") else "float32"
    x, y = floats.widen(x), floats.widen(y)

    def rounded(exact):
        if working == "float64" or not exact:
            return Fraction(float(exact))
        step = Fraction(2) ** max(math.frexp(exact)[1] - 24, -149)
        return round(exact / step) * step

    def chain(u, v):
        total = Fraction(0)
        for a, b in zip(u.tolist(), v.tolist()):
            total = rounded(Fraction(a) * Fraction(b) + total)
        return total

    def tree(sums):
        while len(sums) > 1:
            sums = [rounded(sum(sums[i : i + 2])) for i in range(0, len(sums), 2)]
        return float(sums[0])

    blocks = [(x[i : i + BLOCK], y[i : i + BLOCK]) for i in range(0, len(x), BLOCK)]
    if floats.kind(name) == "f":
        return floats.narrow(tree([chain(u, v) for u, v in blocks]), name)
    real = [rounded(chain(u.real, v.real) - chain(u.imag, v.imag)) for u, v in blocks]
    imaginary = [rounded(chain(u.real, v.imag) + chain(u.imag, v.real)) for u, v in blocks]
    return floats.narrow(complex(tree(real), tree(imaginary)), name)
