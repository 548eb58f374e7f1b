"""`Generator`: NumPy's methods over one stream of Philox."""

from __future__ import annotations

import math
import operator
import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from weakref import ref

import numpy as np

from ..array import Array
from ..backends import default_device_name, get_device, nearest_device
from ..dtypes import FLOAT64, UINT64, DType
from ..graph.recording import late, not_replayable
from ..graph.scopes import graphs, thread
from ..interop.operands import as_operand, new_form
from ..plan.form import IMMEDIATE, shared_form
from ..plan.shapes import Shape
from ..scalars import WEAK_TYPES, packer
from .arguments import (
    Parameter,
    check_within,
)
from .bit_generator import BitGenerator
from .distributions import Distribution
from .filling import filler, word
from .methods.basic import Basic
from .methods.continuous import Continuous
from .methods.discrete import Discrete
from .methods.multivariate import Multivariate
from .methods.sequences import Sequences

STATE_VERSION = 1
"""Names the layout of a stored state, and the streams that it resumes."""


def default_rng(seed: Any = None, device: str | None = None) -> Generator:
    """A generator whose numbers are the same on every device.

    Args:
        seed: A non-negative integer of any size, a sequence of them, or a NumPy `SeedSequence`.
            None takes one from the operating system. A `Generator` is returned as it is, and a
            bit generator gives four words as the seed.
        device: Where the results are. By default, the CPU.
    """
    if not isinstance(seed, Generator):
        return Generator(seed, device)
    if device is not None and get_device(device).name != seed.device:
        raise ValueError(f"default_rng: the generator is on {seed.device}; use its to_device()")
    return seed


class Generator(Basic, Continuous, Discrete, Multivariate, Sequences):
    """Random arrays. Make one with `default_rng`.

    A value depends only on the seed, on how many calls came before, and on the element's index in
    C order. `dtype=` defaults to that of `out=`, which may have any strides and is returned.
    """

    __module__ = "gumathpy.random"

    def __init__(self, seed: Any = None, device: str | None = None) -> None:
        self._device = get_device(default_device_name(False) if device is None else device)
        self._begin()
        if seed is None:
            not_replayable("it seeds a generator from the operating system")
        self._start(_seed_sequence(seed), 0)

    def _begin(self) -> None:
        self._lock = threading.Lock()
        self._maker: Callable[[], Any] = ref(thread.graph) if thread.graph else lambda: None

    def _start(self, seeds: np.random.SeedSequence, position: int) -> None:
        self._observed()
        k0, k1 = seeds.generate_state(2, np.uint32).tolist()
        with self._lock:
            self._seeds, self._position = seeds, position
            self._key = k0.to_bytes(4, "little"), k1.to_bytes(4, "little")

    def __repr__(self) -> str:
        return f"<gumathpy.random.Generator on {self.device}, at position {self._position}>"

    @property
    def device(self) -> str:
        """Where the results are: "cpu" or "cuda:N"."""
        return self._device.name

    @property
    def key(self) -> tuple[int, int]:
        """The two words of Philox's key."""
        return int.from_bytes(self._key[0], "little"), int.from_bytes(self._key[1], "little")

    @property
    def position(self) -> int:
        """How many draws have been made. Set it to repeat some or to skip them."""
        self._observed()
        return self._position

    @position.setter
    def position(self, position: int) -> None:
        self._observed()
        with self._lock:
            self._position = _read_position(position)

    @property
    def bit_generator(self) -> BitGenerator:
        """NumPy's way to the stream's `state` and `seed_seq`."""
        return BitGenerator(self)

    def to_device(self, device: str) -> Generator:
        """A copy at the same position, which goes on to give the same numbers on `device`."""
        twin = object.__new__(type(self))
        twin.__setstate__(self.__getstate__() | {"device": get_device(device).name})
        return twin

    def __getstate__(self) -> dict[str, Any]:
        self._observed()
        with self._lock:
            seeds = self._seeds
            return {
                "version": STATE_VERSION,
                "entropy": seeds.entropy,
                "spawn_key": seeds.spawn_key,
                "pool_size": seeds.pool_size,
                "children": seeds.n_children_spawned,
                "position": self._position,
                "device": self.device,
            }

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._begin()
        self._restore(state)
        self._device = get_device(nearest_device(state["device"], "generator"))

    def _restore(self, state: dict[str, Any]) -> None:
        """Take the seed and the position of a stored state, and stay on this device."""
        if state.get("version") != STATE_VERSION:
            raise ValueError(
                f"this Generator was stored in format {state.get('version')}, and this release "
                f"of gumathpy reads format {STATE_VERSION}"
            )
        seeds = np.random.SeedSequence(
            state["entropy"],
            spawn_key=state["spawn_key"],
            pool_size=state["pool_size"],
            n_children_spawned=state["children"],
        )
        self._start(_seed_sequence(seeds), _read_position(state["position"]))

    def spawn(self, n_children: int) -> list[Generator]:
        """New, independent generators on this device. This one's numbers do not change."""
        self._observed()
        count = operator.index(n_children)
        check_within("spawn", "n_children", count, 0, math.inf)
        with self._lock:
            return [type(self)(seeds, self.device) for seeds in self._seeds.spawn(count)]

    def _draw(
        self,
        distribution: Distribution,
        dtype: DType,
        shape: Shape,
        out: Any,
        parameters: Sequence[Parameter] = (),
        scalar_type: DType = FLOAT64,
    ) -> Array:
        """Fill `out` or a new array, and advance. The arguments have been checked."""
        result: Array = Array._empty(new_form(self.device, dtype, shape)) if out is None else out
        output, target = as_operand(result)
        given, forms = [], []
        for x in parameters:
            is_array = isinstance(x, Array)
            given.append(x if is_array else packer(WEAK_TYPES[type(x)], scalar_type)(x))
            forms.append(
                x._form if isinstance(x, Array) else shared_form(IMMEDIATE, scalar_type, (), ())
            )
        call = filler(distribution, tuple(forms), target)
        call.run_into([*self._counter(), 0, *given], [output])
        return result

    def _counter(self) -> tuple[Any, ...]:
        """The key and the position of the next draw, which `jit` reads again at each replay."""
        if not graphs or self._maker() is thread.graph:
            return *self._key, self._advance()
        undo = partial(setattr, self, "_position", self._position)
        return late(lambda: self._key[0]), late(lambda: self._key[1]), late(self._advance, undo)

    def _advance(self) -> bytes:
        with self._lock:
            position, self._position = self._position, (self._position + 1) % 2**64
        return word(position)

    def _observed(self) -> None:
        """A replay would miss a use of the state, unless the recorded call made the generator."""
        if graphs and self._maker() is not thread.graph:
            not_replayable("it reads or sets a generator's state")


def _read_position(position: Any) -> int:
    count = operator.index(position)
    check_within("Generator", "position", count, 0, UINT64.max)
    return count


def _seed_sequence(seed: Any) -> np.random.SeedSequence:
    """A sequence of our own, made of Python integers alone so that its pickle needs no NumPy."""
    if isinstance(seed, np.random.BitGenerator | BitGenerator):
        seed = seed.random_raw(4)  # not its seed_seq, which a jumped one may share
    if isinstance(seed, Array):
        seed = seed.tolist()
    try:
        seeds = seed if isinstance(seed, np.random.SeedSequence) else np.random.SeedSequence(seed)
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(
            "a seed is None, a non-negative integer, a sequence of them or a SeedSequence; "
            f"got {seed!r}"
        ) from None
    return np.random.SeedSequence(
        _plain(seeds.entropy),
        spawn_key=_plain(seeds.spawn_key),
        pool_size=seeds.pool_size,
        n_children_spawned=seeds.n_children_spawned,
    )


def _plain(numbers: Any) -> Any:
    if isinstance(numbers, int | np.integer):
        return int(numbers)
    return numbers if isinstance(numbers, str) else tuple(map(_plain, numbers))
