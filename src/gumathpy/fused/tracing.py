"""`TracedFunction`: an entry of the type table whose rows are made on demand, by tracing."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from typing import Any

from ..dtypes import ALL, BOOL, FLOAT64, INT32, INT64, WEAK_DEFAULTS, Casting, DType
from ..expr import Element
from ..forks import cached_property
from ..plan.cores import Signature
from ..scalars import WEAK_TYPES
from ..typetable import Accuracy, Function, Row, Types
from . import reductions  # noqa: F401 (with `functions`, it registers what can be traced)
from .recorder import Recorder, Term, term_dtype, unpacked
from .tape import Slot, Tape
from .values import Traced, traced

MOST_OPERANDS = 64

_KINDS = {weak: kind for kind, weak in WEAK_TYPES.items()}
_STEPWISE = Accuracy(float("nan"), "each step")


def _trials(count: int) -> Iterator[Types]:
    yield from ((dtype,) * count for dtype in (FLOAT64, INT64, *ALL))
    yield from islice(product((FLOAT64, INT64), repeat=count), 256)


@dataclass(frozen=True, eq=False, repr=False)
class TracedRow(Row):
    """Its input types may be weak. `body` takes the elements of the kernel's own operands."""

    tape: Tape = field(kw_only=True)

    @cached_property
    def as_compiled(self) -> Row:
        """The row whose inputs are the kernel's; see `Tape.with_parameters`."""
        types = tuple(slot.dtype for slot in (*self.tape.inputs, *self.tape.parameters))
        return Row(types, self.output_types, self.body, widens=False)


@dataclass(eq=False)
class TracedFunction(Function):
    """`nout` is 0 until the first trace, unless there is a signature."""

    body: Callable[..., Any] = field(kw_only=True)
    cores: Signature | None = field(default=None, kw_only=True)
    _traced: dict[Any, TracedRow] = field(default_factory=dict, init=False)

    def resolve(
        self,
        types: Types,
        fixed: Sequence[DType | None] | None = None,
        casting: Casting = "same_kind",
        sizes: Mapping[str, int] | None = None,
    ) -> TracedRow:
        """Pinned outputs that the body would not give anyway become the type of free inputs."""
        pins = list(fixed or [None] * self.nin)
        wanted = tuple(pins[self.nin :])
        inputs = tuple(pin or dtype for pin, dtype in zip(pins, types))
        if first := next(filter(None, wanted), None):
            with contextlib.suppress(TypeError):
                natural = self._row(inputs, (), sizes or {})
                if all(pin in (None, dtype) for pin, dtype in zip(wanted, natural.output_types)):
                    first = None
        if first:
            inputs = tuple(
                pin or (dtype if dtype in WEAK_DEFAULTS or dtype is BOOL else first)
                for pin, dtype in zip(pins, types)
            )
        for position, (source, target) in enumerate(zip(types, inputs)):
            self.check_cast(position, source, target, casting)
        return self._row(inputs, wanted if first else (), sizes or {})

    def output_count(self) -> int:
        """Found by tracing the body with the first dtypes that it takes."""
        refusals = []
        for types in () if self.nout else _trials(self.nin):
            try:
                return len(self.resolve(types).output_types)
            except (TypeError, OverflowError) as error:
                refusals.append(error)
        if refusals:
            raise refusals[0]
        return self.nout

    def sorted_rows(self) -> list[Row]:
        """A row for each dtype that the body takes for all its inputs."""
        rows: list[Row] = []
        for dtype in ALL:
            with contextlib.suppress(TypeError, OverflowError):
                rows.append(self.resolve((dtype,) * self.nin))
        return rows

    def run_body(self, recorder: Recorder, terms: Sequence[Term]) -> list[Slot]:
        """Record the body on `terms`. What it returns is strong, as a call's result is."""
        arguments = [traced(recorder, term) for term in terms]
        returned = self.body(*arguments)
        results = returned if isinstance(returned, tuple) else (returned,)
        if not results or any(x is None or isinstance(x, list) for x in results):
            raise TypeError(f"{self.name} must return a value, or a tuple of values")
        if self.nout not in (0, len(results)):
            raise TypeError(f"{self.name} must return {self.nout} value(s); got {len(results)}")
        if self.nin + len(results) > MOST_OPERANDS:
            raise ValueError(f"{self.name} has more than {MOST_OPERANDS} inputs and outputs")
        self.nout = len(results)
        outputs = Traced(recorder, None).terms(results)
        return [recorder.strong(x, WEAK_DEFAULTS.get(own := term_dtype(x), own)) for x in outputs]

    def _row(
        self, inputs: Types, casts: Sequence[DType | None], sizes: Mapping[str, int]
    ) -> TracedRow:
        empty = frozenset(name for name, size in sizes.items() if size == 0)
        index = INT32 if max(sizes.values(), default=0) <= INT32.max else INT64
        key = inputs, casts, empty, index
        if key not in self._traced:
            tape = self._trace(Recorder(self.name, empty), inputs, casts, index)

            def body(*elements: Element) -> Any:
                known = dict(zip([*tape.inputs, *tape.parameters], elements))
                if len(elements) == len(tape.inputs):  # any parameters come from literals alone
                    packed = zip(tape.parameters, tape.with_parameters(elements)[len(elements) :])
                    known |= {slot: unpacked(raw, slot.dtype) for slot, raw in packed}
                results = tape.replay(known, tape.outputs)
                return results[0] if len(results) == 1 else results

            outputs = tuple(slot.dtype for slot in tape.outputs)
            self._traced[key] = TracedRow(inputs, outputs, body, _STEPWISE, widens=False, tape=tape)
        return self._traced[key]

    def _trace(
        self, recorder: Recorder, inputs: Types, casts: Sequence[DType | None], index: DType
    ) -> Tape:
        tape, terms = recorder.tape, []
        cores = [core[0] if core else None for core in self.cores.cores] if self.cores else []
        for position, dtype in enumerate(inputs):
            is_weak = dtype in _KINDS
            tape.inputs.append(
                tape.slot(BOOL if is_weak else dtype, cores[position] if cores else None)
            )
            tape.scalars += [position] * is_weak
            terms.append(recorder.host_input(_KINDS[dtype]) if is_weak else tape.inputs[-1])
        names = self.cores.names if self.cores else ()
        recorder.sizes = {name: recorder.host_input(int) for name in names}
        tape.positions = {name: tape.slot(index, name) for name in names}
        try:
            outputs = self.run_body(recorder, terms)
            tape.outputs = [
                recorder.cast(slot, pin or slot.dtype)
                for slot, pin in zip(outputs, casts or [None] * self.nout)
            ]
        finally:
            recorder.is_open = False
        for position, (slot, core) in enumerate(zip(outputs, cores[self.nin :])):
            if slot.core != core:
                raise TypeError(
                    f"{self.name}: output {position} is ({slot.core or ''}), but the signature "
                    f"{self.cores} says ({core or ''})"
                )
        return tape
