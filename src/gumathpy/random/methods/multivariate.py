"""The distributions of vectors, which lie along the last axis of the result."""

from __future__ import annotations

import operator
import warnings
from typing import Any

import numpy as np

from ...array import Array
from ...creation import empty
from ...dtypes import FLOAT64, INT64
from ...plan.shapes import Shape
from ...reproducibility import reproducible
from .. import covariance, distributions
from ..arguments import (
    check_option,
    read_array,
    read_floats,
    read_size,
    refuse_if,
    repeatable,
    result_shape,
)
from ..distributions import Distribution
from ..domains import COUNT, NOT_NEGATIVE, PROBABILITY, check
from .base import Sampler, Size

_MOST_ITEMS = {"marginals": 10**9, "count": 2**53}


class Multivariate(Sampler):
    def dirichlet(self, alpha: Any, size: Size = None) -> Array:
        """Vectors of floats that add up to 1, with means in proportion to `alpha`."""
        name = "dirichlet"
        alpha = read_floats(name, "alpha", alpha, self.device)
        if alpha.ndim != 1:
            kind = ValueError if alpha.ndim else TypeError
            raise kind(f"{name}: alpha must be a vector; got shape {alpha.shape}")
        shape = (*result_shape(name, size, None, ()), len(alpha))
        alpha = alpha + 0  # NumPy takes -0 here
        check(name, "alpha", alpha, NOT_NEGATIVE)
        # Gamma variates of small shapes may all underflow, so their logarithms are drawn.
        alpha = alpha.to_device(self.device)
        scale = np.minimum(alpha.max(initial=FLOAT64.smallest_normal), 1)
        logs: Any = self._draw(distributions.SCALED_LOG_GAMMA, FLOAT64, shape, None, [alpha, scale])
        top = logs.max(-1, keepdims=True, initial=-FLOAT64.largest)
        shares = np.exp((logs - top) / scale)
        result: Array = shares / np.maximum(shares.sum(-1, keepdims=True), 1)
        return result

    def multinomial(self, n: Any, pvals: Any, size: Size = None) -> Array:
        """How often each outcome comes up in `n` trials. The last has the probability left over."""
        name = "multinomial"
        trials, p = self._count(name, "n", n), read_floats(name, "pvals", pvals, self.device)
        if not p.ndim or not p.shape[-1]:
            raise ValueError(f"{name}: pvals must have a last axis, not empty; got shape {p.shape}")
        shape = result_shape(name, size, None, [trials, p[..., 0]])
        check(name, "pvals", p, PROBABILITY)
        others = p[..., :-1].sum(-1)
        refuse_if(
            others > 1 + 1e-12, f"{name}: in float64, pvals[..., :-1] must add up to at most 1"
        )
        p = p.copy()
        p[..., -1] = np.maximum(1 - others, 0)
        return self._divided(distributions.BINOMIAL_OF_ODDS, trials, p, shape)

    def multivariate_hypergeometric(
        self, colors: Any, nsample: int, size: Size = None, method: str = "marginals"
    ) -> Array:
        """The items of each colour among `nsample` that are taken without replacement.

        Both of NumPy's methods give the same. With "count" there may be 10**9 items or more.
        """
        name = "multivariate_hypergeometric"
        check_option(name, "method", method, list(_MOST_ITEMS))
        try:
            sample = operator.index(nsample)
            items: Any = read_array(name, "colors", colors, self.device)
        except TypeError as error:
            raise ValueError(f"{name}: colors and nsample must be integers: {error}") from None
        if items.ndim != 1 or (items.size and items.dtype.kind not in "iu"):
            raise ValueError(
                f"{name}: colors must be a vector of integers; "
                f"got {items.dtype} of shape {items.shape}"
            )
        shape = result_shape(name, size, None, ())
        check(name, "colors", items, COUNT)
        items = items.astype(np.float64)
        _check_sample(name, sample, items.sum(), method)
        if not items.size:
            return empty((*shape, 0), np.int64, device=self.device)
        return self._divided(distributions.HYPERGEOMETRIC, sample, items, shape)

    def _divided(self, split: Distribution, total: Any, weights: Any, shape: Shape) -> Array:
        """Divide `total` among `weights`, down a binary tree with one draw for each level.

        `split(count, left weight, right weight)` gives the left share. An odd last node is carried.
        """
        levels = [weights.to_device(self.device)]
        while (width := levels[-1].shape[-1]) > 1:
            sums = levels[-1][..., ::2].copy()
            sums[..., : width // 2] += levels[-1][..., 1::2]
            levels.append(sums)
        counts: Any = empty((*shape, 1), np.int64, device=self.device)
        counts[..., 0] = total.to_device(self.device) if isinstance(total, Array) else total
        for level in levels[-2::-1]:
            pairs = level.shape[-1] // 2
            shares: Any = empty((*shape, level.shape[-1]), np.int64, device=self.device)
            whole, left = counts[..., :pairs], shares[..., : 2 * pairs : 2]
            given = [whole, level[..., : 2 * pairs : 2], level[..., 1::2]]
            self._draw(split, INT64, left.shape, left, given)
            np.subtract(whole, left, out=shares[..., 1::2])
            if level.shape[-1] % 2:
                shares[..., -1:] = counts[..., -1:]
            counts = shares
        result: Array = counts
        return result

    def multivariate_normal(
        self,
        mean: Any,
        cov: Any,
        size: Size = None,
        check_valid: str = "warn",
        tol: float = 1e-8,
        *,
        method: str = "svd",
    ) -> Array:
        """Normal vectors of that mean and covariance matrix, which may be singular.

        Args:
            check_valid: "warn", "raise" or "ignore", if `cov` is not symmetric and positive
                semidefinite within `tol`.
            method: As in NumPy, "eigh" and "cholesky" read the lower triangle, and "cholesky"
                refuses a singular matrix. All three factor it in the same way.
        """
        name = "multivariate_normal"
        check_option(name, "method", method, ("svd", "eigh", "cholesky"))
        check_option(name, "check_valid", check_valid, ("warn", "raise", "ignore"))
        mean = read_floats(name, "mean", mean, self.device)
        cov = read_floats(name, "cov", cov, self.device)
        if mean.ndim != 1 or cov.shape != (len(mean),) * 2:
            raise ValueError(
                f"{name}: mean must be a vector, and cov a square matrix of its length; "
                f"got shapes {mean.shape} and {cov.shape}"
            )
        shape = (*(() if size is None else read_size(name, size)), len(mean))
        if method != "svd":
            cov = np.tril(cov) + np.tril(cov, -1).T
        is_strict = method == "cholesky"
        noise = 0 if is_strict else 4 * len(cov) * FLOAT64.epsilon
        rows, error = covariance.closest_factor(cov, noise=noise)
        if is_strict:
            _check_definite(name, cov, rows, error)
        elif check_valid != "ignore":
            _check_semidefinite(name, cov, error, tol, check_valid)
        normals = self._draw(distributions.STANDARD_NORMAL, FLOAT64, shape, None)
        with reproducible():
            result: Array = normals @ rows + mean
        return result


@repeatable
def _check_sample(name: str, sample: int, items: Array, method: str) -> None:
    if (total := int(items)) >= (limit := _MOST_ITEMS[method]):
        raise ValueError(f"{name}: {method!r} takes fewer than {limit} items; got {total}")
    if not 0 <= sample <= total:
        raise ValueError(f"{name}: nsample must be from 0 to sum(colors), {total}; got {sample}")


@repeatable
def _check_definite(name: str, cov: Any, rows: Any, error: Any) -> None:
    if not (rows.any(axis=1).all() and covariance.is_within(error, cov, covariance.TOLERANCE)):
        raise np.linalg.LinAlgError(f"{name}: cov is not positive definite")


@repeatable
def _check_semidefinite(name: str, cov: Any, error: Any, tol: float, action: str) -> None:
    if covariance.is_within(error, cov, tol):
        return
    if not np.isfinite(cov).all():
        raise np.linalg.LinAlgError(f"{name}: cov must be finite")
    message = f"{name}: cov is not symmetric positive-semidefinite"
    if action == "raise":
        raise ValueError(message)
    warnings.warn(message, RuntimeWarning, stacklevel=4)
