"""Products that take less time to compute than to plan."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from ..backends import get_device
from ..dtypes import FLOAT32, FLOAT64, DType
from ..expr import Value
from ..expr.reducer import Reducer
from ..graph.call import Call
from ..graph.scopes import graphs, skips
from ..graph.wrapper import Wrapper, new_form
from ..plan.buffers import Buffer
from ..plan.form import Form
from ..plan.products import MOST_ELEMENTS, is_thin, suits_blas
from ..plan.shapes import Shape
from ..plan.steps import Launch, Resizing, Step, Use
from ..reproducibility import is_reproducible
from ..ufuncs.axiswise import Work, axis_call

LONGEST_DOT = 4096
"""A product of two vectors up to this length is `(a * b).sum()`, which fuses and needs no BLAS."""


def short_dot(a: Form, b: Form) -> Call | None:
    is_short = len(a.shape) == 1 and a.shape == b.shape and 0 < a.size <= LONGEST_DOT
    if not is_short or a.dtype is not b.dtype or a.dtype not in (FLOAT32, FLOAT64):
        return None
    return (
        None if is_reproducible() else axis_call(Work("matmul", dot(a.dtype), (0,)), [a, b], None)
    )


@cache
def dot(dtype: DType) -> Reducer:
    def finish(state: tuple[Value, ...]) -> list[Value]:
        return [state[0] + 0]  # as a sum does, this turns -0 into +0

    return Reducer.of([dtype] * 2, lambda x, y: (x * y,), lambda a, b: (a[0] + b[0],), finish)


class ResizedProduct:
    """As `Resized`, for a matrix times a matrix or a vector, where BLAS takes any such as it is."""

    def __init__(
        self, multiply: Callable[..., object], sources: Sequence[Form], result: Form
    ) -> None:
        self._multiply, self._example = multiply, result
        self._ranks = [len(form.shape) for form in sources]
        self._device = get_device(result.device)
        self._forms: dict[Shape, Form] = {}

    @classmethod
    def of(cls, sources: Sequence[Form], result: Form) -> ResizedProduct | None:
        blas = get_device(result.device).blas()
        is_alike = all(
            (form.device, form.dtype, form.container)
            == (result.device, result.dtype, result.container)
            and len(form.shape) <= 2
            and not form.overlaps_itself
            and suits_blas(form if len(form.shape) > 1 else _as_column(form))
            for form in sources
        )
        is_ours = result.container and issubclass(result.container, Wrapper) and result.shape
        if not (is_alike and is_ours and result.dtype in blas.types) or is_reproducible():
            return None
        return cls(blas.multiply_any, sources, result) if blas.multiply_any else None

    def run(self, a: Wrapper, b: Wrapper) -> Any:
        if (graphs and not skips(0, (a, b))) or (form := self._result(a._form, b._form)) is None:
            return None
        self._multiply(a, b, memory := self._device.allocate(form))
        return a._at(Buffer(memory, form), 0, form)

    def step(self, inputs: Sequence[Use], output: int) -> Step:
        first, second = self._ranks
        rows, columns = (1,) * (first - 1), (2 * first + 2,) * (second - 1)
        order = tuple(reversed(range(len(rows + columns))))
        resizing = Resizing((first, 2 * first + 1), rows + columns, order, MOST_ELEMENTS // 2)
        launch = Launch(self._multiply, (*inputs, Use(output)), None)
        return Step.of_one(launch, self._example, resizing=resizing)

    def _result(self, a: Form, b: Form) -> Form | None:
        if a.shape[-1] != b.shape[0] or a.size + b.size > MOST_ELEMENTS:
            return None
        if is_thin(self._device, a, b) or max(a.strides + b.strides) > MOST_ELEMENTS:
            return None
        if (form := self._forms.get(shape := a.shape[:-1] + b.shape[1:])) is None:
            if len(self._forms) >= 4096:
                self._forms.clear()
            example = self._example
            form = new_form(example.device, example.dtype, shape).held_by(example.container)
            self._forms[shape] = form
        return form


def _as_column(form: Form) -> Form:
    return Form(form.device, form.dtype, (*form.shape, 1), (*form.strides, 0), form.misalignment)
