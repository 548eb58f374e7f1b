"""Records calls of the table's functions on a tape, with the dtypes they would have unfused."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from ..dtypes import BOOL, INT8, WEAK_INT, Casting, DType, as_dtype
from ..expr import Complex, Element, Value, cast, constant
from ..expr.graph import Node, Op
from ..interop.operands import Wrapper, is_cupy
from ..maths.reducers import chosen
from ..scalars import WEAK_TYPES, packer
from ..typetable import TABLE, Function, Row
from ..ufuncs.ufunc import comparable
from .errors import untraceable
from .tape import MOST_OPERATIONS, HostStep, Slot, Tape


class Host(NamedTuple):
    """A Python scalar that is known only when the function is called."""

    number: int
    kind: type


Term = Slot | Host | bool | int | float | complex

_resolve = lru_cache(maxsize=4096)(Function.resolve)


def term_dtype(term: Term) -> DType:
    if isinstance(term, Slot):
        return term.dtype
    return WEAK_TYPES.get(term.kind if isinstance(term, Host) else type(term), BOOL)


def unpacked(raw: bytes, dtype: DType) -> Element:
    """The constant whose bytes are `raw`."""
    size = dtype.part.itemsize
    words = [int.from_bytes(raw[i : i + size], "little") for i in range(0, len(raw), size)]
    parts = [Value(Node(Op.CONSTANT, dtype.part, detail=bits)) for bits in words]
    return Complex(*parts) if dtype.kind == "c" else parts[0]


class Recorder:
    def __init__(self, name: str, empty: frozenset[str] = frozenset()) -> None:
        self.tape = Tape(name)
        self.empty = empty
        """The core dimensions of size 0."""
        self.sizes: Mapping[str, Host] = {}
        self.is_open = True
        self._host_values = 0
        self._operations = 0
        self._parameters: dict[tuple[Host, DType], Slot] = {}

    def host_input(self, kind: type) -> Host:
        self._host_values += 1
        return Host(self._host_values - 1, kind)

    def on_host(self, compute: Callable[..., Any], *terms: Term) -> Host:
        """Python's own operation on Python scalars. Its type is that for ordinary values."""
        self._count()
        kinds = (term.kind if isinstance(term, Host) else None for term in terms)
        kind = type(
            compute(*(term if kind is None else kind(1) for term, kind in zip(terms, kinds)))
        )
        places = [i for i, term in enumerate(terms) if isinstance(term, Host)]

        def with_constants(*values: Any) -> Any:
            given = dict(zip(places, values))
            return compute(*(given.get(i, term) for i, term in enumerate(terms)))

        numbers = tuple(term.number for term in terms if isinstance(term, Host))
        step = compute if len(places) == len(terms) else with_constants
        self.tape.host_steps.append(HostStep(step, numbers, kind))
        return self.host_input(kind)

    def captured(self, value: Any) -> Term:
        """A number that the function names or closes over."""
        if type(value) in (bool, int, float, complex):
            number: Term = value
            return number
        if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and value.ndim == 0):
            dtype = as_dtype(value.dtype)
            return self._constant(np.asarray(value, dtype.numpy).tobytes(), dtype)
        if isinstance(value, np.ndarray | Wrapper | list | tuple) or is_cupy(value):
            raise untraceable("a captured array", "pass it to the function as an argument")
        raise untraceable(
            f"a value of type {type(value).__name__}", "use numbers and the function's arguments"
        )

    def strong(self, term: Term, dtype: DType) -> Slot:
        """`term` in a slot. A Python scalar is rounded to `dtype`; a slot stays as it is."""
        if isinstance(term, Slot):
            return term
        weak = term_dtype(term)
        pack = packer(WEAK_INT if weak is BOOL else weak, dtype)
        if not isinstance(term, Host):
            return self._constant(pack(term), dtype)
        if (term, dtype) not in self._parameters:
            slot = self._parameters[term, dtype] = self.tape.slot(dtype)
            self.tape.parameters[slot] = term.number, pack
        return self._parameters[term, dtype]

    def record(
        self, compute: Callable[..., Sequence[Element]], arguments: Sequence[Slot], *types: DType
    ) -> tuple[Slot, ...]:
        """An elementwise step."""
        self._count()
        cores = sorted({slot.core for slot in arguments if slot.core})
        if len(cores) > 1:
            raise untraceable(
                f"an operation on both core dimensions {' and '.join(cores)}",
                "reduce one of them first, or give them one name in the signature",
            )
        return self.tape.record(compute, arguments, types, cores[0] if cores else None)

    def cast(self, term: Term, dtype: DType) -> Slot:
        slot = self.strong(term, dtype)
        return (
            slot
            if slot.dtype is dtype
            else self.record(lambda x: [cast(x, dtype)], [slot], dtype)[0]
        )

    def call(
        self,
        function: Function,
        terms: Sequence[Term],
        fixed: tuple[DType | None, ...] | None = None,
        casting: Casting = "same_kind",
    ) -> tuple[Slot, ...]:
        """A call of a built-in function."""
        row = _resolve(function, tuple(map(term_dtype, terms)), fixed, casting)
        if function is TABLE["power"] and not isinstance(terms[1], Slot | Host) and terms[1] == 2:
            return self.call(TABLE["square"], terms[:1], row.output_types * 2, "unsafe")
        if function.compares and (results := self._compare_by_value(function, row, terms)):
            return results
        slots = [
            self.strong(self._checked(function, row, position, term), dtype)
            for position, (term, dtype) in enumerate(zip(terms, row.input_types))
        ]
        return self.record(row.compute, slots, *row.output_types)

    def _checked(self, function: Function, row: Row, position: int, term: Term) -> Term:
        if (check := function.check_scalar) is None or isinstance(term, Slot):
            return term

        def checked(value: Any) -> Any:
            check(row, position, value)
            return value

        return self.on_host(checked, term) if isinstance(term, Host) else checked(term)

    def _compare_by_value(
        self, function: Function, row: Row, terms: Sequence[Term]
    ) -> tuple[Slot, ...]:
        """A comparison with a Python int that the row's type may not hold; else nothing."""
        for position, (term, dtype) in enumerate(zip(terms, row.input_types)):
            if term_dtype(term) is not WEAK_INT or not dtype.is_integer:
                continue
            if type(term) is int and not dtype.min <= term <= dtype.max:
                return self.call(function, comparable(terms))
            if isinstance(term, Host) and isinstance(terms[1 - position], Slot):
                held = self.on_host(partial(_clamped, dtype), term)
                beyond = self.on_host(lambda n, kept: (n > kept) - (n < kept), term, held)
                slots = [self.strong(held if x is term else x, dtype) for x in terms]
                compare = partial(_compared, function, row, position)
                return self.record(compare, [*slots, self.strong(beyond, INT8)], BOOL)
        return ()

    def _constant(self, raw: bytes, dtype: DType) -> Slot:
        element = unpacked(raw, dtype)
        return self.tape.record(lambda: [element], [], [dtype], None)[0]

    def _count(self) -> None:
        if not self.is_open:
            raise untraceable("a value kept from an earlier trace", "pass it as an argument")
        self._operations += 1
        if self._operations > MOST_OPERATIONS:
            raise ValueError(
                f"{self.tape.name} has more than {MOST_OPERATIONS:,} operations, the most that "
                "can be traced; split it into several functions"
            )


def _clamped(dtype: DType, number: int) -> int:
    return max(dtype.min, min(number, dtype.max))


def _compared(
    function: Function, row: Row, position: int, x: Element, y: Element, beyond: Value
) -> list[Element]:
    """`beyond` is the sign of how far the operand at `position` lies outside its type."""
    zero = constant(0, INT8)
    outside = _resolve(function, (INT8, INT8)).compute(*((beyond, zero), (zero, beyond))[position])
    return [chosen(beyond == 0, row.compute(x, y)[0], outside[0])]
