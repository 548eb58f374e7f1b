"""The values that a parameter may take. A number is checked on the host, with no wait for a GPU.

As in NumPy, a NaN passes where the result is a float, and gives NaN.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..array import Array
from .arguments import repeatable
from .distributions import MOST_POISSON_MEAN


@dataclass(frozen=True)
class Domain:
    wanted: str
    """What the error says that the parameter must be."""
    excludes: Callable[[Any], Any]
    """Takes a NumPy scalar or an array."""


REAL = None
POSITIVE = Domain("above 0", lambda x: x <= 0)
NOT_NEGATIVE = Domain("at least 0", lambda x: np.signbit(x) & (x <= 0))
POSITIVE_NUMBER = Domain("above 0", lambda x: ~(x > 0))
ABOVE_ONE = Domain("above 1", lambda x: ~(x > 1))
PROBABILITY = Domain("from 0 to 1", lambda x: ~((x >= 0) & (x <= 1)))
POSSIBLE = Domain("above 0 and at most 1", lambda x: ~((x > 0) & (x <= 1)))
UNCERTAIN = Domain("at least 0 and below 1", lambda x: ~((x >= 0) & (x < 1)))
POISSON_MEAN = Domain(
    f"from 0 to {MOST_POISSON_MEAN}",
    lambda x: ~((x >= 0) & (x <= np.float64(MOST_POISSON_MEAN))),
)
COUNT = Domain("from 0 to 2**63 - 1", lambda x: (x < 0) | (x > 2**63 - 1))
POPULATION = Domain("at least 0 and below 10**9", lambda x: (x < 0) | (x >= 10**9))


@repeatable
def check(name: str, label: str, x: Any, domain: Domain) -> None:
    """Refuse a number outside `domain`, or an array that holds one."""
    is_array = isinstance(x, Array)
    wrong = domain.excludes(np.float64(x) if type(x) is float else x)
    if wrong.any() if is_array else wrong:
        found = x[wrong][0].item() if is_array else x
        raise ValueError(f"{name}: {label} must be {domain.wanted}; got {found}")
