"""Kaldi's generator, which keeps a state for each element, and its use of the numbers."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from ..array import Array, asarray
from ..backends import device_for, get_device
from ..dtypes import FLOAT32, FLOAT64, UINT32, DType, as_dtype
from ..expr import Value, loop, rare, sqrt
from ..fused import ufunc
from ..maths.precise import log_pair
from ..typetable import Function, TypeSignature
from ..ufuncs.ufunc import Ufunc
from .arguments import check_within, read_out, result_type
from .nearest import nearest_sin
from .philox import Words

_TAUSWORTHE = ((13, 19, 12, 0xFFFFFFFE), (2, 25, 4, 0xFFFFFFF8), (3, 11, 17, 0xFFFFFFF0))
_LEAST = {"z1": 2, "z2": 8, "z3": 16, "z4": 0}
"""Below these, a Tausworthe generator's mask leaves nothing, and it gives zeros for ever."""
_UNIT = 2.3283064365387e-10
_MOST_STEPS = 64
"""A step is repeated about once in 2**25 times."""
_TYPES = (FLOAT32, FLOAT64)


def _step(state: Words) -> Words:
    shifted = (
        ((z & mask) << r) ^ (((z << p) ^ z) >> q) for z, (p, q, r, mask) in zip(state, _TAUSWORTHE)
    )
    return (*shifted, 1664525 * state[3] + 1013904223)


def _rand(dtype: DType, *state: Value) -> Words:
    """u, then the new state."""

    def value(z: Words) -> Value:
        return ((z[0] ^ z[1] ^ z[2] ^ z[3]).to(FLOAT64) * _UNIT).to(dtype)

    def is_refused(z: Words) -> Value:
        return (value(z) == 0) | (value(z) >= 1)

    usual = _step(state)
    later = loop(is_refused, _step, usual, limit=_MOST_STEPS)
    return rare(is_refused(usual), (value(later), *later), (value(usual), *usual))


def _gauss_rand(dtype: DType, *state: Value) -> Words:
    u0, *between = _rand(dtype, *state)
    u1, *after = _rand(dtype, *between)
    return (sqrt(-2 * log_pair(u0).total) * nearest_sin(math.tau * u1), *after)


def _stepping(name: str, body: Callable[..., Words]) -> Ufunc:
    """A ufunc from a state to a number and the next state. Its type picks the signature."""
    signatures = [
        TypeSignature((UINT32,) * 4, (t, *(UINT32,) * 4), partial(body, t)) for t in _TYPES
    ]
    return Ufunc(Function(name, "", nin=4, nout=5, signatures=signatures))


_RAND, _GAUSS_RAND = _stepping("rand", _rand), _stepping("gauss_rand", _gauss_rand)


class HybridTaus:
    """Kaldi's generator: three Tausworthe generators and a congruential one, for each element.

    The four arrays of integers have one shape, and are copied as uint32: to `device`, or else to
    where they are. Every element needs z1 >= 2, z2 >= 8 and z3 >= 16.
    """

    __module__ = "gumathpy.random"

    def __init__(self, z1: Any, z2: Any, z3: Any, z4: Any, device: str | None = None) -> None:
        name, arrays = "HybridTaus", [asarray(z) for z in (z1, z2, z3, z4)]
        if len({z.shape for z in arrays}) > 1:
            shapes = ", ".join(str(z.shape) for z in arrays)
            raise ValueError(f"{name}: z1, z2, z3 and z4 must have one shape; got {shapes}")
        for z, (label, least) in zip(arrays, _LEAST.items()):
            if not as_dtype(z.dtype).is_integer:
                raise TypeError(f"{name}: {label} must hold integers; got {z.dtype}")
            check_within(name, f"for a live state, {label}", z, least, UINT32.max)
        forms = [z._form for z in arrays]
        place = device_for(name, forms) if device is None else get_device(device)
        self._state = tuple(z.to_device(place.name).astype("uint32", order="C") for z in arrays)
        self._lock = threading.Lock()

    def __repr__(self) -> str:
        return f"<gumathpy.random.HybridTaus of shape {self.shape} on {self.device}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(self.state)

    @property
    def device(self) -> str:
        """Where the state and the results are."""
        return self._state[0].device

    @property
    def shape(self) -> tuple[int, ...]:
        """That of the state and of each result."""
        return self._state[0].shape

    @property
    def state(self) -> tuple[Array, ...]:
        """Copies of z1, z2, z3 and z4 as they are now."""
        with self._lock:
            return tuple(z.copy() for z in self._state)

    def rand(self, dtype: Any = None, *, out: Any = None) -> Array:
        """A uniform number in (0, 1) for each element: float64, the default, or float32."""
        return self._advance(_RAND, dtype, out)

    def gauss_rand(self, dtype: Any = None, *, out: Any = None) -> Array:
        """A normal number for each element: sqrt(-2 ln u0) * sin(2 pi u1), of two from `rand`."""
        return self._advance(_GAUSS_RAND, dtype, out)

    def _advance(self, function: Ufunc, dtype: Any, out: Any) -> Array:
        name = function.__name__
        target = read_out(name, out, self.device)
        signature = (None,) * 4 + (result_type(name, dtype, target, FLOAT64, _TYPES),) + (None,) * 4
        if target and target.shape != self.shape:
            raise ValueError(f"{name}: out= has shape {target.shape}; the state has {self.shape}")
        with self._lock:
            result: Array = function(*self._state, out=(out, *self._state), signature=signature)[0]
        return result


@ufunc
def binarize_probs(probs: Any, rand: Any) -> Any:
    """1 where probs > rand and 0 elsewhere, in the type of `probs`."""
    return (probs > rand).astype(probs.dtype)


binarize_probs.__module__ = "gumathpy.random"  # where pickle finds it by name
