"""Stencils: operands that are one array, shifted by a few rows and columns.

A device that computes a patch of neighbouring elements together loads each element of that array
once for the patch, and computes once what the neighbours have in common.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

FARTHEST = 16
"""Rows or columns."""


class Shift(NamedTuple):
    """An operand is operand number `anchor`, so many rows down and columns to the right."""

    anchor: int
    down: int
    right: int


def shifts(views: Iterable[tuple[Hashable, int, int, int]]) -> list[Shift]:
    """Each view is what it is a view of, its offset, and the strides of its rows and columns."""
    found: list[Shift] = []
    anchors: dict[Hashable, list[tuple[int, int]]] = {}
    for number, (array, offset, pitch, step) in enumerate(views):
        known = anchors.setdefault((array, pitch, step), [])
        for anchor, origin in known if pitch and step else ():
            down = round((offset - origin) / pitch)
            right, rest = divmod(offset - origin - down * pitch, step)
            if not rest and max(abs(down), abs(right)) <= FARTHEST:
                found.append(Shift(anchor, down, right))
                break
        else:
            known.append((number, offset))
            found.append(Shift(number, 0, 0))
    return found


def covered(stencil: Sequence[Shift], rows: int, columns: int) -> int:
    """How many distinct elements a patch of that size takes."""
    corners = [(row, column) for row in range(rows) for column in range(columns)]
    return len({(x.anchor, x.down + i, x.right + j) for x in stencil for i, j in corners})
