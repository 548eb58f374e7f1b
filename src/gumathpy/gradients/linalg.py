"""The rules for `np.linalg`.

A function that reads one triangle of a symmetric matrix has a symmetric gradient, as in JAX and
PyTorch. It is right for any matrix that is made symmetric.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from numpy import linalg

from ..array import asarray
from ..nests import leaves
from .backward import through
from .guarded import product
from .steps import NoDerivative, times
from .tape import Pairs, rule_for

Pull = Callable[..., Any]


def _symmetric(a: Any) -> Any:
    return (a + a.mT) / 2


def _unless_unused(part: Any, is_unused: Any) -> Any:
    """Only NaNs are replaced: the zeros that were computed have derivatives of their own."""
    return np.where(is_unused & np.isnan(part), 0, part)


def _of_matrices(function: Any) -> Callable[[Pull], Pull]:
    """Enters the rule for a function of one stack. A matrix with zero cotangents gets zero."""

    def enter(pull: Pull) -> Pull:
        @rule_for(function)
        def rule(g: Any, y: Any, a: Any, *settings: Any, **named: Any) -> Pairs:
            given = [x for x in leaves(g) if x is not None]
            parts = [(x == 0).all(tuple(range(a.ndim - 2, x.ndim))) for x in given]
            is_unused = reduce(np.logical_and, parts)[..., None, None]
            return [(a, _unless_unused(pull(g, y, a, *settings, **named), is_unused))]

        return pull

    return enter


def _if_regular(function: Pull, a: Any, is_singular: Any) -> Any:
    """`function` of each matrix, and NaN for a singular one, at which it would raise."""
    is_singular = is_singular[..., None, None]
    stand_in = np.where(is_singular, np.eye(a.shape[-1], dtype=bool), a)
    return np.where(is_singular, np.nan, function(stand_in))


@rule_for(linalg.solve)
def _solve(g: Any, x: Any, a: Any, b: Any) -> Pairs:
    is_vector = np.ndim(b) == 1
    g, x = (y[..., None] if is_vector else y for y in (g, x))
    by_b = linalg.solve(asarray(a, device=g.device).mT, g)
    by_b = _unless_unused(by_b, (g == 0).all(-2, keepdims=True))
    return [(a, -product(by_b, x.mT)), (b, by_b[..., 0] if is_vector else by_b)]


@rule_for(linalg.inv)
def _inv(g: Any, y: Any, a: Any) -> Pairs:
    return [(a, -product(product(y.mT, g), y.mT))]


@rule_for(linalg.det)
def _det(g: Any, y: Any, a: Any) -> Pairs:
    """A singular matrix has cofactors too. They come from its singular values."""
    cofactors = y[..., None, None] * _if_regular(linalg.inv, a, y == 0).mT
    if (is_singular := (y == 0)[..., None, None]).any():
        u, s, vt = linalg.svd(np.where(is_singular, a, 0))
        others = np.where(np.eye(s.shape[-1], dtype=bool), 1, s[..., None, :]).prod(-1)
        others = others * np.sign(linalg.det(u @ vt))[..., None]
        cofactors = np.where(is_singular, (u * others[..., None, :]) @ vt, cofactors)
    return [(a, times(g[..., None, None], cofactors))]


@rule_for(linalg.slogdet)
def _slogdet(g: Any, y: Any, a: Any) -> Pairs:
    if g[1] is None:
        return []
    return [(a, times(g[1][..., None, None], _if_regular(linalg.inv, a, y[0] == 0).mT))]


@_of_matrices(linalg.cholesky)
def _cholesky(g: Any, y: Any, a: Any, *, upper: bool = False) -> Any:
    g, lower = (g.mT, y.mT) if upper else (g, y)
    inner = np.tril(lower.mT @ np.tril(g))
    inner = (inner + np.tril(inner, -1).mT) / 2
    return _symmetric(linalg.solve(lower.mT, linalg.solve(lower.mT, inner).mT))


@_of_matrices(linalg.qr)
def _qr(g: Any, y: Any, a: Any, mode: str = "reduced") -> Any:
    rows, columns = a.shape[-2:]
    if rows < columns or mode not in ("reduced", "r", "complete" if rows == columns else "r"):
        raise NoDerivative("qr, unless it is reduced and the matrix is square or tall")
    g, (q, r) = ((None, g), linalg.qr(a)) if mode == "r" else (g, y)
    by_q, by_r = (np.zeros_like(x) if part is None else part for part, x in zip(g, (q, r)))
    inner = r @ np.triu(by_r).mT - by_q.mT @ q
    inner = np.tril(inner) + np.tril(inner, -1).mT
    is_singular = (linalg.diagonal(r) == 0).any(-1)
    return _if_regular(lambda r: linalg.solve(r, (by_q + q @ inner).mT).mT, r, is_singular)


def _over_gaps(numerators: Any, values: Any) -> Any:
    """Element (i, j) over values[j] - values[i]; and 0 on the diagonal."""
    gaps = values[..., None, :] - values[..., :, None]
    return times(np.triu(numerators, 1) + np.tril(numerators, -1), 1 / gaps)


@_of_matrices(linalg.eigh)
def _eigh(g: Any, y: Any, a: Any, **settings: Any) -> Any:
    (by_values, by_vectors), (values, vectors) = g, y
    terms = [] if by_values is None else [vectors * by_values[..., None, :]]
    if by_vectors is not None:
        terms.append(vectors @ _over_gaps(_skew(vectors.mT @ by_vectors) / 2, values))
    return _symmetric(sum(terms[1:], terms[0]) @ vectors.mT)


@_of_matrices(linalg.eigvalsh)
def _eigvalsh(g: Any, y: Any, a: Any, **settings: Any) -> Any:
    return _eigh((g, None), linalg.eigh(a, **settings), a)


def _skew(a: Any) -> Any:
    return a - a.mT


@_of_matrices(linalg.svd)
def _svd(g: Any, y: Any, a: Any, compute_uv: bool = True, **settings: Any) -> Any:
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
    return sum(terms[1:], terms[0])


@rule_for(linalg.lstsq)
def _lstsq(g: Any, y: Any, a: Any, b: Any, rcond: Any = None) -> Pairs:
    """Golub and Pereyra's derivative, which holds while the rank stays as it is."""
    by_x, by_residuals, _, by_s = g
    x, columns = (z.reshape(len(z), -1) for z in (y[0], b))
    by_x = np.zeros_like(x) if by_x is None else by_x.reshape(x.shape)
    least = np.finfo(a.dtype).eps * max(a.shape)
    inverse = linalg.pinv(a, least if rcond is None or rcond < 0 else rcond)
    gaps, by_b = columns - a @ x, inverse.T @ by_x
    by_a = product(gaps, (inverse @ by_b).T) + product(inverse.T @ x, (by_x - a.T @ by_b).T)
    if by_residuals is not None:
        by_b = by_b + times(2 * gaps, by_residuals)
    if by_s is not None:
        by_a = by_a + _svd(by_s, y[3], a, compute_uv=False)
    return [(a, by_a - product(by_b, x.T)), (b, by_b.reshape(b.shape))]


@_of_matrices(linalg.cond)
def _cond(g: Any, y: Any, x: Any, p: Any = None) -> Any:
    def by_inverse(a: Any) -> list[Any]:
        return [linalg.norm(a, p, (-2, -1)) * linalg.norm(linalg.inv(a), p, (-2, -1))]

    def by_singular_values(a: Any) -> list[Any]:
        s = linalg.svdvals(a)
        return [s[..., -1] / s[..., 0] if p == -2 else s[..., 0] / s[..., -1]]

    if p in (None, 2, -2):
        return through(by_singular_values, [x], [True], g)[0]
    return _if_regular(lambda a: through(by_inverse, [a], [True], g)[0], x, np.isinf(y))
