"""What a traced function is given in place of arrays and Python scalars."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from numpy.lib.mixins import NDArrayOperatorsMixin

from ..array.operators import power_shortcut
from ..dtypes import WEAK_DEFAULTS, can_cast
from ..typetable import TABLE
from ..ufuncs.keywords import read_options
from ..ufuncs.registry import built_in, twin_of
from ..ufuncs.ufunc import Ufunc
from .errors import untraceable
from .recorder import Host, Recorder, Term, term_dtype
from .tape import Slot

FUNCTIONS: dict[Any, Callable[..., Any]] = {}
"""Implementations of NumPy's functions that are not ufuncs, and of "reduce"."""

METHODS: dict[str, Callable[..., Any]] = {}
"""Those of them that are array methods too."""

_OF_VECTORS = {
    **dict.fromkeys(("matmul", "np.dot", "np.inner"), "np.sum(a * b)"),
    "np.vdot": "np.vecdot(a, b)",
    "np.linalg.norm": "np.sqrt(np.sum(abs(x) ** 2))",
    "np.ptp": "x.max() - x.min()",
    "np.count_nonzero": "np.sum(x != 0)",
    "np.nansum": "np.sum(np.where(np.isnan(x), 0, x))",
    "np.average": "x.mean(), or np.sum(x * weights) / np.sum(weights)",
}
"""What a gufunc's body can write in place of a function that is not traced."""


class Traced(NDArrayOperatorsMixin):
    """An element of an array, or in a gufunc a whole core slice."""

    def __init__(self, recorder: Recorder, term: Any) -> None:
        self.recorder, self.term = recorder, term

    def terms(self, operands: Sequence[Any]) -> list[Term]:
        """`operands`, as terms of this value's trace."""
        if any(isinstance(x, Traced) and x.recorder is not self.recorder for x in operands):
            raise untraceable("a value kept from another trace", "pass it as an argument")
        return [x.term if isinstance(x, Traced) else self.recorder.captured(x) for x in operands]

    def like(self, term: Term) -> Any:
        """`term` as the traced function should see it."""
        return traced(self.recorder, term)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        ours = ufunc if isinstance(ufunc, Ufunc) else twin_of(ufunc)
        if ours is None:
            raise untraceable(
                f"{ufunc.__name__}", "gumathpy has no such function; see gumathpy.functions"
            )
        if method == "reduce":
            return FUNCTIONS[method](ours._function, *inputs, **keywords)
        if method != "__call__":
            raise untraceable(f"{ufunc.__name__}.{method}", "call it outside the fused function")
        (target, *_), terms = keywords.pop("out", [None]), self.terms(inputs)
        if refused := sorted(keywords.keys() & {"where", "axes", "keepdims"}):
            raise untraceable(f"{refused[0]}= of {ufunc.__name__}", "use np.where, or leave it out")
        if inline := getattr(ours, "_inline", None):
            results = inline(self.recorder, terms, keywords)
        elif type(ours) is Ufunc or ours._function is TABLE.get(ours.__name__):
            options = read_options(ours._function, keywords)
            results = self.recorder.call(ours._function, terms, options.fixed, options.casting)
        else:
            raise self._unsupported(ufunc.__name__, "it has kernels of its own; call it")
        if target is not None:
            return _assigned(target, results)
        return self.like(results[0]) if len(results) == 1 else tuple(map(self.like, results))

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        if function not in FUNCTIONS:
            name = f"{function.__module__.replace('numpy', 'np', 1)}.{function.__name__}"
            raise self._unsupported(name, "write it with ufuncs, np.where and np.clip, or call it")
        return FUNCTIONS[function](*arguments, **keywords)

    def _unsupported(self, name: str, advice: str) -> TypeError:
        if self.recorder.sizes and name in _OF_VECTORS:
            return untraceable(name, f"write {_OF_VECTORS[name]}")
        return untraceable(name, f"{advice} outside the fused function")

    def __getattr__(self, name: str) -> Any:
        if name not in METHODS:
            raise AttributeError(
                str(untraceable(f".{name}", "use ufuncs, astype, .real and .imag"))
            )
        return METHODS[name].__get__(self)

    def __pow__(self, exponent: Any) -> Any:
        dtype = term_dtype(self.term)
        if dtype in WEAK_DEFAULTS:
            return built_in["power"](self, exponent)
        if name := power_shortcut(dtype, exponent):
            return built_in[name](self)
        result = built_in["power"](self, exponent)
        if isinstance(exponent, Scalar):  # whether a shortcut applies is known only at the call
            special = {int: -1, float: 0.5}.get(exponent.term.kind)
            if name := power_shortcut(dtype, special):
                return built_in["where"](exponent == special, built_in[name](self), result)
        return result

    def __rpow__(self, base: Any) -> Any:
        # Python asks a `Scalar` exponent first, as it is of a subclass.
        return base.__pow__(self) if type(base) is Traced else built_in["power"](base, self)

    def __ipow__(self, exponent: Any) -> Any:
        return _assigned(self, [(self**exponent).term])

    def __bool__(self) -> NoReturn:
        raise untraceable(
            "a branch on a value (if, while, and, or, min, max)",
            "write np.where(condition, a, b), & and |, or np.minimum and np.maximum",
        )

    def _as_number(self, *arguments: Any) -> NoReturn:
        raise untraceable(
            "the use of a value as a Python number (math.sin, float, int, range)",
            "write NumPy's function, such as np.sin(x), or x.astype(dtype)",
        )

    def _as_sequence(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise untraceable(
            "indexing, len or iteration",
            "work on the whole value; in a gufunc use .size and reductions such as np.sum",
        )

    def __setitem__(self, key: Any, value: Any) -> NoReturn:
        raise untraceable("assignment by indexing", "write x = np.where(mask, value, x)")

    def __array__(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise untraceable(
            "a conversion such as np.asarray(x), np.float32(x) or np.max([x, y])",
            "use x as it is, x.astype(dtype), or a ufunc such as np.maximum(x, y)",
        )

    __float__ = __int__ = __complex__ = __index__ = __round__ = _as_number
    __getitem__ = __len__ = __iter__ = _as_sequence

    def __repr__(self) -> str:
        return f"<traced {self.term.dtype}>"


def _assigned(target: Any, results: Sequence[Slot]) -> Any:
    """`out=`, which is how `x += y` arrives. An argument's own array is never changed."""
    if not isinstance(target, Traced) or len(results) > 1:
        raise untraceable("out=", "use the returned value")
    (result,), recorder = results, target.recorder
    if recorder.sizes and target.term.core is None:
        return target.like(result)  # a gufunc's scalar, which like NumPy's is not changed in place
    if not can_cast(result.dtype, target.term.dtype, "same_kind"):
        raise untraceable(
            f"storing {result.dtype} in {target.term.dtype}", "write x = x + y, not x += y"
        )
    target.term = recorder.cast(result, target.term.dtype)
    return target


class Scalar(Traced):
    """A Python scalar argument. Operators between such stay with Python, and stay weak."""

    @property
    def real(self) -> Any:
        return self.like(self.recorder.on_host(operator.attrgetter("real"), self.term))

    @property
    def imag(self) -> Any:
        return self.like(self.recorder.on_host(operator.attrgetter("imag"), self.term))

    def __repr__(self) -> str:
        return f"<traced Python {self.term.kind.__name__}>"


def _on_host(
    name: str, compute: Callable[..., Any], *, reflected: bool = False
) -> Callable[..., Any]:
    as_ufunc = getattr(Traced, f"__{'r' * reflected}{name}__")

    def method(self: Scalar, *others: Any) -> Any:
        terms = self.terms([self, *others])
        if any(isinstance(term, Slot) for term in terms):
            return as_ufunc(self, *others)
        return self.like(self.recorder.on_host(compute, *terms[:: -1 if reflected else 1]))

    return method


for _name in ("lt", "le", "eq", "ne", "gt", "ge", "neg", "pos", "abs", "invert"):
    setattr(Scalar, f"__{_name}__", _on_host(_name, getattr(operator, _name)))
_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")
for _name in (*_ARITHMETIC, "lshift", "rshift", "and", "or", "xor"):
    _compute = getattr(operator, f"__{_name}__")
    setattr(Scalar, f"__{_name}__", _on_host(_name, _compute))
    setattr(Scalar, f"__i{_name}__", _on_host(_name, _compute))
    setattr(Scalar, f"__r{_name}__", _on_host(_name, _compute, reflected=True))


def traced(recorder: Recorder, term: Term) -> Any:
    """What stands for `term` in a traced function. A Python constant stands for itself."""
    if isinstance(term, Slot | Host):
        return (Traced if isinstance(term, Slot) else Scalar)(recorder, term)
    return term
