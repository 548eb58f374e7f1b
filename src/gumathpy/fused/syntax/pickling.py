"""Source that travels with a pickled function. cloudpickle keeps only its bytecode."""

from __future__ import annotations

import ast
import copy
import hashlib
import linecache
from collections.abc import Callable
from contextlib import suppress
from types import CodeType, FunctionType
from typing import Any, cast

from .source import Definition, definition_of, is_users_function, nested, parse

_carried: dict[str, tuple[Definition, str]] = {}


def sources_of(body: Callable[..., Any]) -> dict[str, str]:
    """The text of `body` and of the user's functions that it names, by a digest of their code."""
    sources, pending = {}, [body]
    for function in pending:
        if is_users_function(function) and (found := find(function)):
            node = copy.copy(found[0])
            vars(node).update(decorator_list=[])
            sources[_digest(function.__code__)] = ast.unparse(node)
            pending += [x for x in _named(function) if not any(x is seen for seen in pending)]
    return sources


def carry(sources: dict[str, str]) -> None:
    for digest, text in sources.items():
        path, (node,) = f"<pickled {digest[:16]}>", parse(text).body
        linecache.cache[path] = len(text), None, f"{text}\n".splitlines(keepends=True), path
        _carried[digest] = (
            cast(Definition, node.value if isinstance(node, ast.Expr) else node),
            path,
        )


def find(function: FunctionType) -> tuple[Definition, str] | None:
    """A function's syntax tree, and the name of the file that it is from."""
    if node := definition_of(function):
        return node, function.__code__.co_filename
    return _carried.get(_digest(function.__code__)) if _carried else None


def _named(function: Any) -> list[Any]:
    names = (name for code in nested(function.__code__) for name in code.co_names)
    values = [function.__globals__.get(name) for name in names]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # it may not have been assigned yet
            values.append(cell.cell_contents)
    return [x for x in values if isinstance(x, FunctionType)]


def _digest(code: CodeType) -> str:
    parts = [
        (x.co_code, x.co_names, x.co_varnames, x.co_freevars, list(map(_constant, x.co_consts)))
        for x in nested(code)
    ]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _constant(x: Any) -> Any:
    return sorted(map(repr, x)) if isinstance(x, frozenset) else type(x) is CodeType or x
