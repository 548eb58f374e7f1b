"""The other distributions of floats. Beyond NumPy's arguments, each takes `dtype=` and `out=`."""

from __future__ import annotations

from typing import Any

from ...array import Array
from .. import distributions
from ..arguments import Parameter, refuse_if
from ..distributions import Distribution
from ..domains import NOT_NEGATIVE, POSITIVE, REAL
from .base import Sampler, Size


class Continuous(Sampler):
    def standard_cauchy(self, size: Size = None, *, dtype: Any = None, out: Any = None) -> Array:
        """Cauchy floats of median 0, with quartiles at -1 and 1."""
        return self._reals("standard_cauchy", distributions.CAUCHY, [], size, dtype, out)

    def gumbel(
        self,
        loc: Any = 0.0,
        scale: Any = 1.0,
        size: Size = None,
        *,
        dtype: Any = None,
        out: Any = None,
    ) -> Array:
        """Floats of the extreme value distribution of maxima, with mode `loc`."""
        given = self._parameters("gumbel", loc=(loc, REAL), scale=(scale, NOT_NEGATIVE))
        return self._reals("gumbel", distributions.GUMBEL, given, size, dtype, out)

    def laplace(
        self,
        loc: Any = 0.0,
        scale: Any = 1.0,
        size: Size = None,
        *,
        dtype: Any = None,
        out: Any = None,
    ) -> Array:
        """Floats at an exponential distance, of mean `scale`, to either side of `loc`."""
        given = self._parameters("laplace", loc=(loc, REAL), scale=(scale, NOT_NEGATIVE))
        return self._reals("laplace", distributions.LAPLACE, given, size, dtype, out)

    def logistic(
        self,
        loc: Any = 0.0,
        scale: Any = 1.0,
        size: Size = None,
        *,
        dtype: Any = None,
        out: Any = None,
    ) -> Array:
        """Floats whose distribution function is the sigmoid of (x - loc) / scale."""
        given = self._parameters("logistic", loc=(loc, REAL), scale=(scale, NOT_NEGATIVE))
        return self._reals("logistic", distributions.LOGISTIC, given, size, dtype, out)

    def lognormal(
        self,
        mean: Any = 0.0,
        sigma: Any = 1.0,
        size: Size = None,
        *,
        dtype: Any = None,
        out: Any = None,
    ) -> Array:
        """Floats whose logarithms are normal, of that mean and standard deviation."""
        given = self._parameters("lognormal", mean=(mean, REAL), sigma=(sigma, NOT_NEGATIVE))
        return self._reals("lognormal", distributions.LOGNORMAL, given, size, dtype, out)

    def pareto(self, a: Any, size: Size = None, *, dtype: Any = None, out: Any = None) -> Array:
        """Lomax floats, which exceed x with probability (1 + x)**-a."""
        given = self._parameters("pareto", a=(a, POSITIVE))
        return self._reals("pareto", distributions.PARETO, given, size, dtype, out)

    def power(self, a: Any, size: Size = None, *, dtype: Any = None, out: Any = None) -> Array:
        """Floats in [0, 1] that are below x with probability x**a."""
        given = self._parameters("power", a=(a, POSITIVE))
        return self._reals("power", distributions.POWER, given, size, dtype, out)

    def rayleigh(
        self, scale: Any = 1.0, size: Size = None, *, dtype: Any = None, out: Any = None
    ) -> Array:
        """The lengths of pairs of normal floats of standard deviation `scale`."""
        given = self._parameters("rayleigh", scale=(scale, NOT_NEGATIVE))
        return self._reals("rayleigh", distributions.RAYLEIGH, given, size, dtype, out)

    def weibull(self, a: Any, size: Size = None, *, dtype: Any = None, out: Any = None) -> Array:
        """Floats that exceed x with probability exp(-x**a)."""
        given = self._parameters("weibull", a=(a, NOT_NEGATIVE))
        return self._reals("weibull", distributions.WEIBULL, given, size, dtype, out)

    def triangular(
        self,
        left: Any,
        mode: Any,
        right: Any,
        size: Size = None,
        *,
        dtype: Any = None,
        out: Any = None,
    ) -> Array:
        """Floats whose density rises in a line from `left` to `mode`, and falls to `right`."""
        name = "triangular"
        given = self._parameters(name, left=(left, REAL), mode=(mode, REAL), right=(right, REAL))
        result, shape = self._floats(name, size, dtype, out, given)
        left, mode, right = given
        wrong = (left > mode) | (mode > right) | (left == right)
        refuse_if(wrong, f"{name} needs left <= mode <= right, and left < right")
        return self._draw(distributions.TRIANGULAR, result, shape, out, given, result.working)

    def standard_t(
        self, df: Any, size: Size = None, *, dtype: Any = None, out: Any = None
    ) -> Array:
        """Floats of Student's t distribution with `df` degrees of freedom."""
        given = self._parameters("standard_t", df=(df, POSITIVE))
        return self._reals("standard_t", distributions.STUDENT, given, size, dtype, out)

    def wald(
        self, mean: Any, scale: Any, size: Size = None, *, dtype: Any = None, out: Any = None
    ) -> Array:
        """Inverse Gaussian floats, of variance mean**3 / scale."""
        given = self._parameters("wald", mean=(mean, POSITIVE), scale=(scale, POSITIVE))
        return self._reals("wald", distributions.WALD, given, size, dtype, out)

    def vonmises(
        self, mu: Any, kappa: Any, size: Size = None, *, dtype: Any = None, out: Any = None
    ) -> Array:
        """Angles in [-pi, pi], with a density in proportion to exp(kappa cos(x - mu))."""
        given = self._parameters("vonmises", mu=(mu, REAL), kappa=(kappa, NOT_NEGATIVE))
        return self._reals("vonmises", distributions.VON_MISES, given, size, dtype, out)

    def gamma(
        self, shape: Any, scale: Any = 1.0, size: Size = None, *, dtype: Any = None, out: Any = None
    ) -> Array:
        """Floats with a density in proportion to x**(shape - 1) exp(-x / scale)."""
        given = self._parameters("gamma", shape=(shape, NOT_NEGATIVE), scale=(scale, NOT_NEGATIVE))
        return self._reals("gamma", distributions.GAMMA, given, size, dtype, out)

    def standard_gamma(
        self, shape: Any, size: Size = None, dtype: Any = None, out: Any = None
    ) -> Array:
        """`gamma` with a scale of 1."""
        given = self._parameters("standard_gamma", shape=(shape, NOT_NEGATIVE))
        return self._reals("standard_gamma", distributions.GAMMA, [*given, 1.0], size, dtype, out)

    def beta(
        self, a: Any, b: Any, size: Size = None, *, dtype: Any = None, out: Any = None
    ) -> Array:
        """Floats in [0, 1], with a density in proportion to x**(a - 1) (1 - x)**(b - 1)."""
        given = self._parameters("beta", a=(a, POSITIVE), b=(b, POSITIVE))
        return self._reals("beta", distributions.BETA, given, size, dtype, out)

    def chisquare(self, df: Any, size: Size = None, *, dtype: Any = None, out: Any = None) -> Array:
        """Chi-square floats with `df` degrees of freedom, which need not be whole."""
        given = self._parameters("chisquare", df=(df, POSITIVE))
        return self._reals("chisquare", distributions.CHISQUARE, given, size, dtype, out)

    def f(
        self, dfnum: Any, dfden: Any, size: Size = None, *, dtype: Any = None, out: Any = None
    ) -> Array:
        """Ratios of two chi-square floats, each divided by its degrees of freedom."""
        given = self._parameters("f", dfnum=(dfnum, POSITIVE), dfden=(dfden, POSITIVE))
        return self._reals("f", distributions.F, given, size, dtype, out)

    def noncentral_chisquare(
        self, df: Any, nonc: Any, size: Size = None, *, dtype: Any = None, out: Any = None
    ) -> Array:
        """Sums of `df` squared normal floats, whose means' squares add up to `nonc`."""
        given = self._parameters(
            "noncentral_chisquare", df=(df, POSITIVE), nonc=(nonc, NOT_NEGATIVE)
        )
        return self._reals(
            "noncentral_chisquare", distributions.NONCENTRAL_CHISQUARE, given, size, dtype, out
        )

    def noncentral_f(
        self,
        dfnum: Any,
        dfden: Any,
        nonc: Any,
        size: Size = None,
        *,
        dtype: Any = None,
        out: Any = None,
    ) -> Array:
        """`f`, with a noncentral chi-square as the numerator."""
        given = self._parameters(
            "noncentral_f",
            dfnum=(dfnum, POSITIVE),
            dfden=(dfden, POSITIVE),
            nonc=(nonc, NOT_NEGATIVE),
        )
        return self._reals("noncentral_f", distributions.NONCENTRAL_F, given, size, dtype, out)

    def _reals(
        self,
        name: str,
        distribution: Distribution,
        given: list[Parameter],
        size: Size,
        dtype: Any,
        out: Any,
    ) -> Array:
        result, shape = self._floats(name, size, dtype, out, given)
        return self._draw(distribution, result, shape, out, given, result.working)
