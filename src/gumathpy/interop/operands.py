"""Whatever users pass, as memory and a `Form`; and results, as the kind of array that came in."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from ..backends import HOST
from ..dtypes import ALL, BOOL, as_dtype
from ..graph.wrapper import Wrapper as Wrapper
from ..graph.wrapper import new_form as new_form
from ..plan.device import Memory, Operand
from ..plan.form import ALIGNMENT, IMMEDIATE, Form, shared_form
from ..plan.shapes import Shape, Strides
from ..scalars import WEAK_TYPES
from .borrowing import borrow, lends
from .pytorch import borrow_tensor, is_tensor, note_write, tensor_class

PYTHON_BOOL = Form(IMMEDIATE, BOOL, (), ())
SCALAR_FORMS = {kind: Form(IMMEDIATE, weak, (), ()) for kind, weak in WEAK_TYPES.items()}
_ndarray = np.ndarray
_NUMPY_SCALAR_FORMS = {
    dtype.numpy.type: shared_form("cpu", dtype, (), (), 0, _ndarray)
    for dtype in ALL
    if not dtype.is_extension
}
_PLAIN = (_ndarray, np.generic, list, tuple, int, float, complex)


class Foreign(Exception):
    """Raised for an operand that has an `__array_ufunc__` of its own, and for a tensor."""


class ByteSwapped(TypeError):
    """Raised for an `out=` in the other byte order, which a ufunc replaces with a stand-in."""


def describe(operands: Iterable[Any]) -> tuple[list[Operand], tuple[Form, ...]]:
    """Each operand as a call takes it, and its form. A Python scalar stands for itself."""
    taken, forms = [], []
    for x in operands:
        form: Form | None
        if isinstance(x, Wrapper):
            form = x._form
        elif type(x) is _ndarray:
            form = _host_form(x.dtype, x.shape, x.strides)
        else:
            form = SCALAR_FORMS.get(type(x))
        if form is None:
            if type(x) is bool:
                x, form = b"\1" if x else b"\0", PYTHON_BOOL
            elif form := _NUMPY_SCALAR_FORMS.get(type(x)):
                x = np.asarray(x)
            elif is_foreign(x) or is_tensor(x):
                raise Foreign
            else:
                x, form = as_operand(x)
        taken.append(x)
        forms.append(form)
    return taken, tuple(forms)


def form_of(x: Any) -> Form:
    return as_operand(x)[1]


def as_memory(x: Any) -> tuple[Memory, Form]:
    """`as_operand`, as a NumPy or CuPy array."""
    x, form = as_operand(x)
    return x._memory if isinstance(x, Wrapper) else x, form


def as_operand(x: Any) -> tuple[Operand, Form]:
    """`x` as an array, with no copy if it is one already and in the machine's byte order."""
    if isinstance(x, Wrapper):
        return x, x._form
    if hasattr(type(x), "_as_array"):  # a Python scalar, in a traced function
        return as_operand(x._as_array())
    if is_cupy(x):
        pointer = x.data
        return x, _gpu_form(pointer.device_id, x.dtype, x.shape, x.strides, pointer.ptr % ALIGNMENT)
    if is_lender(x):
        memory, readonly = borrow_tensor(x) if is_tensor(x) else borrow(x)
        form, kind = form_of(memory), tensor_class() if is_tensor(x) else Wrapper._public
        return memory, form.held_by(kind, readonly).lent
    wraps = hasattr(type(x), "__array_wrap__") and not isinstance(x, np.generic)
    container = type(x) if wraps else _ndarray
    x = np.asarray(x)
    dtype = as_dtype(x.dtype)
    if not x.dtype.isnative:
        x = x.astype(dtype.numpy)
    return x, shared_form("cpu", dtype, x.shape, x.strides, 0, container)


def as_array(x: Any) -> Any:
    """`x` as a gumathpy, NumPy or CuPy array. A subclass of NumPy's stays one."""
    if is_lender(x):
        return Wrapper._public._of(*as_operand(x), shared=True)
    return x if isinstance(x, Wrapper) or is_cupy(x) else np.asanyarray(x)


@lru_cache(maxsize=4096)
def _host_form(dtype: np.dtype[Any], shape: Shape, strides: Strides) -> Form | None:
    if not dtype.isnative:
        return None
    return shared_form("cpu", as_dtype(dtype), shape, strides, 0, _ndarray)


@lru_cache(maxsize=4096)
def _gpu_form(
    index: int, dtype: np.dtype[Any], shape: Shape, strides: Strides, misalignment: int
) -> Form:
    container = sys.modules["cupy"].ndarray
    return Form(f"cuda:{index}", as_dtype(dtype), shape, strides, misalignment, container)


def is_cupy(x: object) -> bool:
    return isinstance(x, getattr(sys.modules.get("cupy"), "ndarray", ()))


def is_foreign(x: object) -> bool:
    """Whether `x` handles ufuncs itself. CuPy does not count: it would run its own kernels."""
    handler = getattr(type(x), "__array_ufunc__", _ndarray.__array_ufunc__)
    return not (handler is _ndarray.__array_ufunc__ or isinstance(x, Wrapper) or is_cupy(x))


def is_lender(x: object) -> bool:
    """Whether `x` is an array of a library, such as PyTorch or JAX, whose memory we borrow."""
    if isinstance(x, _PLAIN) or isinstance(x, Wrapper) or is_cupy(x):  # noqa: SIM101
        return False
    return not is_foreign(x) and (is_tensor(x) or lends(x))


def is_writeable(target: Any) -> bool:
    """The part of `check_writeable` that an operand's form does not settle."""
    if isinstance(target, _ndarray):
        return bool(target.flags.writeable and target.dtype.isnative)
    return isinstance(target, Wrapper) or is_cupy(target)


def check_writeable(name: str, target: Any) -> None:
    """Refuse an `out=` that the function `name` cannot write to."""
    if not (isinstance(target, Wrapper | _ndarray) or is_cupy(target) or is_lender(target)):
        raise TypeError(
            f"{name}: out= must be a gumathpy, NumPy or CuPy array, or one that offers DLPack; "
            f"got {type(target).__name__}"
        )
    if isinstance(target, _ndarray) and not target.dtype.isnative and target.flags.writeable:
        as_dtype(target.dtype)
        raise ByteSwapped(f"{name}: out= must be in the machine's byte order; got {target.dtype}")
    memory, form = as_operand(target)
    if form.readonly or not is_writeable(target if isinstance(target, _ndarray) else memory):
        raise ValueError(f"{name}: the output array is read-only")
    if form.repeats:
        raise ValueError(f"{name}: the output array is a broadcast view, so it is read-only")
    if form.overlaps_itself:
        raise ValueError(
            f"{name}: elements of the output array share memory, as those of a sliding window do, "
            "so the result would depend on the order of the writes: write to a copy()"
        )
    if is_tensor(target):
        note_write(target)


def wrap_result(
    form: Form, operands: Iterable[Form]
) -> tuple[Form, Callable[[Memory], Any] | None]:
    """How a new array becomes the kind of object that `operands` call for.

    For an `Array`, its form has that container. For another kind there may be a function.
    """
    containers = [operand.container for operand in operands if operand.container]
    if cls := next((kind for kind in containers if issubclass(kind, Wrapper)), None):
        return form.held_by(cls), None
    if tensor_class() in containers:
        return form, lambda x: sys.modules["torch"].from_dlpack(Wrapper._public._of(x, form))
    return form, _as_scalar if form.device == HOST.name and not form.shape else None


def _as_scalar(memory: Memory) -> Any:
    return memory[()]
