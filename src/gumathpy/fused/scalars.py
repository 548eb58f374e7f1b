"""Python scalars among a traced function's arguments.

Their values are known only at each call. Python does the arithmetic between them there, and the
kernel takes the outcomes.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, NoReturn

import numpy as np

from ..array import Array
from ..array.host import BRANCH, NUMBER
from ..array.operators import power_shortcut
from ..array.registry import routine_for
from ..backends import HOST
from ..dtypes import BOOL, INT8, WEAK_DEFAULTS, WEAK_INT, DType
from ..graph.scopes import thread
from ..graph.wrapper import new_form
from ..interop.operands import describe
from ..plan.buffers import Buffer
from ..plan.form import IMMEDIATE, shared_form
from ..plan.operations import copying
from ..scalars import WEAK_TYPES, packer
from ..typetable import TypeSignature
from ..ufuncs.registry import built_in, twin_of
from ..ufuncs.ufunc import Ufunc
from .errors import untraceable

WEAK_BOOL = DType("Python bool", "b", 1, 1)
"""To a ufunc it is a bool like any other. To Python's operators it is a small int."""

PYTHON_TYPES: dict[DType, type] = {WEAK_BOOL: bool, **{w: kind for kind, w in WEAK_TYPES.items()}}


class Parameter(NamedTuple):
    """A host value that the kernel takes, and how it is packed."""

    number: int
    pack: Callable[[Any], bytes]


class HostProgram:
    """The host values are the scalar arguments, then the outcome of each step."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.positions: list[int] = []
        self.steps: list[tuple[Callable[..., Any], tuple[int, ...], type]] = []
        self.parameters: list[Parameter] = []

    def argument(self, position: int) -> int:
        self.positions.append(position)
        return len(self.positions) - 1

    def step(self, compute: Callable[..., Any], arguments: tuple[int, ...], kind: type) -> int:
        self.steps.append((compute, arguments, kind))
        return len(self.positions) + len(self.steps) - 1

    def operands(self, given: Sequence[Any]) -> list[Any]:
        """A call's inputs as its kernel takes them: placeholders for scalars, then `parameters`."""
        operands, values = list(given), []
        for position in self.positions:
            value, operands[position] = operands[position], b"\0"
            values.append(value == b"\1" if type(value) is bytes else value)
        for compute, arguments, kind in self.steps:
            values.append(value := compute(*[values[number] for number in arguments]))
            if type(value) is not kind:
                raise ValueError(
                    f"{self.name}: arithmetic on its Python scalars gave {value!r} where other "
                    f"values give a {kind.__name__}; a result's type may not depend on values, so "
                    f"pass scalars of type {type(value).__name__}"
                )
        return operands + [pack(values[number]) for number, pack in self.parameters]


class Scalar:
    """Operators between these stay with Python, and stay weak."""

    __hash__ = None  # type: ignore[assignment]
    is_on_host = True

    def __init__(self, trace: Any, number: int, python_type: type) -> None:
        self._trace, self._number, self.python_type = trace, number, python_type

    def __repr__(self) -> str:
        return f"<traced Python {self.python_type.__name__}>"

    def __format__(self, specification: str) -> str:
        return repr(self)

    def computed(self, compute: Callable[..., Any], *others: Any) -> Scalar:
        """`compute(self, *others)`, at each call. Its type is that for ordinary values."""
        given = (self, *others)
        places = [i for i, x in enumerate(given) if isinstance(x, Scalar)]
        if any(given[i]._trace is not thread.graph for i in places):
            raise untraceable("a value kept from another trace", "pass it as an argument")
        constants = [None if isinstance(x, Scalar) else x for x in given]

        def with_constants(*values: Any) -> Any:
            known = dict(zip(places, values))
            return compute(*(known.get(i, x) for i, x in enumerate(constants)))

        self._trace.count()
        kind = type(with_constants(*(given[i].python_type(1) for i in places)))
        step = compute if len(places) == len(given) else with_constants
        numbers = tuple(given[i]._number for i in places)
        return Scalar(self._trace, self._trace.host.step(step, numbers, kind), kind)

    @property
    def _weak(self) -> DType:
        return WEAK_TYPES.get(self.python_type, BOOL)

    def _as_array(self, dtype: DType | None = None) -> Array:
        """Rounded once to `dtype`; by default, to the type that `np.asarray` would choose."""
        dtype, trace = dtype or WEAK_DEFAULTS.get(self._weak, BOOL), self._trace
        pack = packer(WEAK_INT if self._weak is BOOL else self._weak, dtype)
        read = trace.scalar(Parameter(self._number, pack), shared_form(IMMEDIATE, dtype, (), ()))
        form = new_form(HOST.name, dtype, ()).held_by(Array)
        array: Array = trace.array(trace.add(copying(dtype), (read,), form), form)
        return array

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        ours = ufunc if isinstance(ufunc, Ufunc) else twin_of(ufunc)
        if ours is None:
            raise untraceable(
                ufunc.__name__, "gumathpy has no such function; see gumathpy.functions"
            )
        if isinstance(keywords.get("where"), Scalar):
            keywords["where"] = keywords["where"]._as_array(BOOL)
        if method == "__call__" and hasattr(ours, "_inline"):
            return ours._inline(inputs, keywords)
        if method != "__call__" or ours.signature:
            arrays = (x._as_array() if isinstance(x, Scalar) else x for x in inputs)
            return getattr(ours, method)(*arrays, **keywords)
        options, function = ours._read_options(keywords), ours._function
        sig = function.resolve(types_of(inputs, weak_bools=False), options.fixed, options.casting)
        keywords.pop("dtype", None)
        keywords["signature"] = sig.input_types + sig.output_types
        operands = list(inputs)
        for position, (x, dtype) in enumerate(zip(inputs, sig.input_types)):
            if not isinstance(x, Scalar):
                continue
            if function.compares and x.python_type is int and dtype.is_integer:
                if all(getattr(y, "is_on_host", True) for y in inputs):
                    return _compared(ours, sig, inputs, position)
                del keywords["signature"]
                return ours(
                    *(y._as_array() if isinstance(y, Scalar) else y for y in inputs), **keywords
                )
            if (check := function.check_scalar) and x.is_on_host and not x._trace.is_conditional:
                x = x.computed(partial(_checked, partial(check, sig, position)))
            operands[position] = x._as_array(dtype)
        return ours(*operands, **keywords)

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        if function is np.result_type:
            arguments = [x.python_type(1) if isinstance(x, Scalar) else x for x in arguments]
        elif function.__name__.endswith("_like") and arguments[0] is self:
            arguments = self._as_array(), *arguments[1:]
        return routine_for(function)(*arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in ("real", "imag"):
            return self.computed(operator.attrgetter(name))
        return getattr(self._as_array(), name)

    def _refuse(self, purpose: str) -> NoReturn:
        buffer: Buffer = self._as_array()._buffer
        self._trace.look_at(buffer, purpose, False)
        raise AssertionError

    def __bool__(self) -> NoReturn:
        self._refuse(BRANCH)

    def __array__(self, *arguments: Any, **keywords: Any) -> NoReturn:
        self._refuse("")

    def __divmod__(self: Any, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __rdivmod__(self: Any, other: Any) -> tuple[Any, Any]:
        return other // self, other % self

    def _as_number(self, *arguments: Any) -> NoReturn:
        self._refuse(NUMBER)

    __float__ = __int__ = __complex__ = __index__ = __round__ = _as_number


def types_of(operands: Sequence[Any], *, weak_bools: bool) -> tuple[DType, ...]:
    def type_of(x: Any) -> DType:
        kind = x.python_type if isinstance(x, Scalar) else type(x)
        if kind is bool:
            return WEAK_BOOL if weak_bools else BOOL
        return WEAK_TYPES.get(kind) or describe([x])[1][0].dtype

    return tuple(map(type_of, operands))


def _checked(check: Callable[[Any], None], value: Any) -> Any:
    check(value)
    return value


def _compared(ufunc: Ufunc, sig: TypeSignature, inputs: Sequence[Any], position: int) -> Any:
    """A comparison with a Python int that the signature's type may not hold."""
    number, other, dtype = inputs[position], inputs[1 - position], sig.input_types[position]
    step = 1 if position == 0 else -1
    if isinstance(other, Scalar | int):
        return ufunc(*(number.computed(_sign, other)._as_array(INT8), 0)[::step])
    held = number.computed(lambda n: max(dtype.min, min(n, dtype.max)))
    beyond = number.computed(_sign, held)._as_array(INT8)
    inside = ufunc(*(held._as_array(dtype), other)[::step])
    return built_in["where"](beyond == 0, inside, ufunc(*(beyond, 0)[::step]))


def _sign(a: int, b: int) -> int:
    return (a > b) - (a < b)


def _power(base: Any, exponent: Any) -> Any:
    """`base ** exponent`. Whether one of the operator's shortcuts applies is known at the call."""
    result = built_in["power"](base, exponent)
    if isinstance(base, Array):
        special = {int: -1, float: 0.5}.get(exponent.python_type)
        if name := power_shortcut(base._form.dtype, special):
            return built_in["where"](exponent == special, built_in[name](base), result)
    return result


def _operator(name: str, ufunc: str, *, reflected: bool = False) -> Callable[..., Any]:
    compute, step = getattr(operator, f"__{name}__"), -1 if reflected else 1

    def method(self: Scalar, *others: Any) -> Any:
        if all(isinstance(x, Scalar) or type(x) in PYTHON_TYPES.values() for x in others):
            # The host would compute, and might raise, even where the kernel does not get here.
            on_host = all(getattr(x, "is_on_host", True) for x in (self, *others))
            if self._trace.is_conditional or not on_host:
                return self._trace.arithmetic(compute, *(self, *others)[::step])
            return self.computed(lambda *values: compute(*values[::step]), *others)
        return (_power if name == "pow" else built_in[ufunc])(*(self, *others)[::step])

    return method


_ONE_WAY = {
    **{"lt": "less", "le": "less_equal", "eq": "equal", "ne": "not_equal", "gt": "greater"},
    **{"ge": "greater_equal", "neg": "", "pos": "", "abs": "", "invert": ""},
}
_ARITHMETIC = {
    **{"add": "add", "sub": "subtract", "mul": "multiply", "truediv": "divide", "pow": "power"},
    **{"floordiv": "floor_divide", "mod": "remainder", "and": "bitwise_and", "or": "bitwise_or"},
    **{"xor": "bitwise_xor", "lshift": "left_shift", "rshift": "right_shift"},
}
for _name, _ufunc in (_ONE_WAY | _ARITHMETIC).items():
    setattr(Scalar, f"__{_name}__", _operator(_name, _ufunc))
for _name, _ufunc in _ARITHMETIC.items():
    setattr(Scalar, f"__r{_name}__", _operator(_name, _ufunc, reflected=True))
