"""Choices and loops, over a value or over any nest of tuples of values."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar, overload

from ..dtypes import BOOL
from ..encoding import Real
from .graph import Node, Op
from .value import Operand, Value, unify

Nest = TypeVar("Nest", bound=Value | tuple[Any, ...])


def leaves(nest: Any) -> list[Any]:
    """The values in a nest of tuples, from left to right."""
    if isinstance(nest, tuple):
        return [leaf for item in nest for leaf in leaves(item)]
    return [nest]


def refill(nest: Any, nodes: Iterator[Node]) -> Any:
    """A nest of the same shape, of the next `nodes`."""
    if not isinstance(nest, tuple):
        return Value(next(nodes))
    return getattr(nest, "_make", tuple)([refill(item, nodes) for item in nest])


def _results(group: Node, like: Iterable[Node]) -> Iterator[Node]:
    return (Node(Op.RESULT, node.dtype, group, detail=i) for i, node in enumerate(like))


def _match(first: Any, second: Any) -> tuple[list[Node], list[Node]]:
    pairs = [unify(a, b) for a, b in zip(leaves(first), leaves(second), strict=True)]
    return [a.node for a, _ in pairs], [b.node for _, b in pairs]


def _condition(value: Value) -> Node:
    if value.dtype is not BOOL:
        raise TypeError(f"a condition is a bool, not {value.dtype}")
    return value.node


@overload
def select(condition: Value, if_true: Operand, if_false: Operand) -> Value: ...
@overload
def select(condition: Value, if_true: Nest, if_false: Nest) -> Nest: ...
def select(condition: Value, if_true: Any, if_false: Any) -> Any:
    """`if_true` where `condition` holds, else `if_false`. Both are always computed."""
    test = _condition(condition)
    nodes = (Node(Op.SELECT, a.dtype, test, a, b) for a, b in zip(*_match(if_true, if_false)))
    return refill(if_false, nodes)


def rare(condition: Value, unusual: Nest | Real, usual: Nest) -> Nest:
    """`select(condition, unusual, usual)`, for a condition that ordinary data seldom meets.

    What only `unusual` needs is computed in a branch, so it may be long and may use float64.
    """
    slow, fast = _match(unusual, usual)
    group = Node(Op.RARE, BOOL, _condition(condition), *slow, *fast)
    result: Nest = refill(usual, _results(group, fast))
    return result


def loop(
    condition: Callable[[Nest], Value], step: Callable[[Nest], Nest], state: Nest, *, limit: int
) -> Nest:
    """`while condition(state): state = step(state)`, for at most `limit` steps."""
    initial = [value.node for value in leaves(state)]
    variables = tuple(Node(Op.VARIABLE, node.dtype, detail=object()) for node in initial)
    stepped = step(refill(state, iter(variables)))
    following, _ = _match(stepped, state)
    group = Node(
        Op.LOOP,
        BOOL,
        _condition(condition(state)),
        *initial,
        _condition(condition(stepped)),
        *following,
        detail=(limit, variables),
    )
    result: Nest = refill(state, _results(group, initial))
    return result
