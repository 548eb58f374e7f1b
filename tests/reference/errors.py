"""Measures a row's results against its reference, in ULPs."""

from dataclasses import dataclass

import numpy as np
from mpmath import mp

from tests import floats, samples
from tests.reference.table import reference_for


def inputs_for(name, row, size, seed=0):
    """Special values, hard points and samples; or every value, for one 16-bit input."""
    rng = np.random.default_rng(seed)
    names = [dtype.name for dtype in row.input_types]
    if len(names) == 1 and row.input_types[0].itemsize == 2:
        return [samples.all_values(names[0])]
    inputs = samples.mixed(rng, names, size, row.ranges)
    if hard := reference_for(name, row).hard:
        points = zip(inputs, hard(row, rng), names, strict=True)
        inputs = [np.concatenate([x, floats.narrow(more, name)]) for x, more, name in points]
    return inputs


def needs_mpmath(name, row):
    """Whether the row is measured one element at a time, which is slow."""
    reference = reference_for(name, row)
    wide = any(dtype.part.name == "float64" for dtype in row.output_types)
    return reference.true is not None and (wide or reference.always_true)


@dataclass(frozen=True)
class Truth:
    """True values of one output: `nearest` float64, and `excess`, the rest, in float64 ULPs."""

    nearest: np.ndarray
    excess: np.ndarray | float = 0.0


def truths_for(name, row, inputs):
    """A `Truth` for each output."""
    reference = reference_for(name, row)
    wide = [floats.widen(x) for x in inputs]
    with np.errstate(all="ignore"):
        results = reference.array(*wide, **({"row": row} if reference.typed else {}))
    if needs_mpmath(name, row):
        return [_refined(reference, wide, results)]
    return [Truth(np.asarray(y)) for y in (results if isinstance(results, tuple) else [results])]


def _refined(reference, inputs, rough):
    nearest = floats.parts(rough).reshape(len(rough), -1).copy()
    excess = np.zeros_like(nearest)
    finite = np.logical_and.reduce([np.isfinite(x) for x in inputs])
    with mp.workprec(reference.precision):
        for i in np.flatnonzero(finite):
            value = reference.true(*(x[i].item() for x in inputs))
            if value is None:
                continue
            for j, part in enumerate([mp.re(value), mp.im(value)][: nearest.shape[1]]):
                if part == 0:
                    nearest[i, j] = np.copysign(0.0, nearest[i, j])
                    continue
                nearest[i, j] = high = float(part) or (0.0 if part > 0 else -0.0)
                if np.isfinite(high):
                    excess[i, j] = (part - high) / np.spacing(min(abs(high), 1e308)).item()
    return Truth(nearest.view(rough.dtype)[:, 0], excess.reshape(floats.parts(rough).shape))


def errors_of(name, row, inputs, truth, result):
    """Each element's error in ULPs: infinite for a wrong integer, NaN, infinity or zero's sign.

    Where the row is correctly rounded, anything but the nearest value is infinite too.
    """
    type_name = result.dtype.name
    if floats.kind(type_name) in "biu":
        return np.where(result == truth.nearest, 0.0, np.inf)
    wide = floats.widen(result)
    got, true = floats.parts(wide), floats.parts(truth.nearest.astype(wide.dtype))
    scale, sizes = reference_for(name, row).scale, true
    with np.errstate(all="ignore"):
        if scale:
            sizes = scale(truth.nearest, *map(floats.widen, inputs))
            sizes = sizes[:, None] if got.ndim > 1 else sizes
        step = floats.last_place(sizes, type_name)
        # Infinity counts as the power of two that would follow the largest value.
        beyond = 2 * 2.0 ** floats.FORMATS[floats.PARTS.get(type_name, type_name)][1]
        gap = np.clip(got, -beyond, beyond) - np.clip(true, -beyond, beyond)
        errors = abs(gap / step - truth.excess * (floats.last_place(true, "float64") / step))
        errors[(np.isnan(got) & np.isnan(true)) | (np.isinf(got) & (got == true))] = 0
        wrong = np.isnan(errors) | (np.isinf(true) & (got != true))
        wrong |= (got == 0) & (np.signbit(got) != np.signbit(true)) & ((true == 0) | (not scale))
        if row.accuracy.ulp == 0.5:
            nearest = floats.narrow(truth.nearest, type_name)
            wrong |= floats.canonical_bits(result) != floats.canonical_bits(nearest)
    errors[wrong] = np.inf
    return errors.max(axis=1) if errors.ndim > 1 else errors


def worst_error(name, row, inputs, truths, results):
    """The largest error over all outputs, and where it is."""
    errors = [errors_of(name, row, inputs, *pair) for pair in zip(truths, results, strict=True)]
    errors = np.max(errors, axis=0)
    return float(errors.max()), int(errors.argmax())


def within_bound(row, error):
    """A bound of 1 ULP is strict, so that exact results are exact."""
    return error < 1 if row.accuracy.ulp == 1 else error <= row.accuracy.ulp
