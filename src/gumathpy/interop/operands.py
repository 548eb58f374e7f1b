"""Whatever users pass, as memory and a `Form`; and results, as the kind of array that came in."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, ClassVar, Self

import numpy as np

from ..dtypes import DType, as_dtype
from ..plan.device import Memory
from ..plan.form import ALIGNMENT, IMMEDIATE, Form, shared_form
from ..plan.shapes import Shape, Strides, dense_strides
from ..scalars import WEAK_TYPES
from .borrowing import borrow, lends
from .pytorch import borrow_tensor, is_tensor, note_write, tensor_class

_PYTHON_SCALARS = {kind: Form(IMMEDIATE, weak, (), ()) for kind, weak in WEAK_TYPES.items()}
_ndarray = np.ndarray
_PLAIN = (_ndarray, np.generic, list, tuple, int, float, complex)


class Wrapper:
    """Memory on a device, with its form: the part of `gumathpy.Array` that calls rely on."""

    __slots__ = ("__weakref__", "_form", "_is_variable", "_memory")

    _form: Form
    _memory: Memory
    _is_variable: bool
    """Set on a 0-d array that would be an array in NumPy too. Results leave it unset, for speed."""

    _public: ClassVar[type[Wrapper]]
    """`gumathpy.Array`, which a call gives for the arrays of libraries that it does not know."""

    @classmethod
    def _of(cls, memory: Memory, form: Form, *, readonly: bool = False) -> Self:
        """Wrap `memory`, which `form` describes."""
        self = object.__new__(cls)
        self._memory = memory
        self._form = shared_form(
            form.device, form.dtype, form.shape, form.strides, form.misalignment, cls, readonly
        )
        return self

    @property
    def _is_scalar(self) -> bool:
        """Whether this stands for a NumPy scalar, which `+=` replaces and does not change."""
        return not self._form.shape and not getattr(self, "_is_variable", False)

    def _as_variable(self, is_variable: bool = True) -> Self:
        self._is_variable = is_variable
        return self


class Foreign(Exception):
    """Raised for an operand that has an `__array_ufunc__` of its own, and for a tensor."""


class ByteSwapped(TypeError):
    """Raised for an `out=` in the other byte order, which a ufunc replaces with a stand-in."""


def describe(operands: Iterable[Any]) -> tuple[list[Memory], tuple[Form, ...]]:
    """The memory and the form of each operand. A Python scalar stands for its own memory."""
    memories, forms = [], []
    for x in operands:
        form: Form | None
        if type(x) is _ndarray:
            form = _host_form(x.dtype, x.shape, x.strides)
        elif isinstance(x, Wrapper):
            x, form = x._memory, x._form
        else:
            form = _PYTHON_SCALARS.get(type(x))
        if form is None:
            if is_foreign(x) or is_tensor(x):
                raise Foreign
            x, form = as_memory(x)
        memories.append(x)
        forms.append(form)
    return memories, tuple(forms)


def as_memory(x: Any) -> tuple[Memory, Form]:
    """`x` as an array, with no copy if it is one already and in the machine's byte order."""
    if isinstance(x, Wrapper):
        return x._memory, x._form
    if is_cupy(x):
        pointer = x.data
        return x, _gpu_form(pointer.device_id, x.dtype, x.shape, x.strides, pointer.ptr % ALIGNMENT)
    if is_lender(x):
        memory, readonly = borrow_tensor(x) if is_tensor(x) else borrow(x)
        form, kind = as_memory(memory)[1], tensor_class() if is_tensor(x) else Wrapper._public
        return memory, shared_form(
            form.device, form.dtype, form.shape, form.strides, form.misalignment, kind, readonly
        )
    container = type(x) if isinstance(x, _ndarray) else _ndarray
    x = np.asarray(x)
    dtype = as_dtype(x.dtype)
    if not x.dtype.isnative:
        x = x.astype(dtype.numpy)
    return x, shared_form("cpu", dtype, x.shape, x.strides, 0, container)


def as_array(x: Any) -> Any:
    """`x` as a gumathpy, NumPy or CuPy array. A subclass of NumPy's stays one."""
    if is_lender(x):
        memory, form = as_memory(x)
        return Wrapper._public._of(memory, form, readonly=form.readonly)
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
    memory = target._memory if isinstance(target, Wrapper) else target
    if isinstance(memory, _ndarray):
        return bool(memory.flags.writeable and memory.dtype.isnative)
    return is_cupy(memory)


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
    memory, form = as_memory(target)
    if form.readonly or not is_writeable(target if isinstance(target, _ndarray) else memory):
        raise ValueError(f"{name}: the output array is read-only")
    if form.repeats:
        raise ValueError(f"{name}: the output array is a broadcast view, so it is read-only")
    if is_tensor(target):
        note_write(target)


def new_form(device: str, dtype: DType, shape: Shape, order: Sequence[int] | None = None) -> Form:
    """The form of a new array whose axes lie in memory in `order`."""
    return shared_form(device, dtype, shape, dense_strides(shape, dtype.itemsize, order))


def presenter(form: Form, operands: Iterable[Form]) -> Callable[[Memory], Any] | None:
    """What turns a result's memory into the kind of object that `operands` call for, if needed."""
    containers = [operand.container for operand in operands if operand.container]
    cls = next((kind for kind in containers if issubclass(kind, Wrapper)), None)
    if cls is None and tensor_class() in containers:
        return lambda memory: sys.modules["torch"].from_dlpack(Wrapper._public._of(memory, form))
    if cls is None:
        return _as_scalar if form.device == "cpu" and not form.shape else None
    wrapped, new = cls._of(None, form)._form, object.__new__

    def wrap(memory: Memory) -> Wrapper:
        result = new(cls)
        result._memory = memory
        result._form = wrapped
        return result

    return wrap


def _as_scalar(memory: Memory) -> Any:
    return memory[()]
