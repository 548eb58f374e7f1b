"""The distributions of counts. Each gives int64, and beyond NumPy's arguments takes `out=`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...array import Array, asarray
from ...dtypes import INT64
from ...plan.shapes import Shape
from .. import distributions
from ..arguments import Parameter, read_out, refuse_if, result_shape, result_type
from ..distributions import MOST_POISSON_MEAN, Distribution
from ..domains import (
    ABOVE_ONE,
    POISSON_MEAN,
    POPULATION,
    POSITIVE_NUMBER,
    POSSIBLE,
    PROBABILITY,
    UNCERTAIN,
)
from .base import Sampler, Size


class Discrete(Sampler):
    def binomial(self, n: Any, p: Any, size: Size = None, *, out: Any = None) -> Array:
        """The successes in `n` trials, each of probability `p`."""
        trials = self._count("binomial", "n", n)
        if isinstance(trials, int) and float(trials) != trials:
            trials = asarray(trials)  # a number would reach the kernel as a float64
        given = [trials, *self._parameters("binomial", p=(p, PROBABILITY))]
        return self._counts("binomial", distributions.BINOMIAL, given, size, out)

    def poisson(self, lam: Any = 1.0, size: Size = None, *, out: Any = None) -> Array:
        """The numbers of independent events, where `lam` are expected."""
        given = self._parameters("poisson", lam=(lam, POISSON_MEAN))
        return self._counts("poisson", distributions.POISSON, given, size, out)

    def geometric(self, p: Any, size: Size = None, *, out: Any = None) -> Array:
        """The trials up to and including the first success, or else the largest int64."""
        given = self._parameters("geometric", p=(p, POSSIBLE))
        return self._counts("geometric", distributions.GEOMETRIC, given, size, out)

    def negative_binomial(self, n: Any, p: Any, size: Size = None, *, out: Any = None) -> Array:
        """The failures before success number `n`, which need not be whole."""
        name = "negative_binomial"
        given = self._parameters(name, n=(n, POSITIVE_NUMBER), p=(p, POSSIBLE))
        shape = self._shape_of_counts(name, size, out, given)
        n, p = (x.astype(np.float64, copy=False) if isinstance(x, Array) else x for x in given)
        wrong = (1 - p) * (n + 10 * n**0.5) > p * MOST_POISSON_MEAN
        refuse_if(wrong, f"{name}: n is too large or p too small for the counts to fit int64")
        return self._draw(distributions.NEGATIVE_BINOMIAL, INT64, shape, out, given)

    def hypergeometric(
        self, ngood: Any, nbad: Any, nsample: Any, size: Size = None, *, out: Any = None
    ) -> Array:
        """The good items among `nsample` that are taken without replacement."""
        name = "hypergeometric"
        good = self._count(name, "ngood", ngood, POPULATION)
        bad = self._count(name, "nbad", nbad, POPULATION)
        sample = self._count(name, "nsample", nsample)
        shape = self._shape_of_counts(name, size, out, [good, bad, sample])
        refuse_if(sample > good + bad, f"{name}: nsample must be at most ngood + nbad")
        return self._draw(distributions.HYPERGEOMETRIC, INT64, shape, out, [sample, good, bad])

    def logseries(self, p: Any, size: Size = None, *, out: Any = None) -> Array:
        """Counts k >= 1, with probabilities in proportion to p**k / k."""
        given = self._parameters("logseries", p=(p, UNCERTAIN))
        return self._counts("logseries", distributions.LOGSERIES, given, size, out)

    def zipf(self, a: Any, size: Size = None, *, out: Any = None) -> Array:
        """Counts from 1 to the largest int64, with probabilities in proportion to k**-a."""
        given = self._parameters("zipf", a=(a, ABOVE_ONE))
        return self._counts("zipf", distributions.ZIPF, given, size, out)

    def _counts(
        self, name: str, distribution: Distribution, given: list[Parameter], size: Size, out: Any
    ) -> Array:
        shape = self._shape_of_counts(name, size, out, given)
        return self._draw(distribution, INT64, shape, out, given)

    def _shape_of_counts(
        self, name: str, size: Size, out: Any, parameters: Sequence[Parameter]
    ) -> Shape:
        target = read_out(name, out, self.device)
        result_type(name, None, target, INT64, [INT64])
        return result_shape(name, size, target, parameters)
