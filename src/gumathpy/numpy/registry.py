"""Which routine stands for which of NumPy's functions."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from ..array import Array
from .handover import Function, on_cpu_only
from .operands import deliver

Register = Callable[[Function], Function]

ROUTINES: dict[Function, Function] = {}
MAKERS: dict[Function, Function] = {}
"""Those that are reached by `like=`. They take its device as `device=`."""

_signature = cache(inspect.signature)


def _register(table: dict[Function, Function], *theirs: Function) -> Register:
    def register(ours: Function) -> Function:
        table.update(dict.fromkeys(theirs, ours))
        return ours

    return register


routine = partial(_register, ROUTINES)
maker = partial(_register, MAKERS)


def route(carry: Function, *functions: Function, operands: int = 1) -> None:
    """Register `functions` as `carry(function, arrays, **settings)`.

    The arrays are the first `operands` arguments. The others go by name, unless they are defaults,
    because CuPy orders them differently and lacks some.
    """
    for function in functions:
        ROUTINES[function] = partial(_routed, carry, function, operands)


def _routed(carry: Function, function: Function, count: int, /, *given: Any, **named: Any) -> Any:
    signature = _signature(function)
    settings = signature.bind(*given, **named).arguments
    arrays = [settings.pop(name) for name in list(signature.parameters)[:count]]
    out = settings.pop("out", None)
    for name, value in list(settings.items()):
        default = signature.parameters[name].default
        if type(value) is type(default) and value == default:
            del settings[name]
    return deliver(function.__name__, carry(function, arrays, **settings), out)


def run(array: Array, function: Function, arguments: Any, keywords: dict[str, Any]) -> Any:
    """Make the call that NumPy gave to `array`."""
    if ours := ROUTINES.get(function):
        return ours(*arguments, **keywords)
    if ours := MAKERS.get(function):
        return ours(*arguments, **keywords | {"device": keywords.get("device") or array.device})
    return on_cpu_only(function, arguments, keywords, array)
