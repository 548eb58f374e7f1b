"""One call of a user's function: its variables, and what its rewritten expressions call."""

from __future__ import annotations

import ast
import copy
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial, reduce
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from ...array import Array
from ...graph.scopes import thread
from ...locations import caller
from ..errors import Unreachable, untraceable
from ..trace import Trace
from . import operators, recipes
from .expressions import FRAME, compiled, trampoline, written
from .folds import FOLDS, is_loop
from .ranges import adapted
from .source import Definition
from .subscripts import Subscripted
from .values import Mismatch, as_array, is_number, is_traced, joined, truth

Variables = dict[str, Any]


class Unset(NamedTuple):
    """In place of a variable that no one value can stand for."""

    reason: str


class Path(NamedTuple):
    """The state of the elements that have come one way."""

    active: Array | None
    variables: Variables


def merged(paths: Sequence[Path]) -> Variables:
    """The variables of paths that no element shares. One that a path lacks takes the others'."""
    variables = dict(paths[-1].variables)
    for active, others in reversed(paths[:-1]):
        assert active is not None
        for name, value in others.items():
            old = variables.setdefault(name, value)
            try:
                is_unset = isinstance(value, Unset) or isinstance(old, Unset)
                unset = value if isinstance(value, Unset) else old
                variables[name] = unset if is_unset else joined(active, value, old)
            except Mismatch as mismatch:
                variables[name] = Unset(f"on some path {mismatch}")
    return variables


def any_of(paths: Sequence[Path]) -> Array | None:
    conditions = [path.active for path in paths]
    return None if any(x is None for x in conditions) else reduce(operator.or_, conditions)


class Frame:
    """Python sees the variables as globals, so lambdas and comprehensions find them too."""

    arithmetic, negation = staticmethod(operators.arithmetic), staticmethod(operators.negation)

    def __init__(
        self, function: FunctionType, node: Definition, path: str, call: Callable[..., Any]
    ) -> None:
        code = self._code = function.__code__.replace(co_filename=path)
        self.trace: Trace = thread.graph
        self.call, self.written = call, written(node)
        self.names = dict.fromkeys(code.co_varnames + code.co_cellvars)
        self.namespace = {k: v for k, v in function.__globals__.items() if k not in self.names}
        for name, cell in zip(code.co_freevars, function.__closure__ or ()):
            try:
                self.namespace[name] = cell.cell_contents
            except ValueError:  # it has not been assigned yet
                self.namespace.pop(name, None)
        self.namespace[FRAME] = self
        self.unset: dict[str, Unset] = {}
        self.item: Any = None

    @property
    def variables(self) -> Variables:
        known = self.namespace
        return self.unset | {name: known[name] for name in self.names if name in known}

    @variables.setter
    def variables(self, variables: Variables) -> None:
        for name in self.names:
            self.namespace.pop(name, None)
        self.unset = {name: x for name, x in variables.items() if isinstance(x, Unset)}
        for name, x in variables.items():
            if name not in self.unset:
                self.bind(name, x)

    @property
    def path(self) -> Path:
        return Path(self.trace.active, self.variables)

    def run(self, node: ast.expr | ast.stmt, item: Any = None, is_iterated: bool = False) -> Any:
        """Evaluate an expression, execute a simple statement, or assign `item` to a target."""
        code, self.item = self._code, item
        try:
            return eval(compiled(node, code.co_filename, code.co_name, is_iterated), self.namespace)
        except NameError as error:
            if error.name not in self.unset:
                raise
            problem = f"the variable {error.name!r}, which {self.unset[error.name].reason}"
            advice = "give it numbers of one shape on every path"
            raise untraceable(problem, advice, caller(error)) from None

    def at(self, node: ast.stmt | ast.expr, function: Callable[[], Any]) -> Any:
        """Call `function` as if from the line of `node`."""
        code = trampoline(node.lineno, self._code.co_filename, self._code.co_name)
        return FunctionType(code, self.namespace)(function)

    def containers(self) -> list[tuple[Any, Any]]:
        """The lists, dicts and sets that the function names, each with a copy."""
        named = (*self.names, *self._code.co_names, *self._code.co_freevars)
        values = (self.namespace.get(name) for name in named)
        return [(x, copy.copy(x)) for x in values if isinstance(x, list | dict | set)]

    @contextmanager
    def keeping_containers(self) -> Iterator[None]:
        """Refuse a change to one in the block, which only some elements would have made."""
        before = self.containers()
        yield
        for x, old in before:
            now, then = (y.values() if isinstance(y, dict) else y for y in (x, old))
            if len(x) != len(old) or not (isinstance(x, set) or all(map(operator.is_, now, then))):
                raise untraceable(
                    f"a change to a {type(x).__name__} in a branch or a loop on values",
                    "keep the numbers in variables, or in an array from np.empty",
                )

    def narrowed(self, outer: Array | None, condition: Array) -> None:
        self.trace.active = condition if outer is None else outer & condition

    def guarded(self, function: Callable[[], Any]) -> Any:
        """Call `function`. A bad index or divisor is an error only if the kernel gets there."""
        try:
            return function()
        except (IndexError, ZeroDivisionError) as error:
            if not self.trace.is_conditional or isinstance(error, ValueError):
                raise
            self.trace.fail(error)
            raise Unreachable(error) from None

    def choose(self, test: Any, first: Callable[[], Any], second: Callable[[], Any]) -> Any:
        condition, outer = truth(test), self.trace.active
        if not isinstance(condition, Array):
            return first() if condition else second()
        values, failure = [], None
        with self.keeping_containers():
            for side, function in ((condition, first), (~condition, second)):
                self.narrowed(outer, side)
                try:
                    values.append(self.guarded(function))
                except Unreachable as error:
                    failure = error
        self.trace.active = outer
        if failure and not values:
            raise failure
        try:
            return joined(condition, values[0], values[-1])
        except Mismatch as mismatch:
            problem = f"a choice of which one side {mismatch}"
            raise untraceable(problem, "give both sides numbers of one shape") from None

    def both(self, first: Any, second: Callable[[], Any]) -> Any:
        return self.choose(first, second, lambda: first)

    def either(self, first: Any, second: Callable[[], Any]) -> Any:
        return self.choose(first, lambda: first, second)

    def compare(self, left: Any, name: str, operand: Callable[[], Any], *links: Any) -> Any:
        outcome = operators.compared(name, left, right := operand())
        return self.both(outcome, lambda: self.compare(right, *links)) if links else outcome

    def adapted(self, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        return adapted(function, arguments, keywords) or self.call(function, *arguments, **keywords)

    def folded(self, function: Any, items: Any, term: Any, test: Any) -> Any:
        """`function(term(item) for item in items if test(item))`."""
        items = list(items) if isinstance(items, Iterator) else items
        if function in FOLDS and is_loop(items, term, test):
            return self.call(FOLDS[function], items, term, test)
        return self.call(function, [term(item) for item in items if test(item)])

    def method(self, x: Any, name: str) -> Any:
        if is_traced(x) and (name == "fill" or is_number(x)):
            return partial(recipes.METHODS[name], x)
        return getattr(x, name)

    def subscripted(self, x: Any) -> Subscripted:
        return Subscripted(x)

    def changed(self, x: Any) -> Any:
        if self.trace.is_conditional and not isinstance(x, Array):
            raise untraceable(
                "a change to an attribute in a branch or a loop on values",
                "keep the number in a variable",
            )
        return x

    def bind(self, name: str, value: Any) -> Any:
        self.names[name], self.namespace[name] = None, value
        return value

    def updated(self, name: str, old: Any, operand: Any) -> Any:
        """`old += operand`. Code that treats values as numbers never changes one in place."""
        if isinstance(old, np.ndarray) and (self.trace.is_conditional or is_traced(operand)):
            old = as_array(old)
        elif (is_number(old) and self.trace.scalar_steps) or type(old) is bool:
            return self.arithmetic(name if name in ("add", "sub") else f"__{name}__", old, operand)
        elif isinstance(old, Array) and old._buffer in self.trace.stored:
            Subscripted(old)[...] = getattr(operator, f"__{name}__")(old, operand)
            return old
        self.trace.assumed_arrays |= is_number(old)
        return getattr(operator, f"__i{name}__")(old, operand)
