"""The tape: the calls that depend on the arguments, and the walk back over them."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ..array import Array
from ..array.host import LISTED, NUMBER
from ..dtypes import BOOL
from ..graph.call import Call
from ..graph.deferring import defer
from ..graph.scopes import graphs, thread
from ..graph.wrapper import Wrapper, arrays_among
from ..locations import Location, caller
from ..nests import leaves, mapped, refilled
from ..plan.buffers import Buffer
from ..plan.form import Form
from ..reproducibility import is_reproducible
from .cotangents import Place, Variable
from .residuals import Residuals, frozen, operands
from .steps import NoDerivative, Rule, Step, copied

Pull = Callable[..., Sequence[Any]]
Pairs = list[tuple[Any, Any]]

CALL_RULES: list[Callable[[Any], Rule | None]] = []
"""Each gives the rule for an operation, or None if that is not of its kind."""
_ROUTINE_RULES: dict[Any, Callable[..., Pairs]] = {}

NEW, OVERWRITTEN, UPDATED = "new", "overwritten", "updated"


class Entry(NamedTuple):
    pull: Pull
    """From the outputs' cotangents to the inputs'."""
    inputs: Sequence[Place | None]
    outputs: Sequence[tuple[Place, str] | None]
    location: Location
    is_reproducible: bool


def rule_for(key: Any) -> Callable[[Callable[..., Pairs]], Callable[..., Pairs]]:
    """Enters the rule for `as_step`'s key.

    It takes the result's cotangent, the result and the arguments. It gives pairs of an argument and
    its cotangent.
    """
    return partial(_ROUTINE_RULES.setdefault, key)


@contextmanager
def listening(tape: Tape | None) -> Iterator[None]:
    """Tell this thread's calls to `tape`, which tells those that enclose it."""
    outer, thread.tape = thread.tape, tape
    is_new = tape is not None and tape not in graphs
    graphs.extend([tape] * is_new)  # which keeps every call off the short ways
    try:
        yield
    finally:
        thread.tape = outer
        if is_new:
            graphs.remove(tape)


def refusing(name: str) -> Pull:
    def pull(*cotangents: Any) -> Sequence[Any]:
        raise NoDerivative(name)

    return pull


class Tape:
    """It holds no array but those that rules need, so fusion stores no others."""

    def __init__(self) -> None:
        self.outer: Tape | None = thread.tape
        self.entries: list[Entry] = []
        self.written: WeakKeyDictionary[Buffer, None] = WeakKeyDictionary()
        self._thread = threading.get_ident()
        self._variables: WeakKeyDictionary[Buffer, Variable] = WeakKeyDictionary()
        self.residuals = Residuals()

    def watched(self, x: Array) -> tuple[Array, Place]:
        """A copy of `x` to differentiate by. Any other way to reach `x` is a constant."""
        x = copied(x)
        self._variables[x._buffer] = variable = Variable(x._form)
        return x, Place(variable, 0, x._form)

    def place(self, x: Any, form: Form | None = None) -> Place | None:
        """None, unless `x` depends on the arguments."""
        if isinstance(x, Wrapper) and x._form.size and (variable := self._variables.get(x._buffer)):
            return Place(variable, x._offset, x._form if form is None or form.counts else form)
        return None

    def follows(self, x: Any) -> bool:
        """Whether `x` depends on the arguments of this tape, or of one that encloses it."""
        return bool(self.place(x) or (self.outer and self.outer.follows(x)))

    def conflicts(self, buffer: Buffer, writes: bool) -> bool:
        if threading.get_ident() != self._thread and buffer in self._variables:
            raise RuntimeError("a gradient cannot follow an array into another thread")
        return False

    def look_at(self, buffer: Buffer, purpose: str, writes: bool) -> None:
        """As `Graph.look_at`. To branch on a value, or to print it, loses nothing."""
        if buffer in self._variables and (writes or purpose in (NUMBER, LISTED)):
            raise NotImplementedError(
                f"the gradient would be lost, as {purpose}. Keep to NumPy's functions on the "
                f"array as it is, or pass it through gumathpy.stop_gradient first\n{caller()}"
            )
        with listening(self.outer):
            if writes:
                self.residuals.release(buffer)
            if self.outer:
                self.outer.look_at(buffer, purpose, writes)

    def call(self, call: Call, inputs: list[Any], outputs: Sequence[Any]) -> list[Any]:
        """Make a call, and note it."""
        thread.tape = self.outer
        try:
            places = [self.place(x, form) for x, form in zip(inputs, call.sources)]
            if any(places) or any(map(self.place, outputs)):
                return self._call(call, inputs, outputs, places)
            self._will_write(outputs)
            return defer(call, inputs, outputs)
        finally:
            thread.tape = self

    def _call(
        self, call: Call, inputs: list[Any], outputs: Sequence[Any], places: list[Place | None]
    ) -> list[Any]:
        op, updates = call.op, getattr(call.op, "updates", False)
        # Bits that are read as another type may come back as a float: they are followed too.
        oddity = _oddity(places, call.targets) or ("a view" if op.name == "view" else "")
        follows = [f.dtype.kind in "fc" or (oddity and f.dtype is not BOOL) for f in call.targets]
        pull: Pull | None = None
        if any(follows) and (any(places) or updates):
            rule = None if oddity else _rule_of(op)
            if rule is None:
                pull = refusing(f"{op.name} of {oddity}" if oddity else op.name)
            elif rule.pull:
                saved = self.residuals.keep(operands(call, inputs, rule.keeps))
                wanted = list(map(bool, places))
                step = Step(op, call.device.name, call.sources, call.targets, wanted, saved)
                step.extra = rule.before and rule.before(step, outputs)
                pull = partial(rule.pull, step)
        if pull and any(x is not None and not isinstance(x, Wrapper) for x in outputs):
            raise NotImplementedError(
                f"the gradient would be lost, as {op.name} writes to an array of another library. "
                f"Make that array with np.zeros_like, like= or gumathpy.zeros\n{caller()}"
            )
        self._will_write(outputs)
        results = defer(call, inputs, outputs)
        written = [
            self.output(y if x is None else x, NEW if x is None else kind, bool(pull and is_live))
            for x, y, is_live in zip(outputs, results, follows)
            for kind in [UPDATED if updates else OVERWRITTEN]
        ]
        self.note(pull or (lambda *cotangents: ()), places, written)
        return results

    def step(
        self,
        key: Any,
        function: Callable[..., Any],
        arguments: tuple[Any, ...],
        keywords: dict[str, Any],
        writes: Sequence[Any] = (),
    ) -> Any:
        """Call a function whose own calls are not noted. See `as_step`."""
        given = leaves((arguments, keywords))
        places = list(map(self.place, given))
        with listening(self.outer):
            self._will_write(writes)
            if self.outer:
                result = self.outer.step(key, function, arguments, keywords, writes)
            else:
                result = function(*arguments, **keywords)
            if not any(places):
                return result
            returned = leaves(result)
            made = [x for x in returned if isinstance(x, Wrapper) and x._form.size]
            oddity = _oddity(places, [x._form for x in made])
            name = getattr(key, "__name__", key)
            pull = refusing(f"{name} of {oddity}" if oddity else name)
            if key in _ROUTINE_RULES and not oddity:
                shapes = mapped(lambda x: None, (arguments, keywords, result))
                saved = self.residuals.keep([frozen(x) for x in (*given, *returned)])
                pull = partial(_by_routine_rule, _ROUTINE_RULES[key], shapes, saved)
            outputs = [
                self.output(x, NEW, x._form.dtype.kind in ("iufc" if oddity else "fc"))
                for x in arrays_among(returned)
            ]
            self.note(pull, places, outputs + [self.output(x, UPDATED) for x in writes])
        return result

    def note(self, pull: Pull, inputs: Sequence[Any], outputs: Sequence[Any]) -> None:
        if any(outputs):
            self.entries.append(Entry(pull, inputs, outputs, caller(), is_reproducible()))

    def output(self, x: Any, kind: str, is_live: bool = True) -> Any:
        """An entry's output. One that is not live does not depend on the arguments."""
        if not isinstance(x, Wrapper) or not x._form.size:
            return None
        buffer = x._buffer
        place = Place(self._variables.get(buffer) or Variable(buffer.form), x._offset, x._form)
        if kind is OVERWRITTEN and place.is_whole:
            self._variables.pop(buffer, None)
            place, kind = Place(Variable(x._form), 0, x._form), NEW
        if is_live:
            self._variables[buffer] = place.variable
        return (place, kind) if buffer in self._variables else None

    def _will_write(self, outputs: Sequence[Any]) -> None:
        for x in arrays_among(outputs):
            self.written[x._buffer] = None
            self.residuals.release(x._buffer)

    def close(self, results: Sequence[Any]) -> None:
        """Copy what is saved of any array that may be written to before the walk back."""
        returned = {x._buffer for x in arrays_among(results)}
        for buffer in list(self.residuals.views):
            if buffer in returned or buffer not in self._variables or buffer in self.written:
                self.residuals.release(buffer)


@lru_cache(maxsize=1024)
def _rule_of(op: Any) -> Rule | None:
    return next(filter(None, (find(op) for find in CALL_RULES)), None)


def _oddity(places: Sequence[Place | None], targets: Sequence[Form]) -> str:
    """What about a call's types no rule can take, if anything."""
    kinds, made, is_viewed = "", [form.dtype.kind for form in targets], False
    for variable, _, form in filter(None, places):
        kinds += variable.form.dtype.kind
        is_viewed |= form.dtype is not variable.form.dtype or form.dtype.kind != "f"
    if kinds and ("c" in kinds or "c" in made):
        return "complex numbers" if "f" in made or "c" in made else ""
    return "a view in another dtype" if is_viewed else ""


def _by_routine_rule(rule: Any, shapes: Any, saved: list[Any], *cotangents: Any) -> list[Any]:
    own = list(map(frozen, saved))
    arguments, keywords, result = refilled(shapes, own)
    remaining = iter(cotangents)
    g = mapped(lambda x: next(remaining) if isinstance(x, Wrapper) else None, result)
    found = {id(x): part for x, part in rule(g, result, *arguments, **keywords)}
    return [found.get(id(x)) for x in own]
