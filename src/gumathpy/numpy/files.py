"""Arrays to and from files and text. NumPy does the work, on the host."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, Self

import numpy as np

from ..array.registry import Function, implements
from .operands import fetched, placed


def _written(function: Function, /, *arguments: Any, **keywords: Any) -> Any:
    """bfloat16 and complex32, which NumPy's formats lack, go as float32 and complex64."""
    return function(*fetched(arguments), **fetched(keywords))


def _read(function: Function, /, *arguments: Any, device: str, **keywords: Any) -> Any:
    result = function(*arguments, **keywords)
    if isinstance(result, np.lib.npyio.NpzFile):
        return Archive(result, device)
    return placed(result, device)


_function: Function
for _function in (
    *(np.save, np.savez, np.savez_compressed, np.savetxt),
    *(np.array2string, np.array_repr, np.array_str, np.min_scalar_type),
):
    implements(_function)(partial(_written, _function))

for _function in (
    *(np.load, np.loadtxt, np.genfromtxt, np.fromfile, np.fromstring, np.frombuffer, np.fromiter),
):
    implements(_function, like=True)(partial(_read, _function))


class Archive(Mapping[str, Any]):
    """An open `.npz` file. Each array goes to the device when it is asked for."""

    def __init__(self, file: Any, device: str) -> None:
        self._file, self._device, self.files = file, device, file.files

    def __getitem__(self, name: str) -> Any:
        return placed(self._file[name], self._device)

    def __contains__(self, name: object) -> bool:
        return name in self._file

    def __iter__(self) -> Iterator[str]:
        return iter(list(self.files))

    def __len__(self) -> int:
        return len(self._file)

    def __repr__(self) -> str:
        return repr(self._file)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()
