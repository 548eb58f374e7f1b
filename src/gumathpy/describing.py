"""A function of the type table in words, for `help`, the command and the manual."""

from __future__ import annotations

import inspect

from .typetable import Accuracy, Function, TypeSignature


def call(function: Function) -> str:
    """The function's name and parameters, as its docstring calls them."""
    parameters = inspect.signature(function.signatures[0].body).parameters
    return f"{function.name}({', '.join(parameters)})"


def in_words(accuracy: Accuracy) -> str:
    if accuracy.ulp == 0.5:
        return "correctly rounded"
    size = "under 1 ULP" if accuracy.ulp == 1 else f"{accuracy.ulp:g} ULP"
    return size if accuracy.of == "the result" else f"{size} of {accuracy.of}"


def page(function: Function) -> str:
    """One function's description, other names, signatures and error bounds."""
    lines = [call(function), "", function.doc, ""]
    if function.aliases:
        lines += [f"Also called {', '.join(function.aliases)}.", ""]
    signatures = function.sorted_signatures()
    width = max(len(str(sig)) for sig in signatures)
    return "\n".join([*lines, *(f"{sig!s:<{width}}   {_bound(sig)}" for sig in signatures)])


def _bound(sig: TypeSignature) -> str:
    rounds = any(dtype.kind in "fc" for dtype in sig.output_types)
    bound = in_words(sig.accuracy) if rounds else "exact"
    return f"{bound} (only with dtype=)" if sig.on_request else bound


def bounds(function: Function) -> str:
    """The error bounds on one line, each with the result types that have it."""
    types: dict[str, dict[str, None]] = {}
    for sig in function.sorted_signatures():
        if not sig.on_request:
            types.setdefault(_bound(sig), {})[sig.output_types[0].name] = None
    if len(types) == 1:
        return next(iter(types))
    return "; ".join(
        bound if bound == "exact" else f"{bound} ({', '.join(names)})"
        for bound, names in types.items()
    )
