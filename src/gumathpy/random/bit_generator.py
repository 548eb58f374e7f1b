"""`Generator.bit_generator`, through which NumPy programs save and restore a stream."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..array import Array
from ..dtypes import UINT64
from . import distributions
from .arguments import result_shape

if TYPE_CHECKING:
    from .generator import Generator

_NAME = "gumathpy.Philox4x32"


class BitGenerator:
    """A view of a generator's seed and position. NumPy's own generators cannot draw from it."""

    def __init__(self, generator: Generator) -> None:
        self._generator = generator

    @property
    def state(self) -> dict[str, Any]:
        """The seed and the position, as plain data. Set it to go back to them."""
        state = self._generator.__getstate__()
        del state["device"]
        return {"bit_generator": _NAME, "state": state}

    @state.setter
    def state(self, value: Any) -> None:
        if not isinstance(value, dict) or value.get("bit_generator") != _NAME:
            raise ValueError(f"the state must be that of a {_NAME} generator")
        self._generator._restore(value["state"])

    @property
    def seed_seq(self) -> np.random.SeedSequence:
        """The sequence that gave the key, and gives the children's."""
        return self._generator._seeds

    def random_raw(self, size: Any = None) -> Array:
        """The 64-bit words of one draw."""
        shape = result_shape("random_raw", size, None, ())
        return self._generator._draw(distributions.WORDS, UINT64, shape, None)

    def spawn(self, n_children: int) -> list[BitGenerator]:
        """Those of `Generator.spawn`."""
        return [child.bit_generator for child in self._generator.spawn(n_children)]
