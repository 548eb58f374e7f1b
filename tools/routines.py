"""Writes docs/numpy-functions.md, which says where each of NumPy's functions runs."""

from __future__ import annotations

import inspect
from collections import defaultdict
from pathlib import Path

import numpy

import gumathpy.numpy as np
from gumathpy.array.registry import ROUTINES
from gumathpy.numpy.calling import UfuncOnDevice
from gumathpy.numpy.namespace import MISSING

PAGE = Path(__file__).parents[1] / "docs/numpy-functions.md"

KERNELS = "gumathpy's kernels, or views"
EXACT = "NumPy or CuPy sorts, searches, counts or copies"
PRODUCTS = "BLAS, LAPACK or an FFT library"
ITERATIVE = "LAPACK's iterative methods"
CALLBACKS = "Your Python function, on arrays that stay on their device"
HOST = "NumPy, on the host; arrays are fetched, and results go to the device"
NO_DATA = "Only types and shapes are read"
NUMPYS = "NumPy's own, unchanged; they take CPU arrays only"

_SAME_BITS = {
    KERNELS: "yes",
    EXACT: "yes, but for the order of -0 and +0 in an unstable sort, and within a partition",
    PRODUCTS: "under `gm.reproducible()`",
    ITERATIVE: "no; `gm.reproducible()` refuses them",
    CALLBACKS: "if yours has",
    HOST: "",
    NO_DATA: "",
    NUMPYS: "",
}

_LISTED = {
    EXACT: """sort argsort sort_complex partition argpartition lexsort unique
        unique_all unique_counts unique_inverse unique_values isin union1d intersect1d setdiff1d
        setxor1d median nanmedian quantile nanquantile percentile nanpercentile histogram
        histogramdd packbits unpackbits place repeat polydiv poly resize diag diagflat put putmask
        fill_diagonal""",
    PRODUCTS: """matmul matvec vecmat dot inner einsum tensordot convolve correlate cov corrcoef
        polymul linalg.matmul linalg.tensordot linalg.multi_dot linalg.matrix_power linalg.solve
        linalg.inv linalg.det linalg.slogdet linalg.cholesky linalg.qr linalg.tensorinv
        linalg.tensorsolve""",
    ITERATIVE: """linalg.svd linalg.svdvals linalg.eig linalg.eigh linalg.eigvals linalg.eigvalsh
        linalg.lstsq linalg.pinv linalg.matrix_rank linalg.cond polyfit roots""",
    CALLBACKS: "apply_along_axis apply_over_axes piecewise fromfunction",
    HOST: """save savez savez_compressed savetxt load loadtxt genfromtxt fromfile fromstring
        frombuffer fromiter array2string array_repr array_str min_scalar_type vectorize
        ndenumerate""",
    NO_DATA: """shape ndim size result_type can_cast common_type promote_types iscomplexobj
        isrealobj may_share_memory shares_memory einsum_path finfo iinfo isdtype issubdtype isscalar
        isfortran broadcast broadcast_shapes iterable ndindex""",
}
_WHERE = {name: where for where, names in _LISTED.items() for name in names.split()}

_TEXT = """\
# Where NumPy's functions run

Look a function up here to learn whether it stays on the GPU, and whether its bits are the same on
every device. All but the last three rows run on the arrays' own device, whether you call them
through `gumathpy.numpy` or through `numpy`. `python -m tools.routines` writes this page.

| where | functions | same bits on each device |
|---|---|---|
{rows}

A matrix's 2-norm and nuclear norm, and `poly` of a matrix, need LAPACK's iterative methods.
NumPy or CuPy also does `searchsorted` of complex numbers and `pad` with a function; and NumPy the
sorts in `pad`'s median and a periodic `interp`. On a GPU, real numbers are sorted by our kernels.
`random` is [gumathpy's stream](random.md), and `testing` fetches its operands. The dtypes, the
constants and the modules {modules} are NumPy's own.

## What is missing

Each of these is an `AttributeError` that gives the same advice.

| name | advice |
|---|---|
{missing}
"""


def functions() -> dict[str, object]:
    """The namespace's callables by their dotted names, apart from classes that are NumPy's."""
    found = {name: getattr(np, name) for name in np.__all__}
    for part in ("emath", "fft", "linalg", "lib.stride_tricks"):
        module = np.lib.stride_tricks if "." in part else getattr(np, part)
        found |= {f"{part}.{name}": getattr(module, name) for name in module.__all__}
    return {
        name: x
        for name, x in found.items()
        if name in (*_WHERE, "mgrid", "ogrid") or (callable(x) and not inspect.isclass(x))
    }


def where(name: str, function: object) -> str:
    if name in _WHERE:
        return _WHERE[name]
    if name.startswith("fft.") and "freq" not in name:
        return PRODUCTS
    is_numpys = function is getattr(numpy, name, None) and function not in ROUTINES
    return NUMPYS if is_numpys else KERNELS


def page() -> str:
    names = defaultdict(list)
    for name, function in functions().items():
        # The page must not depend on NumPy's version, which adds and drops a few names.
        place = where(name, function)
        is_ufunc = isinstance(function, UfuncOnDevice) and place == KERNELS
        if not is_ufunc and name not in ("row_stack", "in1d", "trapz"):
            names[place].append(name)
    lists = {place: f"`{' '.join(sorted(names[place]))}`" for place in _SAME_BITS}
    lists[KERNELS] = f"Every [ufunc](functions.md), and {lists[KERNELS]}"
    by_advice = defaultdict(list)
    for name, advice in MISSING.items():
        by_advice[advice].append(name)
    return _TEXT.format(
        rows="\n".join(f"| {key} | {lists[key]} | {bits} |" for key, bits in _SAME_BITS.items()),
        modules="`char dtypes exceptions ma polynomial strings typing`",
        missing="\n".join(f"| `{' '.join(x)}` | {advice} |" for advice, x in by_advice.items()),
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
