"""The rule for random draws that have a location and a scale: the random words stay fixed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..graph.wrapper import new_form
from ..plan.form import IMMEDIATE, shared_form
from ..random import distributions
from ..random.filling import Filling
from .steps import Rule, Step, encoded, run, times, widened

_FIRST = 4
"""The parameters come after the key, the position and the index."""


def _lognormal(y: Any, mean: Any, sigma: Any) -> Sequence[Any]:
    z = np.log(y)
    value = np.exp(mean + sigma * z)
    return value, value * z


_SLOPES: dict[Any, Any] = {
    **dict.fromkeys(
        (distributions.NORMAL, distributions.GUMBEL, distributions.LAPLACE, distributions.LOGISTIC),
        lambda z, loc, scale: (None, z),
    ),
    **dict.fromkeys((distributions.EXPONENTIAL, distributions.RAYLEIGH), lambda z, scale: (z,)),
    distributions.UNIFORM: lambda u, low, high: (1 - u, u),
    distributions.LOGNORMAL: _lognormal,
}
"""From the standard draw and the parameters to the slope by each. None is 1."""


def rule(op: Any) -> Rule | None:
    is_known = isinstance(op, Filling) and op.origin in _SLOPES
    return Rule(_pull, before=_standard) if is_known else None


def _standard(step: Step, outputs: Sequence[Any]) -> Any:
    """The same draw, with a last parameter of 1 and any other 0."""
    types = [form.dtype for form in step.sources[_FIRST:]]
    values = [*[0] * (len(types) - 1), 1]
    raws = [encoded(x, t) for x, t in zip(values, types)]
    forms = (*step.sources[:_FIRST], *(shared_form(IMMEDIATE, t, (), ()) for t in types))
    target = step.targets[0]
    dense = new_form(target.device, target.dtype, target.shape)
    return run(step.op, [*step.saved[:_FIRST], *raws], forms, (dense,))[0]


def _pull(step: Step, g: Any) -> Sequence[Any]:
    parameters = map(step.operand, range(_FIRST, len(step.sources)))
    slopes = _SLOPES[step.op.origin](widened(step.extra), *parameters)
    return [*[None] * _FIRST, *(g if slope is None else times(g, slope) for slope in slopes)]
