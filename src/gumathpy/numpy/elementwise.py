"""NumPy's elementwise functions that are not ufuncs."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..array import Array
from ..array.conversion import wrapped
from ..array.registry import implements
from ..array.rounding import clipped
from ..forks import fork_lock
from ..interop.overrides import is_pandas, without_labels
from ..plan.cache import plans
from ..ufuncs.registry import built_in

_ABSENT: Any = object()


@implements(np.where)
def where(condition: Any, x: Any = _ABSENT, y: Any = _ABSENT, /) -> Any:
    if x is _ABSENT:
        return np.nonzero(condition)
    if y is _ABSENT:
        raise ValueError("np.where takes both choices or neither")
    if type(condition) is type(x) is type(y) is Array and (
        call := plans.get((built_in["where"], condition._form, x._form, y._form))
    ):
        return call.run(condition, x, y)
    return built_in["where"](*map(without_labels, (condition, x, y)))


@implements(np.clip)
def clip(
    a: Any,
    a_min: Any = None,
    a_max: Any = None,
    out: Any = None,
    *,
    min: Any = None,
    max: Any = None,
    **keywords: Any,
) -> Any:
    if (a_min is not None or a_max is not None) and (min is not None or max is not None):
        raise ValueError("np.clip takes a_min and a_max, or min and max, not both")
    low, high = (min, max) if a_min is None and a_max is None else (a_min, a_max)
    return clipped(a if is_pandas(a) else wrapped(Array, a), low, high, out=out, **keywords)


@implements(np.i0)
def i0(x: Any) -> Any:
    with fork_lock:
        from .. import special

    return special.i0(x)
