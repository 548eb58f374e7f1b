"""`math`, `cmath` and Python's own functions of numbers, for arguments that are traced."""

from __future__ import annotations

import cmath
import math
import operator
from collections.abc import Callable, Iterable
from functools import partial, reduce
from typing import Any

import numpy as np

from ...array import Array
from ...dtypes import COMPLEX128, FLOAT64, FLOATS, INT64, WEAK_COMPLEX, common_type
from ...expr import Value, fma
from ...maths.declare import derivative, function
from ...ufuncs.registry import built_in
from ...ufuncs.ufunc import Ufunc
from ..numbers import Number
from ..scalars import PYTHON_TYPES
from .operators import as_bool, chosen, compared
from .subscripts import Subscripted
from .values import Type, as_array, held_as, joined, mapped, promoted, type_of

Function = Callable[..., Any]


def _types(arguments: Iterable[Any]) -> Type:
    return reduce(promoted, map(type_of, arguments))


def _on_floats(function: Function, *, is_complex: bool = False) -> Function:
    """Floats keep their type, and integers become float64. Python's numbers give one of those."""

    def call(*arguments: Any, **keywords: Any) -> Any:
        kind = _types(arguments).dtype
        if kind.kind == "c" and not is_complex:
            raise TypeError("math takes real numbers; use cmath, or NumPy's function")
        dtype = held_as(kind) if kind.kind in "fc" else FLOAT64
        dtype = common_type(dtype, WEAK_COMPLEX) if is_complex else dtype
        result = function(*(as_array(x, dtype) for x in arguments), **keywords)
        is_weak = kind in PYTHON_TYPES or kind.kind not in "fc"
        return mapped(Number, result) if is_weak and not _types(arguments).shape else result

    return call


def _weak(x: Array) -> Any:
    return x if x.shape else Number(x)


def _to_int(name: str) -> Function:
    def call(x: Any) -> Any:
        array = as_array(x)
        if array.dtype.kind == "c":
            raise TypeError(f"{name} takes a real number; got {array.dtype}")
        if isinstance(x, Number) and x.python_type is int:
            return x
        return _weak((array if array.dtype.kind in "biu" else _ufunc(name)(array)).astype(INT64))

    return call


def _ufunc(name: str) -> Function:
    return lambda *operands: built_in[name](*operands)


def _float(x: Any) -> Any:
    if type_of(x).dtype.kind == "c":
        raise TypeError("float takes a real number; use .real or abs()")
    return _weak(as_array(x, FLOAT64))


def _complex(real: Any, imag: Any = None) -> Any:
    z = as_array(real, COMPLEX128).copy()
    if imag is not None and "c" in (type_of(real).dtype.kind, type_of(imag).dtype.kind):
        z = z + 1j * as_array(imag, COMPLEX128)
    elif imag is not None:
        z.imag = as_array(imag, FLOAT64)
    return _weak(z)


def _round(x: Any, ndigits: Any = None) -> Any:
    if ndigits is None:
        return _to_int("rint")(x)
    result: Any = np.round(as_array(x), ndigits)
    return Number(result) if type_of(x).dtype in PYTHON_TYPES else result


def _extreme(beats: str) -> Function:
    """Python's rule: the first wins unless a later one beats it, so a NaN wins only if first."""

    def call(*arguments: Any, key: Function = lambda x: x) -> Any:
        if len(arguments) == 1 and isinstance(x := arguments[0], Array) and x.ndim == 1 and x.size:
            best = built_in["fmin" if beats == "lt" else "fmax"].reduce(x)
            return built_in["where"](x[0] != x[0], x[0], best)

        def better(best: Any, x: Any) -> Any:
            return chosen(compared(beats, key(x), key(best)), x, best)

        return reduce(better, arguments[0] if len(arguments) == 1 else arguments)

    return call


def _sorted(items: Any, *, key: Function | None = None, reverse: bool = False) -> list[Any]:
    """Neighbours change places, which keeps equal ones in order."""
    pairs = [(key(x) if key else x, x) for x in items]
    for last in range(1, len(pairs)):
        for i in range(last, 0, -1):
            a, b = pairs[i - 1 : i + 1]
            swaps = compared("gt" if reverse else "lt", b[0], a[0])
            pairs[i - 1 : i + 1] = chosen(swaps, (b, a), (a, b))
    return [x for _, x in pairs]


def _log(x: Any, base: Any = None) -> Any:
    return np.log(x) if base is None else np.log(x) / np.log(base)


def _isclose(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> Any:
    allowed = np.maximum(np.maximum(abs(a), abs(b)) * rel_tol, abs_tol)
    return (a == b) | ((abs(a - b) <= allowed) & np.isfinite(a) & np.isfinite(b))


def _remainder(x: Any, y: Any) -> Any:
    """IEEE 754's: every step here is exact."""
    size = abs(y)
    left = np.fmod(abs(x), 2 * size)
    is_odd = left >= size
    left = np.where(is_odd, left - size, left)
    is_over = (left > size - left) | ((left == size - left) & is_odd)
    return np.copysign(1, x) * np.where(is_over, left - size, left)


_OWN: dict[str, Any] = {}


@function(FLOATS, name="fma", table=_OWN)
@derivative(lambda f, x, y, z: (y, x, 1))
def _fma(x: Value, y: Value, z: Value) -> Value:
    """x * y + z, rounded once."""
    return fma(x, y, z)


def _isqrt(n: Any) -> Any:
    n = as_array(n, INT64)
    root = np.sqrt(n.astype(FLOAT64)).astype(INT64)
    return _weak(root - (root * root > n))


def _factorial(n: Any) -> Any:
    return Subscripted([math.factorial(k) for k in range(21)])[joined(as_array(n < 0), 21, n)]


def _on_ints(name: str) -> Function:
    return lambda *x: _weak(abs(reduce(_ufunc(name), (as_array(n, INT64) for n in x))))


def _all_or_any(join: Function, start: bool) -> Function:
    return lambda items: reduce(join, map(as_bool, items), start)


def _rect(r: Any, phi: Any) -> Any:
    z = (r * np.cos(phi)).astype(common_type(r._form.dtype, WEAK_COMPLEX))
    z.imag = r * np.sin(phi)
    return z


def _phase(z: Any) -> Any:
    return np.arctan2(z.imag, z.real)


_IN_BOTH = "exp log10 sqrt sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"
_IN_BOTH += " isnan isinf isfinite"
_IN_MATH = "exp2 expm1 log2 log1p cbrt atan2 erf erfc gamma lgamma fabs copysign fmod pow"
_IN_MATH += " degrees radians nextafter modf"
_on_complex = partial(_on_floats, is_complex=True)

FUNCTIONS: dict[Any, Function] = {
    **{getattr(math, name): _on_floats(_ufunc(name)) for name in f"{_IN_BOTH} {_IN_MATH}".split()},
    **{getattr(cmath, name): _on_complex(_ufunc(name)) for name in _IN_BOTH.split()},
    **{getattr(math, name): _to_int(name) for name in ("floor", "ceil", "trunc")},
    **{getattr(math, name): _on_ints(name) for name in ("gcd", "lcm")},
    math.log: _on_floats(_log),
    math.hypot: _on_floats(lambda x, *others: reduce(np.hypot, others, abs(x))),
    math.dist: lambda p, q: FUNCTIONS[math.hypot](*(a - b for a, b in zip(p, q, strict=True))),
    math.isclose: _on_floats(_isclose),
    math.remainder: _on_floats(_remainder),
    math.frexp: _on_floats(_ufunc("frexp")),
    math.ldexp: lambda x, n: _on_floats(lambda x: np.ldexp(x, as_array(n, INT64)))(x),
    math.ulp: _on_floats(lambda x: np.where(np.isinf(x), np.inf, np.spacing(abs(x)))),
    getattr(math, "fma", _fma): _on_floats(Ufunc(_OWN["fma"])),  # from Python 3.13
    math.isqrt: _isqrt,
    math.factorial: _factorial,
    cmath.log: _on_complex(_log),
    cmath.isclose: _on_complex(_isclose),
    cmath.phase: _on_complex(_phase),
    cmath.polar: _on_complex(lambda z: (abs(z), _phase(z))),
    cmath.rect: _on_floats(_rect),
    int: _to_int("trunc"),
    float: _float,
    complex: _complex,
    bool: as_bool,
    round: _round,
    min: _extreme("lt"),
    max: _extreme("gt"),
    sorted: _sorted,
    all: _all_or_any(operator.and_, True),
    any: _all_or_any(operator.or_, False),
}
"""`abs`, `divmod`, `pow`, `sum` and `math.prod` need nothing but operators."""
