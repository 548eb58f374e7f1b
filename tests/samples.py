"""Seeded inputs of every dtype."""

import itertools
import math

import numpy as np

from tests import floats


def random_bits(rng, name, size):
    """Every bit pattern is equally likely, so floats cover every exponent."""
    if name == "bool":
        return rng.integers(2, size=size).astype(bool)
    dtype = floats.dtype(name)
    return rng.integers(256, size=size * dtype.itemsize, dtype=np.uint8).view(dtype)


def ordinary(rng, name, shape, low=-10, high=10):
    """Uniform in a range (each part, if complex); integers keep to what their type holds."""
    if name == "bool":
        return np.asarray(rng.integers(2, size=shape)).astype(bool)
    if name in floats.INTEGERS:
        limits = np.iinfo(name)
        ends = (min(max(int(end), limits.min), limits.max) for end in (low, high))
        return np.asarray(rng.integers(*ends, size=shape, dtype=name, endpoint=True))
    values = rng.uniform(low, high, shape)
    if name in floats.COMPLEXES:
        values = values + 1j * rng.uniform(low, high, shape)
    return floats.narrow(values, name)


def every_scale(rng, name, size):
    """Sizes spread evenly in the exponent: near 1 for floats, at every length for integers."""
    if name in floats.INTEGERS:
        return random_bits(rng, name, size) >> rng.integers(
            np.iinfo(name).bits, size=size, dtype=name
        )
    if name == "bool":
        return random_bits(rng, name, size)
    reach = floats.FORMATS[floats.PARTS.get(name, name)][0] + 8
    values = rng.choice([-1, 1], (2, size)) * np.exp2(rng.uniform(-reach, reach, (2, size)))
    return floats.narrow(values[0] + 1j * values[1] if name in floats.PARTS else values[0], name)


def special(name):
    """Zeros, small whole numbers, the type's limits, infinities and NaN."""
    if name == "bool":
        return np.array([False, True])
    if name in floats.INTEGERS:
        info = np.iinfo(name)
        values = {0, 1, 2, 3, -1, -2, info.bits - 1, info.bits, info.bits + 1, info.max // 2 + 1}
        values |= {info.min, info.min + 1, info.max - 1, info.max}
        return np.array(sorted(v for v in values if info.min <= v <= info.max), name)
    precision, top = floats.FORMATS[floats.PARTS.get(name, name)]
    tiny, gap = 2.0 ** (1 - top), 2.0 ** (1 - precision)
    sizes = [0.0, tiny * gap, 1.0, 2.0, (2 - gap) * 2.0**top, math.inf]
    if name in floats.FLOATS:
        sizes += [tiny, tiny * (1 - gap), gap, 0.5, 1 - gap / 2, 1 + gap, 1.5, 2.5, 3.0, 1 / gap]
    values = [*sizes, *(-size for size in sizes), math.nan]
    if name in floats.COMPLEXES:
        values = [complex(*pair) for pair in itertools.product(values, repeat=2)]
    return floats.narrow(values, name)


def all_values(name):
    """Every value of a 16-bit type."""
    return np.arange(2**16, dtype=np.uint16).view(floats.dtype(name))


def mixed(rng, names, size, ranges=()):
    """One array for each of `names`: special values crossed, and `size` of each kind of sample."""
    blocks = [[grid.ravel() for grid in np.meshgrid(*map(special, names))]]
    if len(blocks[0][0]) > 40_000:
        chosen = rng.choice(len(blocks[0][0]), 40_000, replace=False)
        blocks = [[x[chosen] for x in blocks[0]]]
    blocks += [[draw(rng, name, size) for name in names] for draw in (random_bits, every_scale)]
    for low, high in ranges or [(-10, 10)]:
        blocks.append([ordinary(rng, name, size, low, high) for name in names])
    return [np.concatenate(column) for column in zip(*blocks)]
