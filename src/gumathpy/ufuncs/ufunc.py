"""`Ufunc`: a function of the table, with NumPy's calling convention."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from ..dtypes import Casting, as_dtype, check_casting
from ..forks import cached_property
from ..graph.call import Call
from ..graph.resizing import Resized
from ..graph.wrapper import Wrapper
from ..interop.adapters import with_standins
from ..interop.operands import ByteSwapped, Foreign, check_writeable, describe, is_writeable
from ..interop.overrides import (
    as_numpy,
    call_with,
    check_unmasked,
    defer,
    is_subclassed,
    meets_times,
    wrap_like,
    wraps_results,
)
from ..plan.cache import plans, remember
from ..plan.device import Operand
from ..plan.form import Form
from ..scalars import WEAK_TYPES
from ..typetable import Function, TypeSignature
from .elementwise import Options, elementwise_call
from .introspection import CallSignature, resolve_dtypes
from .keywords import (
    UNUSUAL,
    check_keywords,
    fixed_types,
    gather_out,
    plain_settings,
    read_options,
    read_where,
)
from .methods import Methods

_PLACING = ("axis", "axes", "keepdims")


class Ufunc(Methods):
    """An elementwise function, for NumPy, CuPy and gumathpy arrays.

    Call it as a NumPy ufunc, with `out=`, `where=`, `dtype=`, `casting=` and `order=`.
    """

    signature: str | None = None
    """The core dimensions, such as "(n)->()". An elementwise function has none."""

    _in_numpy: np.ufunc | None = None
    """NumPy's ufunc for the same function, by which `np.ma` knows its domain."""

    __signature__ = CallSignature()

    @cached_property
    def _key(self) -> Hashable:
        """What the keys of its calls start with."""
        return self

    def __init__(self, function: Function) -> None:
        self._function = function
        self.__name__ = self.__qualname__ = function.name
        self.__doc__ = function.doc
        self.nin = function.nin
        self.identity = function.identity

    def __repr__(self) -> str:
        return f"<gumathpy.Ufunc {self.__name__!r}>"

    def __reduce__(self) -> str | tuple[Any, ...]:
        return self.__name__

    @property
    def _numba_type_(self) -> Any:
        """Numba asks for this when it meets the function in code that it compiles."""
        from ..cpu.in_numba import UfuncType

        return UfuncType(self)

    @property
    def nout(self) -> int:
        return self._function.output_count()

    @property
    def nargs(self) -> int:
        return self.nin + self.nout

    @property
    def signatures(self) -> tuple[TypeSignature, ...]:
        """The signatures of the type table, each with its `inputs` and `outputs`."""
        return tuple(self._function.sorted_signatures())

    @property
    def types(self) -> list[str]:
        """The signatures in NumPy's notation, such as "ff->f"."""
        return [
            "->".join("".join(dtype.char for dtype in side) for side in (sig.inputs, sig.outputs))
            for sig in self.signatures
        ]

    @property
    def ntypes(self) -> int:
        return len(self.signatures)

    def resolve(
        self, *dtypes: Any, dtype: Any = None, casting: Casting = "same_kind"
    ) -> TypeSignature:
        """The signature that a call would use. `int`, `float` and `complex` stand for Python
        scalars."""
        if len(dtypes) != self.nin:
            raise TypeError(f"{self.__name__} takes {self.nin} input(s); got {len(dtypes)} dtypes")
        check_casting(casting)
        weak = (WEAK_TYPES.get(spec if isinstance(spec, type) else type(spec)) for spec in dtypes)
        types = tuple(known or as_dtype(spec) for known, spec in zip(weak, dtypes))
        return self._function.resolve(types, fixed_types(self._function, dtype), casting)

    def resolve_dtypes(
        self,
        dtypes: tuple[Any, ...],
        *,
        signature: Any = None,
        casting: Casting | None = None,
        reduction: bool = False,
    ) -> tuple[np.dtype[Any], ...]:
        """`resolve` as NumPy spells it: from the dtypes of the inputs and outputs to the
        signature's.

        An output may be None. For a `reduction`, `dtypes` is (out or None, array, None).
        """
        return resolve_dtypes(self._function, dtypes, signature, casting or "same_kind", reduction)

    def explain(self, *operands: Any, **keywords: Any) -> str:
        """The signature, layout and kernel that this call would use, and the kernel's source."""
        try:
            call, _, _ = self._prepare(*gather_out(self._function, operands, keywords))
        except Foreign:
            raise TypeError("explain takes gumathpy, NumPy and CuPy arrays, and scalars") from None
        return f"{self.__name__}\n{call.explain()}"

    def __call__(self, *operands: Any, **keywords: Any) -> Any:
        result = self._call(operands, keywords)
        if result is NotImplemented:
            inputs, keywords = gather_out(self._function, operands, keywords)
            check_keywords(self._function, keywords, _PLACING if self.signature else ())
            return defer(self, "__call__", inputs, keywords)
        return result

    def _call(self, operands: Sequence[Any], keywords: dict[str, Any]) -> Any:
        """The call, or NotImplemented if an operand is foreign.

        A call that has been planned takes a short way, if it has one `out=` at most and its other
        keywords are `plain_settings`.
        """
        has_mask = keywords and isinstance(keywords.get("where"), Wrapper)
        sources = (*operands, keywords["where"]) if has_mask else operands
        try:
            if (out := keywords.get("out")) is None:
                taken, forms = describe(sources)
                call = self._known(forms, plain_settings(keywords) if keywords else ())
                if call and (result := call.run(*taken)) is not None:
                    return result
            elif is_writeable(target := out[0] if type(out) is tuple and len(out) == 1 else out):
                taken, forms = describe((*sources, target))
                settings = ("out",) if len(keywords) == 1 else ("out", *plain_settings(keywords))
                if call := self._known(forms, settings):
                    output = taken.pop()
                    if call.into(taken, output):
                        return target
        except (Foreign, OverflowError, TypeError):
            pass  # the long way handles these, or words the error
        return self._call_in_full(*gather_out(self._function, operands, keywords))

    def _known(self, forms: Sequence[Form], settings: tuple[Hashable, ...]) -> Any:
        """The call for these very forms, or else one for their structure; or None."""
        key = self._key
        return plans.get((key, *forms, *settings)) or plans.get(
            (key, *[form.structure for form in forms], *settings)
        )

    def _call_in_full(self, inputs: Sequence[Any], keywords: dict[str, Any]) -> Any:
        try:
            call, memories, outputs = self._prepare(inputs, keywords)
            results = call.run_into(memories, outputs)
        except (Foreign, ByteSwapped):
            return with_standins(self, "__call__", inputs, keywords)
        except TypeError:
            if not (self._in_numpy and meets_times(inputs)):
                raise
            return call_with(as_numpy, self._in_numpy, inputs, keywords)
        except OverflowError:
            if not self._compares_by_value(inputs, keywords):
                is_pinned = self._read_options(keywords).fixed or "out" in keywords
                if not is_pinned and (typed := _as_numpy_scalars(inputs)):
                    return self._call_in_full(typed, keywords)
                raise
            # The call's own casts have passed by now. Those of the stand-ins are not the user's.
            return self._call_in_full(comparable(inputs), keywords | {"casting": "unsafe"})
        out = keywords.get("out", ())
        arguments = (*inputs, *(() if out is ... else out))
        for position, result in enumerate(results):
            context = (self._in_numpy or self, arguments, position)
            if result is None:
                target = out[position]
                wraps = is_subclassed(target)
                results[position] = (
                    target.__array_wrap__(target, context, False) if wraps else target
                )
            else:
                wrappers = inputs if keywords.get("subok", True) else ()
                results[position] = wrap_like(wrappers, result, context, out is not ...)
        return results[0] if self.nout == 1 else tuple(results)

    def _compares_by_value(self, inputs: Sequence[Any], keywords: dict[str, Any]) -> bool:
        """Whether this is a comparison of integers, with the choice of its signature left to us."""
        if not self._function.compares or any((self._read_options(keywords).fixed or ())[:2]):
            return False
        return all(form.dtype.is_integer for form in describe(inputs)[1])

    def _prepare(
        self, inputs: Sequence[Any], keywords: dict[str, Any]
    ) -> tuple[Call, list[Operand], list[Operand | None]]:
        out = keywords.get("out", ...)
        out = (None,) * self.nout if out is ... else out
        mask = keywords.get("where", True)
        sources = inputs if mask is True else [*inputs, read_where(mask)]
        operands = [*sources, *(x for x in out if x is not None)]
        try:
            memories, forms = describe(operands)
        except TypeError as error:
            raise TypeError(f"{self.__name__}: {error}") from None
        options = self._read_options(keywords)
        count = len(sources)
        given = zip(memories[count:], forms[count:])
        outputs, targets = zip(*((None, None) if x is None else next(given) for x in out))
        for target in out:
            if target is not None:
                check_writeable(self.__name__, target)
        key: Hashable = (self._key, forms[:count], targets, options)
        is_short, settings = False, plain_settings(keywords)
        if any(map(wraps_results, operands)):
            check_unmasked(self.__name__, operands)
        elif settings != UNUSUAL:  # as the short ways look it up
            settings = ("out", *settings) if any(targets) else settings
            if is_short := self.nout == 1 or not any(targets):
                key = (self._key, *forms, *settings)
        if (call := plans.get(key)) is None:
            call = remember(key, self._new_call(forms[:count], targets, options))
            structures = [form.structure for form in forms]
            is_usual = is_short and None not in structures and not (self.signature and settings)
            general = (self._key, *structures, *settings)
            if is_usual and general not in plans and (resized := self._resized(call, any(targets))):
                plans[general] = resized
        return call, memories[:count], list(outputs)

    def _resized(self, call: Call, has_out: bool) -> Any:
        """What makes this call on other shapes, if anything does."""
        return Resized(call, has_out=has_out) if Resized.suits(call) else None

    def _read_options(self, keywords: dict[str, Any]) -> Options:
        return read_options(self._function, keywords)

    def _new_call(
        self, sources: Sequence[Form], targets: Sequence[Form | None], options: Options
    ) -> Call:
        return elementwise_call(self._function, sources, targets, options)


def comparable(inputs: Sequence[Any]) -> list[Any]:
    """Stand-ins that compare as `inputs` do, when a Python int is outside the other's type."""
    a, b = inputs
    if type(a) is int and type(b) is int:
        return [float((a > b) - (a < b)), 0.0]
    return [(math.inf if x > 0 else -math.inf) if type(x) is int else x for x in inputs]


def _as_numpy_scalars(inputs: Sequence[Any]) -> list[Any] | None:
    """Python scalars with one int among them, which then has the type that NumPy gives it."""
    ints = [x for x in inputs if type(x) is int]
    if (
        len(ints) == 1
        and all(type(x) in WEAK_TYPES for x in inputs)
        and -(2**63) <= ints[0] < 2**64
    ):
        return [np.asarray(x)[()] for x in inputs]
    return None
