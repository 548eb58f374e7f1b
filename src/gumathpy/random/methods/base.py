"""What every family of methods is written on."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from ...array import Array
from ...dtypes import FLOAT64, FLOATS, DType
from ...plan.shapes import Shape
from ..arguments import (
    Parameter,
    read_count,
    read_float,
    read_out,
    result_shape,
    result_type,
)
from ..distributions import Distribution
from ..domains import COUNT, Domain, check

Size = int | Sequence[int] | None


class Sampler(ABC):
    """A source of draws on one device."""

    @property
    @abstractmethod
    def device(self) -> str: ...

    @abstractmethod
    def _draw(
        self,
        distribution: Distribution,
        dtype: DType,
        shape: Shape,
        out: Any,
        parameters: Sequence[Parameter] = (),
        scalar_type: DType = FLOAT64,
    ) -> Array: ...

    def _floats(
        self, name: str, size: Size, dtype: Any, out: Any, parameters: Sequence[Parameter] = ()
    ) -> tuple[DType, Shape]:
        target = read_out(name, out, self.device)
        result = result_type(name, dtype, target, FLOAT64, FLOATS)
        return result, result_shape(name, size, target, parameters)

    def _parameters(self, name: str, **given: tuple[Any, Domain | None]) -> list[Parameter]:
        """Each real number or array, once it is found to be in its domain."""
        parameters: list[Parameter] = []
        for label, (value, domain) in given.items():
            parameters.append(x := read_float(name, label, value, self.device))
            if domain:
                check(name, label, x, domain)
        return parameters

    def _count(self, name: str, label: str, value: Any, domain: Domain = COUNT) -> int | Array:
        """An integer or an array of them, once it is found to be in `domain`."""
        count = read_count(name, label, value, self.device)
        check(name, label, count, domain)
        return count
