"""NumPy's protocols for other libraries' arrays: `__array_ufunc__` and `__array_wrap__`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from .dask import on_dask
from .operands import Wrapper, is_cupy, is_foreign


def operands_in(inputs: Sequence[Any], keywords: dict[str, Any]) -> list[Any]:
    """The inputs, and the arrays among the keywords."""
    out = keywords.get("out")
    return [*inputs, *(out if isinstance(out, tuple) else ()), keywords.get("where")]


def defer(ufunc: Any, method: str, inputs: Sequence[Any], keywords: dict[str, Any]) -> Any:
    """Hand a call to the first foreign operand that takes it, subclasses before their bases."""
    foreign = {type(x): x for x in reversed(operands_in(inputs, keywords)) if is_foreign(x)}
    kinds = list(reversed(foreign))
    for kind in kinds:
        if kind.__array_ufunc__ is None:
            raise TypeError(
                f"{ufunc.__name__}: operand {kind.__name__!r} does not support ufuncs "
                "(__array_ufunc__=None)"
            )
    for kind in sorted(kinds, key=lambda base: sum(issubclass(other, base) for other in kinds)):
        result = NotImplemented
        if kinds == [getattr(sys.modules.get("dask.array"), "Array", None)]:
            result = on_dask(ufunc, method, inputs, keywords)
        if result is NotImplemented:
            if ufunc.signature:
                keywords = _for_whole_slices(ufunc, foreign[kind], keywords)
            shown = _Unnamed(ufunc) if is_pandas(foreign[kind]) and not ufunc._in_numpy else ufunc
            result = kind.__array_ufunc__(foreign[kind], shown, method, *inputs, **keywords)
        if result is not NotImplemented:
            return result
    names = ", ".join(kind.__name__ for kind in kinds)
    raise TypeError(f"{ufunc.__name__} is not supported for operands of type {names}")


def _for_whole_slices(ufunc: Any, x: Any, keywords: dict[str, Any]) -> dict[str, Any]:
    """The keywords for a gufunc of `x`, whose library may take any ufunc for elementwise."""
    if any(kind.__module__.startswith("awkward.") for kind in type(x).__mro__):
        raise TypeError(
            f"{ufunc.__name__} is {ufunc.signature}, and Awkward would run it on flattened lists: "
            "pass the array's to_numpy()"
        )
    if not is_pandas(x) or x.ndim < 2 or ufunc._in_numpy is np.matmul:
        return keywords
    # With no keyword, pandas would pass each block of columns by itself, transposed.
    return {"casting": "same_kind"} | keywords


class _Unnamed:
    """A ufunc that is not NumPy's. pandas runs its own operator for one called "add" or "pow"."""

    def __init__(self, ufunc: Any) -> None:
        self._ufunc = ufunc
        self.__name__ = f"gumathpy's {ufunc.__name__}"

    def __getattr__(self, name: str) -> Any:
        return getattr(self._ufunc, name)

    def __call__(self, *operands: Any, **keywords: Any) -> Any:
        return self._ufunc(*operands, **keywords)


def is_pandas(x: object) -> bool:
    return hasattr(type(x), "__pandas_priority__")


def beside_pandas(ufunc: Any, method: str, inputs: Sequence[Any], keywords: dict[str, Any]) -> Any:
    """Make a call that mixes our arrays with pandas' objects. Any other gives NotImplemented.

    pandas defers to us as we do to it, so one side must become NumPy arrays. Ours do if the result
    is to be pandas', which only the CPU allows. Otherwise pandas' objects are host operands.
    """
    operands = operands_in(inputs, keywords)
    foreign = list(filter(is_foreign, operands))
    ours = [x for x in operands if isinstance(x, Wrapper)]
    if not (ours and foreign and all(map(is_pandas, foreign))):
        return NotImplemented
    written = written_in(method, inputs, keywords)
    fills_pandas = any(map(is_pandas, written))
    on_cpu = all(x._form.device == "cpu" for x in ours) and not any(map(is_cupy, operands))
    if fills_pandas and not on_cpu:
        raise TypeError(
            f"{ufunc.__name__}: a GPU array never moves to the host unasked, so it cannot be "
            "written to a pandas object: call to_numpy()"
        )
    makes_pandas = method == "__call__" and not written and any(map(is_pandas, inputs))
    gives_pandas = on_cpu and (fills_pandas or makes_pandas)
    if "where" in keywords:  # pandas would hand its own mask back to itself for ever
        keywords = keywords | {"where": without_labels(keywords["where"])}
    replace = as_numpy if gives_pandas else without_labels
    return call_with(replace, getattr(ufunc, method), inputs, keywords)


def written_in(method: str, inputs: Sequence[Any], keywords: dict[str, Any]) -> Sequence[Any]:
    """The operands that a call writes to."""
    return inputs[:1] if method == "at" else operands_in(inputs, keywords)[len(inputs) : -1]


def call_with(
    replace: Callable[[Any], Any],
    function: Callable[..., Any],
    inputs: Sequence[Any],
    keywords: dict[str, Any],
) -> Any:
    """Call `function` with `replace(x)` for each argument, and each item of a tuple."""

    def mapped(x: Any) -> Any:
        return tuple(map(mapped, x)) if isinstance(x, tuple) else replace(x)

    return function(*map(mapped, inputs), **{key: mapped(x) for key, x in keywords.items()})


def without_labels(x: Any) -> Any:
    """A pandas object's values, and anything else as it is."""
    return np.asarray(x) if is_pandas(x) else x


def as_numpy(x: Any) -> Any:
    return np.asarray(x) if isinstance(x, Wrapper) else x


def meets_times(operands: Sequence[Any]) -> bool:
    """Whether an `Array` is beside dates or durations, whose arithmetic is NumPy's."""
    kinds = {x.dtype.kind for x in operands if isinstance(x, np.ndarray | np.generic)}
    return not kinds.isdisjoint("mM") and any(isinstance(x, Wrapper) for x in operands)


def is_masked(x: object) -> bool:
    return is_subclassed(x) and isinstance(x, np.ma.MaskedArray)  # `np.ma` loads on first use


def check_unmasked(name: str, operands: Sequence[Any]) -> None:
    """Refuse a masked array beside an array that has no place for its mask."""
    if any(map(is_masked, operands)) and any(
        isinstance(x, Wrapper) or is_cupy(x) for x in operands
    ):
        raise TypeError(
            f"{name}: a gumathpy or CuPy array has no mask, so it cannot meet a masked array: "
            "pass the masked array's filled() or data"
        )


def is_subclassed(x: object) -> bool:
    return isinstance(x, np.ndarray) and type(x) is not np.ndarray


def wraps_results(x: object) -> bool:
    """Whether `x` is no plain array or scalar of NumPy's, and has an `__array_wrap__`."""
    if type(x) is np.ndarray or isinstance(x, np.generic | Wrapper):
        return False
    return hasattr(type(x), "__array_wrap__")


def wrap_like(inputs: Sequence[Any], result: Any, context: Any = None, scalar: bool = True) -> Any:
    """`result`, wrapped by the input of the highest priority. A plain array's is just below 0.

    `context` is NumPy's: the ufunc, its arguments and the position of the result. With `scalar`, a
    0-d result may become one.
    """
    if not isinstance(result, np.ndarray | np.generic):
        return result
    wrappers = list(filter(wraps_results, inputs))
    leader = max(wrappers, key=_priority, default=None)
    if leader is None or (_priority(leader) < 0 and np.ndarray in map(type, inputs)):
        return result if scalar else np.asarray(result)
    arguments = np.asarray(result), context, scalar and result.ndim == 0
    for count in (3, 2):  # before NumPy 2 it took fewer
        with suppress(TypeError):
            return leader.__array_wrap__(*arguments[:count])
    return leader.__array_wrap__(arguments[0])


def _priority(x: object) -> float:
    return float(getattr(x, "__array_priority__", 0))
