"""The values that a parameter may take. A number is checked on the host, with no wait for a GPU.

As in NumPy, a NaN passes where the result is a float, and gives NaN.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .distributions import MOST_POISSON_MEAN


class Domain(NamedTuple):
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


def check(name: str, label: str, x: Any, domain: Domain | None) -> None:
    """Refuse a number outside `domain`, or an array that holds one."""
    if domain is None:
        return
    if type(x) is float:
        if domain.excludes(np.float64(x)):
            raise ValueError(f"{name}: {label} must be {domain.wanted}; got {x}")
    elif any_of(wrong := domain.excludes(x)):
        found = x if type(x) is int else x[wrong][0].item()
        raise ValueError(f"{name}: {label} must be {domain.wanted}; got {found}")


def any_of(flags: Any) -> bool:
    """`flags.any()`, which may also be one Python bool."""
    return flags if type(flags) is bool else bool(flags.any())
