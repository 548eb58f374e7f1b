"""Runs statements. Each method says whether any element goes on to the next one."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from types import MethodType
from typing import Any

import numpy as np

from ...graph.scopes import thread
from ..errors import Unreachable, untraceable
from . import recipes
from .calls import call_library
from .frames import Unset, merged
from .iteration import RESULT, Iterating
from .pickling import find
from .source import Definition, is_users_function
from .values import as_array, holds_traced, is_traced

_DEEPEST = 16
"""Calls of one function inside each other, under conditions that depend on values."""


def call(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """Call anything, inside a trace."""
    if any(function is each for each in recipes.RECIPES) and holds_traced(arguments):
        thread.graph.scalar_steps += 1
        function = recipes.RECIPES[function]
    if function is sum and len(arguments) == 1 and is_traced(arguments[0]) and not keywords:
        return call(recipes.total, arguments[0], lambda x: x)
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
    return call_library(function, arguments, keywords)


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
                self.leave(self.returns, {RESULT: None})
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
                and self.trace.wants_own_array()
            ):
                self.bind(name, self.at(node, partial(as_array, x)))
        return True

    def _If(self, node: ast.If) -> bool:
        sides = (partial(self.block, side) for side in (node.body, node.orelse))
        return self.branch(self.run(node.test), *sides)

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
            return goes_on and self.block(node.orelse)
        finally:
            self.block(node.finalbody)
