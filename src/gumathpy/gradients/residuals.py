"""The values that the forward pass saves for the rules."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..array import Array, asarray
from ..graph.call import Call
from ..graph.transfers import by_value, compact, is_one_value, spread, transfer
from ..graph.wrapper import Wrapper
from ..interop.operands import is_cupy
from ..plan.buffers import Buffer
from ..plan.form import IMMEDIATE
from .steps import copied


class Residuals:
    """A saved array is a view, until its buffer is about to be written to."""

    def __init__(self) -> None:
        self.views: dict[Buffer, list[tuple[list[Any], int]]] = {}
        """Where the views of each buffer are saved: a list, and a position in it."""

    def keep(self, saved: list[Any]) -> list[Any]:
        """See to it that the arrays in a list keep their values."""
        for position, x in enumerate(saved):
            if isinstance(x, Wrapper):
                self.views.setdefault(x._buffer, []).append((saved, position))
        return saved

    def release(self, buffer: Buffer) -> None:
        """Replace the saved views of `buffer` with copies."""
        copies: dict[Any, Any] = {}
        for saved, position in self.views.pop(buffer, ()):
            x = saved[position]
            if (key := (x._offset, x._form)) not in copies:
                copy = copied(Array._at(buffer, x._offset, compact(x._form).held_by(Array)))
                copies[key] = copy if copy.shape == x.shape else np.broadcast_to(copy, x.shape)
            saved[position] = copies[key]


def operands(call: Call, inputs: Sequence[Any], keeps: slice) -> list[Any]:
    """`Step.saved`. Another library's array is copied now, as no write to it would be seen."""
    saved: list[Any] = [None] * len(inputs)
    for i in range(len(inputs))[keeps]:
        x, form = inputs[i], call.sources[i]
        if form.device == IMMEDIATE:
            saved[i] = x
        elif isinstance(x, Wrapper):
            saved[i] = Array._at(x._buffer, x._offset, form.held_by(Array))
        elif is_one_value(form):
            saved[i] = by_value(x, form)
        else:
            copy = Array._of(*transfer(x, compact(form), call.device))
            saved[i] = Array._at(copy._buffer, 0, spread(form, copy._form).held_by(Array))
    return saved


def frozen(x: Any) -> Any:
    """An argument to save: an object of its own, and no array of another library."""
    if isinstance(x, Wrapper):
        return Array._at(x._buffer, x._offset, x._form)
    return asarray(x.copy()) if isinstance(x, np.ndarray) or is_cupy(x) else x
