"""The distributions, as traced functions from random words to values.

These define the streams: a change to any bit of a result breaks every stored seed.
"""

from .base import Distribution
from .basic import BERNOULLI, EXPONENTIAL, INTEGERS, NORMAL, RANDOM, STANDARD_NORMAL, UNIFORM, WORDS

__all__ = [
    "BERNOULLI",
    "EXPONENTIAL",
    "INTEGERS",
    "NORMAL",
    "RANDOM",
    "STANDARD_NORMAL",
    "UNIFORM",
    "WORDS",
    "Distribution",
]
