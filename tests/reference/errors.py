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
    if domain := reference_for(name, row).domain:
        return [floats.narrow(x, name) for x, name in zip(domain(row, rng, size), names)]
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
    wide = [_quieted(floats.widen(x)) for x in inputs]
    with np.errstate(all="ignore"):
        results = reference.array(*wide, **({"row": row} if reference.typed else {}))
    if needs_mpmath(name, row):
        if row.output_types[0].kind == "c":
            results = results.astype(complex)
        return [_refined(reference, wide, results)]
    return [Truth(np.asarray(y)) for y in (results if isinstance(results, tuple) else [results])]


def _quieted(x):
    """Complex `x` with no signalling NaN, beside which the C library's hypot drops an infinity."""
    if x.dtype.kind != "c":
        return x
    parts = floats.parts(x)
    return np.where(np.isnan(parts), np.copysign(np.nan, parts), parts).view(x.dtype)[..., 0]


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
                if high == 0 and excess[i, j] == 0:
                    excess[i, j] = np.copysign(5e-324, high)  # too small to hold, but no true zero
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
    reference = reference_for(name, row)
    scale, sizes = reference.scale, true
    if reference.either_sign:
        free = np.stack(reference.either_sign(*map(floats.widen, inputs)), axis=1)
        got = np.where(free, np.copysign(got, true), got)
    with np.errstate(all="ignore"):
        if scale:
            sizes = scale(truth.nearest, *map(floats.widen, inputs))
            if got.ndim > 1:  # a special value is held to each part's own size
                finite = np.isfinite([floats.widen(x) for x in inputs]).all(axis=0)
                sizes = np.where(finite[:, None], sizes[:, None], true)
        step = floats.last_place(sizes, type_name)
        # Infinity counts as the power of two that would follow the largest value.
        top = floats.FORMATS[floats.PARTS.get(type_name, type_name)][1]
        beyond = 2 * 2.0**top
        gap = np.clip(got, -beyond, beyond) - np.clip(true, -beyond, beyond)
        excess = np.where(abs(true) < beyond, truth.excess, 0)
        errors = abs(gap / step - excess * (floats.last_place(true, "float64") / step))
        errors[(np.isnan(got) & np.isnan(true)) | (np.isinf(got) & (got == true))] = 0
        wrong = np.isnan(errors) | (np.isinf(true) & (got != true))
        signed = ((true == 0) & (truth.excess == 0)) | (not scale)
        wrong |= (got == 0) & (np.signbit(got) != np.signbit(true)) & signed
        if row.accuracy.ulp == 0.5:
            nearest = floats.narrow(truth.nearest, type_name)
            wrong |= floats.canonical_bits(result) != floats.canonical_bits(nearest)
    errors[wrong] = np.inf
    errors = errors.max(axis=1) if errors.ndim > 1 else errors
    if reference.unbounded:
        operands = [floats.widen(x) for x in inputs]
        beyond_range = ~(sizes[:, 0] < 2.0**top) & np.isfinite(operands).all(axis=0)
        for i in np.flatnonzero(beyond_range & (errors > 0.5)):
            error = _unbounded_error(reference, [x[i].item() for x in operands], got[i], type_name)
            errors[i] = errors[i] if error is None else error
    return errors


def _unbounded_error(reference, inputs, got, type_name):
    """One element's error with no limit on exponents: an infinity is any value past the range."""
    precision, top = floats.FORMATS[floats.PARTS[type_name]]
    with mp.workprec(reference.precision):
        true = reference.true(*inputs)
        if true is None or np.isnan(got).any():
            return None
        end = mp.ldexp(1, top + 1)
        gaps = [
            max(end - mp.sign(ours) * part, 0) if np.isinf(ours) else abs(ours - part)
            for ours, part in zip(got.tolist(), (mp.re(true), mp.im(true)))
        ]
        exponent = max(mp.frexp(reference.unbounded(true, *inputs))[1] - 1, 1 - top)
        return float(mp.ldexp(max(gaps), precision - 1 - exponent))


def worst_error(name, row, inputs, truths, results):
    """The largest error over all outputs, and where it is."""
    errors = [errors_of(name, row, inputs, *pair) for pair in zip(truths, results, strict=True)]
    errors = np.max(errors, axis=0)
    return float(errors.max()), int(errors.argmax())


def within_bound(row, error):
    """A bound of 1 ULP is strict, so that exact results are exact."""
    return error < 1 if row.accuracy.ulp == 1 else error <= row.accuracy.ulp
