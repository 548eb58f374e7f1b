"""The record of one trace: what a function did to values of given dtypes.

A user's function runs once for each combination of dtypes. Programs are made by replaying the
record, so nothing that happens later can change them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..dtypes import DType
from ..expr import Element
from ..expr.reducer import Recipe

MOST_OPERATIONS = 100_000


class Slot(NamedTuple):
    """One traced value."""

    number: int
    dtype: DType
    core: str | None = None
    """The core dimension that it runs along, in a gufunc."""


class Entry(NamedTuple):
    compute: Callable[..., Sequence[Element]] | Recipe
    """A function of elements; or a reduction, of which only `combine` and `merge` count."""
    arguments: tuple[Slot, ...]
    results: tuple[Slot, ...]


class HostStep(NamedTuple):
    """Arithmetic on Python scalars, which Python itself does at each call."""

    compute: Callable[..., Any]
    arguments: tuple[int, ...]
    kind: type


class Tape:
    def __init__(self, name: str) -> None:
        self.name = name
        self.entries: list[Entry] = []
        self.inputs: list[Slot] = []
        """One for each argument. That of a Python scalar is a placeholder, never read."""
        self.outputs: list[Slot] = []
        self.positions: dict[str, Slot] = {}
        """An element's index along each core dimension."""
        self.scalars: list[int] = []
        """Which arguments are Python scalars. They, then the core sizes, start the host values."""
        self.host_steps: list[HostStep] = []
        self.parameters: dict[Slot, tuple[int, Callable[[Any], bytes]]] = {}
        """Host values that the kernel takes, and how each is packed."""
        self._slots = 0

    def slot(self, dtype: DType, core: str | None = None) -> Slot:
        self._slots += 1
        return Slot(self._slots, dtype, core)

    def record(
        self,
        compute: Callable[..., Sequence[Element]] | Recipe,
        arguments: Sequence[Slot],
        types: Iterable[DType],
        core: str | None,
    ) -> tuple[Slot, ...]:
        results = tuple(self.slot(dtype, core) for dtype in types)
        self.entries.append(Entry(compute, tuple(arguments), results))
        return results

    def needed(
        self, wanted: Iterable[Slot], known: Iterable[Slot] = ()
    ) -> tuple[list[Entry], list[Slot]]:
        """The entries that give `wanted`, in order, and which slots they start from."""
        missing, stops, entries = set(wanted), set(known), []
        for entry in reversed(self.entries):
            if any(result in missing and result not in stops for result in entry.results):
                entries.append(entry)
                missing.difference_update(set(entry.results) - stops)
                missing.update(entry.arguments)
        return entries[::-1], sorted(missing)

    def replay(self, known: Mapping[Slot, Element], wanted: Sequence[Slot]) -> list[Element]:
        """Trace `wanted` from `known`, which must hold the result of any reduction on the way."""
        values = dict(known)
        for compute, arguments, results in self.needed(wanted, known)[0]:
            assert not isinstance(compute, Recipe)
            values.update(zip(results, compute(*(values[slot] for slot in arguments))))
        return [values[slot] for slot in wanted]

    def with_parameters(self, inputs: Sequence[Any], sizes: Sequence[int] = ()) -> list[Any]:
        """A call's inputs as its kernel takes them: placeholders for scalars, then `parameters`."""
        operands = list(inputs)
        values = [*(operands[position] for position in self.scalars), *sizes]
        for position in self.scalars:
            operands[position] = b"\0"
        for compute, arguments, kind in self.host_steps:
            values.append(value := compute(*[values[number] for number in arguments]))
            if type(value) is not kind:
                raise ValueError(
                    f"{self.name}: arithmetic on its Python scalars gave {value!r} where other "
                    f"values give a {kind.__name__}; a result's type may not depend on values, so "
                    f"pass scalars of type {type(value).__name__}"
                )
        return operands + [pack(values[number]) for number, pack in self.parameters.values()]
