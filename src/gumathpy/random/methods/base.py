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
    read_out,
    result_shape,
    result_type,
)
from ..distributions import Distribution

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
