"""Moves test data to a device and back."""

import numpy as np

import gumathpy as gm


def put(x, device):
    """A copy of the host array `x` on `device`."""
    return gm.asarray(np.array(x, order="K"), device=device)


def get(x):
    assert isinstance(x, gm.Array)
    return x.to_numpy()
