"""Rewrites what Python would decide by itself as calls of the frame's methods, and compiles it."""

from __future__ import annotations
import __future__

import ast
import copy
from functools import lru_cache
from types import CodeType
from typing import Any

FRAME = "<frame>"
"""The variable that holds the `Frame`."""

OPERATORS = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.Mod: "mod"},
    **{ast.FloorDiv: "floordiv", ast.Pow: "pow", ast.MatMult: "matmul", ast.BitAnd: "and"},
    **{ast.BitOr: "or", ast.BitXor: "xor", ast.LShift: "lshift", ast.RShift: "rshift"},
}


def _method(name: str, *arguments: ast.expr, keywords: Any = ()) -> ast.Call:
    function = ast.Attribute(ast.Name(FRAME, ast.Load()), name, ast.Load())
    return ast.Call(function, list(arguments), list(keywords))


def _function(body: ast.expr, *parameters: str) -> ast.Lambda:
    return ast.Lambda(
        ast.arguments([], list(map(ast.arg, parameters)), None, [], [], None, []), body
    )


def _is_sum_of_terms(node: ast.Call) -> bool:
    """As in `sum(x[i] for i in range(n) if ...)`, which is a loop."""
    if getattr(node.func, "id", "") != "sum" or len(node.args) != 1 or node.keywords:
        return False
    terms = node.args[0]
    loops = terms.generators if isinstance(terms, ast.GeneratorExp | ast.ListComp) else []
    return len(loops) == 1 and isinstance(loops[0].target, ast.Name)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, has_builtin_sum: bool) -> None:
        self._has_builtin_sum = has_builtin_sum

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.FunctionDef | ast.Lambda):  # each is read when it is called
            return node
        self.generic_visit(node)
        rewrite = getattr(self, f"_{type(node).__name__}", None)
        return ast.copy_location(rewrite(node), node) if rewrite else node

    def _Call(self, node: ast.Call) -> ast.expr:
        if self._has_builtin_sum and _is_sum_of_terms(node):
            terms: Any = node.args[0]
            (each,) = terms.generators
            term = terms.elt
            for test in reversed(each.ifs):
                term = _method("choose", test, _function(term), _function(ast.Constant(0)))
            return _method("total", each.iter, _function(term, each.target.id))
        return _method("call", node.func, *node.args, keywords=node.keywords)

    def _IfExp(self, node: ast.IfExp) -> ast.expr:
        return _method("choose", node.test, _function(node.body), _function(node.orelse))

    def _BoolOp(self, node: ast.BoolOp) -> ast.expr:
        *firsts, result = node.values
        for first in reversed(firsts):
            name = "both" if isinstance(node.op, ast.And) else "either"
            result = _method(name, first, _function(result))
        return result

    def _UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        return _method("negation", node.operand) if isinstance(node.op, ast.Not) else node

    def _Compare(self, node: ast.Compare) -> ast.expr:
        if len(node.ops) == 1 and not isinstance(node.ops[0], ast.In | ast.NotIn):
            return node
        links = []
        for op, right in zip(node.ops, node.comparators):
            a, b = ast.Name("a", ast.Load()), ast.Name("b", ast.Load())
            test: ast.expr = ast.Compare(a, [op], [b])
            if isinstance(op, ast.In | ast.NotIn):
                test = _method("contains", b, a)
                test = _method("negation", test) if isinstance(op, ast.NotIn) else test
            links += [_function(test, "a", "b"), _function(right)]
        return _method("compare", node.left, *links)

    def _Subscript(self, node: ast.Subscript) -> ast.expr:
        node.value = _method("subscripted", node.value)
        return node

    def _Attribute(self, node: ast.Attribute) -> ast.expr:
        if isinstance(node.ctx, ast.Store):
            node.value = _method("changed", node.value)
        return node

    def _NamedExpr(self, node: ast.NamedExpr) -> ast.expr:
        return _method("bind", ast.Constant(node.target.id), node.value)

    def _AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        if not isinstance(node.target, ast.Name):
            return node
        name, old = ast.Constant(OPERATORS[type(node.op)]), ast.Name(node.target.id, ast.Load())
        return ast.Assign([node.target], _method("updated", name, old, node.value))


@lru_cache(maxsize=16384)
def compiled(node: ast.expr | ast.stmt, path: str, name: str, has_builtin_sum: bool) -> CodeType:
    """The code of an expression or a statement. A target is assigned the frame's `item`."""
    tree = copy.deepcopy(node)
    if isinstance(getattr(tree, "ctx", None), ast.Store):
        item = ast.Attribute(ast.Name(FRAME, ast.Load()), "item", ast.Load())
        tree = ast.copy_location(ast.Assign([tree], item), tree)  # type: ignore[list-item]
    tree = ast.fix_missing_locations(_Rewriter(has_builtin_sum).visit(tree))
    whole = ast.Expression(tree) if isinstance(tree, ast.expr) else ast.Module([tree], [])
    mode = "eval" if isinstance(tree, ast.expr) else "exec"
    flags = __future__.annotations.compiler_flag
    return compile(whole, path, mode, flags, dont_inherit=True).replace(co_name=name)  # type: ignore[no-any-return]


@lru_cache(maxsize=16384)
def trampoline(line: int, path: str, name: str) -> CodeType:
    """A function that calls its argument from the user's line, where errors will then point."""
    code: CodeType = eval(compile("\n" * (line - 1) + "lambda f: f()", path, "eval")).__code__
    table = b"\xef\0" * -(-len(code.co_code) // 16)  # this line, and no columns
    return code.replace(co_name=name, co_linetable=table)


@lru_cache(maxsize=4096)
def assigned(node: ast.AST) -> tuple[str, ...]:
    """The variables that a statement may assign."""
    names = (x for x in ast.walk(node) if isinstance(x, ast.Name))
    return tuple(dict.fromkeys(x.id for x in names if isinstance(x.ctx, ast.Store)))


@lru_cache(maxsize=4096)
def written(node: ast.AST) -> frozenset[str]:
    """The variables whose elements a function assigns."""
    targets = [x for x in ast.walk(node) if isinstance(x, ast.Subscript)]
    found: list[ast.expr] = [x for x in targets if isinstance(x.ctx, ast.Store)]
    for x in found:
        found += [x.value] if isinstance(x, ast.Subscript) else []
    return frozenset(x.id for x in found if isinstance(x, ast.Name))
