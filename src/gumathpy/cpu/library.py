"""NumPy, as the CPU's `Library`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..dtypes import DType
from ..plan.form import Form


class NumPyLibrary:
    partitions = True

    def reads(self, form: Form) -> bool:
        return True

    def comparison_type(self, dtype: DType) -> DType:
        return dtype.working

    @np.errstate(all="ignore")
    def call(
        self, function: Callable[..., Any], arguments: Sequence[Any], keywords: dict[str, Any]
    ) -> Any:
        return function(*arguments, **keywords)
