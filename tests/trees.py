"""The documented orders of reductions and scans, written out with NumPy."""

import numpy as np


def leaves(a, axes):
    """`a` with `axes` as one last axis: the axis of the longest stride varies slowest."""
    order = sorted(axes, key=lambda axis: -abs(a.strides[axis]))
    kept = [axis for axis in range(a.ndim) if axis not in axes]
    count = int(np.prod([a.shape[axis] for axis in axes]))
    return a.transpose(kept + order).reshape(*(a.shape[axis] for axis in kept), count)


def tree(join, x):
    """Adjacent pairs along the last axis, level by level, an odd last value carried up."""
    while x.shape[-1] > 1:
        even = x.shape[-1] // 2 * 2
        x = np.concatenate([join(x[..., 0:even:2], x[..., 1:even:2]), x[..., even:]], axis=-1)
    return x[..., 0]


def scan(join, x):
    """In blocks of 2, 4, 8, ...: the first half's last value joins each of the second half."""
    x, numbers, half = x.copy(), np.arange(x.shape[-1]), 1
    while half < x.shape[-1]:
        later = numbers[numbers & half != 0]
        x[..., later] = join(x[..., (later & -half) - 1], x[..., later])
        half *= 2
    return x
