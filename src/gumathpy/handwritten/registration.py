"""`register`, which checks all that it can without compiling before it changes anything."""

from __future__ import annotations

import inspect
import re
import sys
from collections.abc import Callable, Sequence
from typing import Any

from ..plan.cores import Signature
from ..ufuncs import registry
from ..ufuncs.ufunc import Ufunc
from .function import Handwritten, Sizes
from .signatures import SignatureTypes, read_signatures


def register(
    name: str,
    signature: str | None = None,
    *,
    types: str | Sequence[Any],
    cpu: Callable[..., Any] | None = None,
    cuda: str | None = None,
    sizes: Sizes | None = None,
    replace: bool = False,
) -> Ufunc:
    """Make a function from hand-written kernels, or add kernels to one, and return it.

    A kernel takes a view of each input's core slice, then of each output's. Scalar inputs come by
    value, and scalar outputs as views of one element. It sees 16-bit floats as float32, and
    complex32 as complex64. It is compiled when it is first needed.

    Args:
        name: Its key in `gumathpy.functions`, by which `apply` and pickle find it.
        signature: The core dimensions, such as "(n,m)->(p)" or "(3),(3)->(3)". None is elementwise.
        types: The signatures that the kernels serve, each like "float32, float32 -> float32",
            "ff->f" or a pair (inputs, outputs) of dtypes.
        cpu: A Python or `numba.njit` function, as for `numba.guvectorize`.
        cuda: C++ source with a `__device__ void kernel(...)`, which may be a template or have
            overloads. Inputs are `View<const T, N>`, and outputs `View<T, N>`.
        sizes: Given a dict of the inputs' core sizes, returns one of those that only outputs have.
            By default, the callback that was last given for this function.
        replace: Allows replacing a kernel, or a function that has other core dimensions or did
            not come from `register`.
    """
    if not isinstance(name, str):
        raise TypeError(f"a function's name is a string; got {type(name).__name__}")
    module = sys._getframe(1).f_globals.get("__name__") or "__main__"  # for pickle
    try:
        signatures = read_signatures(types)
        cores = _read_cores(signature, signatures)
        kernels = _read_kernels(cpu, cuda, cores)
        if sizes is not None and not callable(sizes):
            raise TypeError(f"sizes= is a function from a dict of sizes to another; got {sizes!r}")
        function = registry.functions.get(name)
        if isinstance(function, Handwritten) and function._cores == cores:
            function._add(signatures, kernels, sizes, module, replacing=replace)
            return function
        if function is not None and not replace:
            raise ValueError(
                f"{_why_closed(name, function, cores)}; choose another name, or pass replace=True "
                "to replace the whole function"
            )
    except (TypeError, ValueError) as error:
        raise type(error)(f"cannot register {name!r}: {error}") from None
    function = Handwritten(name, cores, (inspect.getdoc(cpu) if cpu else None) or "")
    function._add(signatures, kernels, sizes, module, replacing=replace)
    registry.publish(name, function, replace=replace)
    return function


def _why_closed(name: str, function: Ufunc, cores: Signature) -> str:
    """Why `function` cannot be given signatures with the core dimensions `cores`."""
    if isinstance(function, Handwritten):
        return f"its signature is {function._cores}, not {cores}"
    if function is registry.built_in.get(name):
        return "it is built in"
    return "it is traced, so all its signatures come from its body and none can be added"


def _read_cores(signature: str | None, signatures: Sequence[SignatureTypes]) -> Signature:
    if signature is None:
        cores = Signature(((),) * len(signatures[0][0]), ((),) * len(signatures[0][1]))
    else:
        cores = Signature.parse(signature)
    nin, nout = len(cores.inputs), len(cores.outputs)
    for inputs, outputs in signatures:
        if (len(inputs), len(outputs)) != (nin, nout):
            raise ValueError(
                f"a signature needs {nin} input(s) and {nout} output(s); got {inputs} -> {outputs}"
            )
    return cores


def _read_kernels(cpu: Any, cuda: Any, cores: Signature) -> dict[str, Any]:
    if cpu is None and cuda is None:
        raise TypeError("give a kernel: cpu=, cuda= or both")
    if cpu is not None:
        plain = getattr(cpu, "py_func", cpu)
        if not inspect.isfunction(plain):
            raise TypeError(f"cpu= is a Python or numba.njit function; got {type(cpu).__name__}")
        code = plain.__code__
        if code.co_argcount != len(cores.cores) or code.co_flags & inspect.CO_VARARGS:
            raise TypeError(
                f"cpu= must take {len(cores.inputs)} input(s) and then {len(cores.outputs)} "
                f"output(s); it takes {inspect.signature(plain)}"
            )
    if cuda is not None:
        if not isinstance(cuda, str):
            raise TypeError(f"cuda= is a string of C++ source; got {type(cuda).__name__}")
        if "\0" in cuda or not re.search(r"\bkernel\b", cuda):
            raise ValueError("cuda= must be C++ source that defines `__device__ void kernel(...)`")
    return {kind: kernel for kind, kernel in (("cpu", cpu), ("cuda", cuda)) if kernel is not None}
