"""`custom_vjp`: a function with a derivative of its user's."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, update_wrapper
from typing import Any

from ..array import Array
from ..creation import zeros
from ..fused.replaying import Jit
from ..graph.scopes import thread
from ..graph.wrapper import arrays_among
from ..interop.autograd import requires_grad
from ..nests import leaves, mapped, refilled
from .functions import matched
from .steps import copied
from .tape import NEW, listening

Function = Callable[..., Any]


class custom_vjp:
    """Decorates a function, or a hand-written kernel, whose derivative `defvjp` will give."""

    __wrapped__: Function

    def __init__(self, function: Function) -> None:
        if not callable(function):
            raise TypeError(f"custom_vjp takes a function; got {type(function).__name__}")
        update_wrapper(self, function, updated=())
        self._name = getattr(function, "__name__", "the function")
        self._rules: tuple[Function, ...] = ()
        self._jit = Jit(self)

    def defvjp(self, forward: Function, backward: Function) -> None:
        """Give the derivative.

        Args:
            forward: Takes the function's arguments, and returns `(result, residuals)`.
            backward: Takes the residuals and the result's cotangent. It returns a tuple with a
                cotangent for each argument, or None where that is 0.
        """
        if not (callable(forward) and callable(backward)):
            raise TypeError("defvjp takes two functions: forward and backward")
        self._rules = forward, backward

    def _keyed_by(self) -> tuple[Any, ...]:
        return self.__wrapped__, *self._rules

    def __call__(self, *arguments: Any) -> Any:
        if (tape := thread.tape) is None:
            if any(map(requires_grad, leaves(arguments))):
                return self._jit(*arguments)
            if getattr(thread.graph, "is_traced", False):
                raise TypeError(
                    f"{self._name} would lose its custom_vjp inside a ufunc or gufunc: "
                    "put the rule on that function"
                )
            return self.__wrapped__(*arguments)
        if not any(map(tape.follows, leaves(arguments))):
            return self.__wrapped__(*arguments)
        if not self._rules:
            raise TypeError(f"{self._name} has no derivative yet: call its defvjp")
        places = list(map(tape.place, leaves(arguments)))
        with listening(tape.outer):
            if not any(places):
                return self(*arguments)
            hidden = mapped(lambda x: copied(x) if tape.place(x) else x, arguments)
        pair = self._rules[0](*hidden)
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise TypeError(f"the forward rule of {self._name} must return (result, residuals)")
        if any(map(tape.place, leaves(pair[0]))):
            raise TypeError(
                f"{self._name} closes over a value that is being differentiated, of which its rule "
                "says nothing: pass that as an argument"
            )
        result = mapped(lambda y: copied(y) if isinstance(y, Array) else y, pair[0])
        forms = mapped(lambda x: x._form if isinstance(x, Array) else None, (arguments, result))
        residuals = mapped(lambda x: None, pair[1]), tape.residuals.keep(leaves(pair[1]))
        outputs = [
            tape.output(y, NEW, y._form.dtype.kind in "fc") for y in arrays_among(leaves(result))
        ]
        tape.note(partial(self._pull, *forms, *residuals), places, outputs)
        return result

    def _pull(
        self, inputs: Any, outputs: Any, nest: Any, residuals: Sequence[Any], *cotangents: Any
    ) -> Sequence[Any]:
        remaining = iter(cotangents)

        def cotangent(form: Any) -> Any:
            if form is not None and (g := next(remaining)) is not None:
                return copied(g)  # the rule may write to it
            return form and zeros(form.shape, form.dtype.numpy, device=form.device)

        parts = self._rules[1](refilled(nest, residuals), mapped(cotangent, outputs))
        return matched(f"the backward rule of {self._name}", inputs, parts)
