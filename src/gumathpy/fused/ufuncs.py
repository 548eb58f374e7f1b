"""The `Ufunc`s that the decorators make."""

from __future__ import annotations

import inspect
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

from ..array import asarray
from ..forks import cached_property, fork_lock
from ..graph.call import Call
from ..graph.scopes import graphs, thread
from ..interop.operands import PYTHON_BOOL
from ..plan.cores import Fit
from ..plan.form import IMMEDIATE, Form, shared_form
from ..plan.operations import CallOut, Operation
from ..typetable import Function, Types, TypeSignature
from ..ufuncs.elementwise import Options, elementwise_call
from ..ufuncs.gufunc import Gufunc, core_call
from ..ufuncs.registry import built_in
from ..ufuncs.ufunc import Ufunc
from .functions import MOST_OPERANDS, TracedFunction, TracedSignature
from .parameters import Bound, Choice, compiler
from .scalars import PYTHON_TYPES, WEAK_BOOL, types_of

_MOST_VARIANTS = 256


class Fused(Ufunc):
    """What both kinds share: the body's name and docstring, pickling, and calls inside a trace."""

    _function: TracedFunction
    _remake: Callable[[], Ufunc]
    __qualname__: str

    def __repr__(self) -> str:
        return f"<gumathpy.Ufunc {self.__name__!r}, traced>"

    def __reduce__(self) -> str | tuple[Any, ...]:
        """By name where it can be imported, like a function; otherwise by its body."""
        try:
            found = pkgutil.resolve_name(f"{self.__module__}:{self.__qualname__}")
        except (AttributeError, ImportError, ValueError):
            found = None
        return self.__qualname__ if found is self else (self._portable(), ())

    def _portable(self) -> Callable[[], Ufunc]:
        """What makes the function again in another process, with the source of its body."""
        return partial(
            _unpickled, self._remake, compiler().sources_of(self._function.body.function)
        )

    def __call__(self, *operands: Any, **keywords: Any) -> Any:
        body = self._function.body
        if not self._function.nout and not body.varies:
            self._count_outputs(operands[: self.nin])
        if body.varies or (keywords and not body.names.isdisjoint(keywords)):
            variant, operands, keywords = self._variant(operands, keywords)
            return Ufunc.__call__(variant, *operands, **keywords)
        return Ufunc.__call__(self, *operands, **keywords)

    def _count_outputs(self, inputs: Sequence[Any]) -> None:
        """If the body takes none of the dtypes that are tried, the error is that for the call's."""
        try:
            self._function.output_count()
        except Exception:
            if len(inputs) < self.nin:
                raise
        if not self._function.nout:
            self._function.resolve(types_of(inputs, weak_bools=True))

    def explain(self, *operands: Any, **keywords: Any) -> str:
        variant, operands, keywords = self._variant(operands, keywords)
        return Ufunc.explain(variant, *operands, **keywords)

    def _variant(self, operands: Any, keywords: dict[str, Any]) -> tuple[Fused, Any, Any]:
        """The function that has a call's optional arguments and dimensions, and what it takes."""
        choice, operands, keywords = self._function.body.for_call(operands, keywords)
        return self._with(choice), operands, keywords

    def _with(self, choice: Choice) -> Fused:
        body = self._function.body
        if choice == (body.operands, body.constants, body.missing):
            return self
        if (variant := self._variants.get(choice)) is None:
            if len(self._variants) >= _MOST_VARIANTS:
                self._variants.clear()
            variant = self._variants[choice] = ufunc_of(replace(body, **choice._asdict()))
            variant._remake = partial(self._with, choice)
        return variant

    @cached_property
    def _variants(self) -> dict[Choice, Fused]:
        return {}

    def _inline(self, operands: Sequence[Any], keywords: dict[str, Any]) -> Any:
        """A call inside another trace, with one of that function's Python scalars."""
        function, options = self._function, self._read_options(keywords)
        sig = function.resolve(types_of(operands, weak_bools=True), options.fixed, options.casting)
        arguments = [
            x if dtype in PYTHON_TYPES else _as_type(x, dtype)
            for x, dtype in zip(operands, sig.input_types)
        ]
        copy, targets = built_in["copy"], keywords.get("out") or (None,) * function.nout
        results = [
            copy(asarray(y).astype(dtype), out=out, where=keywords.get("where", True))
            for y, dtype, out in zip(function.results(*arguments), sig.output_types, targets)
        ]
        return results[0] if len(results) == 1 else tuple(results)


def _unpickled(remake: Callable[[], Ufunc], sources: dict[str, str]) -> Ufunc:
    compiler().carry(sources)
    return remake()


def _as_type(x: Any, dtype: Any) -> Any:
    return asarray(built_in["copy"](x, signature=(dtype, dtype), casting="unsafe"))


def _types(sources: Sequence[Form]) -> Types:
    return tuple(WEAK_BOOL if form is PYTHON_BOOL else form.dtype for form in sources)


def _operand_forms(sig: TracedSignature, sources: Sequence[Form]) -> list[Form]:
    """Those of the kernel's own operands."""
    arrays = {i: form for i, form in enumerate(sources) if i not in sig.traced.host.positions}
    types = enumerate(sig.operand_types)
    return [arrays.get(i) or shared_form(IMMEDIATE, dtype, (), ()) for i, dtype in types]


class FusedUfunc(Fused):
    def _new_call(
        self, sources: Sequence[Form], targets: Sequence[Form | None], options: Options
    ) -> Call:
        nin = self.nin
        sig = self._function.resolve(_types(sources[:nin]), options.fixed, options.casting)
        host, own = sig.traced.host, sig.as_compiled
        if not host.positions:
            return super()._new_call(sources, targets, options)
        return elementwise_call(
            Function(self.__name__, "", len(own.input_types), len(targets), [own]),
            [*_operand_forms(sig, sources[:nin]), *sources[nin:]],
            targets,
            options._replace(fixed=own.input_types + own.output_types),
            lambda operands: [*host.operands(operands[:nin]), *operands[nin:]],
        )


class FusedGufunc(Fused, Gufunc):
    def __call__(self, *operands: Any, **keywords: Any) -> Any:
        is_traced = graphs and thread.graph and thread.graph.is_traced
        if is_traced and self._function.body.names.issuperset(keywords):
            variant, given, _ = self._variant(operands, keywords)
            if results := cast(FusedGufunc, variant)._in_slice(given):
                return results[0] if len(results) == 1 else results
        return super().__call__(*operands, **keywords)

    def _in_slice(self, operands: Sequence[Any]) -> tuple[Any, ...] | None:
        """A call on one slice, inside another trace. A function with a loop becomes part of it."""
        function, cores = self._function, self._cores
        shapes = [getattr(x, "shape", ()) for x in operands]
        if list(map(len, shapes)) != list(map(len, cores.inputs)) or function.body.missing:
            return None
        sizes = {name: int(name) for name in cores.names if name.isdigit()}
        pairs = [pair for core, shape in zip(cores.inputs, shapes) for pair in zip(core, shape)]
        if any(sizes.setdefault(name, size) != size for name, size in pairs):
            return None
        if set(cores.names) - set(sizes) - function.decided:
            return None
        sig = function.resolve(types_of(operands, weak_bools=True), sizes=sizes)
        if not _serial(sig):
            return None
        given = [
            x if t in PYTHON_TYPES else _as_type(x, t) for x, t in zip(operands, sig.input_types)
        ]
        forms = [form for _, _, form in sig.traced.results]
        results = function.results(*given, shapes=[form.shape for form in forms])
        return tuple(_as_type(y, f.dtype).reshape(f.shape) for y, f in zip(results, forms))

    def _new_call(
        self, sources: Sequence[Form], targets: Sequence[Form | None], options: Options
    ) -> Call:
        def output_sizes(sizes: dict[str, int]) -> dict[str, int]:
            if not self._function.decided:
                return {}
            results = self._resolve(sources, options, sizes).traced.results
            pairs = zip(self._cores.outputs, results)
            return {name: n for core, (_, _, form) in pairs for name, n in zip(core, form.shape)}

        return core_call(self, sources, targets, options, output_sizes)

    def _resolve(self, sources: Sequence[Form], options: Options, sizes: Any) -> TracedSignature:
        return self._function.resolve(_types(sources), options.fixed, options.casting, sizes)

    def _operation(
        self, sig: TypeSignature, fit: Fit, sources: Sequence[Form]
    ) -> tuple[Operation, Sequence[Form], Callable[[Sequence[Any]], list[Any]] | None]:
        assert isinstance(sig, TracedSignature)
        with fork_lock:
            from .batching import Batched
        host, serial = sig.traced.host, _serial(sig)
        op: Operation = (
            CallOut(
                f"the {serial.name} in {self.__name__}",
                partial(serial.bind, fit),
                origin=(serial, fit),
            )
            if serial
            else Batched(
                self.__name__,
                sig.traced,
                fit,
                getattr(self._function.body.function, "pullback", None),
            )
        )
        return op, _operand_forms(sig, sources), host.operands if host.positions else None


def _serial(sig: TracedSignature) -> Any:
    """A gufunc's one operation, if it walks each slice by itself."""
    op = sig.traced.nodes[-1][0]
    return op if hasattr(op, "bind") else None


def ufunc_of(body: Bound, **attributes: Any) -> Fused:
    if not 0 < len(body.operands) < MOST_OPERANDS:
        raise ValueError(
            f"{body.name} must take 1 to {MOST_OPERANDS - 1} operands; "
            f"it takes {len(body.operands)}"
        )
    cores, doc = body.signature, inspect.getdoc(body.function) or ""
    nin, nout = len(body.operands), len(cores.outputs) if cores else 0
    function = TracedFunction(body.name, doc, nin, nout, body=body, cores=cores, **attributes)
    return FusedGufunc(function, cores) if cores else FusedUfunc(function)
