"""The distributions, as traced functions from random words to values.

These define the streams: a change to any bit of a result breaks every stored seed.
"""

from .base import Distribution
from .basic import BERNOULLI, EXPONENTIAL, INTEGERS, NORMAL, RANDOM, STANDARD_NORMAL, UNIFORM, WORDS
from .circular import VON_MISES
from .discrete import BINOMIAL, BINOMIAL_OF_ODDS, HYPERGEOMETRIC, MOST_POISSON_MEAN, POISSON
from .gamma import (
    BETA,
    CHISQUARE,
    GAMMA,
    NEGATIVE_BINOMIAL,
    NONCENTRAL_CHISQUARE,
    NONCENTRAL_F,
    SCALED_LOG_GAMMA,
    F,
)
from .series import GEOMETRIC, LOGSERIES, ZIPF
from .transforms import (
    CAUCHY,
    GUMBEL,
    LAPLACE,
    LOGISTIC,
    LOGNORMAL,
    PARETO,
    POWER,
    RAYLEIGH,
    STUDENT,
    TRIANGULAR,
    WALD,
    WEIBULL,
)

__all__ = [
    "BERNOULLI",
    "BETA",
    "BINOMIAL",
    "BINOMIAL_OF_ODDS",
    "CAUCHY",
    "CHISQUARE",
    "EXPONENTIAL",
    "GAMMA",
    "GEOMETRIC",
    "GUMBEL",
    "HYPERGEOMETRIC",
    "INTEGERS",
    "LAPLACE",
    "LOGISTIC",
    "LOGNORMAL",
    "LOGSERIES",
    "MOST_POISSON_MEAN",
    "NEGATIVE_BINOMIAL",
    "NONCENTRAL_CHISQUARE",
    "NONCENTRAL_F",
    "NORMAL",
    "PARETO",
    "POISSON",
    "POWER",
    "RANDOM",
    "RAYLEIGH",
    "SCALED_LOG_GAMMA",
    "STANDARD_NORMAL",
    "STUDENT",
    "TRIANGULAR",
    "UNIFORM",
    "VON_MISES",
    "WALD",
    "WEIBULL",
    "WORDS",
    "ZIPF",
    "Distribution",
    "F",
]
