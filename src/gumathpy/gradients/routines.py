"""The rules for routines that are one step: linear algebra, and copies between devices.

A function that reads one triangle of a symmetric matrix has a symmetric gradient, as in JAX and
PyTorch. It is right for any matrix that is made symmetric.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..array import asarray
from ..creation import arange
from ..graph.deferring import moved
from ..numpy import convolution
from .backward import through
from .steps import NoDerivative, times, widened

Pairs = list[tuple[Any, Any]]

linalg = np.linalg

RULES: dict[Any, Callable[..., Pairs]] = {moved: lambda g, y, x, device: [(x, g)]}


def _for(key: Any) -> Callable[[Callable[..., Pairs]], Callable[..., Pairs]]:
    return partial(RULES.setdefault, key)


def _symmetric(a: Any) -> Any:
    return (a + a.mT) / 2


@_for(linalg.solve)
def _solve(g: Any, x: Any, a: Any, b: Any) -> Pairs:
    is_vector = np.ndim(b) == 1
    g, x = (y[..., None] if is_vector else y for y in (g, x))
    by_b = linalg.solve(asarray(a, device=g.device).mT, g)
    return [(a, -(by_b @ x.mT)), (b, by_b[..., 0] if is_vector else by_b)]


@_for(linalg.inv)
def _inv(g: Any, y: Any, a: Any) -> Pairs:
    return [(a, -(y.mT @ g @ y.mT))]


@_for(linalg.det)
def _det(g: Any, y: Any, a: Any) -> Pairs:
    """A singular matrix has cofactors too. They come from its singular values."""
    is_singular = (y == 0)[..., None, None]
    if not is_singular.any():
        return [(a, (g * y)[..., None, None] * linalg.inv(a).mT)]
    u, s, vt = linalg.svd(a)
    others = np.where(np.eye(s.shape[-1], dtype=bool), 1, s[..., None, :]).prod(-1)
    sign = np.sign(linalg.det(u @ vt))
    return [(a, (g * sign)[..., None, None] * ((u * others[..., None, :]) @ vt))]


@_for(linalg.slogdet)
def _slogdet(g: Any, y: Any, a: Any) -> Pairs:
    return [] if g[1] is None else [(a, g[1][..., None, None] * linalg.inv(a).mT)]


@_for(linalg.cholesky)
def _cholesky(g: Any, y: Any, a: Any, *, upper: bool = False) -> Pairs:
    g, lower = (g.mT, y.mT) if upper else (g, y)
    inner = np.tril(lower.mT @ np.tril(g))
    inner = (inner + np.tril(inner, -1).mT) / 2
    return [(a, _symmetric(linalg.solve(lower.mT, linalg.solve(lower.mT, inner).mT)))]


@_for(linalg.qr)
def _qr(g: Any, y: Any, a: Any, mode: str = "reduced") -> Pairs:
    if mode not in ("reduced", "r") or a.shape[-2] < a.shape[-1]:
        raise NoDerivative("qr, unless it is reduced and the matrix is square or tall")
    g, (q, r) = ((None, g), linalg.qr(a)) if mode == "r" else (g, y)
    by_q, by_r = (np.zeros_like(x) if part is None else part for part, x in zip(g, (q, r)))
    inner = r @ np.triu(by_r).mT - by_q.mT @ q
    inner = np.tril(inner) + np.tril(inner, -1).mT
    return [(a, linalg.solve(r, (by_q + q @ inner).mT).mT)]


def _over_gaps(numerators: Any, values: Any) -> Any:
    """Element (i, j) over values[j] - values[i]; and 0 on the diagonal."""
    gaps = values[..., None, :] - values[..., :, None]
    return times(np.triu(numerators, 1) + np.tril(numerators, -1), 1 / gaps)


@_for(linalg.eigh)
def _eigh(g: Any, y: Any, a: Any, **settings: Any) -> Pairs:
    (by_values, by_vectors), (values, vectors) = g, y
    terms = [] if by_values is None else [vectors * by_values[..., None, :]]
    if by_vectors is not None:
        terms.append(vectors @ _over_gaps(_skew(vectors.mT @ by_vectors) / 2, values))
    return [(a, _symmetric(sum(terms[1:], terms[0]) @ vectors.mT))]


@_for(linalg.eigvalsh)
def _eigvalsh(g: Any, y: Any, a: Any, **settings: Any) -> Pairs:
    return _eigh((g, None), linalg.eigh(a, **settings), a)


def _skew(a: Any) -> Any:
    return a - a.mT


@_for(linalg.svd)
def _svd(g: Any, y: Any, a: Any, compute_uv: bool = True, **settings: Any) -> Pairs:
    by_u, by_s, by_vt = g if compute_uv else (None, g, None)
    u, s, vt = y if compute_uv else linalg.svd(a, full_matrices=False)
    count, row = s.shape[-1], s[..., None, :]
    for part, x in ((by_u, u), (by_vt, vt.mT)):
        if part is not None and x.shape[-1] > count:
            raise NoDerivative("the full matrices of svd: pass full_matrices=False")
    u, vt = u[..., :count], vt[..., :count, :]

    def turning(x: Any, part: Any) -> Any:
        """How one side's vectors turn among themselves, and out of their span."""
        inner = x.mT @ part
        inside = x @ (_over_gaps(_skew(inner), s * s) * row)
        return inside if x.shape[-2] == count else inside + times(part - x @ inner, 1 / row)

    terms = [] if by_s is None else [(u * by_s[..., None, :]) @ vt]
    terms += [] if by_u is None else [turning(u, by_u) @ vt]
    terms += [] if by_vt is None else [u @ turning(vt.mT, by_vt.mT).mT]
    return [(a, sum(terms[1:], terms[0]))]


@_for(linalg.lstsq)
def _lstsq(g: Any, y: Any, a: Any, b: Any, rcond: Any = None) -> Pairs:
    """Golub and Pereyra's derivative, which holds while the rank stays as it is."""
    by_x, by_residuals, _, by_s = g
    x, columns = (z.reshape(len(z), -1) for z in (y[0], b))
    by_x = np.zeros_like(x) if by_x is None else by_x.reshape(x.shape)
    least = np.finfo(a.dtype).eps * max(a.shape)
    inverse = linalg.pinv(a, least if rcond is None or rcond < 0 else rcond)
    gaps, by_b = columns - a @ x, inverse.T @ by_x
    by_a = gaps @ (inverse @ by_b).T + (inverse.T @ x) @ (by_x - a.T @ by_b).T
    if by_residuals is not None:
        by_b = by_b + 2 * gaps * by_residuals
    if by_s is not None:
        by_a = by_a + _svd(by_s, y[3], a, compute_uv=False)[0][1]
    return [(a, by_a - by_b @ x.T), (b, by_b.reshape(b.shape))]


@_for(linalg.cond)
def _cond(g: Any, y: Any, x: Any, p: Any = None) -> Pairs:
    def again(a: Any) -> list[Any]:
        if p not in (None, 2, -2):
            return [linalg.norm(a, p, (-2, -1)) * linalg.norm(linalg.inv(a), p, (-2, -1))]
        s = linalg.svdvals(a)
        return [s[..., -1] / s[..., 0] if p == -2 else s[..., 0] / s[..., -1]]

    return [(x, through(again, [x], [True], g)[0])]


def _moving(function: Any, g: Any, y: Any, a: Any, **settings: Any) -> Pairs:
    """For a function that only moves elements, and fills with zeros: it can move their numbers."""
    numbers = function(arange(1, a.size + 1, device=g.device).reshape(a.shape), **settings)
    part = np.zeros_like(g, shape=a.size + 1)
    np.add.at(part, numbers, g)
    return [(a, part[1:].reshape(a.shape))]


RULES.update({function: partial(_moving, function) for function in (np.resize, np.diagflat)})


@_for(np.partition)
def _partition(g: Any, y: Any, a: Any, axis: int = -1, **settings: Any) -> Pairs:
    return [(a, unsorted(np.take_along_axis(g, np.argsort(y, axis), axis), a, axis))]


def unsorted(g: Any, a: Any, axis: int) -> Any:
    """From the cotangent of `a`, sorted stably, to that of `a`."""
    part = np.empty_like(g, order="C")
    np.put_along_axis(part, np.argsort(a, axis), g, axis)
    return part


def _sliding(function: Any, g: Any, y: Any, a: Any, v: Any, *mode: Any, **named: Any) -> Pairs:
    operands = [widened(asarray(x, device=g.device)) for x in (a, v)]
    wanted = [x.dtype.kind == "f" for x in operands]
    parts = through(lambda *x: [function(*x, *mode, **named)], operands, wanted, g)
    return list(zip((a, v), parts))


RULES[np.convolve] = partial(_sliding, convolution.convolve)
RULES[np.correlate] = partial(_sliding, convolution.correlate)
