"""Elementwise steps of training. 16-bit types compute in float32 and round once."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..dtypes import FLOAT32
from ..fused import ufunc
from ..fused.promotion import as_floats, converted, widened


@ufunc
def safe_log(a: Any) -> Any:
    """log(maximum(a, 2**-126)), which is finite at zero and below. NaN stays NaN."""
    dtype, a = as_floats("safe_log", a)
    return np.log(np.maximum(a, FLOAT32.smallest_normal)).astype(dtype)


@ufunc
def sigmoid_grad(output: Any, err: Any) -> Any:
    """output * (1 - output) * err: the error `err`, taken back through a sigmoid."""
    dtype, output, err = widened(output, err)
    return (output * (1 - output) * err).astype(dtype)


@ufunc
def tanh_grad(output: Any, err: Any) -> Any:
    """(1 - output**2) * err: the error `err`, taken back through a tanh."""
    dtype, output, err = widened(output, err)
    return ((1 - output) * (1 + output) * err).astype(dtype)  # factored, it does not cancel near 1


@ufunc
def threshold_mask(a: Any, threshold: Any, low: Any, high: Any) -> Any:
    """where(a < threshold, low, high), in the common type of `a`, `low` and `high`."""
    dtype = np.result_type(a, low, high)
    return np.where(a < threshold, converted(low, dtype), converted(high, dtype))


@ufunc
def axpy(alpha: Any, x: Any, y: Any) -> Any:
    """alpha * x + y."""
    dtype, alpha, x, y = widened(alpha, x, y)
    return (alpha * x + y).astype(dtype)
