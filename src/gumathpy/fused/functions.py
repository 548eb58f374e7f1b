"""`TracedFunction`: an entry of the type table whose signatures are made on demand, by tracing."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice, product, repeat
from typing import TYPE_CHECKING, Any

from ..array import asarray
from ..dtypes import ALL, BOOL, FLOAT64, INT64, Casting, DType
from ..expr import Element
from ..forks import cached_property, fork_lock
from ..plan.cores import Signature
from ..plan.nodes import EMPTY, GIVEN
from ..plan.operations import Map
from ..plan.shapes import Shape
from ..plan.terms import OPERAND, Body, Term
from ..typetable import Accuracy, Function, Types, TypeSignature
from .parameters import Bound
from .scalars import PYTHON_TYPES
from .serial.nodes import from_bits, words_of

if TYPE_CHECKING:
    from .tracing import Traced

MOST_OPERANDS = 64

_MOST_SIGNATURES = 256
_ANY_SIZE = 3
"""For a core dimension, when only dtypes are asked about."""
_REFUSALS = (TypeError, OverflowError, IndexError)
"""What a body raises for dtypes that it does not take."""
_STEPWISE = Accuracy(float("nan"), "each step")


def _trials(count: int) -> Iterator[Types]:
    yield from ((dtype,) * count for dtype in (FLOAT64, INT64, *ALL))
    yield from islice(product((FLOAT64, INT64), repeat=count), 256)


@dataclass(eq=False, repr=False)
class TracedSignature(TypeSignature):
    """Its input types may be weak. `body` takes the elements of the kernel's own operands."""

    traced: Traced = field(kw_only=True)

    @cached_property
    def operand_types(self) -> Types:
        """Those of the kernel's own operands; see `HostProgram.operands`."""
        nodes, parameters = self.traced.nodes, self.traced.parameters
        given = (BOOL if dtype in PYTHON_TYPES else dtype for dtype in self.input_types)
        return (*given, *(nodes[number][2].dtype for number in parameters))

    @cached_property
    def as_compiled(self) -> TypeSignature:
        return TypeSignature(self.operand_types, self.output_types, self.body, widens=False)


def body_of(graph: Traced) -> Body:
    """An elementwise function's nodes as terms, each with its node's number."""
    operands = {node: i for i, node in enumerate([*graph.arguments, *graph.parameters])}
    terms = []
    for number, (op, reads, form, output) in enumerate(graph.nodes):
        if number in operands:
            op, output = OPERAND, operands[number]
        elif op in (*GIVEN, EMPTY):
            op = _literal(graph.literals.get(number, bytes(form.dtype.itemsize)), form.dtype)
        terms.append(Term(op, tuple(value for value, _, _ in reads), output, form.dtype, False))
    return Body(tuple(terms), tuple(value for value, _, _ in graph.results))


@lru_cache(maxsize=4096)
def _literal(raw: bytes, dtype: DType) -> Map:
    return Map("literal", lambda: [from_bits(words_of(raw, dtype), dtype)], (), (dtype,))


@dataclass(eq=False)
class TracedFunction(Function):
    """`nout` is 0 until the first trace, unless there is a signature."""

    body: Bound = field(kw_only=True)
    cores: Signature | None = field(default=None, kw_only=True)
    _traced: dict[Any, TracedSignature] = field(default_factory=dict, init=False)

    def resolve(
        self,
        types: Types,
        fixed: Sequence[DType | None] | None = None,
        casting: Casting = "same_kind",
        sizes: Mapping[str, int] | None = None,
    ) -> TracedSignature:
        """Pinned outputs that the body would not give anyway become the type of free inputs."""
        pins = list(fixed or [None] * self.nin)
        wanted = tuple(pins[self.nin :])
        inputs = tuple(pin or dtype for pin, dtype in zip(pins, types))
        if first := next(filter(None, wanted), None):
            with contextlib.suppress(TypeError):
                natural = self._signature(inputs, (), sizes)
                if all(pin in (None, dtype) for pin, dtype in zip(wanted, natural.output_types)):
                    first = None
        if first:
            inputs = tuple(
                pin or (dtype if dtype in PYTHON_TYPES or dtype is BOOL else first)
                for pin, dtype in zip(pins, types)
            )
        for position, (source, target) in enumerate(zip(types, inputs)):
            if source is not target:
                self.check_cast(position, BOOL if source.kind == "b" else source, target, casting)
        return self._signature(inputs, wanted if first else (), sizes)

    def output_count(self) -> int:
        """Found by tracing the body with the first dtypes that it takes."""
        refusals = []
        for types in () if self.nout else _trials(self.nin):
            try:
                return len(self.resolve(types).output_types)
            except _REFUSALS as error:
                refusals.append(error)
        if refusals:
            raise next((x for x in refusals if "cannot trace" in str(x)), refusals[0])
        return self.nout

    def sorted_signatures(self) -> list[TypeSignature]:
        """A signature for each dtype that the body takes for all its inputs."""
        signatures: list[TypeSignature] = []
        for dtype in ALL:
            with contextlib.suppress(*_REFUSALS):
                signatures.append(self.resolve((dtype,) * self.nin))
        return signatures

    @cached_property
    def decided(self) -> set[str]:
        """The core dimensions whose sizes the body decides."""
        if not self.cores or self.body.writes_outputs:
            return set()
        given = {name for core in self.cores.inputs for name in core}
        return {name for name in self.cores.names if name not in given and not name.isdigit()}

    def results(self, *arguments: Any, shapes: Sequence[Shape] = ()) -> tuple[Any, ...]:
        """What the body returns, or writes to outputs of `shapes`."""
        returned = self.body(arguments, shapes)
        results = returned if isinstance(returned, tuple) else (returned,)
        if not results or any(x is None or isinstance(x, list) for x in results):
            raise TypeError(f"{self.name} must return a value, or a tuple of values")
        if self.nout not in (0, len(results)):
            raise TypeError(f"{self.name} must return {self.nout} value(s); got {len(results)}")
        if self.nin + len(results) > MOST_OPERANDS:
            raise ValueError(f"{self.name} has more than {MOST_OPERANDS} inputs and outputs")
        self.nout = len(results)
        return results

    def _signature(
        self, inputs: Types, casts: Sequence[DType | None], sizes: Mapping[str, int] | None
    ) -> TracedSignature:
        names = self.cores.names if self.cores else ()
        if sizes is None:
            sizes = {x: int(x) if x.isdigit() else _ANY_SIZE + i for i, x in enumerate(names)}
        sizes = {name: size for name, size in sizes.items() if name not in self.decided}
        key = inputs, casts, tuple(sorted(sizes.items()))
        if (sig := self._traced.get(key)) is None:
            sig = self._trace(inputs, casts, sizes)
            if len(self._traced) >= _MOST_SIGNATURES:
                self._traced.clear()
            self._traced[key] = sig
        return sig

    def _trace(
        self, inputs: Types, casts: Sequence[DType | None], sizes: Mapping[str, int]
    ) -> TracedSignature:
        def pinned(*arguments: Any) -> list[Any]:
            results = list(map(asarray, self.results(*arguments, shapes=shapes[self.nin :])))
            for position, core in enumerate(cores[self.nin :]):
                if not core and results[position].shape == (1,):  # as `keepdims=` leaves it
                    results[position] = results[position].reshape(())
            return [x.astype(pin) if pin else x for x, pin in zip(results, casts or repeat(None))]

        cores = self.cores.cores if self.cores else ()
        shapes = [tuple(sizes.get(name, 0) for name in core) for core in cores]
        with fork_lock:
            from .tracing import traced
        graph = traced(self.name, pinned, inputs, shapes[: self.nin] or None)
        names, known = {size: name for name, size in sizes.items()}, dict(sizes)
        for position, (_, _, form) in enumerate(graph.results):
            core = cores[self.nin + position] if cores else ()
            expected = tuple(known.setdefault(name, n) for name, n in zip(core, form.shape))
            if form.shape != expected or len(core) != len(expected):
                found = ",".join(names.get(size, str(size)) for size in form.shape)
                wanted = (
                    f"the signature {self.cores} says ({','.join(core)})"
                    if cores
                    else "a ufunc gives one element"
                )
                raise TypeError(f"{self.name}: output {position} is ({found}), but {wanted}")
        terms = None if cores else body_of(graph)

        def body(*elements: Element) -> Any:
            assert terms is not None
            known = {i: elements[terms.terms[i].number] for i in terms.operands}
            results = terms.evaluate(known, terms.outputs)
            return results[0] if len(results) == 1 else results

        body.traced = graph  # type: ignore[attr-defined]
        outputs = tuple(form.dtype for _, _, form in graph.results)
        return TracedSignature(inputs, outputs, body, _STEPWISE, widens=False, traced=graph)
