"""Makes chunks on a device, and brings them back."""

from __future__ import annotations

import itertools
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..array import Array, asarray
from ..plan.shapes import Shape

if TYPE_CHECKING:
    from ..random import Generator

_DISTRIBUTIONS = (
    "bernoulli",
    "exponential",
    "integers",
    "normal",
    "random",
    "standard_normal",
    "uniform",
)


def _dask_array() -> Any:
    try:
        import dask.array
    except ImportError as error:
        raise ImportError(f"gumathpy.dask needs gumathpy's `dask` extra ({error})") from None
    return dask.array


def _checked(name: str, x: Any) -> Any:
    if not isinstance(x, _dask_array().Array):
        raise TypeError(f"{name} takes a Dask array; got {type(x).__name__}")
    return x


def to_device(x: Any, device: str) -> Any:
    """The Dask array `x` with `gumathpy.Array` chunks, each on `device` of the worker that has it.

    For xarray, use `data.copy(data=to_device(data.data, device))`.
    """
    move = partial(asarray, device=device)
    meta = move(_checked("to_device", x)._meta)
    return x.map_blocks(move, meta=meta)


def to_numpy(x: Any) -> Any:
    """The Dask array `x` with NumPy chunks, each fetched by the worker that has it."""
    meta = np.empty((0,) * _checked("to_numpy", x).ndim, x.dtype)
    return x.map_blocks(_on_host, meta=meta)


def _on_host(chunk: Any) -> Any:
    return asarray(chunk).to_numpy()


def random(
    generator: Generator,
    distribution: str,
    /,
    *parameters: Any,
    size: int | Shape,
    chunks: Any = "auto",
    **keywords: Any,
) -> Any:
    """A Dask array of random numbers, such as `random(rng, "normal", 0, 2, size=n)`.

    The chunks, in C order, are drawn by the generators that `generator.spawn` gives, on its device.
    So the numbers depend on the seed and the chunking, and not on the workers or the device.

    Args:
        distribution: The name of a method of `generator`.
        parameters, keywords: That method's arguments. They are scalars.
    """
    from ..random import Generator

    da = _dask_array()
    from dask.base import tokenize

    if not isinstance(generator, Generator):
        raise TypeError(f"random takes a gumathpy.random.Generator; got {type(generator).__name__}")
    if distribution not in _DISTRIBUTIONS:
        raise ValueError(f"random draws from {', '.join(_DISTRIBUTIONS)}; got {distribution!r}")
    if any(np.ndim(x) for x in (*parameters, *keywords.values()) if not isinstance(x, type)):
        raise ValueError("random takes scalar parameters: scale and shift its result by arrays")
    shape = np.broadcast_shapes(size)
    draw = partial(_draw, distribution, parameters, keywords)
    draw(generator, (1,))  # so that a bad parameter is refused here, and not by a worker
    meta = draw(generator, (0,) * len(shape))
    extents = da.core.normalize_chunks(chunks, shape, dtype=meta.dtype)
    places = list(itertools.product(*(range(len(axis)) for axis in extents)))
    children = generator.spawn(len(places))
    name = f"{distribution}-{tokenize(children[0].key, generator.device, extents, draw)}"
    graph = {
        (name, *place): (partial(draw, child, block),)
        for place, child, block in zip(places, children, itertools.product(*extents))
    }
    return da.Array(graph, name, extents, meta=meta)


def _draw(
    distribution: str, parameters: Any, keywords: Any, generator: Generator, shape: Shape
) -> Array:
    twin = generator.to_device(generator.device)  # a task that is run again gives the same numbers
    chunk: Array = getattr(twin, distribution)(*parameters, size=shape, **keywords)
    return chunk
