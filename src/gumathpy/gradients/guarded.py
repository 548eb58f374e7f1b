"""The matrix product in which zero times anything is zero, as it is for `times`.

BLAS makes the product. An element in which zero met an infinity or a NaN comes out as NaN, so only
NaNs are summed again. The test for them is a map, which fuses with what uses the product.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

from ..dtypes import BOOL, FLOAT64, INT64, DType
from ..expr import Element, Value, cast_real, constant, fma, load, rare, select
from ..expr.effects import enabled, repeat
from ..expr.graph import Trips
from ..graph.call import mapping
from ..graph.ranges import WORD, word
from ..graph.scopes import as_step
from ..plan.form import IMMEDIATE, Form, shared_form
from ..plan.operations import Map
from .tape import Pairs, rule_for


def product(a: Any, b: Any) -> Any:
    """`a @ b`, for stacks of matrices. Terms that have a factor of zero are left out."""
    return as_step(product, _product, a, b)


@rule_for(product)
def _pull(g: Any, y: Any, a: Any, b: Any) -> Pairs:
    return [(a, product(g, b.mT)), (b, product(a.mT, g))]


def _product(a: Any, b: Any) -> Any:
    y = a @ b
    if not (y.size and a.shape[-1]):
        return y
    a, b = (x if x._form.device == y.device else x.to_device(y.device) for x in (a, b))
    op = _summing_again(y._form.dtype, a._form.dtype, b._form.dtype)
    words = map(word, (a.shape[-1], a.strides[-1], b.strides[-2]))
    forms = y._form, _starts(a._form, -1), _starts(b._form, -2), WORD, WORD, WORD
    return mapping(op, [y, a, b, *words], forms)


def _starts(form: Form, axis: int) -> Form:
    """The addresses at which the lines along `axis` start."""
    shape = list(form.shape)
    shape[axis] = 1
    return shared_form(IMMEDIATE, INT64, tuple(shape), form.strides, 0, None, False, True)


@cache
def _summing_again(dtype: DType, *factors: DType) -> Map:
    """It takes the element, its row's address and its column's, their length and their strides."""

    def body(y: Value, row: Value, column: Value, length: Value, *strides: Value) -> list[Element]:
        def step(token: Value, state: Sequence[Any]) -> tuple[Value, Value, list[Element]]:
            k, total = state
            terms: list[Any] = [
                load(start + k * stride, enabled(), own, aligned=False)
                for start, stride, own in zip((row, column), strides, factors)
            ]
            u, v = (cast_real(x, FLOAT64) for x in terms)
            total = select((u == 0) | (v == 0), total, fma(u, v, total))
            return token, (k + 1 < length) & (total == total), [k + 1, total]

        wide = cast_real(y, dtype.working)
        start = [constant(0, INT64), constant(0, FLOAT64)]
        total: Any = repeat(constant(False, BOOL), wide != wide, start, step, Trips())[1][1]
        return [rare(wide != wide, cast_real(total, dtype), y)]

    return Map("product", body, (dtype, *[INT64] * 5), (dtype,))
