"""Our functions as stand-ins for those of `scipy.special`, which promote in their own way."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any

from ..dtypes import BFLOAT16, WEAK_DEFAULTS, as_dtype
from ..typetable import Function, Types
from .ufunc import Ufunc

SCIPY_NAMES = {
    "erf": "erf",
    "erfc": "erfc",
    "gamma": "tgamma",
    "gammaln": "lgamma",
    "expit": "sigmoid",
}


class SciPyTwin(Ufunc):
    """A unary function of ours with the result dtypes of `theirs`. bfloat16 stays as it is."""

    def __init__(self, function: Function, theirs: Any) -> None:
        def promote(types: Types) -> Types:
            dtype = WEAK_DEFAULTS.get(types[0], types[0])
            if dtype is BFLOAT16 or dtype.kind == "c":
                return (dtype,)
            return (as_dtype(theirs.resolve_dtypes((dtype.numpy, None))[0]),)

        super().__init__(dataclasses.replace(function, promote=promote))

    def _inline(self, recorder: Any, terms: Sequence[Any], keywords: dict[str, Any]) -> Any:
        """The call as a step of a traced function, which must promote as this one does."""
        options = self._read_options(keywords)
        return recorder.call(self._function, terms, options.fixed, options.casting)
