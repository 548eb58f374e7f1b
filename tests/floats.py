"""The tests' own arithmetic on the 16 dtypes. It takes no cast from gumathpy or ml_dtypes."""

import ml_dtypes
import numpy as np

INTEGERS = [f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")]
FLOATS = ["float16", "bfloat16", "float32", "float64"]
COMPLEXES = ["complex32", "complex64", "complex128"]
ALL = ["bool", *INTEGERS, *FLOATS, *COMPLEXES]
NUMPY = [name for name in ALL if name not in ("bfloat16", "complex32")]

# Significant bits, and the exponent of the top binade.
FORMATS = {"float16": (11, 15), "bfloat16": (8, 127), "float32": (24, 127), "float64": (53, 1023)}
PARTS = {"complex32": "float16", "complex64": "float32", "complex128": "float64"}


def dtype(name):
    return np.dtype(getattr(ml_dtypes, name) if name in ("bfloat16", "complex32") else name)


def kind(name):
    """NumPy's letter: b, i, u, f or c."""
    return "f" if name in FLOATS else "c" if name in COMPLEXES else np.dtype(name).kind


def parts(x):
    """A complex array as a real one with a last axis of 2; a real array as it is."""
    x = np.asarray(x)
    if x.dtype.name not in PARTS:
        return x
    return np.array(x[..., None], order="C").view(PARTS[x.dtype.name])


def widen(x):
    """The exact values of floats as float64 or complex128. Other arrays stay as they are."""
    x = np.asarray(x)
    name = x.dtype.name
    if name in PARTS:
        return widen(parts(x)).view(np.complex128)[..., 0]
    if name == "bfloat16":
        x = np.asarray(x.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    with np.errstate(invalid="ignore"):
        return x.astype(np.float64) if name in FLOATS else x


def last_place(values, name):
    """The ULP in the float type `name` of float64 `values`."""
    precision, top = FORMATS[PARTS.get(name, name)]
    exponent = np.frexp(np.where(np.isfinite(values), values, np.finfo(np.float64).max))[1] - 1
    exponent = np.clip(np.where(values == 0, 1 - top, exponent), 1 - top, top)
    return np.ldexp(1.0, exponent - (precision - 1))


def narrow(values, name):
    """float64 or complex128 `values`, rounded once to the type `name`."""
    if name in PARTS:
        pairs = narrow(parts(np.asarray(values, np.complex128)), PARTS[name])
        return pairs.view(dtype(name))[..., 0]
    if name not in FLOATS:
        return np.asarray(values).astype(name)
    values = np.asarray(values, np.float64)
    with np.errstate(all="ignore"):
        if name != "bfloat16":
            return values.astype(name)
        step = last_place(values, name)
        single = np.asarray(np.rint(values / step) * step).astype(np.float32)
    return np.asarray(single.view(np.uint32) >> 16).astype(np.uint16).view(dtype(name))


def canonical_bits(x):
    """The bits of `x` as unsigned integers, with one pattern for every NaN."""
    x = parts(x)
    bits = x.view(f"u{x.itemsize}")
    return (
        np.where(np.isnan(widen(x)), ~bits.dtype.type(0), bits) if x.dtype.name in FLOATS else bits
    )


def assert_same(actual, expected):
    """Same dtype, shape and bits, apart from a NaN's sign and payload."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    wrong = np.argwhere(np.atleast_1d(canonical_bits(actual) != canonical_bits(expected)))
    if len(wrong):
        at = tuple(wrong[0][: actual.ndim])
        raise AssertionError(
            f"{len(wrong)} of {actual.size} differ; at {list(map(int, at))}, "
            f"got {widen(actual)[at]!r}, expected {widen(expected)[at]!r}"
        )
