"""CuPy, as a GPU's `Library`. Where CuPy's function is not NumPy's, this makes up for it."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cache, reduce
from importlib import import_module
from typing import Any

from ..dtypes import COMPLEX128, FLOAT64, DType
from ..plan.form import Form

Function = Callable[..., Any]


class CuPyLibrary:
    partitions = False

    def __init__(self, on_device: Callable[[], AbstractContextManager[Any]]) -> None:
        """`on_device()` makes the GPU the current one, and gives CuPy."""
        self._on_device = on_device

    def reads(self, form: Form) -> bool:
        # CuPy has no read-only arrays, and a result may be a view of an operand.
        aligned = form.misalignment % form.dtype.itemsize == 0
        return aligned and form.is_contiguous("C") and not form.readonly

    def comparison_type(self, dtype: DType) -> DType:
        # CuPy's kernels take a subnormal float32 for zero.
        return {"f": FLOAT64, "c": COMPLEX128}.get(dtype.kind, dtype)

    def call(self, function: Function, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
        with self._on_device() as cupy, import_module("cupyx").errstate(linalg="raise"):
            theirs = _namesake(cupy, function)
            keywords.pop("hermitian", None)  # a hint, which only saves time
            if lacking := [name for name in keywords if not _takes(theirs, name)]:
                raise _refusal(function, f" with {lacking[0]}=")
            try:
                return theirs(*arguments, **keywords)
            except NotImplementedError as error:
                raise _refusal(function, f" with these arguments ({error})") from None


def _namesake(cupy: Any, function: Function) -> Any:
    package, *path = function.__module__.split(".")
    try:
        if package == "numpy":
            return reduce(getattr, [*path, function.__name__], cupy)
    except AttributeError:
        pass
    raise _refusal(function)


@cache
def _takes(function: Function, keyword: str) -> bool:
    parameters = inspect.signature(function).parameters
    return keyword in parameters or any(p.kind is p.VAR_KEYWORD for p in parameters.values())


def _refusal(function: Function, detail: str = "") -> TypeError:
    return TypeError(
        f"{function.__module__}.{function.__name__}{detail} cannot run on a GPU, and an array "
        'never moves to the host unasked: use to_device("cpu") or to_numpy()'
    )
