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
_COMPARISONS = {
    **{ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"},
    **{ast.Is: "is_", ast.IsNot: "is_not", ast.In: "in", ast.NotIn: "not_in"},
}
_METHODS = ("bit_length", "bit_count", "is_integer", "item", "fill")
"""Those that a traced value lacks, or that mean more for it."""


def _method(name: str, *arguments: ast.expr, keywords: Any = ()) -> ast.Call:
    function = ast.Attribute(ast.Name(FRAME, ast.Load()), name, ast.Load())
    return ast.Call(function, list(arguments), list(keywords))


def _function(body: ast.expr, *parameters: str) -> ast.Lambda:
    return ast.Lambda(
        ast.arguments([], list(map(ast.arg, parameters)), None, [], [], None, []), body
    )


def _is_fold(node: ast.Call) -> bool:
    """As in `sum(x[i] for i in range(n) if ...)`, which is a loop."""
    name = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
    if name not in ("sum", "prod", "min", "max", "any", "all") or len(node.args) != 1:
        return False
    is_comprehension = isinstance(terms := node.args[0], ast.GeneratorExp | ast.ListComp)
    return is_comprehension and len(terms.generators) == 1 and not node.keywords  # type: ignore[attr-defined]


def _of_item(body: ast.expr, target: ast.expr) -> ast.Lambda:
    """`lambda target: body`, where the target may be a tuple."""
    if isinstance(target, ast.Name):
        return _function(body, target.id)
    once = ast.comprehension(target, ast.List([ast.Name("<item>", ast.Load())], ast.Load()), [], 0)
    return _function(
        ast.Subscript(ast.ListComp(body, [once]), ast.Constant(0), ast.Load()), "<item>"
    )


def _iterable(node: Any) -> Any:
    """Has a rewritten `zip`, `enumerate` or `reversed` give what a loop can count through."""
    is_call = isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "call"
    if is_call and getattr(node.args[0], "id", "") in ("zip", "enumerate", "reversed"):
        node.func.attr = "adapted"
        node.args = list(map(_iterable, node.args))
    return node


class _Rewriter(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.FunctionDef | ast.Lambda):  # each is read when it is called
            return node
        if isinstance(node, ast.BinOp | ast.UnaryOp):  # noted before its operands are rewritten
            operands = (x for x in ast.iter_child_nodes(node) if isinstance(x, ast.expr))
            vars(node)["of_comparisons"] = all(isinstance(x, ast.Compare) for x in operands)
        self.generic_visit(node)
        rewrite = getattr(self, f"_{type(node).__name__}", None)
        return ast.copy_location(rewrite(node), node) if rewrite else node

    def _Call(self, node: ast.Call) -> ast.expr:
        if _is_fold(node):
            terms: Any = node.args[0]
            (each,) = terms.generators
            test = self._BoolOp(ast.BoolOp(ast.And(), each.ifs or [ast.Constant(True)]))
            functions = (_of_item(body, each.target) for body in (terms.elt, test))
            return _method("folded", node.func, _iterable(each.iter), *functions)
        return _method("call", node.func, *node.args, keywords=node.keywords)

    def _IfExp(self, node: ast.IfExp) -> ast.expr:
        return _method("choose", node.test, _function(node.body), _function(node.orelse))

    def _BoolOp(self, node: ast.BoolOp) -> ast.expr:
        *firsts, result = node.values
        for first in reversed(firsts):
            name = "both" if isinstance(node.op, ast.And) else "either"
            result = _method(name, first, _function(result))
        return result

    def _arithmetic(self, node: ast.expr, name: str, *operands: ast.expr) -> ast.expr:
        flag = ast.keyword("of_comparisons", ast.Constant(vars(node)["of_comparisons"]))
        return _method("arithmetic", ast.Constant(name), *operands, keywords=[flag])

    def _BinOp(self, node: ast.BinOp) -> ast.expr:
        if not isinstance(node.op, ast.Add | ast.Sub):
            return node
        return self._arithmetic(node, OPERATORS[type(node.op)], node.left, node.right)

    def _UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        if isinstance(node.op, ast.USub):
            return self._arithmetic(node, "neg", node.operand)
        return _method("negation", node.operand) if isinstance(node.op, ast.Not) else node

    def _Compare(self, node: ast.Compare) -> ast.expr:
        links: list[ast.expr] = []
        for op, right in zip(node.ops, node.comparators):
            links += [ast.Constant(_COMPARISONS[type(op)]), _function(right)]
        return _method("compare", node.left, *links)

    def _Subscript(self, node: ast.Subscript) -> ast.expr:
        node.value = _method("subscripted", node.value)
        return node

    def _Attribute(self, node: ast.Attribute) -> ast.expr:
        if isinstance(node.ctx, ast.Store):
            node.value = _method("changed", node.value)
        elif isinstance(node.ctx, ast.Load) and node.attr in _METHODS:
            return _method("method", node.value, ast.Constant(node.attr))
        return node

    def _NamedExpr(self, node: ast.NamedExpr) -> ast.expr:
        return _method("bind", ast.Constant(node.target.id), node.value)

    def _AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        if not isinstance(node.target, ast.Name):
            return node
        name, old = ast.Constant(OPERATORS[type(node.op)]), ast.Name(node.target.id, ast.Load())
        return ast.Assign([node.target], _method("updated", name, old, node.value))


@lru_cache(maxsize=16384)
def compiled(node: ast.expr | ast.stmt, path: str, name: str, is_iterated: bool) -> CodeType:
    """The code of an expression or a statement. A target is assigned the frame's `item`."""
    tree = copy.deepcopy(node)
    if isinstance(getattr(tree, "ctx", None), ast.Store):
        item = ast.Attribute(ast.Name(FRAME, ast.Load()), "item", ast.Load())
        tree = ast.copy_location(ast.Assign([tree], item), tree)  # type: ignore[list-item]
    tree = _Rewriter().visit(tree)
    tree = ast.fix_missing_locations(_iterable(tree) if is_iterated else tree)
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
