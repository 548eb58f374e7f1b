"""The radices of a length, which decide the bits, and their passes, which do not."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations, count, pairwise

from ..plan.butterflies import LONGEST_PART

LARGEST_BUTTERFLY = 31
LARGEST_PRIME = 251
"""Up to here, the sums that define a transform are more accurate than a convolution."""
_RADIX_BITS = 4
_PART_BITS = 10
_WHOLE_BITS = 14


@lru_cache(maxsize=1024)
def radices(n: int) -> tuple[int, ...]:
    """Odd primes from the largest down, then powers of two up to 16. Empty for a larger prime.

    A long power of two is first cut into even parts, so that its passes can be of even lengths.
    The last radix has a butterfly, if only that of radix 1.
    """
    found: list[int] = []
    for odd in range(3, LARGEST_PRIME + 1, 2):
        while n % odd == 0:
            found.insert(0, odd)
            n //= odd
    if n & (n - 1):
        return ()
    bits = n.bit_length() - 1
    parts = _evenly(bits, _PART_BITS if bits > _WHOLE_BITS else _WHOLE_BITS)
    found += [1 << share for part in parts for share in _evenly(part, _RADIX_BITS)]
    return tuple(found) if min(found, default=LARGEST_PRIME) <= LARGEST_BUTTERFLY else (*found, 1)


def in_passes(factors: Sequence[int], least: int) -> list[Sequence[int]]:
    """`factors` in `least` runs or more: the fewest that every device holds, and the most even."""
    if len(factors) == 1:
        return [factors]
    for cuts in count(least - 1):
        choices = (
            [factors[a:b] for a, b in pairwise((0, *places, len(factors)))]
            for places in combinations(range(1, len(factors)), cuts)
        )
        best = min(choices, key=lambda runs: sum(map(math.prod, runs)))
        if max(map(math.prod, best)) <= LONGEST_PART:
            break
    return best


def _evenly(total: int, most: int) -> list[int]:
    """The fewest numbers up to `most` that add up to `total`, the larger first."""
    shares = -(-total // most)
    return [(total + shares - 1 - i) // shares for i in range(shares)]
