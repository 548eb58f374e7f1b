"""Slices whose length is a value, such as `x[:i]`, and elementwise work on them.

No array can have such a shape. A span gives its elements one at a time, to the loop that reduces
or assigns it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ...array import Array
from ...graph.scopes import thread
from ...plan.buffers import Buffer
from ..errors import untraceable
from ..numbers import Number
from ..scalars import Scalar
from . import span_recipes as recipes
from .values import as_array, truth, type_of

_REFUSED = "this use of a slice whose length is a value"
_ADVICE = "loop over its elements, or give it a constant length, as in x[i : i + 3]"


def run(recipe: Callable[..., Any], *arguments: Any) -> Any:
    from .statements import call

    return call(recipe, *arguments)


class Span(NDArrayOperatorsMixin):
    """`item` and `put` take a position below `length`, which is at most `most`.

    A view has `put`. Any other span is computed from the contents that its `sources` have now.
    """

    ndim = 1

    def __init__(
        self,
        length: Any,
        most: int,
        item: Callable[[Any], Any],
        sources: Sequence[Buffer],
        put: Callable[[Any, Any], None] | None = None,
    ) -> None:
        self.length = self.size = length
        self.shape, self.most, self._item, self.put = (length,), most, item, put
        self._sources = {buffer: buffer.value for buffer in sources}

    @classmethod
    def of(cls, vector: Array, window: slice, subscripted: Any) -> Span:
        step, size = 1 if window.step is None else window.step, len(vector)
        if type(step) is not int or not step:
            raise untraceable("a slice whose step is a value, or 0", "loop over a range")
        if not size:
            raise untraceable("a slice by values of an empty array", "test its length first")
        start, length = run(recipes.slice_indices, window.start, window.stop, step, size)

        def place(k: Any) -> Number:
            return Number(as_array(start + k * step), (0, size - 1))

        def put(k: Any, value: Any) -> None:
            subscripted(vector)[place(k)] = value

        length = Number(as_array(length), (0, size))
        return cls(length, size, lambda k: subscripted(vector)[place(k)], [vector._buffer], put)

    def item(self, k: Any) -> Any:
        if not self.put and any(each.value != value for each, value in self._sources.items()):
            raise untraceable(f"{_REFUSED}, after a write to its array", "use it before the write")
        return self._item(k)

    @property
    def dtype(self) -> Any:
        mark = thread.graph.mark()
        dtype = as_array(self.item(0)).dtype
        thread.graph.undo(mark)  # there may be no such element, so nothing about it is checked
        return dtype

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        (out,) = keywords.pop("out", (None,))
        if method != "__call__" or keywords or ufunc.nout > 1:
            raise untraceable(_REFUSED, _ADVICE)
        if ufunc.signature:
            return self.__array_function__(ufunc, (), inputs, {})
        parts = list(map(self._beside, inputs))
        sources = [each for part in parts for each in part._sources]
        span = Span(self.length, self.most, lambda k: ufunc(*(x.item(k) for x in parts)), sources)
        if out is not None:
            self._beside(out).assign(span)
        return span if out is None else out

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        if function.__name__ in ("dot", "inner", "matmul"):
            return run(recipes.OF_SPANS["sum"], arguments[0] * arguments[1])
        return self.__getattr__(function.__name__)(*arguments[1:], **keywords)

    def __getattr__(self, name: str) -> Any:
        def method(*arguments: Any, **keywords: Any) -> Any:
            if arguments or not keywords.keys() <= (
                {"ddof"} if name.endswith(("var", "std")) else set()
            ):
                raise untraceable(_REFUSED, _ADVICE)
            return run(partial(recipes.OF_SPANS[name], **keywords), self)

        if name.startswith("_"):
            raise AttributeError(name)
        if name not in recipes.OF_SPANS:
            raise untraceable(_REFUSED, _ADVICE)
        return method

    def __getitem__(self, index: Any) -> Any:
        return self.item(self._position(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        if index == slice(None) if isinstance(index, slice) else index is ...:
            self.assign(value)
        elif self.put:
            self.put(self._position(index), value)
        else:
            raise untraceable(_REFUSED, _ADVICE)

    def _refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise untraceable(_REFUSED, _ADVICE)

    __bool__ = __iter__ = __array__ = _refuse

    def assign(self, value: Any) -> None:
        if not self.put:
            raise untraceable(_REFUSED, _ADVICE)
        source = self._beside(value)
        overlaps = not self._sources.keys().isdisjoint(source._sources)
        run(recipes.assign_by_copy if overlaps else recipes.assign, self, source)

    def _position(self, index: Any) -> Any:
        if isinstance(index, slice | tuple):
            raise untraceable(_REFUSED, _ADVICE)
        return run(recipes.position, index, self.length)

    def _beside(self, x: Any) -> Span:
        """Another operand, as a span of the same length."""
        if not isinstance(x, Span):
            if isinstance(x, Scalar) or not np.ndim(x):
                return Span(self.length, self.most, lambda k: x, ())
            if len(type_of(x := as_array(x)).shape) > 1:
                raise untraceable(_REFUSED, _ADVICE)
            x = run(recipes.whole, x, Number(as_array(0)))
        if x.length is not self.length:
            error = ValueError("slices of different lengths could not be broadcast together")
            thread.graph.fail(error, truth(x.length != self.length))
        span: Span = x
        return span
