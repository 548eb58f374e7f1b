"""Shuffles of an array, and samples of it."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ...array import Array
from ...dtypes import UINT64
from .. import distributions
from ..arguments import (
    check_within,
    read_array,
)
from .base import Sampler


class Sequences(Sampler):
    def permutation(self, x: Any, axis: int = 0) -> Array:
        """`arange(x)` in a random order, or a copy of the array `x` shuffled along `axis`."""
        if isinstance(x, int | np.integer):
            check_within("permutation", "an integer x", int(x), 0, math.inf)
            return self._shuffled(int(x))
        array = read_array("permutation", "x", x, self.device)
        if not array.ndim and array.dtype.kind in "iu":
            return self.permutation(int(array))
        axis = normalize_axis_index(axis, array.ndim, "permutation")
        array, before = array.to_device(self.device), (slice(None),) * axis
        return array[(*before, self._shuffled(array.shape[axis]))]

    def _shuffled(self, length: int) -> Array:
        keys: Any = self._draw(distributions.WORDS, UINT64, (length,), None)
        order: Any = np.argsort(keys, kind="stable")
        return order  # type: ignore[no-any-return]
