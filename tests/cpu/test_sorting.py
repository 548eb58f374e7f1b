import numpy as np
import pytest

from gumathpy.cpu.sorting import stable_argsort


def keys(name, size):
    """Any bits; few values; and values that differ only in their last bits, beside far ones."""
    rng, dtype = np.random.default_rng(0), np.dtype(name)
    bits = rng.integers(0, 256, size * dtype.itemsize, np.uint8).view(f"u{dtype.itemsize}")
    yield bits.view(dtype)
    yield rng.integers(0, 5, size).astype(dtype)
    yield (rng.choice(bits[:20], size) ^ (bits & 0x3FFF)).view(dtype)
    if dtype.kind == "f":
        tiny = np.finfo(dtype).smallest_subnormal
        yield rng.choice(
            np.array([0, -0.0, tiny, -tiny, np.inf, -np.inf, np.nan, -np.nan], dtype), size
        )
    else:
        yield rng.choice(np.array([np.iinfo(dtype).min, 0, 1, np.iinfo(dtype).max], dtype), size)


@pytest.mark.parametrize("name", ["int32", "uint32", "int64", "uint64", "float32", "float64"])
@pytest.mark.parametrize(("shape", "axis"), [((40_000,), 0), ((300, 64), -1), ((33, 40, 3), 0)])
def test_the_order_is_numpys_stable_one(name, shape, axis):
    for x in keys(name, np.prod(shape)):
        x = x.reshape(shape)[::-1]
        before = x.tobytes()
        found = stable_argsort(x, axis)
        np.testing.assert_array_equal(found, np.argsort(x, axis, kind="stable"), strict=True)
        assert found.flags.c_contiguous
        assert x.tobytes() == before
