"""Branches and loops.

A loop whose tests Python can decide is written out, as long as its body is array code. One whose
body treats values as numbers becomes a real loop, unless it is short or needs its counter to be a
Python int, as to pick from a list of functions.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any

from ...array import Array
from ...expr.graph import Trips
from ..numbers import bounds_of
from ..trace import MOST_OPERATIONS
from . import loops
from .expressions import assigned
from .frames import Frame, Path, Variables, any_of, merged
from .ranges import Counted, counted
from .values import as_array, is_traced, truth

RESULT = "<result>"
_HIDDEN = ("counter", "returned", "broke", "result")
_SHORT = 8
_MOST_PEELED = 2
"""Trips that may run before a real loop, to give its variables their first values."""
_MOST_WRITTEN_OUT = 1024
"""Trips of a loop that should have been a real one."""
_MOST_CONSTANT_TRIPS = 1 << 28
"""More than this, in array code, is taken for a mistake."""

Loop = ast.For | ast.While


class Iterating(Frame):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.returns: list[Path] = []
        self.breaks: list[Path] = []
        self.continues: list[Path] = []
        self.failure: BaseException | None = None

    def block(self, statements: Sequence[ast.stmt]) -> bool:
        raise NotImplementedError

    def leave(self, exits: list[Path], variables: Variables) -> bool:
        exits.append(Path(self.trace.active, variables))
        return False

    @property
    def _jumps(self) -> int:
        return len(self.returns) + len(self.breaks) + len(self.continues)

    def _resume(self, paths: list[Path], outer: Array | None, *, are_all: bool) -> bool:
        """Go on with `paths`, which may be all the elements of `outer` that have not raised."""
        if paths:
            self.variables = merged(paths)
            self.trace.active = outer if are_all else any_of(paths)
        return bool(paths)

    def branch(self, test: Any, first: Callable[[], bool], second: Callable[[], bool]) -> bool:
        if not isinstance(condition := truth(test), Array):
            return first() if condition else second()
        (outer, before), jumps, paths = self.path, self._jumps, []
        with self.keeping_containers():
            for side, run in ((condition, first), (~condition, second)):
                self.variables = before
                self.narrowed(outer, side)
                paths += [self.path] if run() else []
        if len(paths) == 2:  # the test itself tells them apart, and is ready sooner
            self.variables = merged([paths[0]._replace(active=condition), paths[1]])
            paths = [Path(path.active, {}) for path in paths]
            self.trace.active = outer if jumps == self._jumps else any_of(paths)
            return True
        return self._resume(paths, outer, are_all=jumps == self._jumps)

    def _While(self, node: ast.While) -> bool:
        return self._loop(node, None)

    def _For(self, node: ast.For) -> bool:
        items = self.run(node.iter, is_iterated=True)
        return self._loop(node, counted(items) or iter(items))

    def _trip(self, node: Loop, item: Any) -> bool:
        """The body, once."""
        outer, jumps, others, self.continues = self.trace.active, self._jumps, self.continues, []
        try:
            if isinstance(node, ast.For):
                self.run(node.target, item)
            goes_on = self.block(node.body)
            paths = self.continues + [self.path] * goes_on if self.continues else []
        finally:
            self.continues = others
        return self._resume(paths, outer, are_all=jumps == self._jumps) if paths else goes_on

    def _loop(self, node: Loop, items: Counted | Iterator[Any] | None) -> bool:
        outer, jumps, others, self.breaks = self.trace.active, self._jumps, self.breaks, []
        try:
            goes_on = self._trips(node, items)
        finally:
            paths, self.breaks = self.breaks, others
        goes_on = goes_on and self.block(node.orelse)
        if not paths:
            return goes_on
        return self._resume(paths + [self.path] * goes_on, outer, are_all=jumps == self._jumps)

    def _trips(self, node: Loop, items: Counted | Iterator[Any] | None) -> bool:
        if isinstance(items, Iterator):
            return all(self._trip(node, item) for item in items)
        trace = self.trace
        refusals: list[Exception] = []
        for done in count():
            state = (
                trace.mark(),
                self.variables,
                self.containers(),
                len(self.returns),
                self.breaks[:],
            )
            test = truth(done < items.length if items else self.run(node.test))  # type: ignore[union-attr]
            if isinstance(test, Array):
                return self._real_loop(node, items, done, test)
            if not test:
                break
            steps, jumps = trace.scalar_steps, self._jumps
            left = items.length - done if items else None
            if refusals and done + (left or 0) > _MOST_WRITTEN_OUT and len(refusals) > _MOST_PEELED:
                raise refusals[0]
            if not self._trip(node, items and items.item(done)):
                return False
            is_long = left is None or left > _SHORT or (left > 2 and self._jumps > jumps)
            size = (left or 0) * (trace.operations - state[0].operations)
            is_too_long = size > MOST_OPERATIONS and (left or 0) <= _MOST_CONSTANT_TRIPS
            wanted = is_too_long or (is_long and trace.scalar_steps > steps)
            if wanted and len(refusals) <= _MOST_PEELED:
                self._restore(*state)
                try:
                    return self._real_loop(node, items, done, True)
                except (TypeError, NameError) as refusal:
                    refusals.append(refusal)
                self._restore(*state)
                self._trip(node, items and items.item(done))
        return True

    def _restore(
        self, mark: Any, variables: Variables, copies: Any, returns: int, breaks: Any
    ) -> None:
        self.trace.undo(mark)
        self.variables, self.breaks = variables, breaks[:]
        del self.returns[returns:]
        for container, old in copies:
            container.clear()
            (container.extend if isinstance(container, list) else container.update)(old)

    def _real_loop(
        self, node: Loop, items: Counted | None, done: int, enters: Array | bool
    ) -> bool:
        """Hidden variables carry its count, and how it was left."""
        counter, returned, broke, result = (f"<{x} {self.trace.depth}>" for x in _HIDDEN)
        bounds = items and bounds_of(items.length)
        most = max(bounds[1] - done, 1) if bounds else None
        self.variables = self.variables | {counter: done, returned: False, broke: False}

        ends = [enters is not True]  # whether it may end other than by returning

        def body() -> tuple[Array, Variables, Trips]:
            saved, self.returns, self.breaks = (self.returns, self.breaks), [], []
            k, again = self.namespace[counter], as_array(False)
            # An element that starts a trip has not left, so these need no `where` to keep them.
            self.variables = {name: x for name, x in self.variables.items() if name != result} | {
                returned: False,
                broke: False,
            }
            k.bounds = bounds and (done, bounds[1] - 1)
            try:
                item, k = items and items.item(k), self.bind(counter, k + 1)
                if goes_on := self._trip(node, item):
                    test = k < items.length if items else self.run(node.test)  # type: ignore[union-attr]
                    again = as_array(test := truth(test))
                    ends.append(test is not True)
                    again = again if self.trace.active is None else again & self.trace.active
                paths = [Path(on, each | {broke: bool(node.orelse)}) for on, each in self.breaks]
                paths += [Path(on, {returned: True, result: x[RESULT]}) for on, x in self.returns]
            finally:
                self.returns, self.breaks = saved
            ends.append(any(broke in each for _, each in paths))
            in_step = bool(items and not is_traced(items.length) and not paths and goes_on)
            paths += [self.path] if goes_on or not paths else []
            return again, merged(paths), Trips(most, in_step)

        loops.repeat(self, as_array(enters), [*assigned(node), counter], body)
        variables = self.variables
        _, has_returned, has_broken, value = (
            variables.pop(name, None) for name in (counter, returned, broke, result)
        )
        self.variables = variables
        return self.branch(
            has_returned if any(ends) or value is None else True,
            lambda: self.leave(self.returns, {RESULT: value}),
            lambda: True,
        ) and self.branch(has_broken, lambda: self.leave(self.breaks, self.variables), lambda: True)
