"""Calls on Dask arrays that Dask would answer with its own function of the same name, or refuse."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ..reproducibility import check_may_hand_over
from ..scalars import WEAK_TYPES


def on_dask(ufunc: Any, method: str, inputs: Sequence[Any], keywords: dict[str, Any]) -> Any:
    """The lazy result, or NotImplemented if Dask's own `__array_ufunc__` is right for the call."""
    da = sys.modules["dask.array"]
    if method == "outer" and ufunc.nin == 2:
        a, b = map(da.asarray, inputs)
        return ufunc(a[(..., *[None] * b.ndim)], b, **keywords)
    if method != "__call__":
        return NotImplemented
    if ufunc._in_numpy is np.matmul:
        check_may_hand_over("matmul on Dask arrays")
        return da.matmul(*inputs, **keywords)
    if ufunc.signature is None and ufunc.nout == 1:
        return NotImplemented
    if "out" in keywords or "where" in keywords:
        raise TypeError(f"{ufunc.__name__} takes no out= or where= on Dask arrays")
    ufunc._read_options(dict(keywords))  # Dask would let some bad keywords pass
    signature = ufunc.signature or "->".join(",".join(["()"] * n) for n in (ufunc.nin, ufunc.nout))
    # Dask would make arrays of Python scalars, and they would no longer be weak.
    scalars = {i: x for i, x in enumerate(inputs) if type(x) in WEAK_TYPES}
    arrays = [da.asarray(x) for i, x in enumerate(inputs) if i not in scalars]
    taken, given = signature.split("->")
    cores = [f"({core})" for core in taken[1:-1].split("),(")]
    if any(cores[i] != "()" for i in scalars):
        raise ValueError(f"{ufunc.__name__}: a scalar cannot have the dimensions of {signature}")
    cores = [core for i, core in enumerate(cores) if i not in scalars]
    placement = {key: keywords[key] for key in ("axis", "axes", "keepdims") if key in keywords}
    rest = {key: value for key, value in keywords.items() if key not in placement}
    task = partial(_with_scalars, ufunc, scalars, rest)
    meta, sizes = _foresee(task, arrays, cores, given, placement)
    return da.apply_gufunc(
        task,
        f"{','.join(cores)}->{given}",
        *arrays,
        meta=meta,
        output_sizes=sizes,
        allow_rechunk=ufunc.signature is None,
        **placement,
    )


def _with_scalars(ufunc: Any, scalars: dict[int, Any], keywords: Any, *chunks: Any) -> Any:
    arrays = iter(chunks)
    return ufunc(
        *(scalars[i] if i in scalars else next(arrays) for i in range(ufunc.nin)), **keywords
    )


def _foresee(
    task: Any, arrays: Sequence[Any], cores: Sequence[str], given: str, placement: dict[Any, Any]
) -> tuple[Any, dict[str, int]]:
    """The results' types and core sizes, from a call on no slices, which runs no kernel."""
    samples = []
    for position, (array, core) in enumerate(zip(arrays, cores)):
        count = 0 if core == "()" else core.count(",") + 1
        axes: Any = range(-count, 0)
        if count and placement.get("axis") is not None:
            axes = placement["axis"]
        elif count and placement.get("axes") is not None:
            axes = placement["axes"][position]
        axes = np.lib.array_utils.normalize_axis_tuple(axes, array.ndim)
        samples.append(np.empty_like(array._meta, shape=(0, *(array.shape[i] for i in axes))))
    results = task(*samples)
    sizes: dict[str, int] = {}
    outputs = results if isinstance(results, tuple) else (results,)
    for result, core in zip(outputs, given[1:-1].split("),(")):
        sizes.update(zip(core.split(","), result.shape[1:]))
    return results, sizes
