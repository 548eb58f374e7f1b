"""Moves test data to a device and back."""

import numpy as np

import gumathpy as gm
from gumathpy.backends import get_device
from gumathpy.plan import cache


def put(x, device):
    """A copy of the host array `x` on `device`."""
    return gm.asarray(np.array(x, order="K"), device=device)


def get(x):
    assert isinstance(x, gm.Array)
    return x.to_numpy()


def peel_borders(monkeypatch, *devices):
    """Plan the stencils of small arrays as those of large ones, whose borders count for little."""
    for device in map(get_device, devices):
        monkeypatch.setattr(device, "balance", device.balance._replace(least_peeled=1, border=0))
    monkeypatch.setattr(cache, "plans", {})
