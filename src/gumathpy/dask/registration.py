"""What Dask must be told of our arrays and functions. `import gumathpy` has it done in time."""

from __future__ import annotations

import copyreg
import pickle
from functools import lru_cache
from typing import Any

import cloudpickle
import numpy as np

from ..array import Array
from ..creation import arange
from ..fused import gufunc
from ..fused.ufuncs import FusedGufunc, FusedUfunc

_BLOCK = 2**22
"""How many words one kernel digests."""


def with_dask() -> None:
    from dask.base import normalize_token
    from dask.sizeof import sizeof

    sizeof.register(Array)(_bytes_held)
    normalize_token.register(Array)(_token)
    for kind in (FusedUfunc, FusedGufunc):
        copyreg.pickle(kind, _reduce_function)


def with_dask_array() -> None:
    from dask.array.chunk_types import register_chunk_type
    from dask.array.dispatch import percentile_lookup

    register_chunk_type(Array)
    percentile_lookup.register(Array, percentile_lookup.dispatch(np.ndarray))


def _bytes_held(x: Array) -> int:
    start, stop = x._form.span
    return min(x.nbytes, stop - start)  # a broadcast view holds less than it shows


def _token(x: Array) -> Any:
    """What names an array's values. A GPU digests them itself, so they do not move to the host."""
    from dask.base import normalize_token

    if x.device == "cpu":
        content = normalize_token(x.to_numpy().view(f"V{x.itemsize}"))
    else:
        content = digest(x)
    return "gumathpy.Array", x.device, x.dtype.name, x.shape, x.strides, content


def digest(x: Array) -> list[int]:
    """128 bits for each block of an array's bytes. They guard against chance, not an adversary."""
    words = x.ravel().view(f"u{min(x.itemsize, 8)}")
    positions = arange(1, min(words.size, _BLOCK) + 1, dtype="uint64", device=x.device)
    blocks = (words[start : start + _BLOCK] for start in range(0, words.size, _BLOCK))
    return [int(half) for block in blocks for half in _digest(block, positions[: block.size])]


def _scrambled(z: Any) -> Any:
    """The bijection that ends SplitMix64."""
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB
    return z ^ (z >> 31)


@gufunc("(n),(n)->(),()")
def _digest(words: Any, positions: Any) -> tuple[Any, Any]:
    salt = _scrambled(positions)
    mixed = _scrambled(words.astype(np.uint64) ^ salt)
    return mixed.sum(), _scrambled(mixed + salt).sum()


def _reduce_function(function: Any) -> Any:
    """Workers cannot import a notebook or a script, so its functions travel by their bodies."""
    usual = function.__reduce__()
    if isinstance(usual, str) and function.__module__ != "__main__":
        return usual
    try:
        return _remade, (cloudpickle.dumps(function._portable()),)
    except (pickle.PicklingError, TypeError):
        return usual


@lru_cache(maxsize=256)
def _remade(recipe: bytes) -> Any:
    """A worker traces a function once, however many tasks carry it."""
    return pickle.loads(recipe)()
