"""Our functions as nodes of PyTorch's autograd. PyTorch is never imported here."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from typing import Any

from ..forks import fork_lock
from ..nests import leaves, mapped
from .operands import Wrapper
from .pytorch import is_grad_enabled, is_tensor


def requires_grad(x: object) -> bool:
    return is_tensor(x) and x.requires_grad  # type: ignore[attr-defined]


def call(function: Callable[..., Any], arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
    """Call a ufunc, one of its methods or a `jit` function, on tensors that require gradients."""
    given = leaves((arguments, keywords))
    if not is_grad_enabled():
        arguments, keywords = mapped(_detached, (arguments, keywords))
        return function(*arguments, **keywords)
    if any(isinstance(x, Wrapper) for x in given):
        raise TypeError(
            "a tensor requires a gradient, which an Array beside it would lose: pass only tensors, "
            "or the tensor's detach()"
        )
    if any(requires_grad(x) and x.is_complex() for x in given):
        raise TypeError("gumathpy differentiates by real floats; got a complex tensor")
    nest = mapped(lambda x: None, (tuple(arguments), keywords))
    node = _differentiable()(function, nest, [requires_grad(x) for x in given])
    results: list[Any] = []
    made = iter(_function().apply(node, results, *given))
    return mapped(lambda y: next(made) if is_tensor(y) else y, results[0])


def _detached(x: Any) -> Any:
    return x.detach() if requires_grad(x) else x


@cache
def _differentiable() -> Any:
    """It lies above this layer, and is loaded when first needed."""
    with fork_lock:
        return import_module("gumathpy.gradients.foreign").Differentiable


@cache
def _function() -> Any:
    torch = sys.modules["torch"]

    class Gumathpy(torch.autograd.Function):  # type: ignore[misc,name-defined]
        @staticmethod
        def forward(context: Any, node: Any, results: list[Any], *given: Any) -> tuple[Any, ...]:
            with torch.enable_grad():  # so that a parameter in a closure is refused, not lost
                results.append(node.forward(list(map(_detached, given))))
            returned = leaves(results[0])
            context.node, context.are_tensors = node, list(map(is_tensor, returned))
            context.given = [... if is_tensor(x) else x for x in given]
            context.save_for_backward(*filter(is_tensor, given))
            context.set_materialize_grads(False)
            return tuple(filter(is_tensor, returned))

        @staticmethod
        def backward(context: Any, *cotangents: Any) -> tuple[Any, ...]:
            saved, remaining = iter(context.saved_tensors), iter(cotangents)
            given = [next(saved) if x is ... else x for x in context.given]
            seeds = [next(remaining) if counts else None for counts in context.are_tensors]
            if not torch.is_grad_enabled():
                given, seeds = mapped(_detached, (given, seeds))
            return None, None, *context.node.backward(given, seeds, torch.is_grad_enabled())

    return Gumathpy
