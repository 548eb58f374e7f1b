"""How a call's arguments reach a user's function: defaults, keywords, and outputs as parameters."""

from __future__ import annotations

import dis
import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..array import asarray
from ..dtypes import BOOL, DType, common_type
from ..forks import cached_property, fork_lock
from ..graph.scopes import thread
from ..plan.cores import Signature
from ..plan.nodes import EMPTY
from ..plan.shapes import Shape
from .scalars import WEAK_BOOL, types_of

_UFUNC_KEYWORDS = {"out", "where", "dtype", "casting", "order", "subok", "signature"}
_CORE_KEYWORDS = {"axis", "axes", "keepdims"}
_MOST_ATTEMPTS = 4


class Cores(NamedTuple):
    """A signature, of which some dimensions may be optional."""

    full: Signature
    optional: frozenset[str]
    text: str

    @classmethod
    def parse(cls, text: str) -> Cores:
        squeezed = "".join(text.split()) if isinstance(text, str) else text
        optional = frozenset(re.findall(r"(\w+)\?", str(squeezed)))
        full = Signature.parse(re.sub(r"(?<=\w)\?", "", squeezed) if optional else text)
        return cls(full, optional, squeezed)

    def missing(self, operands: Sequence[Any]) -> frozenset[str]:
        """The optional dimensions that a call lacks, by NumPy's rule."""
        missing: set[str] = set()
        for core, x in zip(self.full.inputs, operands):
            for name in filter(self.optional.__contains__, core):
                if np.ndim(x) < sum(each not in missing for each in core):
                    missing.add(name)
        return frozenset(missing)


class Choice(NamedTuple):
    """What a call decides of `Bound`."""

    operands: tuple[str, ...]
    constants: tuple[tuple[str, type, Any], ...]
    missing: frozenset[str]


@dataclass(frozen=True, eq=False)
class Bound:
    """A function, with the choice of which of its parameters are operands."""

    function: Callable[..., Any]
    name: str
    parameters: inspect.Signature
    operands: tuple[str, ...]
    cores: Cores | None
    outputs: tuple[str, ...] = ()
    """The parameters that it writes its results to, if it does not return them."""
    constants: tuple[tuple[str, type, Any], ...] = ()
    missing: frozenset[str] = frozenset()

    @classmethod
    def of(cls, function: Callable[..., Any], name: str | None, cores: Cores | None) -> Bound:
        if not callable(function):
            raise TypeError(f"the decorator takes a function; got {type(function).__name__}")
        name = name or getattr(function, "__name__", type(function).__name__)
        parameters, required, positional = inspect.signature(function), [], []
        for p in parameters.parameters.values():
            is_positional = p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)
            if p.default is p.empty and not is_positional:
                raise TypeError(
                    f"{name}: the parameter {p} cannot be an operand. Operands are named and "
                    "positional; any other parameter needs a default"
                )
            positional += [p.name] * is_positional
            required += [p.name] * (p.default is p.empty)
        if cores is None:
            return cls(function, name, parameters, tuple(required or positional[:1]), None)
        nin, nargs = len(cores.full.inputs), len(cores.full.cores)
        writes = len(required) == nargs and not _returns_a_value(function)
        if not (len(required) <= nin <= len(positional) or writes):
            raise TypeError(
                f"{name} takes {len(required)} argument(s), but the signature is {cores.text}"
            )
        return cls(
            function, name, parameters, tuple(positional[:nin]), cores, tuple(required[nin:])
        )

    @property
    def writes_outputs(self) -> bool:
        return bool(self.outputs)

    @cached_property
    def signature(self) -> Signature | None:
        """That of its operands. Any that a keyword has added is a scalar."""
        if self.cores is None:
            return None
        full = self.cores.full
        inputs, outputs = (
            tuple(tuple(name for name in core if name not in self.missing) for core in side)
            for side in (full.inputs, full.outputs)
        )
        return Signature(inputs + ((),) * (len(self.operands) - len(inputs)), outputs)

    @cached_property
    def names(self) -> frozenset[str]:
        """The keywords that are the function's, not the ufunc's."""
        reserved = _UFUNC_KEYWORDS | (_CORE_KEYWORDS if self.cores else set())
        return frozenset(self.parameters.parameters) - reserved - set(self.outputs)

    @cached_property
    def varies(self) -> bool:
        """Whether even a call with no keywords needs `for_call`."""
        each = self.parameters.parameters.values()
        has_default = any(p.default is not p.empty and p.kind != p.KEYWORD_ONLY for p in each)
        return has_default or bool(self.cores and self.cores.optional)

    def for_call(self, given: Sequence[Any], keywords: dict[str, Any]) -> tuple[Choice, Any, Any]:
        """The choice for a call, then the call's operands and its other keywords."""
        parameters = self.parameters.parameters
        positional = [name for name, p in parameters.items() if p.kind != p.KEYWORD_ONLY]
        values = dict(zip(self.operands if self.outputs else positional, given))
        outputs = given[len(values) :]
        for name in self.names.intersection(keywords):
            if name in values:
                raise TypeError(f"{self.name} got several values for the argument {name!r}")
            values[name] = keywords[name]
        for name in self.operands:
            if values.setdefault(name, parameters[name].default) is inspect.Parameter.empty:
                raise TypeError(f"{self.name} is missing its argument {name!r}")
        operands, constants = list(self.operands), []
        for name in (name for name in parameters if name in values and name not in self.operands):
            if self._is_operand(name, value := values[name]):
                operands.append(name)
            else:
                constants.append((name, type(value), _hashable(self.name, name, value)))
        inputs = [values[name] for name in operands]
        missing = self.cores.missing(inputs) if self.cores else self.missing
        chosen = Choice(tuple(operands), tuple(constants), missing)
        others = {name: value for name, value in keywords.items() if name not in self.names}
        return chosen, (*inputs, *outputs), others

    def _is_operand(self, name: str, value: Any) -> bool:
        """An int that may well be a size or a count is a constant, as is what is not a number."""
        parameter = self.parameters.parameters[name]
        if isinstance(value, int | np.integer):
            return not (parameter.kind == parameter.KEYWORD_ONLY or self.cores)
        if isinstance(parameter.default, list | tuple | np.ndarray):  # a table
            return False
        is_array = hasattr(type(value), "__array_ufunc__") or hasattr(type(value), "__dlpack__")
        return is_array or isinstance(value, float | complex | np.generic | list)

    def __call__(self, arguments: Sequence[Any], shapes: Sequence[Shape]) -> Any:
        """Run it in a trace. An optional dimension that is missing has size 1 there."""
        cores, arguments = self.cores.full.cores if self.cores else (), list(arguments)
        if not (self.missing or self.outputs):
            return self._run(arguments)
        nin = len(cores) - len(shapes)
        keys: list[Any]
        keys = [tuple(None if x in self.missing else slice(None) for x in core) for core in cores]
        for position, key in enumerate(keys[:nin]):
            if None in key:
                arguments[position] = asarray(arguments[position])[key]
        if self.outputs:
            return self._written(arguments, shapes, keys[nin:])
        returned = self._run(arguments)
        results = returned if isinstance(returned, tuple) else (returned,)
        keys = [tuple(item or 0 for item in key) for key in keys[nin:]]
        return (
            tuple(y[key] if 0 in key else y for y, key in zip(results, keys)) + results[len(keys) :]
        )

    def _written(self, arguments: Sequence[Any], shapes: Sequence[Shape], keys: Any) -> Any:
        """Each output's dtype is the promotion of what is assigned to its elements."""
        trace = thread.graph
        types = [_promoted(types_of(arguments, weak_bools=False))] * len(shapes)
        for attempt in range(_MOST_ATTEMPTS):
            mark = trace.mark()
            outputs = [trace.new(EMPTY, (), *each) for each in zip(types, shapes)]
            trace.stored.update({y._buffer: [] for y in outputs})
            views = [y[key or None] for y, key in zip(outputs, keys)]
            if self._run(arguments, views) is not None:
                raise TypeError(
                    f"{self.name} takes its outputs as parameters, so it returns nothing"
                )
            found = [_promoted(trace.stored.pop(y._buffer) or [t]) for y, t in zip(outputs, types)]
            if found == types or attempt == _MOST_ATTEMPTS - 1:
                break
            types = found
            trace.undo(mark)
        return tuple(outputs)

    def _run(self, arguments: Sequence[Any], outputs: Sequence[Any] = ()) -> Any:
        call = self.parameters.bind_partial()
        values = dict(zip(self.operands + self.outputs, (*arguments, *outputs)))
        call.arguments.update(
            values
            | {name: np.array(x) if kind is np.ndarray else x for name, kind, x in self.constants}
        )
        call.apply_defaults()
        if (getattr(self.function, "__module__", None) or "").startswith("gumathpy."):
            return self.function(*call.args, **call.kwargs)
        return compiler().call(self.function, *call.args, **call.kwargs)


def compiler() -> Any:
    """The package `syntax`, which is imported when a user's function is first traced."""
    with fork_lock:
        from . import syntax
    return syntax


def _returns_a_value(function: Callable[..., Any]) -> bool:
    steps = dis.get_instructions(function) if hasattr(function, "__code__") else ()
    return any(
        step.opname == "RETURN_VALUE" and (last.opname != "LOAD_CONST" or last.argval is not None)
        for last, step in pairwise(steps)
    )


def _promoted(types: Sequence[DType]) -> DType:
    return common_type(*(BOOL if dtype is WEAK_BOOL else dtype for dtype in types))


def _hashable(function: str, name: str, value: Any) -> Any:
    if isinstance(value, list | np.ndarray) and np.ndim(value):
        return tuple(_hashable(function, name, item) for item in value)
    try:
        hash(value)
    except TypeError:
        raise TypeError(
            f"{function}: {name}= must be a number, an array or hashable; "
            f"got {type(value).__name__}"
        ) from None
    return value
