"""`grad`, `value_and_grad`, `vjp` and `stop_gradient`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import numpy as np

from ..array import Array, asarray
from ..backends import default_device_name
from ..creation import full
from ..fused.foreign import Arguments
from ..fused.replaying import Jit
from ..fused.scope import as_one
from ..graph.scopes import thread
from ..graph.wrapper import Wrapper, arrays_among
from ..interop.pytorch import is_tensor
from ..nests import leaves, mapped
from ..plan.form import Form
from . import rules  # noqa: F401
from .backward import backward
from .steps import constant, encoded, stopping
from .tape import Tape, listening

Function = Callable[..., Any]


class Pass:
    """One call of a function on a tape. It differentiates by the arguments at `positions`."""

    def __init__(
        self,
        name: str,
        function: Function,
        given: Arguments,
        positions: Sequence[int],
        has_aux: bool = False,
    ) -> None:
        arguments, tape = list(given.arguments), Tape()
        arrays = arrays_among(leaves((arguments, given.keywords)))
        self._device = next((x._form.device for x in arrays), None) or default_device_name(False)
        varied = [arguments[i] for i in positions]
        self._nest, primals = mapped(_blank, varied), [x for x in leaves(varied) if x is not None]
        pairs = [tape.watched(self._primal(name, x)) for x in primals]
        self._inputs = [place for _, place in pairs]
        for position, x in zip(positions, _filled(self._nest, [x for x, _ in pairs])):
            arguments[position] = x
        with listening(tape):
            result = function(*arguments, **given.keywords)
        if has_aux and not (isinstance(result, tuple | list) and len(result) == 2):
            raise TypeError(
                f"{name}: with has_aux=True the function must return a pair; "
                f"got {_described(result)}"
            )
        self.value: Any
        self.aux: Any
        self.value, self.aux = result if has_aux else (result, None)
        self.changes_arguments = any(x._buffer in tape.written for x, _ in pairs)
        self._outputs = [tape.place(y) for y in leaves(self.value)]
        self._tape = tape

    def _primal(self, name: str, x: Any) -> Array:
        if isinstance(x, float | np.floating):
            return full((), x, device=self._device)._as_variable(False)
        if not isinstance(x, Array) or x._form.dtype.kind != "f":
            raise TypeError(
                f"{name} differentiates by real floats, and arrays of them; got {_described(x)}"
            )
        return x

    def keep(self) -> None:
        """Make ready for a pullback at any later time. It drops `value` and `aux`."""
        self._tape.close(leaves((self.value, self.aux)))
        self.value = self.aux = None

    def pullback(self, cotangents: Sequence[Any], *, once: bool) -> list[Any]:
        """From a cotangent or None for each leaf of the value, to a nest for each position."""
        entries = self._tape.entries
        seeds = list(zip(self._outputs, cotangents))
        parts = backward(entries if once else entries.copy(), seeds, self._inputs)
        taken = {g._buffer for g in cotangents if g is not None}
        results = [_own(g, place.form, taken) for g, place in zip(parts, self._inputs)]
        return list(_filled(self._nest, results))


def _blank(x: Any) -> Any:
    return None if x is None else ...


def _filled(nest: Any, values: Sequence[Any]) -> Any:
    """As in JAX, None is a nest with nothing in it."""
    remaining = iter(values)
    return mapped(lambda x: x and next(remaining), nest)


def _own(g: Any, form: Form, taken: set[Any]) -> Array:
    """A gradient, as a new array with its argument's layout."""
    if g is None or g._buffer in taken or g.strides != form.strides or g._buffer.form.size > g.size:
        result = Array._empty(form)._as_variable()
        result[...] = 0 if g is None else g
        g = result
    taken.add(g._buffer)
    return Array._at(g._buffer, g._offset, g._form)


def _described(x: Any) -> str:
    if isinstance(x, Wrapper) or type(x) is np.ndarray:
        return f"an array of {x.dtype} with shape {x.shape}"  # type: ignore[union-attr]
    return f"a {type(x).__name__} of {len(x)}" if isinstance(x, tuple | list) else type(x).__name__


def _returned(given: Arguments, result: Any) -> Any:
    """Inside another gradient, a result must stay an `Array` to be followed."""
    return result if thread.tape else given.returned(result)


def _positions(name: str, argnums: int | Sequence[int], count: int) -> list[int]:
    numbers = [argnums] if isinstance(argnums, int) else list(argnums)
    if not all(-count <= number < count for number in numbers):
        raise TypeError(f"{name}: argnums={argnums}, but there are {count} positional argument(s)")
    positions = [number % count for number in numbers]
    if len(set(positions)) < len(positions):
        raise ValueError(f"{name}: argnums={argnums} names an argument twice")
    return positions


def _value_and_grad(
    name: str, function: Function, argnums: int | Sequence[int], has_aux: bool, given: Arguments
) -> tuple[Any, Any, Any]:
    positions = _positions(name, argnums, len(given.arguments))
    forward = Pass(name, function, given, positions, has_aux)
    value = forward.value
    is_array = isinstance(value, Array) and not value.shape and value._form.dtype.kind == "f"
    if not is_array and not isinstance(value, float | np.floating):
        raise TypeError(
            f"{name} needs a function that returns one real float; got {_described(value)}. "
            "Sum it, or use gumathpy.vjp"
        )
    seed = constant(encoded(1, value._form.dtype), value._form, value.device) if is_array else None
    parts = forward.pullback([seed], once=True)
    return value, forward.aux, parts[0] if isinstance(argnums, int) else tuple(parts)


def _transformed(
    name: str, function: Function, argnums: Any, has_aux: bool, arrange: Function
) -> Function:
    if not callable(function):
        raise TypeError(f"{name} takes a function; got {type(function).__name__}")
    numbers = argnums if isinstance(argnums, tuple | list) else [argnums]
    if not all(type(number) is int for number in numbers):
        raise TypeError(f"{name}: argnums is an integer or a tuple of them; got {argnums!r}")

    @wraps(function, updated=())
    def transformed(*arguments: Any, **keywords: Any) -> Any:
        given = Arguments(arguments, keywords)
        if given.requires_grad:
            return for_autograd(*arguments, **keywords)
        with as_one():  # only what is returned outlives the scope, and is stored
            result = arrange(*_value_and_grad(name, function, argnums, has_aux, given))
        return _returned(given, result)

    for_autograd = Jit(transformed)
    return transformed


def grad(function: Function, argnums: int | Sequence[int] = 0, has_aux: bool = False) -> Function:
    """A function that gives the gradient of `function`, which returns one real float.

    A gradient has its argument's dtype and shape. The argument may be a float, an array of any
    supported library, or tuples, lists and dicts of them. `function` gets a copy of it.

    Args:
        argnums: The position of the argument to differentiate by. A tuple gives a tuple.
        has_aux: Whether `function` returns `(value, aux)`. The result is then `(gradient, aux)`.
    """
    return _transformed(
        "grad", function, argnums, has_aux, lambda value, aux, g: (g, aux) if has_aux else g
    )


def value_and_grad(
    function: Function, argnums: int | Sequence[int] = 0, has_aux: bool = False
) -> Function:
    """As `grad`, for `(value, gradient)`; or with `has_aux`, `((value, aux), gradient)`."""

    def arrange(value: Any, aux: Any, g: Any) -> Any:
        return (value, aux) if has_aux else value, g

    return _transformed("value_and_grad", function, argnums, has_aux, arrange)


def vjp(function: Function, /, *primals: Any, has_aux: bool = False) -> tuple[Any, ...]:
    """`(function(*primals), pullback)`; or with `has_aux`, `(value, pullback, aux)`.

    `pullback` takes a cotangent with the value's structure and shapes, and gives a tuple with one
    for each primal: a vector times the Jacobian. It may be called any number of times.
    """
    given = Arguments(primals, {})
    with as_one():
        forward = Pass("vjp", function, given, range(len(primals)), has_aux)
        value, aux = forward.value, forward.aux
        forward.keep()
    forms = mapped(lambda y: y._form if isinstance(y, Array) else None, value)

    def pullback(cotangent: Any) -> Any:
        with as_one():
            parts = tuple(forward.pullback(matched("vjp", forms, cotangent), once=False))
        return _returned(given, parts)

    value, aux = _returned(given, (value, aux))
    return (value, pullback, aux) if has_aux else (value, pullback)


def matched(name: str, forms: Any, g: Any) -> list[Any]:
    """The leaves of the cotangent `g`, checked against a nest of forms. None stands for 0."""
    if g is None:
        return [None] * len(leaves(forms))
    if isinstance(forms, dict):
        if not isinstance(g, dict) or g.keys() != forms.keys():
            raise TypeError(f"{name}: expected a dict with the keys {list(forms)}; got {g!r}")
        return [x for key in forms for x in matched(name, forms[key], g[key])]
    if isinstance(forms, tuple | list):
        if not isinstance(g, tuple | list) or len(g) != len(forms):
            raise TypeError(f"{name}: expected {len(forms)} cotangents; got {_described(g)}")
        return [x for pair in zip(forms, g) for x in matched(name, *pair)]
    if forms is None or forms.dtype.kind not in "fc":
        return [None]
    if (g := asarray(g)).shape != forms.shape:
        raise ValueError(f"{name}: expected a cotangent of shape {forms.shape}; got {g.shape}")
    return [asarray(g, forms.dtype.numpy, forms.device)]


def stop_gradient(x: Any) -> Any:
    """The values of `x`, or of tuples, lists and dicts of arrays, as constants to any gradient."""
    is_taped = thread.tape is not None or getattr(thread.graph, "is_traced", False)

    def stopped(y: Any) -> Any:
        if isinstance(y, Array) and is_taped:
            return stopping(y)
        return y.detach() if is_tensor(y) else y

    return mapped(stopped, x)
