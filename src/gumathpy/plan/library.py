"""A device's array library, NumPy or CuPy, as the routines see it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from ..dtypes import DType
from .form import Form


class Library(Protocol):
    partitions: bool
    """Whether its `partition` and `argpartition` are NumPy's, and quicker than a sort."""

    def reads(self, form: Form) -> bool:
        """Whether any function may be given such an array as it lies. If not, it gets a copy."""

    def comparison_type(self, dtype: DType) -> DType:
        """The type in which values of `dtype` are compared exactly."""

    def call(
        self, function: Callable[..., Any], arguments: Sequence[Any], keywords: dict[str, Any]
    ) -> Any:
        """Do what NumPy's `function` does, to arguments that hold this device's `Memory`.

        What the library cannot do is a `TypeError` that names it.
        """
