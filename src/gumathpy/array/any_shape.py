"""Steps for all shapes, of routines that are not one call on their arguments.

As with any `Trace`, the routine runs once on arrays with no values. It is given as a `partial`,
from which these read its arguments.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ..graph.repeating import Trace
from ..graph.resizing import fastest_first
from ..graph.wrapper import Wrapper
from ..plan.form import Form
from ..plan.steps import NO_OPERAND, Launch, Resizing, Step, Use

_MOST_MOVED = 1 << 14
"""Elements in each operand. For more, our kernels and our pool of memory repay their Python."""
_ANY_SIZE = 1 << 30


class _WithArguments(Trace):
    def step_for(self, routine: Any, *, resized: bool) -> Step | None:
        self._given, self._keywords = routine.args, routine.keywords
        return super().step_for(routine, resized=resized)


class Filling(_WithArguments):
    """For a routine that makes an array from numbers, and a shape or an array of that shape."""

    def __init__(self, place: int, is_variable: bool) -> None:
        """`place` is that of the shape among the arguments."""
        super().__init__(is_variable)
        self._place = place

    def _resized(self, result: Any) -> Step | None:
        form, given, output = result._form, self._given[self._place], len(self._arguments)
        shape = given._form.shape if isinstance(given, Wrapper) else np.atleast_1d(given).tolist()
        if form.shape != tuple(map(operator.index, shape)) or not (form.shape and form.structure):
            return None
        if self._use(result) != Use(output, 0, result._buffer.form):
            return None
        if self._calls:
            ((call, _),) = self._calls
            is_from_numbers = call and all(x.counts or not x.shape for x in call.sources)
            return super()._resized(result) if is_from_numbers else None
        extents = tuple(axis if n > 1 else 0 for axis, n in enumerate(form.shape, 1))
        resizing = Resizing((), extents, fastest_first(form), _ANY_SIZE)
        return Step((), (form,), Use(output), resizing=resizing)

    def _is_as_given(self, use: Use, form: Form) -> bool:
        return form.counts or super()._is_as_given(use, form)


class Moving(_WithArguments):
    """For a routine that only views or copies elements. The step calls NumPy's own, `theirs`, if
    that gives the dtype and the layout that ours does."""

    def __init__(self, theirs: Callable[..., Any], is_variable: bool) -> None:
        super().__init__(is_variable)
        self._theirs = theirs

    def _resized(self, result: Any) -> Step | None:
        form, forms = result._form, [x._form for x in self._arguments]
        if form.dtype.is_extension or any(x.dtype is not form.dtype for x in forms):
            return None
        if any(1 in x.shape or x.repeats for x in forms):  # the structure omits such a stride
            return None
        if not (form.shape and form.structure):
            return None
        is_view = result._buffer is self._buffers[0]
        if not (is_view or all(x.size <= _MOST_MOVED for x in forms)):
            return None
        function = self._of_arrays()
        example = function(*map(_zeros, forms))
        layout = form.dtype.numpy, form.shape, form.strides
        if (example.dtype, example.shape, example.strides) != layout:
            return None
        launch = Launch(function, tuple(map(Use, range(len(forms)))), None)
        resizing = Resizing((), (), (), _ANY_SIZE if is_view else _MOST_MOVED)
        use = Use(0 if is_view else NO_OPERAND, form=form)
        return Step((launch,), (), use, resizing=resizing, is_numpys=True)

    def _of_arrays(self) -> Callable[..., Any]:
        """`theirs`, as a function of the arrays. They must come first, alone or in one list."""
        theirs, keywords, count = self._theirs, self._keywords, len(self._arguments)
        is_listed = type(self._given[0]) in (list, tuple)
        arrays = self._given[0] if is_listed else self._given[:count]
        if list(map(id, arrays)) != list(map(id, self._arguments)):
            raise TypeError
        rest = self._given[1 if is_listed else count :]
        if is_listed:
            return lambda *given: theirs(given, *rest, **keywords)
        return (lambda *given: theirs(*given, *rest, **keywords)) if rest or keywords else theirs


def _zeros(form: Form) -> Any:
    low, high = form.span
    memory = np.zeros(high - low, np.uint8)
    return np.ndarray(form.shape, form.dtype.numpy, memory, -low, form.strides)
