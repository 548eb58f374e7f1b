"""Which of our functions stands in for a ufunc of `scipy.special`, and with which dtypes."""

from __future__ import annotations

import dataclasses
import sys
from functools import partial
from typing import Any

from ..dtypes import as_dtype, common_type
from ..maths import special_functions
from ..scalars import WEAK_TYPES
from ..typetable import Function, Types

_RENAMED = {"psi": "digamma", "_riemann_zeta": "riemann_zeta", "_zeta": "hurwitz_zeta"}
"""Our names for SciPy's ufuncs, where they differ. `scipy.special.zeta` calls the last two."""

_PYTHON_TYPES = {weak: kind for kind, weak in WEAK_TYPES.items()}


def stand_in(ufunc: Any) -> Function | None:
    """Our function for one of SciPy's ufuncs, with SciPy's result dtypes. It takes no complex."""
    name = ufunc.__name__
    if getattr(sys.modules.get("scipy.special._ufuncs"), name, None) is not ufunc:
        return None
    function = special_functions().get(_RENAMED.get(name, name))
    return function and dataclasses.replace(function, promote=partial(_promote, ufunc))


def _promote(ufunc: Any, types: Types) -> Types:
    """The types of the loop that SciPy would run. bfloat16, which it lacks, stays as it is."""
    common = common_type(*types)
    if common.is_extension or common.kind == "c":
        return (common,) * len(types)
    given = [_PYTHON_TYPES.get(t) or (t.working if t.is_extension else t).numpy for t in types]
    return tuple(map(as_dtype, ufunc.resolve_dtypes((*given, None))[:-1]))
