"""Reductions and folds as small sets of programs. What they carry along is their state."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from ..dtypes import BOOL, DType
from ..forks import cached_property
from .casts import cast
from .control import select
from .program import Program, trace
from .value import Element, constant

State = tuple[Any, ...]
Join = Callable[[State, State], State]


class Shortcut(NamedTuple):
    """Cheaper joins of an extremum, which are right unless a leaf's first part is NaN."""

    combine: Join
    merge: Join
    zeros_differ: bool
    """Whether they may also give a zero the wrong sign."""


class Recipe(NamedTuple):
    """The Python functions that a reducer was traced from, to trace again inside a larger one."""

    leaf: Callable[..., State]
    combine: Join
    finish: Callable[..., Sequence[Element]]
    merge: Join | None
    shortcut: Shortcut | None


@dataclass(frozen=True, eq=False)
class Reducer:
    """An associative reduction, or its scan.

    Leaves are joined as adjacent pairs, level by level, an odd last one being carried up:
    ((x0 x1) (x2 x3)) x4. Every aligned block of 2**k leaves is a subtree, so the work may be cut
    into such blocks in any way without changing a bit.
    """

    recipe: Recipe
    leaf: Program
    """An element of each input, then the leaf's number if `indexed` -> state."""
    combine: Program
    """The state of some leaves, that of later ones -> state."""
    finish: Program
    """State, then an element of each extra operand -> outputs."""
    of_nothing: Program
    """The extras -> the outputs when there is no leaf, for which the state is all zeros."""
    indexed: bool = False
    merge: Program | None = None
    """`combine` for states in either order. Given only if no arrangement changes the result."""
    origin: Any = None
    """What it was made from, for transformations of the graph."""

    @classmethod
    def of(
        cls,
        inputs: Sequence[DType],
        leaf: Callable[..., State],
        combine: Join,
        finish: Callable[..., Sequence[Element]],
        extras: Sequence[DType] = (),
        *,
        index: DType | None = None,
        merge: Join | None = None,
        shortcut: Shortcut | None = None,
    ) -> Reducer:
        """Trace a reducer. `finish` takes the state as one tuple, then the extras."""
        first = trace(leaf, [*inputs, index] if index else inputs)
        state, size = first.outputs, len(first.outputs)

        last = trace(lambda *x: finish(x[:size], *x[size:]), [*state, *extras])
        zeros = tuple(cast(constant(0, BOOL), dtype) for dtype in state)
        of_nothing = trace(lambda *x: finish(zeros, *x), extras)
        recipe = Recipe(leaf, combine, finish, merge, shortcut)
        return cls(
            recipe,
            first,
            joining(combine, state),
            last,
            of_nothing,
            bool(index),
            merge and joining(merge, state),
        )

    @cached_property
    def fast_path(self) -> Reducer | None:
        """A cheaper reducer, with a `merge`, that a device may try first. Its outputs are this
        one's state, and whether that is in doubt."""
        if self.recipe.shortcut is None:
            return None
        combine, merge, zeros_differ = self.recipe.shortcut
        dtype = self.state[0].signed  # a mask as wide as the float needs no packing

        def leaf(*x: Element) -> State:
            state = self.recipe.leaf(*x)
            return *state, select(state[0] != state[0], constant(-1, dtype), 0)

        def flagged(join: Join) -> Join:
            return lambda a, b: (*join(a[:-1], b[:-1]), a[-1] | b[-1])

        def finish(state: State) -> State:
            doubt = state[-1] != 0
            return *state[:-1], doubt | (state[0] == 0) if zeros_differ else doubt

        index = self.leaf.inputs[-1] if self.indexed else None
        return Reducer.of(
            self.inputs, leaf, flagged(combine), finish, index=index, merge=flagged(merge)
        )

    @property
    def state(self) -> tuple[DType, ...]:
        return self.leaf.outputs

    @property
    def inputs(self) -> tuple[DType, ...]:
        return self.leaf.inputs[: -1 if self.indexed else None]

    @property
    def extras(self) -> tuple[DType, ...]:
        return self.finish.inputs[len(self.state) :]

    @property
    def outputs(self) -> tuple[DType, ...]:
        return self.finish.outputs

    @cached_property
    def unfinished(self) -> Reducer:
        """The reducer whose outputs are this one's state."""
        return replace(self, finish=identity(self.state))

    @cached_property
    def resumed(self) -> Reducer:
        """The reducer whose inputs are this one's state."""
        plain = self.recipe._replace(shortcut=None)
        return replace(self, leaf=identity(self.state), indexed=False, recipe=plain)


@dataclass(frozen=True, eq=False)
class LeftFold:
    """A fold from the left, for a function that is not associative or whose order is promised."""

    step: Program
    """State, whether this is the first step, an element of each input -> state."""
    finish: Program
    """State -> outputs."""
    origin: Any = None
    """What it was made from, for transformations of the graph."""

    @classmethod
    def of(
        cls,
        state: DType,
        inputs: Sequence[DType],
        step: Callable[..., Element],
        finish: Callable[[Element], Element],
    ) -> LeftFold:
        """Trace a fold whose state is one element, which means nothing at the first step."""
        stepping = trace(lambda *x: [step(*x)], [state, BOOL, *inputs])
        return cls(stepping, trace(lambda x: [finish(x)], [state]))

    @property
    def state(self) -> tuple[DType, ...]:
        return self.step.outputs

    @property
    def inputs(self) -> tuple[DType, ...]:
        return self.step.inputs[len(self.state) + 1 :]

    @property
    def outputs(self) -> tuple[DType, ...]:
        return self.finish.outputs


@dataclass(frozen=True, eq=False)
class Staged:
    """A function of whole rows: steps on each element, with a reduction after all but the last.

    A step takes the scalar inputs, the totals of all the reductions (of which it uses the earlier),
    the element's index, the row inputs that it `reads`, and what the step before gave.
    It gives its reduction's leaf, then whatever else the next needs. The last gives the outputs.
    """

    steps: tuple[Program, ...]
    combines: tuple[Program, ...]
    scans: tuple[bool, ...]
    """For each stage: whether it replaces each leaf with the total so far, and has no total."""
    reads: tuple[tuple[int, ...], ...]
    """For each step: the row inputs that it is the first to need."""


def joining(join: Join, state: Sequence[DType]) -> Program:
    """The program of `join`, for two states."""
    return trace(lambda *x: join(x[: len(state)], x[len(state) :]), [*state, *state])


@cache
def identity(types: tuple[DType, ...]) -> Program:
    """The program that returns its inputs."""
    return trace(lambda *x: x, types)
