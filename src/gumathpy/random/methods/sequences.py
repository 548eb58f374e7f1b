"""Shuffles of an array, and samples of it.

Strings, dates and objects stay in NumPy arrays on the host, where their indices are sent.
"""

from __future__ import annotations

import math
import operator
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ...array import Array
from ...array.conversion import check_cast
from ...creation import zeros
from ...dtypes import FLOAT64, INT64, UINT64, as_dtype
from ...interop.operands import check_writeable
from ...plan.shapes import Shape
from .. import distributions
from ..arguments import (
    check_within,
    read_array,
    read_items,
    read_reals,
    refuse_if,
    repeatable,
    result_shape,
)
from ..domains import Domain, check
from .base import Sampler, Size

_WEIGHT = Domain("at least 0", lambda x: ~(x >= 0))
_SPARSE = 4
"""A sample of at most one in this many is drawn with no array of the population's size."""


class Sequences(Sampler):
    def permutation(self, x: Any, axis: int = 0) -> Any:
        """`arange(x)` in a random order, or a copy of the array `x` shuffled along `axis`."""
        if isinstance(x, int | np.integer):
            check_within("permutation", "an integer x", int(x), 0, math.inf)
            return self._shuffled((int(x),))
        items = read_items("permutation", "x", x, self.device)
        if not items.ndim and items.dtype.kind in "iu":
            return self.permutation(int(items))
        axis = normalize_axis_index(axis, items.ndim, "permutation")
        return _taken(items, self._shuffled((items.shape[axis],)), axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Put an array's slices along `axis`, or a list's items, in the order of `permutation`."""
        if isinstance(x, np.ndarray) or hasattr(x, "__dlpack__"):
            target = x if isinstance(x, np.ndarray) else read_array("shuffle", "x", x, self.device)
            if not target.ndim:
                raise TypeError("shuffle: x must have at least one dimension")
            _check_writeable("shuffle", target)
            axis = normalize_axis_index(axis, target.ndim, "shuffle")
            order = self._shuffled((target.shape[axis],))
            target[...] = target[(slice(None),) * axis + (_beside(target, order),)]
            return
        if not (hasattr(x, "__len__") and hasattr(x, "__setitem__")):
            raise TypeError(f"shuffle: x must be an array or a mutable sequence; got {type(x)}")
        if axis != 0:
            raise NotImplementedError("shuffle: only an array takes an axis")
        if not isinstance(x, Sequence):
            message = f"shuffle: a {type(x).__name__} is no sequence, and may lose items"
            warnings.warn(message, UserWarning, stacklevel=2)
        items = [x[i] for i in range(len(x))]
        for i, source in enumerate(self._shuffled((len(items),)).tolist()):
            x[i] = items[source]

    def permuted(self, x: Any, *, axis: int | None = None, out: Any = None) -> Any:
        """`x`, with each line along `axis` in an order of its own. None shuffles all elements."""
        name = "permuted"
        items = read_items(name, "x", x, self.device)
        if not items.ndim:
            raise TypeError(f"{name}: x must have at least one dimension")
        if out is not None:
            target = _read_target(name, out, items, self.device)
        if axis is None:
            result = _taken(items.reshape(-1), self._shuffled((items.size,)), 0).reshape(
                items.shape
            )
        else:
            axis = normalize_axis_index(axis, items.ndim, name)
            order = self._shuffled(items.shape, axis)
            result = np.take_along_axis(*_together(items, order), axis)
        if out is None:
            return result
        target[...] = _beside(target, result)
        return out

    def choice(
        self,
        a: Any,
        size: Size = None,
        replace: bool = True,
        p: Any = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        """A sample of `arange(a)`, or of the slices of the array `a` along `axis`.

        Args:
            replace: Whether an item may be taken more than once.
            p: The probability of each item. By default they are equal.
            shuffle: Has no effect: a sample is always in random order.
        """
        name = "choice"
        items: Any = a if type(a) is int else read_items(name, "a", a, self.device)
        if is_range := (type(items) is int or not items.ndim):
            try:
                population = operator.index(items)
            except TypeError:
                raise ValueError(f"{name}: a must be an array or an integer; got {a!r}") from None
        else:
            axis = normalize_axis_index(axis, items.ndim, name)
            population = items.shape[axis]
        shape = result_shape(name, size, None, ())
        count = math.prod(shape)
        if count and not 0 < population <= 2**63:
            raise ValueError(f"{name}: a must have from 1 to 2**63 items; got {population}")
        if not replace and count > max(population, 0):
            raise ValueError(f"{name}: cannot take {count} of {population} without replacement")
        if p is not None:
            weights = _read_probabilities(p, population, self.device)
            if not replace:
                wrong = (weights > 0).sum() < count
                refuse_if(wrong, f"{name}: fewer than {count} probabilities are above 0")
            indices = self._weighted(weights.to_device(self.device), shape, replace=replace)
        elif replace or count <= 1:
            indices = self._below(population, shape)
        else:
            indices = self._distinct(population, count).reshape(shape)
        return indices if is_range else _taken(items, indices, axis)

    def _shuffled(self, shape: Shape, axis: int = 0) -> Any:
        """Indices along `axis`, with each line in a random order."""
        keys: Any = self._draw(distributions.WORDS, UINT64, shape, None)
        return np.argsort(keys, axis, kind="stable")

    def _below(self, limit: int, shape: Shape) -> Any:
        return self._draw(distributions.INTEGERS, INT64, shape, None, [0, limit % 2**64, 0], UINT64)

    def _distinct(self, population: int, count: int) -> Any:
        if count * _SPARSE > population:
            return self._shuffled((population,))[:count].copy()
        # The first distinct values of a sample with replacement. By Bernstein's inequality there
        # are too few of them less than once in 2**128 times, so that they need not be counted.
        sample = self._below(population, (count + 2 * count * count // population + 256,))
        order = np.argsort(sample, kind="stable")
        ranked = sample[order]
        is_repeat: Any = zeros(len(sample), bool, device=self.device)
        is_repeat[order[1:]] = ranked[1:] == ranked[:-1]
        return sample[np.argsort(is_repeat, kind="stable")[:count]]

    def _weighted(self, p: Any, shape: Shape, *, replace: bool) -> Any:
        if replace:
            # These sums never decrease, and a probability of 0 leaves them as they are.
            sums = p.cumsum()
            u: Any = self._draw(distributions.RANDOM, FLOAT64, shape, None)
            return np.searchsorted(sums / sums[-1], u, side="right")
        # Efraimidis and Spirakis: the order of exponential times, whose rates are p, is that of
        # taking one item after another. A Gumbel value is minus the logarithm of such a time.
        keys: Any = self._draw(distributions.GUMBEL, FLOAT64, p.shape, None, [np.log(p), 1.0])
        return np.argsort(-keys, kind="stable")[: math.prod(shape)].copy().reshape(shape)


def _read_probabilities(given: Any, population: int, device: str) -> Any:
    reals = read_reals("choice", "p", given, device)
    p, dtype = reals.astype(np.float64, copy=False), as_dtype(reals.dtype)
    if p.shape != (population,):
        raise ValueError(f"choice: p must have shape ({population},); got {p.shape}")
    check("choice", "p", p, _WEIGHT)
    _check_total(p.sum(), (dtype if dtype.kind == "f" else FLOAT64).epsilon)
    return p


@repeatable
def _check_total(total: Array, epsilon: float) -> None:
    if abs((found := float(total)) - 1) > math.sqrt(epsilon):
        raise ValueError(f"choice: p must add up to 1; got {found}")


def _check_writeable(name: str, target: Any) -> None:
    if not isinstance(target, np.ndarray):
        check_writeable(name, target)
    elif not target.flags.writeable:
        raise ValueError(f"{name}: the array is read-only")


def _read_target(name: str, out: Any, items: Any, device: str) -> Any:
    """An `out=` that can hold `items`."""
    _check_writeable(name, out)
    target = out if isinstance(out, np.ndarray) else read_array(name, "out", out, device)
    if target.shape != items.shape:
        raise ValueError(f"{name}: out= has shape {target.shape}, and x {items.shape}")
    if isinstance(items, Array) and isinstance(target, Array):
        check_cast(as_dtype(items.dtype), as_dtype(target.dtype), "safe")
    elif not np.can_cast(items.dtype, target.dtype, "safe"):
        raise TypeError(f"{name}: cannot cast {items.dtype} safely to the {target.dtype} of out=")
    return target


def _beside(target: Any, x: Any) -> Any:
    """`x`, where `target` can use it."""
    if not isinstance(x, Array):
        return x
    return x.to_numpy() if isinstance(target, np.ndarray) else x.to_device(target.device)


def _together(items: Any, indices: Array) -> tuple[Any, Any]:
    """Numbers go to their indices' device, and other items' indices to the host."""
    if isinstance(items, Array):
        return items.to_device(indices.device), indices
    return items, indices.to_numpy()


def _taken(items: Any, indices: Array, axis: int) -> Any:
    items, indices = _together(items, indices)
    return items.take(indices, axis)
