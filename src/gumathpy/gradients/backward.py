"""The walk back over a tape."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

from ..locations import caller
from ..reproducibility import reproducible
from .cotangents import Cotangent, Place, Variable
from .steps import NoDerivative, copied
from .tape import NEW, UPDATED, Entry, Tape, listening


def backward(
    entries: list[Entry], seeds: Sequence[tuple[Place | None, Any]], wanted: Sequence[Place | None]
) -> list[Any]:
    """The cotangent at each of `wanted`, or None for 0. It empties `entries`, to free memory."""
    sums: dict[Variable, Cotangent] = {}

    def add(place: Place | None, g: Any) -> None:
        if place and g is not None:
            if place.form.dtype is not place.variable.form.dtype:
                raise NoDerivative("complex numbers, or a view in another dtype")
            if place.variable not in sums:
                sums[place.variable] = Cotangent(place.variable)
            sums[place.variable].add(place, g)

    def taken(place: Place, kind: str) -> Any:
        if (total := sums.get(place.variable)) is None:
            return None
        if kind is NEW:
            return total.at(place)
        if place.form.dtype is not place.variable.form.dtype:
            raise NoDerivative("a write to a view in another dtype")
        view = total.writeable(place)
        if kind is UPDATED:
            return view
        g, view[...] = copied(view), 0
        return g

    location = caller()
    try:
        for place, g in seeds:
            add(place, g)
        while entries:
            pull, inputs, outputs, location, was_reproducible = entries.pop()
            cotangents = [output and taken(*output) for output in outputs]
            for place, kind in filter(None, outputs):
                if kind is NEW:
                    sums.pop(place.variable, None)
            if any(g is not None for g in cotangents):
                with reproducible() if was_reproducible else nullcontext():
                    for place, g in zip(inputs, pull(*cotangents)):
                        add(place, g)
    except NoDerivative as error:
        raise MissingDerivative(str(error), location) from None
    return [place and taken(place, NEW) for place in wanted]


class MissingDerivative(NotImplementedError):
    """What the user gets for a `NoDerivative`."""

    def __str__(self) -> str:
        name, location = self.args
        return (
            f"there is no derivative for {name}. Give it one with gumathpy.custom_vjp, or keep the "
            f"gradient out with gumathpy.stop_gradient\n{location}"
        )


def through(
    function: Callable[..., Any], operands: Sequence[Any], wanted: Sequence[bool], *cotangents: Any
) -> list[Any]:
    """A rule's result, from a `function` of the operands that gives a list of the same outputs."""
    tape = Tape()
    pairs = [tape.watched(x) if is_wanted else (x, None) for x, is_wanted in zip(operands, wanted)]
    with listening(tape):
        results = function(*(x for x, _ in pairs))
    seeds = [(tape.place(y), g) for y, g in zip(results, cotangents)]
    try:
        return backward(tape.entries, seeds, [place for _, place in pairs])
    except MissingDerivative as error:
        raise NoDerivative(error.args[0]) from None
