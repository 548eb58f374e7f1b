"""`tensordot` and `einsum`, as matrix products."""

from __future__ import annotations

import math
import operator
from collections.abc import Collection, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from ..array import Array, asarray
from ..array.conversion import check_cast
from ..array.registry import implements
from ..array.views import restrided
from ..dtypes import Casting, check_casting, requested_dtype
from ..reproducibility import is_reproducible
from ..ufuncs.registry import built_in
from .operands import as_type, deliver, setting, shared_type, together, type_of
from .subscripts import Labels, Subscripts, cheapest_pair, given_path, parse, split_arguments


@implements(np.tensordot)
def tensordot(a: Any, b: Any, axes: Any = 2) -> Any:
    """The inner dimension is the summed axes in the order given, the last varying fastest."""
    a, b = asarray(a), asarray(b)
    axes = setting(axes)
    if not np.iterable(axes):
        axes = range(-operator.index(axes), 0), range(axes)
    first, second = ([range(x.ndim)[i] for i in np.ravel(own)] for x, own in zip((a, b), axes))
    inner = [a.shape[i] for i in first]
    if len(axes) != 2 or inner != [b.shape[i] for i in second]:
        raise ValueError(
            f"tensordot: shape-mismatch for sum over axes {first} of {a.shape} "
            f"and {second} of {b.shape}"
        )
    if len(set(first)) < len(first) or len(set(second)) < len(second):
        raise ValueError(f"tensordot: duplicate axes are not allowed; got {first} and {second}")
    rows = [i for i in range(a.ndim) if i not in first]
    columns = [i for i in range(b.ndim) if i not in second]
    product = _grouped(a, rows, first) @ _grouped(b, second, columns)
    return product.reshape([a.shape[i] for i in rows] + [b.shape[i] for i in columns])


implements(np.linalg.tensordot)(lambda x1, x2, /, *, axes=2: tensordot(x1, x2, axes))


@implements(np.linalg.multi_dot)
def multi_dot(arrays: Any, *, out: Any = None) -> Any:
    """From the left."""
    if len(arrays) < 2:
        raise ValueError("multi_dot takes at least two arrays")
    return np.dot(reduce(np.dot, map(asarray, arrays[:-1])), asarray(arrays[-1]), out)


def _grouped(x: Array, *groups: Sequence[int]) -> Any:
    """`x` with an axis for each group of its axes."""
    shape = [math.prod(x.shape[i] for i in group) for group in groups]
    return x.transpose([i for group in groups for i in group]).reshape(shape)


class _Term(NamedTuple):
    array: Any
    labels: Labels

    def grouped(self, *groups: Sequence[str]) -> Any:
        """The array with an axis for each group of labels. A label that it lacks has length 1."""
        own = self.labels
        return _grouped(self.array, *([own.index(x) for x in each if x in own] for each in groups))

    def summed_to(self, needed: Collection[str]) -> _Term:
        kept = tuple(x for x in self.labels if x in needed)
        if kept == self.labels:
            return self
        axes = tuple(i for i, x in enumerate(self.labels) if x not in needed)
        return _Term(self.array.sum(axes, self.array.dtype), kept)


@implements(np.einsum)
def einsum(
    *arguments: Any,
    out: Any = None,
    dtype: Any = None,
    order: Any = "K",
    casting: Casting = "safe",
    optimize: Any = False,
) -> Any:
    """Operands are contracted in pairs, which their shapes choose unless `optimize` is a path."""
    text, operands = split_arguments(arguments)
    arrays = together("einsum", *operands)
    subscripts = parse(text, tuple(x.shape for x in arrays))
    path = given_path(optimize, len(arrays))
    check_casting(casting)
    common = shared_type(arrays + ([] if out is None else [asarray(out)]))
    common = common if dtype is None else requested_dtype(dtype)
    only_moves = len(arrays) == 1 and {*subscripts.inputs[0]} == {*subscripts.output}
    terms = []
    for x, labels in zip(arrays, subscripts.inputs):
        check_cast(type_of(x), common, casting)
        array, labels = _term(x, labels, subscripts)
        working = common if only_moves else common.working
        terms.append(_Term(as_type(as_type(array, common), working), labels))
    for group in path or [range(len(terms))]:
        others = [term for i, term in enumerate(terms) if i not in group]
        needed = sum((term.labels for term in others), subscripts.output)
        terms = [*others, _contracted([terms[i] for i in group], needed, subscripts)]
    result = terms[0].grouped(*zip(subscripts.output))
    if str(order).upper() == "A":
        order = "F" if all(x.flags.f_contiguous for x in arrays) else "C"
    result = result.astype(common, "K" if only_moves else order or "K", copy=False)
    return deliver("einsum", result, out, casting)


def _term(x: Array, labels: Labels, subscripts: Subscripts) -> _Term:
    """A view of `x` with one axis for each label, less those along which only results repeat."""
    strides: dict[str, int] = {}
    for label, extent, stride in zip(labels, x.shape, x.strides):
        if extent == subscripts.sizes[label]:
            strides[label] = strides.get(label, 0) + stride
        elif label not in subscripts.output:
            strides[label] = 0
    shape = tuple(subscripts.sizes[label] for label in strides)
    view = x if shape == x.shape else restrided(x, shape, tuple(strides.values()))
    return _Term(view, tuple(strides))


def _contracted(terms: list[_Term], kept: Labels, subscripts: Subscripts) -> _Term:
    while len(terms) > 1:
        pair = cheapest_pair([term.labels for term in terms], kept, subscripts.sizes)
        others = [term for i, term in enumerate(terms) if i not in pair]
        needed = sum((term.labels for term in others), kept)
        terms = [*others, _product(terms[pair[0]], terms[pair[1]], needed, subscripts)]
    return terms[0].summed_to(kept)


def _product(a: _Term, b: _Term, needed: Labels, subscripts: Subscripts) -> _Term:
    """The inner dimension is the labels that end here, in the order in which `a` has them."""
    a, b = a.summed_to(needed + b.labels), b.summed_to(needed + a.labels)
    inner = [x for x in a.labels if x not in needed]
    if not inner:
        labels = tuple(x for x in dict.fromkeys(needed) if x in a.labels + b.labels)
        return _Term(a.grouped(*zip(labels)) * b.grouped(*zip(labels)), labels)
    batch = [x for x in a.labels if x in b.labels and x in needed]
    rows = [x for x in a.labels if x not in b.labels]
    columns = [x for x in b.labels if x not in a.labels]
    if rows or columns or not batch or is_reproducible():
        product = a.grouped(batch, rows, inner) @ b.grouped(batch, inner, columns)
    else:  # BLAS is slow at many small inner products
        first = a.grouped(batch, inner)
        first = first.conj() if type_of(first).kind == "c" else first
        product = built_in["vecdot"](first, b.grouped(batch, inner))
    labels = (*batch, *rows, *columns)
    return _Term(product.reshape([subscripts.sizes[x] for x in labels]), labels)
