"""Calls that are made again with stand-ins: for tensors, and for a byte-swapped `out=`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np

from ..backends import HOST
from . import autograd, pytorch
from .operands import Wrapper, as_array, form_of, is_cupy, is_foreign, is_lender
from .overrides import beside_pandas, call_with, is_masked, operands_in, written_in


def with_standins(ufunc: Any, method: str, inputs: Sequence[Any], keywords: dict[str, Any]) -> Any:
    """Make a call that `describe` or `check_writeable` stopped; NotImplemented if it is foreign."""
    operands = operands_in(inputs, keywords)
    if any(map(is_foreign, operands)):
        return beside_pandas(ufunc, method, inputs, keywords)
    name = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
    written = written_in(method, inputs, keywords)

    def call(standins: dict[int, Any], present: Callable[[Any], Any]) -> Any:
        def replace(x: Any) -> Any:
            return standins.get(id(x), x)

        originals = {id(replace(x)): x for x in written}
        results = call_with(replace, getattr(ufunc, method), inputs, keywords)

        def restore(y: Any) -> Any:
            return originals[id(y)] if id(y) in originals else present(y)

        if isinstance(results, tuple):
            return tuple(map(restore, results))
        return None if results is None else restore(results)

    operands.append(keywords.get("initial"))
    if any(map(pytorch.is_tensor, operands)):
        if any(map(autograd.requires_grad, operands)):
            if written and pytorch.is_grad_enabled():
                raise TypeError(
                    f"{name}: a tensor requires a gradient, so the call cannot write to an array "
                    "that exists: take its result, or use torch.no_grad()"
                )
            function = ufunc if method == "__call__" else getattr(ufunc, method)
            result = autograd.call(function, inputs, keywords)
            return written[0] if len(written) == ufunc.nout == 1 and method != "at" else result
        return _on_tensors(name, call, operands, written)
    swapped = [x for x in written if isinstance(x, np.ndarray) and not x.dtype.isnative]
    natives = {id(x): x.astype(x.dtype.newbyteorder()) for x in swapped}
    results = call(natives, lambda y: y)
    for x in swapped:
        x[...] = natives[id(x)]
    return results


def _on_tensors(
    name: str, call: Callable[..., Any], operands: Sequence[Any], written: Sequence[Any]
) -> Any:
    found = {id(x): x for x in operands if pytorch.is_tensor(x)}
    targets = [x for x in written if id(x) in found]
    others = [x for x in operands if id(x) not in found]
    if any(map(is_masked, others)):
        raise TypeError(f"{name}: a tensor has no mask: pass the masked array's filled() or data")
    if any(map(pytorch.is_lazy, targets)):
        raise ValueError(f"{name}: out= is a lazily conjugated or negated tensor, so is read-only")
    try:
        standins = {key: pytorch.view_of(x) for key, x in found.items()}
    except TypeError as error:
        raise TypeError(f"{name}: {error}") from None
    # Other producers' memory comes as a gumathpy array, but does not decide the results' type.
    gives_arrays = any(isinstance(x, Wrapper) for x in others)
    standins |= {id(x): as_array(x) for x in others if is_lender(x)}
    arrays = [standins.get(id(x), x) for x in others]
    places = [form_of(x).device for x in arrays if isinstance(x, Wrapper) or is_cupy(x)]
    beside = [int(place.partition(":")[2]) for place in places if place != HOST.name]
    gpus = [gpu for gpu in map(pytorch.gpu_of, found.values()) if gpu is not None]
    if not gives_arrays:
        gpus += beside
    setting = (
        pytorch.on_gpu(gpus[0], beside_cupy=bool(beside), for_pytorch=not gives_arrays)
        if gpus
        else nullcontext()
    )
    with setting as blocks:

        def present(y: Any) -> Any:
            if gives_arrays:
                return y
            return pytorch.as_tensor(y._memory if isinstance(y, Wrapper) else y, blocks)

        results = call(standins, present)
    for target in targets:
        pytorch.note_write(target)
    return results
