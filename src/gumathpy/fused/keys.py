"""All that a call of a Python function depends on: its arguments, and whatever it names."""

from __future__ import annotations

import enum
import operator
import struct
import sys
import types
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from pathlib import PurePath
from typing import Any

import numpy as np

from ..backends import get_device
from ..graph.wrapper import Wrapper
from .bytecode import Names, names_in

_BY_VALUE = frozenset((type(None), type(...), bool, int, str, bytes, range, frozenset))
_CONSTANTS = (np.ufunc, np.dtype, enum.Enum, PurePath)
_CALLABLES, _NUMBERS = (type, types.BuiltinFunctionType), (np.generic, complex)
_CONTAINERS = (list, dict, set)
_DESCRIPTORS = (property, cached_property, classmethod, staticmethod)
_LIBRARIES = sys.stdlib_module_names | {
    *("gumathpy", "numpy", "scipy", "ml_dtypes", "numba", "cupy", "torch", "jax", "jaxlib"),
    *("pandas", "xarray", "dask", "sklearn", "matplotlib", "tqdm", "pytest"),
}
_GENERATORS = ("random", "secrets", "numpy.random", "cupy.random")
_bits_of = struct.Struct("d").pack


class Unkeyable(Exception):
    """Its argument says what a replay could not tell from a changed one."""


class Key:
    """`logs` has, by id, the lists that the function adds to: what they hold is left out.
    `contents` has what some containers are to be taken to hold."""

    def __init__(self, logs: dict[int, Any], contents: dict[int, Any] | None = None) -> None:
        self.parts: list[Any] = []
        self.arrays: list[Wrapper] = []
        """Our arrays, of which only the forms are in `parts`."""
        self.hosts: list[np.ndarray[Any, Any]] = []
        """NumPy's arrays that the function gets as they are, and may compute with on the host."""
        self.containers: list[Any] = []
        self.functions: list[Names] = []
        self._seen: dict[int, int] = {}
        self._is_given_numpy = False
        self._logs, self._contents = logs, contents or {}

    def equals(self, other: Key) -> bool:
        ours, theirs = (list(map(id, (*key.arrays, *key.hosts))) for key in (self, other))
        return self.parts == other.parts and ours == theirs

    def add(self, *items: Any) -> None:
        for x in items:
            kind: type = type(x)
            method, is_mutable = _treatment(kind)
            if not is_mutable:
                method(self, x)
            elif (number := self._seen.get(id(x))) is None:
                self._seen[id(x)] = len(self._seen)
                method(self, x)
            else:
                self.parts.append((id, number))

    def _add_all(self, kind: type, items: Sequence[Any]) -> None:
        self.parts.append((kind, len(items)))
        self.add(*items)

    def _add_value(self, x: Any) -> None:
        self.parts.append((type(x), x))

    def _add_float(self, x: float) -> None:
        self.parts.append(_bits_of(x))

    def _add_number(self, x: Any) -> None:
        self.parts.append((type(x), np.asarray(x).dtype, np.asarray(x).tobytes()))

    def _add_constant(self, x: Any) -> None:
        self.parts.append(x)

    def _add_tuple(self, x: tuple[Any, ...]) -> None:
        self._add_all(type(x), x)

    def _add_array(self, x: Wrapper) -> None:
        self.arrays.append(x)
        self.parts.append(x._form if x._form.shape else (x._form, x._is_scalar))

    def _add_module(self, x: types.ModuleType) -> None:
        self.parts.append(x)
        self._add_members(x.__name__, (), x)
        self._is_given_numpy |= x.__name__ in ("numpy", "cupy")

    def _add_partial(self, x: partial[Any]) -> None:
        self._add_all(partial, (x.func, *x.args, x.keywords or None))

    def _add_callable(self, x: Any) -> None:
        """A class, or a built-in function or method."""
        self.parts.append(x)
        if isinstance(x, type) and is_users(x.__module__):
            if id(x) not in self._seen and not issubclass(x, enum.Enum):
                self._seen[id(x)] = len(self._seen)
                self._add_all(type, _members(x))
        elif _is_generator(x):
            raise Unkeyable("it may draw from another library's random generator")
        elif isinstance(owner := getattr(x, "__self__", None), (*_CONTAINERS, np.ndarray)):
            self.add(owner)

    def _add_object(self, x: Any) -> None:
        kind: type = type(x)
        if kind is np.ndarray and not x.dtype.hasobject:
            self.hosts.append(x)
            self.parts.append((x.dtype, x.shape, x.strides))
        elif kind is slice:
            self._add_all(kind, (x.start, x.stop, x.step))
        elif kind is types.MethodType:
            self._add_all(kind, (x.__func__, x.__self__))
        elif kind is np.vectorize:
            self._add_all(kind, (x.pyfunc, x.otypes))
        elif hasattr(kind, "_keyed_by"):
            self._add_all(kind, x._keyed_by())
        elif kind is types.SimpleNamespace or (is_users(kind.__module__) and _is_plain(kind)):
            slots = [getattr(x, name, None) for name in _slots_of(kind)]
            self._add_all(kind, [*getattr(x, "__dict__", {}).items(), *slots, kind])
        elif _is_library_constant(x) and not _is_generator(x):
            self.parts.append(x)
        else:
            raise Unkeyable(
                f"it uses a {kind.__module__}.{kind.__qualname__}, which cannot be keyed"
            )

    def _add_container(self, x: Any) -> None:
        self.containers.append(x)
        if id(x) in self._logs:
            self.parts.append(id(x))
        elif isinstance(x := self._contents.get(id(x), x), set):
            self.parts.append(frozenset(x))
        else:
            self._add_all(type(x), _items(x))

    def _add_function(self, function: types.FunctionType) -> None:
        if not is_users(function.__globals__.get("__name__") or ""):
            self.parts.append(function)
            if wrapped := getattr(function, "__wrapped__", None):
                self.add(wrapped)
            return
        names, known = names_in(code := function.__code__), function.__globals__
        self.parts.append(code)
        self.functions.append(names)
        named = [(name, known[name]) for name in names.variables if name in known]
        for name, cell in zip(code.co_freevars, function.__closure__ or ()):
            with suppress(ValueError):  # it may not have been assigned yet
                named.append((name, cell.cell_contents))
        for name, value in named:
            if type(value) is types.ModuleType:
                self.parts.append(value)
                self._add_members(value.__name__, names.attributes.get(name, ()), value)
            else:
                self.add(value)
        for name, attributes in names.imports.items():
            self._add_members(name, attributes, sys.modules.get(name))
        for name, value in vars(function).items():
            self.add(None if name.startswith("__") else value)
        if function.__defaults__ or function.__kwdefaults__:
            self.add((function.__defaults__, *(function.__kwdefaults__ or {}).values()))
        if self._is_given_numpy and "random" in names.attributes:
            raise Unkeyable("it may draw from the random generators of a module that it is given")

    def _add_members(self, name: str, attributes: Iterable[str], module: Any) -> None:
        if name in _GENERATORS or (name in ("numpy", "cupy") and "random" in attributes):
            raise Unkeyable(f"it may draw from {name}'s own random generators")
        if module and is_users(name):
            for attribute in attributes:
                self.add(vars(module).get(attribute))


@lru_cache(maxsize=1024)
def _treatment(kind: type) -> tuple[Callable[[Key, Any], None], bool]:
    """What adds an object of this class to a key; and whether its identity matters too."""
    exactly: dict[type, tuple[Callable[[Key, Any], None], bool]] = {
        **dict.fromkeys(_BY_VALUE, (Key._add_value, False)),
        float: (Key._add_float, False),
        types.ModuleType: (Key._add_module, False),
        types.FunctionType: (Key._add_function, True),
        partial: (Key._add_partial, True),
    }
    by_base: dict[Any, tuple[Callable[[Key, Any], None], bool]] = {
        Wrapper: (Key._add_array, True),
        _CONSTANTS: (Key._add_constant, False),
        _CALLABLES: (Key._add_callable, False),
        _NUMBERS: (Key._add_number, False),
        tuple: (Key._add_tuple, False),
        _CONTAINERS: (Key._add_container, True),
        object: (Key._add_object, True),
    }
    return exactly.get(kind) or next(x for base, x in by_base.items() if issubclass(kind, base))


def _items(container: Any) -> list[Any]:
    pairs = container.items() if isinstance(container, dict) else [container]
    return [x for pair in pairs for x in pair]


def additions(old: Any, new: Any) -> list[Any] | None:
    """What was appended to a list. None if a container changed in any other way."""
    if isinstance(new, set):
        return [] if old == new else None
    before, after = _items(old), _items(new)
    is_kept = len(before) <= len(after) and all(map(operator.is_, before, after))
    added = after[len(before) :]
    return added if is_kept and (isinstance(new, list) or not added) else None


def aliasing(arrays: Sequence[Wrapper]) -> tuple[list[Wrapper], tuple[Hashable, ...]]:
    """The first of `arrays` to view each buffer; and how they all lie, and share memory."""
    firsts: list[Wrapper] = []
    positions: dict[Any, int] = {}
    shared = []
    parts: list[Hashable] = []
    for position, x in enumerate(arrays):
        buffer = x._buffer
        number = positions.setdefault(buffer, position)
        if number == position:
            firsts.append(x)
            parts.append(buffer.form if is_whole(x) else None)
        else:
            parts.append((number, x._offset - arrays[number]._offset))
        if buffer.shared:
            shared.append((position, x))
    if len(shared) > 1 and _may_overlap([x._buffer.shared for x in firsts if x._buffer.shared]):
        parts += _overlaps(shared)
    return firsts, tuple(parts)


def _may_overlap(extents: list[tuple[int, int]]) -> bool:
    extents.sort()
    return any(stop > start for (_, stop), (start, _) in pairwise(extents))


def is_whole(x: Wrapper) -> bool:
    return not x._offset and (x._form is x._buffer.form or x._form.span == x._buffer.form.span)


def _overlaps(arrays: Sequence[tuple[int, Wrapper]]) -> list[Hashable]:
    """Each pair of views of different buffers that wrap the same memory, and their distance."""
    extents = []
    for position, x in arrays:
        start, (low, high) = get_device(x._form.device).address(x), x._form.span
        extents.append((x._form.device, start + low, start + high, start, position, x._buffer))
    extents.sort(key=lambda extent: extent[:2])
    found = []
    for i, (device, _, stop, start, position, buffer) in enumerate(extents):
        for place, low, _, other_start, other, other_buffer in extents[i + 1 :]:
            if place != device or low >= stop:
                break
            found += [(position, other, other_start - start)] * (buffer is not other_buffer)
    return list(sorted(found))


@lru_cache(maxsize=1024)
def is_users(module: str) -> bool:
    return module.partition(".")[0] not in _LIBRARIES


@lru_cache(maxsize=1024)
def _is_plain(kind: type) -> bool:
    """Whether all of an object's state is in its attributes."""
    bases = (base for base in kind.__mro__ if not is_users(base.__module__))
    is_small = all(base.__basicsize__ <= 2 * object.__basicsize__ for base in bases)
    return is_small and not issubclass(kind, int | float)


@lru_cache(maxsize=1024)
def _slots_of(kind: type) -> list[str]:
    slots = (x for base in kind.__mro__ for x in vars(base).values())
    return [
        x.__name__
        for x in slots
        if isinstance(x, types.MemberDescriptorType) and x.__name__ != "__dict__"
    ]


def _members(kind: type) -> list[Any]:
    """The methods and other attributes of a user's class."""
    own = (vars(base) for base in kind.__mro__ if is_users(base.__module__))
    found = []
    for name, x in (item for each in own for item in each.items()):
        if isinstance(x, _DESCRIPTORS):
            found.append(getattr(x, "fget", None) or getattr(x, "func", None) or x.__func__)  # type: ignore[union-attr]
        elif callable(x) or not (name.startswith(("__", "_abc_")) or hasattr(x, "__set__")):
            found.append(x)
    return found


def _is_generator(x: Any) -> bool:
    """A method such as `np.random.rand`, or a function such as `np.random.default_rng`."""
    owner = getattr(x, "__self__", None)
    names = (getattr(x, "__module__", None), type(owner).__module__)
    return any(str(name).startswith(("numpy.random", "random", "cupy.random")) for name in names)


def _is_library_constant(x: Any) -> bool:
    """One of our functions or generators, whose effects a recording sees; or NumPy's function."""
    package = type(x).__module__.partition(".")[0]
    return package == "gumathpy" or (package in ("numpy", "functools") and callable(x))
