"""Contractions, linear algebra and Fourier transforms, which NumPy and CuPy compute."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from ..array import asarray
from ..array.conversion import check_cast
from ..dtypes import Casting, as_dtype
from .handover import computing, hand_over, narrowed
from .operands import as_type, deliver, shared_type, type_of
from .registry import route, routine

linalg, fft = np.linalg, np.fft
_in_floats = partial(computing, floats=True)

route(computing, np.tensordot, np.convolve, np.correlate, operands=2)
route(_in_floats, linalg.det, linalg.inv, linalg.eigvalsh, linalg.tensorinv)
route(_in_floats, linalg.solve, linalg.tensorsolve, operands=2)
route(_in_floats, fft.fft, fft.ifft, fft.fft2, fft.ifft2, fft.fftn, fft.ifftn, fft.hfft, fft.ihfft)
route(_in_floats, fft.rfft, fft.irfft, fft.rfft2, fft.irfft2, fft.rfftn, fft.irfftn)


@routine(np.einsum)
def einsum(
    *arguments: Any,
    out: Any = None,
    dtype: Any = None,
    order: str = "K",
    casting: Casting = "safe",
    optimize: Any = False,
) -> Any:
    items, count = list(arguments), len(arguments)
    places = range(1, count) if isinstance(items[0], str) else range(0, count - 1, 2)
    arrays = [asarray(items[i]) for i in places]
    common = shared_type(arrays + ([] if out is None else [asarray(out)]))
    common = common if dtype is None else as_dtype(dtype)
    for i, x in zip(places, arrays):
        check_cast(type_of(x), common, casting)
        items[i] = as_type(as_type(x, common), common.working)
    result = narrowed(hand_over(np.einsum, *items, optimize=optimize), common.working, common)
    return deliver("einsum", result.astype(common, order, copy=False), out, casting)
