"""Finds a function's syntax tree."""

from __future__ import annotations

import ast
import dis
import linecache
import sys
import warnings
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, TypeGuard

from ...forks import fork_lock
from ..keys import is_users

Definition = ast.FunctionDef | ast.Lambda

_NEED_A_FRAME = (
    *(ast.Global, ast.Nonlocal, ast.Yield, ast.YieldFrom, ast.Await, ast.TryStar, ast.ClassDef),
    *(ast.MatchSequence, ast.MatchMapping, ast.MatchClass),
)
_SEE_THE_FRAME = {"super", "locals", "globals", "vars", "eval", "exec"}
_RECIPES = [f"{__package__}.{name}" for name in ("folds", "recipes", "span_recipes")]
_OPERATORS = ("BINARY_OP", "COMPARE_OP")


def is_users_function(x: Any) -> TypeGuard[FunctionType]:
    if not isinstance(x, FunctionType):
        return False
    module = x.__globals__.get("__name__") or ""
    return is_users(module) or module in _RECIPES


def parse(text: str) -> ast.Module:
    """One thread at a time: Python 3.11's parser, and the warning filters, are shared by all."""
    with fork_lock, warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def definition_of(function: FunctionType) -> Definition | None:
    """None if there is no source, if that has changed, or if only Python itself can run it."""
    code = function.__code__
    lines = linecache.getlines(code.co_filename, function.__globals__)
    if code.co_filename == "<string>" and sys.argv[:1] == ["-c"]:
        lines = [sys.orig_argv[-len(sys.argv)]]
    return _definition(code, "".join(lines)) if lines else None


@lru_cache(maxsize=1024)
def _definition(code: CodeType, text: str) -> Definition | None:
    found = [
        node
        for node in _definitions(text).get(code.co_firstlineno, ())
        if getattr(node, "name", "<lambda>") == code.co_name and _holds(node, code)
    ]
    for node in reversed(found):  # the innermost first
        if _is_source_of(node, code):
            return None if any(map(_needs_a_frame, ast.walk(node))) else node
    return None


def _needs_a_frame(node: ast.AST) -> bool:
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return node.func.id in _SEE_THE_FRAME
    return isinstance(node, _NEED_A_FRAME)


@lru_cache(maxsize=16)
def _definitions(text: str) -> dict[int, list[Definition]]:
    """By their first line."""
    found: dict[int, list[Definition]] = {}
    try:
        tree = parse(text)
    except SyntaxError:
        return found
    for node in ast.walk(tree):
        if isinstance(node, Definition):
            first = min(x.lineno for x in (node, *getattr(node, "decorator_list", ())))
            found.setdefault(first, []).append(node)
    return found


def _holds(node: Definition, code: CodeType) -> bool:
    """Tells the lambdas of one line apart."""
    if not isinstance(node, ast.Lambda):
        return True
    start, end = (node.body.lineno, node.body.col_offset), (node.end_lineno, node.end_col_offset)
    return all(
        start <= (line, column) and (last, stop) <= end
        for line, last, column, stop in code.co_positions()
        if column or stop
    )


def _is_source_of(node: Definition, code: CodeType) -> bool:
    """Whether they agree in names, numbers and operators: the file may have been edited."""
    if any(name.startswith("@") for name in code.co_names):  # a test runner has rewritten it
        return True
    statement = ast.copy_location(ast.Expr(node), node) if isinstance(node, ast.Lambda) else node
    try:
        with fork_lock, warnings.catch_warnings(action="ignore"):
            module = compile(ast.Module([statement], []), "", "exec")
    except SyntaxError:  # it has `nonlocal`
        return False
    again = [x for x in nested(module) if x.co_name == code.co_name]
    return any(_summary(x) == _summary(code) for x in again)


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def _summary(code: CodeType) -> tuple[set[str], list[str]]:
    names: set[str] = set()
    steps = []
    for each in nested(code):
        names.update(each.co_names, each.co_varnames, each.co_freevars, each.co_cellvars)
        for step in dis.get_instructions(each):
            is_number = step.opname == "LOAD_CONST" and isinstance(step.argval, float | int)
            steps += [step.argrepr] * (is_number or step.opname in _OPERATORS)
    return names, steps
