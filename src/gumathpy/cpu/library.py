"""NumPy, as the CPU's `Library`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..dtypes import DType
from ..plan.form import Form
from .sorting import stable_argsort


class NumPyLibrary:
    def reads(self, form: Form) -> bool:
        return True

    def comparison_type(self, dtype: DType) -> DType:
        return dtype.working

    def call(
        self, function: Callable[..., Any], arguments: Sequence[Any], keywords: dict[str, Any]
    ) -> Any:
        if function is np.argsort and keywords.get("kind") == "stable":
            return stable_argsort(arguments[0], keywords["axis"])
        with np.errstate(all="ignore"):
            return function(*arguments, **keywords)
