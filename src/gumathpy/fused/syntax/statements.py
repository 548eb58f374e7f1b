"""Runs statements. Each method says whether any element goes on to the next one."""

from __future__ import annotations

import ast
import inspect
import operator
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial, reduce
from types import MethodType
from typing import Any

import numpy as np

from ...graph.scopes import thread
from ..errors import Unreachable, untraceable
from . import recipes
from .calls import as_numpys, call_library
from .folds import FOLDS
from .frames import Unset, merged
from .iteration import RESULT, Iterating
from .operators import as_bool, compared
from .pickling import find
from .source import Definition, is_users_function
from .values import as_array, holds_traced, is_traced, leaves

_OF_ARITHMETIC = (ZeroDivisionError, OverflowError, ArithmeticError, ValueError)
_DEEPEST = 16
"""Calls of one function inside each other, under conditions that depend on values."""


def call(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """Call anything, inside a trace."""
    function, *given = map(as_numpys, (function, *arguments))
    arguments, keywords = tuple(given), {name: as_numpys(x) for name, x in keywords.items()}
    if any(function is each for each in recipes.RECIPES) and holds_traced(arguments):
        thread.graph.scalar_steps += 1
        function = recipes.RECIPES[function]
    if function is sum and len(arguments) == 1 and is_traced(arguments[0]) and not keywords:
        return call(FOLDS[sum], arguments[0], lambda x: x, lambda x: True)
    if callable(function) and is_users_function(type(function).__call__):
        function = function.__call__
    if isinstance(function, partial):
        return call(function.func, *function.args, *arguments, **function.keywords | keywords)
    if isinstance(function, MethodType) and is_users_function(function.__func__):
        return call(function.__func__, function.__self__, *arguments, **keywords)
    if type(function).__module__.startswith("numba."):
        function = getattr(function, "py_func", None) or getattr(function, "__wrapped__", function)
    if is_users_function(function) and (found := find(function)):
        bound = inspect.signature(function, follow_wrapped=False).bind(*arguments, **keywords)
        bound.apply_defaults()
        return Interpreter(function, *found, call).result(found[0], bound.arguments)
    return call_library(function, arguments, keywords, call)


class Interpreter(Iterating):
    def result(self, node: Definition, arguments: dict[str, Any]) -> Any:
        trace, outer = self.trace, self.trace.active
        self.variables = arguments
        if isinstance(node, ast.Lambda):
            return self.run(node.body)
        trace.calls += [node] if trace.is_conditional else [None]
        try:
            if trace.calls.count(node) > _DEEPEST:
                raise untraceable("a recursion that ends on a value", "write it as a loop")
            if self.block(node.body):
                self._fall_off(node)
        finally:
            trace.calls.pop()
        trace.active = outer
        if not self.returns:
            raise Unreachable(self.failure)
        result = self.at(node, lambda: merged(self.returns))[RESULT]
        if isinstance(result, Unset):
            problem, advice = f"a result that {result.reason}", "return numbers on every path"
            raise self.at(node, lambda: untraceable(problem, advice))
        return result

    def _fall_off(self, node: ast.FunctionDef) -> None:
        """Tests such as `x < 0` and `x >= 0` may leave no element to reach the function's end."""
        if any(path.variables[RESULT] is not None for path in self.returns):
            error = TypeError(f"{node.name} reached its end, and returned no value")
            self.at(node, partial(self.trace.fail, error))
        else:
            self.leave(self.returns, {RESULT: None})

    def block(self, statements: Sequence[ast.stmt]) -> bool:
        for node in statements:
            method = getattr(self, f"_{type(node).__name__}", self._simple)
            try:
                if method == self._simple or method == self._Assign:
                    goes_on = self.guarded(partial(method, node))
                else:
                    goes_on = self.at(node, partial(self.guarded, partial(method, node)))
            except Unreachable as unreachable:
                goes_on, self.failure = False, unreachable.args[0]
            if not goes_on:
                return False
        return True

    def _simple(self, node: ast.stmt) -> bool:
        self.run(node)
        return True

    def _Assign(self, node: ast.Assign) -> bool:
        self.run(node)
        for name in self.written:
            if (
                type(x := self.namespace.get(name)) is np.ndarray
                and name in self.names
                and self.trace.is_scalar_code()
            ):
                self.bind(name, self.at(node, partial(as_array, x)))
        return True

    def _If(self, node: ast.If) -> bool:
        sides = (partial(self.block, side) for side in (node.body, node.orelse))
        return self.branch(self.run(node.test), *sides)

    def _Match(self, node: ast.Match) -> bool:
        def first_of(cases: list[ast.match_case]) -> bool:
            if not cases:
                return True
            test = self._matches(cases[0].pattern, subject)
            if guard := cases[0].guard:
                test = self.both(test, partial(self.run, guard))
            return self.branch(test, lambda: self.block(cases[0].body), lambda: first_of(cases[1:]))

        subject = self.run(node.subject)
        return first_of(node.cases)

    def _matches(self, pattern: Any, x: Any) -> Any:
        if isinstance(pattern, ast.MatchValue):
            return compared("eq", x, self.run(pattern.value))
        if isinstance(pattern, ast.MatchSingleton):
            return compared("is_", x, pattern.value)
        if isinstance(pattern, ast.MatchOr):
            return reduce(operator.or_, (as_bool(self._matches(p, x)) for p in pattern.patterns))
        test = self._matches(pattern.pattern, x) if pattern.pattern else True
        if pattern.name:
            self.branch(test, lambda: self.bind(pattern.name, x) is x, lambda: True)
        return test

    def _Return(self, node: ast.Return) -> bool:
        return self.leave(self.returns, {RESULT: node.value and self.run(node.value)})

    def _Break(self, node: ast.Break) -> bool:
        return self.leave(self.breaks, self.variables)

    def _Continue(self, node: ast.Continue) -> bool:
        return self.leave(self.continues, self.variables)

    def _Raise(self, node: ast.Raise) -> bool:
        if not self.trace.is_conditional or node.exc is None:
            return self._simple(node)
        error = self.run(node.exc)
        return self._fail(error() if isinstance(error, type) else error)

    def _Assert(self, node: ast.Assert) -> bool:
        def fail() -> bool:
            return self._fail(AssertionError(*([self.run(node.msg)] if node.msg else [])))

        return not __debug__ or self.branch(self.run(node.test), lambda: True, fail)

    def _fail(self, error: BaseException) -> bool:
        if not self.trace.is_conditional:
            raise error
        self.trace.fail(error)
        self.failure = error
        return False

    def _With(self, node: ast.With) -> bool:
        goes_on = True
        with ExitStack() as stack:
            for item in node.items:
                value = stack.enter_context(self.run(item.context_expr))
                if item.optional_vars:
                    self.run(item.optional_vars, value)
            goes_on = self.block(node.body)
        return goes_on

    def _Try(self, node: ast.Try) -> bool:
        """It catches what tracing raises. Nothing catches what a kernel raises."""
        mark, effects = self.trace.mark(), len(self.trace.effects)
        try:
            try:
                goes_on = self.block(node.body)
            except Unreachable:
                raise
            except BaseException as error:
                self.trace.active, self.trace.depth = mark.active, mark.depth
                for handler in node.handlers:
                    if handler.type is None or isinstance(error, self.run(handler.type)):
                        self.bind(handler.name or "", error)
                        return self.block(handler.body)
                raise
            if node.handlers and len(self.trace.effects) > effects:
                raise untraceable(
                    "a try round code that raises on a value", "test the value with if"
                )
            if self.trace.operations > mark.operations:
                self._check_handlers(node.handlers)
            return goes_on and self.block(node.orelse)
        finally:
            self.block(node.finalbody)

    def _check_handlers(self, handlers: list[ast.ExceptHandler]) -> None:
        """Scalar code may count on an error where a kernel gives NaN or infinity."""
        for handler in handlers:
            caught = leaves(handler.type and self.run(handler.type))
            if any(each in _OF_ARITHMETIC for each in caught) and self.trace.is_scalar_code():
                raise untraceable(
                    "a try that waits for an error of arithmetic, where a kernel gives NaN or inf",
                    "test the value with if",
                )
