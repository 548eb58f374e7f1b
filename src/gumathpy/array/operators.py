"""Python's operators, as calls of the ufuncs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ..dtypes import DType
from ..graph.ranges import within
from ..interop.operands import SCALAR_FORMS, Wrapper, is_cupy, is_lender
from ..plan.cache import plans
from ..ufuncs.registry import built_in
from .warming import count_call

Binary = Callable[[Any, Any], Any]

_scalar = SCALAR_FORMS.get
_SEQUENCES = frozenset({list, tuple, str})


def power_shortcut(dtype: DType, exponent: Any) -> str | None:
    """The unary function that `x ** exponent` runs in place of `power`, as NumPy's operator does.

    It is more than a saving: `sqrt` has other special values, and `square` of bool is int8.
    """
    if type(exponent) is int:
        if exponent == 2:
            return "square"
        return "reciprocal" if exponent == -1 and dtype.kind in "fc" else None
    return "sqrt" if type(exponent) is float and exponent == 0.5 and dtype.kind in "fc" else None


def _unary(name: str) -> Callable[[Any], Any]:
    function = built_in[name]

    def unary(self: Any) -> Any:
        if call := plans.get((function, self._form)):
            return call.run(self)
        return function._call((self,), {})

    return unary


def _forward(name: str) -> Binary:
    """The first lines do what `Ufunc._call` would, in half the time."""
    function = built_in.get(name)  # the products are entered later

    def forward(self: Any, other: Any) -> Any:
        count_call()
        own, form = self._form, other._form if type(other) is type(self) else _scalar(type(other))
        if form:
            key = function or built_in[name]._key
            call = plans.get((key, own, form)) or plans.get((key, own.structure, form.structure))
            try:
                if call and (result := call.run(self, other)) is not None:
                    return result
            except OverflowError:
                pass  # a comparison takes any Python int
        if name == "multiply" and _repeats(self, other):
            return other * self.item()
        try:
            return built_in[name]._call((self, other), {})
        except TypeError:
            if _wants_its_turn(other):
                return NotImplemented
            raise

    return forward


def _wants_its_turn(other: Any) -> bool:
    """Whether `other` asks for its own operator by priority alone, as a sparse matrix does."""
    kind = type(other)
    by_priority = hasattr(kind, "__array_priority__") and not hasattr(kind, "__array_ufunc__")
    return by_priority and not isinstance(other, np.generic) and not is_lender(other)


def _reflected(name: str) -> Binary:
    function = built_in.get(name)

    def reflected(self: Any, other: Any) -> Any:
        if call := plans.get((function, _scalar(type(other)), self._form)):
            return call.run(other, self)
        if name == "multiply" and _repeats(self, other):
            return other * self.item()
        return built_in[name]._call((other, self), {})

    return reflected


def _arithmetic(name: str) -> tuple[Binary, Binary, Binary]:
    function = built_in.get(name)

    def in_place(self: Any, other: Any) -> Any:
        own, form = self._form, other._form if type(other) is type(self) else _scalar(type(other))
        if not own.shape and self._is_scalar:
            return NotImplemented  # Python then computes a new value
        call = form and (
            plans.get((function, own, form, own, "out"))
            or plans.get((function, own.structure, form.structure, own.structure, "out"))
        )
        if call and call.into((self, other), self):
            return self
        return built_in[name](self, other, out=self)

    return _forward(name), _reflected(name), in_place


def _repeats(self: Any, other: Any) -> bool:
    """A list, tuple or string times an integer scalar is Python's repetition.

    An `np.matrix` times an array is a matrix product, and so would the result's own `*` be.
    """
    if isinstance(other, np.matrix) and self._form.shape:
        raise TypeError(
            "* is a matrix product for np.matrix, and elementwise for an Array: "
            "use @ or np.multiply"
        )
    return bool(type(other) in _SEQUENCES and self._is_scalar and self._form.dtype.is_integer)


def _equality(name: str, unlike: bool) -> Binary:
    """`unlike` is the answer for each element beside what is no number, such as None or text."""

    def compare(self: Any, other: Any) -> Any:
        try:
            return built_in[name]._call((self, other), {})
        except TypeError:
            if not _equals_no_number(other):
                raise
        answers = np.full(np.shape(other), unlike)
        return built_in["logical_or" if unlike else "logical_and"](self, answers)

    return compare


def _equals_no_number(other: Any) -> bool:
    if isinstance(other, Wrapper) or is_cupy(other):
        return False
    values = np.asarray(other)
    if values.dtype.kind != "O":
        return values.dtype.kind in "SUTM"
    return all(
        x is None or isinstance(x, str | bytes) or _compares_by_identity(type(x))
        for x in values.flat
    )


def _compares_by_identity(kind: Any) -> bool:
    return kind.__eq__ is object.__eq__


_SHORTCUTS = {name: _unary(name) for name in ("square", "reciprocal", "sqrt")}


class Operators(Wrapper):
    """Beside a foreign array each gives NotImplemented, so that the other's operator runs."""

    __slots__ = ()

    __neg__ = _unary("negative")
    __pos__ = _unary("positive")
    __abs__ = _unary("absolute")
    __invert__ = _unary("invert")

    __add__, __radd__, __iadd__ = _arithmetic("add")
    __sub__, __rsub__, __isub__ = _arithmetic("subtract")
    __mul__, __rmul__, __imul__ = _arithmetic("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _arithmetic("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _arithmetic("floor_divide")
    _remainder, __rmod__, __imod__ = _arithmetic("remainder")
    _power, __rpow__, _power_in_place = _arithmetic("power")
    __lshift__, __rlshift__, __ilshift__ = _arithmetic("left_shift")
    __rshift__, __rrshift__, __irshift__ = _arithmetic("right_shift")
    __and__, __rand__, __iand__ = _arithmetic("bitwise_and")
    __or__, __ror__, __ior__ = _arithmetic("bitwise_or")
    __xor__, __rxor__, __ixor__ = _arithmetic("bitwise_xor")
    __divmod__, __rdivmod__ = _forward("divmod"), _reflected("divmod")
    __matmul__, __rmatmul__, _matmul_in_place = _arithmetic("matmul")

    __lt__, __le__ = _forward("less"), _forward("less_equal")
    __gt__, __ge__ = _forward("greater"), _forward("greater_equal")
    __eq__, __ne__ = _equality("equal", False), _equality("not_equal", True)

    def __imatmul__(self, other: Any) -> Any:
        if np.ndim(other) < 2:  # the product would have fewer axes, and be broadcast over `self`
            raise ValueError(f"@= takes a matrix on its right; got shape {np.shape(other)}")
        return self._matmul_in_place(other)

    def dot(self, b: Any, out: Any = None) -> Any:
        """`np.dot(self, b, out)`."""
        return np.dot(self, b, out)  # type: ignore[call-overload]

    def __mod__(self, other: Any) -> Any:
        result = self._remainder(other)
        is_index = type(other) is int and other > 0 and self._form.dtype.is_integer
        return within(result, other) if is_index else result

    def __pow__(self, other: Any) -> Any:
        if name := power_shortcut(self._form.dtype, other):
            return _SHORTCUTS[name](self)
        return self._power(other)

    def __ipow__(self, other: Any) -> Any:
        if not self._is_scalar and (name := power_shortcut(self._form.dtype, other)):
            return built_in[name](self, out=self)
        if hasattr(other, "python_type") and not self._is_scalar:  # it takes the shortcuts itself
            return built_in["copy"](self**other, out=self)
        return self._power_in_place(other)
