"""The maps that keep a branch not taken from having any effect."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from ..dtypes import BOOL, INT64, DType
from ..expr import Element, Value, only_where, select
from ..expr.effects import Failure, after, check
from ..plan.operations import Map
from ..ufuncs.elementwise import _map as signature_map
from ..ufuncs.registry import built_in


@lru_cache(maxsize=256)
def guarded(op: Map) -> Map:
    """`op`, after an input that says where it is reached."""

    def compute(active: Value, *elements: Element) -> Sequence[Element]:
        with only_where(active):
            return op.compute(*elements)

    return Map(op.name, compute, (BOOL, *op.inputs), op.outputs)


def choosing(dtype: DType) -> Map:
    """The map of `np.where`."""
    types = (BOOL, dtype, dtype)
    return signature_map("where", built_in["where"]._function.resolve(types), types, (dtype,), ())


def indexing(last: int, wrap: int, failure: Failure) -> Map:
    """From an index, and whether it is reached, to a position up to `last`."""

    def compute(index: Value, reached: Value) -> list[Value]:
        place = select(index < 0, index + wrap, index) if wrap else index
        inside = place.bits <= last
        return [after(check(reached & ~inside, failure), select(inside, place, 0))]

    return Map("index", compute, (INT64, BOOL), (INT64,))
