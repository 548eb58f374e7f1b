"""`__array_ufunc__` and `__array_function__`: NumPy's calls, routed to our kernels."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import lru_cache
from typing import Any

import numpy as np

from ..dtypes import UnsupportedDType
from ..interop.operands import Wrapper, is_cupy, is_foreign
from ..interop.overrides import beside_pandas, check_unmasked, operands_in
from ..plan.cache import plans
from ..reproducibility import check_may_hand_over
from ..ufuncs.methods import ABSENT, INPUT_NAMES
from ..ufuncs.registry import twin_of, twins
from . import warming
from .conversion import wrapped
from .registry import routine_for, run_routine, takes_like


class NumPyProtocols(Wrapper):
    __slots__ = ()

    __array_priority__ = 200  # above CuPy's 100, so that its operators leave us our turn

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        warming.count_call()
        ours = twins.get(ufunc)
        if ours and not keywords and method == "__call__":  # as `_call` would, a third sooner
            if len(inputs) == 1:
                if call := plans.get((ours._key, self._form)):
                    return call.run(self)
            elif len(inputs) == 2:
                x, y = inputs
                if type(x) is type(y) and (call := plans.get((ours._key, x._form, y._form))):
                    return call.run(x, y)
        if ours is None and not any(
            map(_is_complex, inputs)
        ):  # SciPy's twins have real signatures only
            ours = twin_of(ufunc)
        if ours is not None and method == "__call__":
            return ours._call(inputs, keywords)
        for name in INPUT_NAMES:  # NumPy passes an input that came by keyword in both ways
            keywords.pop(name, None)
        if any(map(is_foreign, operands_in(inputs, keywords))):
            return beside_pandas(ours or ufunc, method, inputs, keywords)
        if ours is not None:
            return getattr(ours, method)(*inputs, **keywords)
        return self._run_on_host(ufunc, method, inputs, keywords)

    def __array_function__(
        self,
        function: Callable[..., Any],
        types: Collection[type],
        arguments: tuple[Any, ...],
        keywords: dict[str, Any],
    ) -> Any:
        if len(types) == 1 and not keywords and not takes_like(function):
            return run_routine(function, *arguments)
        if not all(map(_is_known, types)):
            return NotImplemented
        if keywords:
            keywords = {name: value for name, value in keywords.items() if value is not ABSENT}
        if len(types) > 1:
            check_unmasked(function.__name__, (self, *arguments, *keywords.values()))
        ours = routine_for(function)
        if takes_like(function) and keywords.get("device") is None:
            keywords["device"] = self._form.device
        return ours(*arguments, **keywords)

    def _run_on_host(
        self, ufunc: Any, method: str, inputs: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        """A ufunc that we lack runs as it is, on CPU arrays only."""
        check_unmasked(ufunc.__name__, operands_in(inputs, keywords))
        check_may_hand_over(ufunc.__name__)

        def unwrapped(x: Any) -> Any:
            if isinstance(x, tuple):
                return tuple(map(unwrapped, x))
            if is_cupy(x) or (isinstance(x, Wrapper) and x._form.device != "cpu"):
                raise TypeError(
                    f"gumathpy has no kernel for {ufunc.__name__}, so it cannot run on a GPU: "
                    'use to_device("cpu"), or unwrap() for the CuPy array'
                )
            return x._memory if isinstance(x, Wrapper) else x

        results = getattr(ufunc, method)(
            *unwrapped(inputs), **{key: unwrapped(value) for key, value in keywords.items()}
        )
        if results is None:
            return None
        results = results if isinstance(results, tuple) else (results,)
        targets = keywords.get("out") or (None,) * len(results)
        results = [
            _wrapped_if_numbers(type(self), y) if out is None else out
            for y, out in zip(results, targets)
        ]
        return results[0] if len(results) == 1 else tuple(results)


def _wrapped_if_numbers(cls: type[Wrapper], result: Any) -> Any:
    try:
        return wrapped(cls, result)
    except UnsupportedDType:  # such as the objects from `np.frompyfunc`
        return result


def _is_complex(x: Any) -> bool:
    if isinstance(x, Wrapper):
        return x._form.dtype.kind == "c"
    return not is_foreign(x) and bool(np.iscomplexobj(x))


@lru_cache(maxsize=64)
def _is_known(kind: type) -> bool:
    return issubclass(kind, Wrapper | np.ndarray) or kind.__module__ == "cupy"
