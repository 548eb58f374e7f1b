"""The subscripts of `einsum`: a label for each axis, and the order in which operands are paired."""

from __future__ import annotations

import math
import operator
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain, combinations
from string import ascii_lowercase, ascii_uppercase
from typing import Any, NamedTuple

from ..plan.shapes import Shape

_LETTERS = ascii_uppercase + ascii_lowercase

Labels = tuple[str, ...]
"""Letters. The axes that an ellipsis stands for are numbered from the last, as "-2" and "-1"."""


class Subscripts(NamedTuple):
    inputs: tuple[Labels, ...]
    output: Labels
    sizes: Mapping[str, int]


def split_arguments(arguments: Sequence[Any]) -> tuple[str, Sequence[Any]]:
    """The subscripts as a string, and the operands, from either of NumPy's two notations."""
    if len(arguments) < 2:
        raise ValueError("einsum takes subscripts and at least one operand")
    if isinstance(arguments[0], str | bytes):
        text = arguments[0]
        return text.decode() if isinstance(text, bytes) else text, arguments[1:]
    text = ",".join(map(_spelled, arguments[1::2]))
    if len(arguments) % 2:
        text += "->" + _spelled(arguments[-1])
    return text, arguments[:-1:2]


def _spelled(numbers: Iterable[Any]) -> str:
    def letter(number: Any) -> str:
        if not 0 <= operator.index(number) < len(_LETTERS):
            raise ValueError(f"einsum: subscript {number} is not within the valid range [0, 52)")
        return _LETTERS[number]

    return "".join("..." if number is ... else letter(number) for number in numbers)


@lru_cache(maxsize=256)
def parse(text: str, shapes: tuple[Shape, ...]) -> Subscripts:
    given, arrow, wanted = text.replace(" ", "").partition("->")
    terms = given.split(",")
    if len(terms) != len(shapes):
        raise ValueError(f"einsum: {text!r} takes {len(terms)} operand(s); got {len(shapes)}")
    inputs = tuple(_labels(term, len(shape)) for term, shape in zip(terms, shapes))
    counts = Counter(chain(*inputs))
    unnamed = sum(label not in _LETTERS for label in counts)
    if not arrow:
        wanted = "..." + "".join(sorted(x for x, n in counts.items() if n == 1 and x in _LETTERS))
    if unnamed and "..." not in wanted:
        raise ValueError(f"einsum: the output of {text!r} needs '...' for the broadcast axes")
    output = _labels(wanted, len(wanted.replace("...", "")) + unnamed)
    for label in output:
        if label not in counts or output.count(label) > 1:
            raise ValueError(
                f"einsum: output subscript {label!r} of {text!r} must be in an input, "
                "and in the output only once"
            )
    return Subscripts(inputs, output, _sizes(inputs, shapes))


def _labels(term: str, ndim: int) -> Labels:
    before, ellipsis, after = term.partition("...")
    if invalid := [x for x in before + after if x not in _LETTERS]:
        raise ValueError(
            f"einsum: invalid subscript {invalid[0]!r} in {term!r}: use letters and one '...'"
        )
    unnamed = ndim - len(before + after)
    if unnamed < 0 or (unnamed and not ellipsis):
        raise ValueError(
            f"einsum: subscripts {term!r} do not fit an operand of {ndim} dimension(s)"
        )
    return (*before, *map(str, range(-unnamed, 0)), *after)


def _sizes(inputs: Sequence[Labels], shapes: Sequence[Shape]) -> dict[str, int]:
    sizes: dict[str, int] = {}
    for labels, shape in zip(inputs, shapes):
        for label, extent in zip(labels, shape):
            if extent != shape[labels.index(label)]:
                raise ValueError(f"einsum: the axes {label!r} of shape {shape} have no diagonal")
            known = sizes.setdefault(label, extent)
            if known != extent and 1 not in (known, extent):
                listed = " ".join(map(str, shapes))
                raise ValueError(f"einsum: operands could not be broadcast together: {listed}")
            sizes[label] = extent if known == 1 else known
    return sizes


def given_path(optimize: Any, count: int) -> list[Sequence[int]] | None:
    """The groups to contract in turn, if `optimize` is a result of `np.einsum_path`."""
    if optimize is None or isinstance(optimize, bool):
        return None
    name, *path = optimize if isinstance(optimize, list | tuple) and optimize else [optimize]
    if name in ("greedy", "optimal"):
        return None
    if name != "einsum_path":
        raise TypeError(f"einsum: optimize must be a bool, a method or a path; got {optimize!r}")
    for group in path:
        if not group or len(set(group)) < len(group) or not all(0 <= i < count for i in group):
            raise ValueError(f"einsum: the path cannot take {group} of {count} operands")
        count -= len(group) - 1
    if count != 1:
        raise ValueError(f"einsum: the path leaves {count} operands, not one")
    return path


def cheapest_pair(terms: Sequence[Labels], kept: Labels, sizes: Mapping[str, int]) -> Sequence[int]:
    """Of pairs that share a label, if any do, the first whose product frees the most memory."""

    def size(labels: Iterable[str]) -> int:
        return math.prod(sizes[label] for label in set(labels))

    def cost(pair: Sequence[int]) -> tuple[bool, int]:
        a, b = (terms[i] for i in pair)
        needed = set(kept).union(*(term for i, term in enumerate(terms) if i not in pair))
        return set(a).isdisjoint(b), size(needed & {*a, *b}) - size(a) - size(b)

    return min(combinations(range(len(terms)), 2), key=cost)
