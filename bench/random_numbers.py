"""Draws float32 random numbers in each library, from its usual generator."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import scipy.stats

import gumathpy as gm

METHODS = {"uniform": "random", "normal": "standard_normal"}
_SAMPLE = 1 << 16


@cache
def _drawer(xp: Any, distribution: str) -> Callable[[int], Any]:
    if xp.name == "torch":
        function = xp.module.rand if distribution == "uniform" else xp.module.randn
        return partial(function, dtype=xp.module.float32, device=xp.device)
    if xp.name == "gumathpy":
        return partial(
            getattr(gm.random.default_rng(0, xp.device), METHODS[distribution]), dtype="float32"
        )
    if xp.name in ("numpy", "cupy"):
        return partial(
            getattr(xp.module.random.default_rng(0), METHODS[distribution]), dtype=np.float32
        )
    raise NotImplementedError


def draw(distribution: str, size: int, xp: Any) -> Any:
    return _drawer(xp, distribution)(size)


def verify(distribution: str, result: gm.Array) -> None:
    """Test the far end of the result against the distribution."""
    sample = result[-_SAMPLE:].to_numpy()
    if (
        scipy.stats.kstest(sample, "norm" if distribution == "normal" else distribution).pvalue
        < 1e-6
    ):
        raise AssertionError(f"the numbers are not {distribution}")
