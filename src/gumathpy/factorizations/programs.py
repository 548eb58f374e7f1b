"""All the arithmetic of the sweeps and the substitutions, written once for every device."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, reduce
from typing import Any

from ..dtypes import BOOL, FLOAT64, DType
from ..expr import Complex, Element, Program, Value, cast, dtype_of, fma, select, sqrt, trace
from ..maths import complex_arithmetic
from ..maths.floats import copy_sign, is_nan, power_of_two
from ..maths.reducers import chosen, number
from ..plan.sweeps import Substitution, Sweep


@cache
def elimination(dtype: DType) -> Sweep:
    """Gauss's, with partial pivoting. A note is the pivot, negated if rows changed places."""

    def diagonal(x: Element, largest: Value, _: Value, moved: Value) -> Any:
        return x, chosen(largest == 0, number(1, dtype), x), chosen(moved, _scaled(x, -1), x)

    return Sweep(
        size=_program(_size, dtype),
        square=None,
        diagonal=trace(diagonal, [dtype, FLOAT64, FLOAT64, BOOL]),
        divide=_program(lambda x, pivot, _: _quotient(x, pivot), dtype, dtype, FLOAT64),
        dot=None,
        lead=trace(lambda x, *_: [x, x], [dtype] * 3),
        update=_update(dtype),
        exchanges=True,
    )


@cache
def square_roots(dtype: DType) -> Sweep:
    """Cholesky's. A note is the real part of the diagonal element before its root is taken."""

    def diagonal(x: Element, *_: Value) -> Any:
        real = _parts(x)[0]
        return [cast(y, dtype) for y in (sqrt(real), sqrt(real), real)]

    def divide(x: Element, root: Element, _: Value) -> Element:
        return _element([part / _parts(root)[0] for part in _parts(x)])

    return Sweep(
        size=None,
        square=None,
        diagonal=trace(diagonal, [dtype, FLOAT64, FLOAT64, BOOL]),
        divide=_program(divide, dtype, dtype, FLOAT64),
        dot=None,
        lead=trace(lambda x, *_: [number(0, dtype), _conjugate(x)], [dtype] * 3),
        update=_update(dtype),
        mirrored=True,
    )


@cache
def reflections(dtype: DType) -> Sweep:
    """Householder's, with LAPACK's signs. A note is tau. A power of two keeps squares in range."""

    def square(total: Value, x: Element, largest: Value) -> Value:
        return _plus_square(total, _scaled(x, _scale(largest)))

    def diagonal(x: Element, largest: Value, total: Value, _: Value) -> Any:
        real, *imag = _parts(alpha := _scaled(x, _scale(largest)))
        beta = -copy_sign(sqrt(_plus_square(total, alpha)), real)
        divisor = _element([real - beta, *imag])
        tau = _element([-part / beta for part in _parts(divisor)])
        is_done = (total == 0) & (imag[0] == 0) if imag else total == 0
        reflected = cast(beta / _scale(largest), dtype), divisor, tau
        return select(is_done, (x, number(1, dtype), number(0, dtype)), reflected)

    def divide(x: Element, divisor: Element, largest: Value) -> Element:
        return _quotient(_scaled(x, _scale(largest)), divisor)

    def lead(x: Element, total: Element, tau: Element) -> Any:
        whole = _element([a + b for a, b in zip(_parts(x), _parts(total))])
        amount = _plus_product(number(0, dtype), _conjugate(tau), whole)
        amount = chosen(_parts(tau)[0] == 0, tau, amount)
        return _element([a - b for a, b in zip(_parts(x), _parts(amount))]), amount

    return Sweep(
        size=_program(_size, dtype),
        square=_program(square, FLOAT64, dtype, FLOAT64),
        diagonal=trace(diagonal, [dtype, FLOAT64, FLOAT64, BOOL]),
        divide=_program(divide, dtype, dtype, FLOAT64),
        dot=_program(lambda total, v, x: _plus_product(total, _conjugate(v), x), *[dtype] * 3),
        lead=trace(lead, [dtype] * 3),
        update=_update(dtype),
    )


@cache
def substitution(dtype: DType, upper: bool, unit: bool) -> Substitution:
    finish = _program((lambda y, _: y) if unit else _quotient, dtype, dtype)
    return Substitution(_update(dtype), finish, upper)


def _program(body: Callable[..., Element], *inputs: DType) -> Program:
    return trace(lambda *x: [body(*x)], inputs)


def _update(dtype: DType) -> Program:
    def less_product(x: Element, a: Element, b: Element) -> Element:
        return _plus_product(x, _element([-part for part in _parts(a)]), b)

    return _program(less_product, dtype, dtype, dtype)


def _size(x: Element) -> Value:
    """LAPACK's: the sum of the parts' sizes. A NaN is the largest of all."""
    size = reduce(Value.__add__, map(abs, _parts(x)))
    return select(is_nan(size), math.inf, size)


def _scale(largest: Value) -> Value:
    """A power of two near 1 / `largest`."""
    exponent = FLOAT64.max_exponent - (largest.signed_bits >> FLOAT64.fraction_bits)
    return power_of_two(select(exponent < -1000, -1000, exponent), FLOAT64)


def _parts(x: Element) -> list[Value]:
    return list(x) if isinstance(x, Complex) else [x]


def _element(parts: list[Value]) -> Element:
    return Complex(*parts) if len(parts) == 2 else parts[0]


def _scaled(x: Element, factor: Value | int) -> Element:
    return _element([part * factor for part in _parts(x)])


def _conjugate(x: Element) -> Element:
    return Complex(x.real, -x.imag) if isinstance(x, Complex) else x


def _plus_square(total: Value, x: Element) -> Value:
    return reduce(lambda y, part: fma(part, part, y), _parts(x), total)


def _plus_product(x: Any, a: Any, b: Any) -> Element:
    if dtype_of(x).kind == "f":
        return fma(a, b, x)
    return Complex(
        fma(-a.imag, b.imag, fma(a.real, b.real, x.real)),
        fma(a.imag, b.real, fma(a.real, b.imag, x.imag)),
    )


def _quotient(a: Any, b: Any) -> Element:
    return complex_arithmetic.divide(a, b) if isinstance(a, Complex) else a / b
