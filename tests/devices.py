"""Moves test data to a device and back."""

import numpy as np


def put(x, device):
    """A copy of the host array `x` on `device`."""
    return np.array(x, order="K")


def get(x):
    return np.asarray(x)
