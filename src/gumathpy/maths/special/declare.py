"""Enters functions in the table of `gumathpy.special`."""

from __future__ import annotations

import dataclasses

from ...dtypes import FLOAT64, common_type
from ...typetable import TABLE, Function, Types

SPECIAL: dict[str, Function] = {}
"""The special functions by name. They are apart from `TABLE`, so users may take these names."""


def _promote(types: Types) -> Types:
    """Floats keep their common type. Integers and bools give float64, however narrow they are."""
    common = common_type(*types)
    return (common if common.kind in "fc" else FLOAT64,) * len(types)


def rename(name: str, built_in: str) -> None:
    """Enter the rows of a built-in function under SciPy's name for it."""
    SPECIAL[name] = dataclasses.replace(TABLE[built_in], name=name, aliases=(), promote=_promote)


rename("erf", "erf")
rename("erfc", "erfc")
rename("expit", "sigmoid")
rename("gamma", "tgamma")
rename("gammaln", "lgamma")
