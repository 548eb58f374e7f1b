"""What a distribution is."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Protocol

from ...dtypes import DType
from ...expr import Value
from ..philox import Words


class Draw(Protocol):
    def __call__(self, retry: Value | None = None) -> Words:
        """One word for each of the values that are made together."""


class Distribution(NamedTuple):
    """A distribution."""

    body: Callable[..., tuple[Value, ...]]
    """Takes a `Draw`, the result's type and the parameters, and gives a value for each word."""
    together: int = 1
    """How many neighbouring values are made from each other's words."""
    word: DType | None = None
    """By default, as wide as the float that the result is computed in."""

    def word_for(self, dtype: DType) -> DType:
        return self.word or dtype.working.unsigned
