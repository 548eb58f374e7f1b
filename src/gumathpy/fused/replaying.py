"""`jit`: record a call once, and replay its kernels with no Python between them."""

from __future__ import annotations

import pickle
import pkgutil
import random
from collections.abc import Callable, Hashable
from contextlib import nullcontext
from functools import partial, update_wrapper
from typing import Any, NamedTuple

import numpy as np

from ..backends import default_device_name
from ..graph.deferring import has_alias
from ..graph.playback import Recording
from ..graph.recording import Recorder
from ..graph.replays import Frame, Place, Stale
from ..graph.scopes import graphs, recording_into, settle, thread
from ..graph.wrapper import Wrapper, arrays_among
from ..interop import autograd
from ..nests import leaves, mapped
from ..reproducibility import is_reproducible
from .explaining import Explanation, undoing
from .foreign import Arguments
from .keys import Key, Unkeyable, additions, aliasing, is_whole
from .scope import fusion

MOST_RECORDINGS = 128
"""Of one function."""

_CONSTANT_RESULTS = (type(None), bool, int, float, complex, str, bytes, np.generic, np.dtype)
_NOT_FOR_ARRAYS = "it needs its arguments as they are, and not as gumathpy's arrays"


class _Entry(NamedTuple):
    """What one call left: a recording, or the reason that there is none."""

    refusal: str
    recording: Recording | None = None
    results: Any = None
    """The nest that the call returned, with a function of the replay for each array."""
    hosts: tuple[bytes, ...] = ()
    written: tuple[int, ...] = ()
    """Which of the buffers that it is given it writes to."""


class Jit:
    """What `gumathpy.jit` returns."""

    __wrapped__: Callable[..., Any]
    __qualname__: str

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function, updated=())
        self._entries: dict[Hashable, _Entry] = {}
        self._logs: dict[int, list[Any]] = {}

    def __repr__(self) -> str:
        return f"<gumathpy.jit of {self.__wrapped__!r}>"

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return self
        method = update_wrapper(partial(self, instance), self.__wrapped__, updated=())
        method.explain = partial(self.explain, instance)  # type: ignore[attr-defined]
        return method

    def __reduce__(self) -> str | tuple[Any, ...]:
        """By name where it can be imported, like a function; otherwise by what it wraps."""
        try:
            found = pkgutil.resolve_name(f"{self.__module__}:{self.__qualname__}")
        except (AttributeError, ImportError, ValueError):
            found = None
        return self.__qualname__ if found is self else (jit, (self.__wrapped__,))

    def _keyed_by(self) -> tuple[Any, ...]:
        return (self.__wrapped__,)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        given = Arguments(arguments, keywords)
        if given.requires_grad:
            return autograd.call(self, arguments, keywords)
        if graphs and thread.graph:  # it fuses with its caller
            with fusion() if given.foreign else nullcontext():
                return given.returned(given.call(self.__wrapped__))
        try:
            key = self._key(given)
        except Unkeyable as error:
            return self._record(given, None, str(error))[0] if given.foreign else self._fused(given)
        if graphs:
            for x in key.arrays:
                settle(x._buffer, writes=True)
        firsts, layout = aliasing(key.arrays)
        entry = self._entries.get((*key.parts, layout))
        if entry is None or entry.recording is None or not _still_holds(entry, key):
            if entry and entry.refusal not in ("", _NOT_FOR_ARRAYS) and not given.has_tensors:
                return self._fused(given)
            return self._record(given, key, entry.refusal if entry else "")[0]
        offsets = [x._offset for x in firsts]
        try:
            frame = entry.recording.replay([x._buffer for x in firsts], offsets)
        except Stale:
            frame = None
        if frame is None:
            return self._record(given, key, "a guard has failed")[0]
        if given.foreign:
            given.note_writes([firsts[slot]._buffer for slot in entry.written])
        results = entry.results
        made: dict[int, Wrapper] = {}
        if callable(results):
            return given.returned(results(frame, key, made))
        return given.returned(mapped(lambda x: x(frame, key, made) if callable(x) else x, results))

    def explain(self, /, *arguments: Any, **keywords: Any) -> Explanation:
        """Describe a call: its kernels, the lines in each, the bytes moved, and why each ended.

        The function is run, and what it does to arrays and generators is then undone.
        """
        given = Arguments(arguments, keywords)
        try:
            key, refusal = self._key(given), ""
        except Unkeyable as error:
            key, refusal = None, str(error)
        with undoing() as log:
            recorder = self._record(given, key, refusal, log)[1]
        return Explanation.of(getattr(self, "__name__", "the function"), recorder)

    def _fused(self, given: Arguments) -> Any:
        """Make a call that cannot be replayed, with no record of its steps."""
        with fusion():
            result = given.call(self.__wrapped__)
        return given.returned(result)

    def _key(self, given: Arguments, contents: dict[int, Any] | None = None) -> Key:
        key = Key(self._logs, contents)
        key.parts += is_reproducible(), default_device_name(False), len(given.arguments)
        key.add(*given.arguments, *given.keywords.items(), self.__wrapped__)
        return key

    def _record(
        self, given: Arguments, key: Key | None, refusal: str, undo: Any = None
    ) -> tuple[Any, Recorder]:
        firsts, layout = aliasing(key.arrays if key else [])
        recorder = Recorder([(x._buffer, x._offset, is_whole(x)) for x in firsts], undo=undo)
        recorder.refusal = refusal
        if not (key and refusal):  # or else it is known to run to its end
            recorder.restorable = {x._buffer: None for _, x in given.foreign.values()}
        hosts = tuple(x.tobytes() for x in key.hosts) if key and not refusal else ()
        before = {id(x): x.copy() for x in key.containers} if key and not refusal else {}
        draws = None if refusal else _global_generators()
        wraps = refusal != _NOT_FOR_ARRAYS
        with recording_into(recorder):
            try:
                try:
                    result = given.call(self.__wrapped__, wraps=wraps)
                except (TypeError, AttributeError, AssertionError):
                    if not (wraps and given.foreign and recorder.start_again()):
                        raise
                    recorder.refusal, wraps = _NOT_FOR_ARRAYS, False
                    result = given.call(self.__wrapped__, wraps=False)
                recorder.count_masks()
            finally:
                recorder.flush()
                written = tuple(slot for slot in recorder.changed if slot < len(firsts))
                given.note_writes([firsts[slot]._buffer for slot in written])
        if key and not refusal:
            if draws != _global_generators():
                recorder.refuse("it draws from a global random generator", locates=False)
            key = self._checked(given, key, before, hosts, recorder)
            results = _template(result, key, recorder)
            if not recorder.refusal:
                places = [recorder.place(x) for x in arrays_among(leaves(result))]
                recording = Recording(recorder, places)
            entry = _Entry(recorder.refusal)
            if not recorder.refusal:
                entry = _Entry("", recording, results, hosts, written)
                recorder.log = recording.log
            if len(self._entries) >= MOST_RECORDINGS:
                self._entries.pop(next(iter(self._entries), None), None)
            self._entries[(*key.parts, layout)] = entry
        return given.returned(result) if wraps else result, recorder

    def _checked(
        self, given: Arguments, key: Key, before: dict[int, Any], hosts: Any, recorder: Recorder
    ) -> Key:
        """Refuse a call that changed what it depends on. Gives the key for its recording.

        What a function appends to a list that it names, such as a log, is left out of keys.
        """
        refuse = partial(recorder.refuse, locates=False)
        if recorder.may_raise and any(names.catches for names in key.functions):
            refuse("it may catch an error that depends on values")
        kept = recorder.kept_constants()
        is_aliased = any(np.may_share_memory(x, y) for x in kept for y in key.hosts)
        if is_aliased or hosts != tuple(x.tobytes() for x in key.hosts):
            refuse("it writes to a NumPy array that is no argument")
        try:
            if not key.equals(self._key(given, before)):
                refuse("it changes a variable or an attribute that it names")
            for container in key.containers:
                added = additions(before[id(container)], container)
                if added is None or arrays_among(leaves(added)):
                    refuse("it changes a list, a dict or a set")
                elif added and given.holds(container):
                    refuse("it changes a list that is an argument")
                elif added and any(names.reads_a_log for names in key.functions):
                    refuse("it reads a list that it appends to")
                elif added:
                    self._logs[id(container)] = container
            return key if recorder.refusal else self._key(given)
        except Unkeyable as error:
            refuse(str(error))
            return key


def _global_generators() -> Any:
    """The states of Python's and NumPy's, from which a library such as SciPy may draw."""
    return random.getstate(), pickle.dumps(np.random.get_state(legacy=False))


def _still_holds(entry: _Entry, key: Key) -> bool:
    """Whether the NumPy arrays are as they were, and no captured array is now an argument too."""
    if key.hosts and entry.hosts != tuple(x.tobytes() for x in key.hosts):
        return False
    for buffer in entry.recording.captured if entry.recording else ():
        settle(buffer, writes=True)
        if any(x._buffer is buffer for x in key.arrays) or has_alias(buffer, key.arrays):
            return False
    return True


def _template(result: Any, key: Key, recorder: Recorder) -> Any:
    """`result`, with each array as a function of a replay's frame, key and arrays so far."""
    positions = {id(x): position for position, x in enumerate(key.arrays)}

    def leaf(x: Any) -> Any:
        if id(x) in positions:
            return partial(_argument, positions[id(x)])
        if isinstance(x, Wrapper):
            return partial(_result, id(x), recorder.place(x))
        if not isinstance(x, _CONSTANT_RESULTS):
            recorder.refuse(f"it returns a {type(x).__name__}", locates=False)
        return x

    return mapped(leaf, result)


def _argument(position: int, frame: Frame, key: Key, made: dict[int, Wrapper]) -> Wrapper:
    return key.arrays[position]


def _result(name: int, place: Place, frame: Frame, key: Key, made: dict[int, Wrapper]) -> Wrapper:
    if name not in made:
        made[name] = frame.array(place)
    return made[name]


def jit(function: Callable[..., Any]) -> Jit:
    """Run `function` fused, as under `fusion`, and keep the plan: later calls skip its Python.

    It takes the arrays of any supported library, in tuples, lists and dicts at any depth. Numbers,
    strings and None key the recording by value, and so do the globals and closures that it names.
    A call that cannot be replayed, such as one that branches on a value, is still fused;
    `explain` says why. `print` and other side effects happen only while it is recorded.
    """
    if not callable(function):
        raise TypeError(f"jit takes a function; got {type(function).__name__}")
    return Jit(function)


jit.__module__ = "gumathpy"
