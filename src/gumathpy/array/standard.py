"""What lets other libraries recognise an `Array`."""

from __future__ import annotations

from typing import Any

from ..interop.operands import Wrapper
from .registry import load_routines

VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")
"""Of the array API standard."""


class Recognisable(Wrapper):
    __slots__ = ()

    @property
    def _numba_type_(self) -> Any:
        """Numba asks for this when it is given the array."""
        from ..interop.numba import type_of

        return type_of(self)

    @property
    def _typ(self) -> str:
        """pandas' tag for a wrapper of a NumPy array, by which an `Index` knows a mask."""
        if self._form.device != "cpu" or not self._form.shape:
            raise AttributeError("_typ")
        return "npy_extension"

    def __array_namespace__(self, /, *, api_version: str | None = None) -> Any:
        """`gumathpy.numpy`, with this array's device as the one that new arrays go to."""
        if api_version is not None and api_version not in VERSIONS:
            raise ValueError(f"api_version is one of {', '.join(VERSIONS)}; got {api_version!r}")
        return load_routines().namespace_for(self._form.device)
