"""`@ufunc` and `@gufunc`."""

from __future__ import annotations

import inspect
import pkgutil
from collections.abc import Callable, Sequence
from functools import partial, update_wrapper
from typing import Any, overload

from ..array import asarray
from ..graph.call import Call
from ..interop.operands import PYTHON_BOOL
from ..plan.cores import Fit, Signature
from ..plan.form import IMMEDIATE, Form, shared_form
from ..plan.operations import Operation
from ..typetable import Function, Row, Types
from ..ufuncs.elementwise import Options, elementwise_call
from ..ufuncs.gufunc import Gufunc
from ..ufuncs.registry import built_in, publish
from ..ufuncs.ufunc import Ufunc
from .batching import Batched
from .functions import MOST_OPERANDS, TracedFunction, TracedRow
from .scalars import PYTHON_TYPES, WEAK_BOOL, types_of

Body = Callable[..., Any]


class _Fused(Ufunc):
    """What both kinds share: the body's name and docstring, pickling, and calls inside a trace."""

    _function: TracedFunction
    _remake: Callable[[], Ufunc]

    def __repr__(self) -> str:
        return f"<gumathpy.Ufunc {self.__name__!r}, traced>"

    def __reduce__(self) -> str | tuple[Any, ...]:
        """By name where it can be imported, like a function; otherwise by its body."""
        try:
            found = pkgutil.resolve_name(f"{self.__module__}:{self.__qualname__}")
        except (AttributeError, ImportError, ValueError):
            found = None
        return self.__qualname__ if found is self else (self._remake, ())

    def _inline(self, operands: Sequence[Any], keywords: dict[str, Any]) -> Any:
        """A call inside another trace, with one of that function's Python scalars."""
        function, options = self._function, self._read_options(keywords)
        row = function.resolve(types_of(operands, weak_bools=True), options.fixed, options.casting)
        arguments = [
            x if dtype in PYTHON_TYPES else _as_type(x, dtype)
            for x, dtype in zip(operands, row.input_types)
        ]
        copy, targets = built_in["copy"], keywords.get("out") or (None,) * function.nout
        results = [
            copy(asarray(y).astype(dtype), out=out, where=keywords.get("where", True))
            for y, dtype, out in zip(function.results(*arguments), row.output_types, targets)
        ]
        return results[0] if len(results) == 1 else tuple(results)


def _as_type(x: Any, dtype: Any) -> Any:
    return asarray(built_in["copy"](x, signature=(dtype, dtype), casting="unsafe"))


def _types(sources: Sequence[Form]) -> Types:
    return tuple(WEAK_BOOL if form is PYTHON_BOOL else form.dtype for form in sources)


def _operand_forms(row: TracedRow, sources: Sequence[Form]) -> list[Form]:
    """Those of the kernel's own operands."""
    arrays = {i: form for i, form in enumerate(sources) if i not in row.traced.host.positions}
    types = enumerate(row.operand_types)
    return [arrays.get(i) or shared_form(IMMEDIATE, dtype, (), ()) for i, dtype in types]


class FusedUfunc(_Fused):
    def _new_call(
        self, sources: Sequence[Form], targets: Sequence[Form | None], options: Options
    ) -> Call:
        nin = self.nin
        row = self._function.resolve(_types(sources[:nin]), options.fixed, options.casting)
        host, own = row.traced.host, row.as_compiled
        if not host.positions:
            return super()._new_call(sources, targets, options)
        return elementwise_call(
            Function(self.__name__, "", len(own.input_types), len(targets), [own]),
            [*_operand_forms(row, sources[:nin]), *sources[nin:]],
            targets,
            options._replace(fixed=own.input_types + own.output_types),
            lambda operands: [*host.operands(operands[:nin]), *operands[nin:]],
        )


class FusedGufunc(_Fused, Gufunc):
    def _resolve(self, sources: Sequence[Form], options: Options, sizes: Any) -> Row:
        return self._function.resolve(_types(sources), options.fixed, options.casting, sizes)

    def _operation(
        self, row: Row, fit: Fit, sources: Sequence[Form]
    ) -> tuple[Operation, Sequence[Form], Callable[[Sequence[Any]], list[Any]] | None]:
        assert isinstance(row, TracedRow)
        host = row.traced.host
        op = Batched(self.__name__, row.traced, fit)
        return op, _operand_forms(row, sources), host.operands if host.positions else None


@overload
def ufunc(
    body: Body, /, *, name: str | None = ..., identity: float | None = ..., associative: bool = ...
) -> Ufunc: ...
@overload
def ufunc(
    *, name: str | None = ..., identity: float | None = ..., associative: bool = ...
) -> Callable[[Body], Ufunc]: ...
def ufunc(
    body: Body | None = None,
    /,
    *,
    name: str | None = None,
    identity: float | None = None,
    associative: bool = False,
) -> Any:
    """Make a `Ufunc`, one fused kernel on either device, from plain NumPy code.

    The body may use operators, ufuncs, `np.where`, `np.clip`, `astype`, `.real`, `.imag` and other
    gumathpy functions. Each step has the dtype and the bits that it would have unfused.

    Args:
        name: Also enter it in `gumathpy.functions`, under this name.
        identity: What reductions start from.
        associative: Whether reductions may join neighbours in a tree, in parallel.
    """
    if body is None:
        return partial(ufunc, name=name, identity=identity, associative=associative)
    if identity is not None and not isinstance(identity, int | float):
        raise TypeError(f"identity= must be a real Python number; got {identity!r}")
    function = _function(body, name, identity=identity, associative=bool(associative))
    return _finish(
        FusedUfunc(function), name, partial(ufunc, body, identity=identity, associative=associative)
    )


def gufunc(signature: str, /, *, name: str | None = None) -> Callable[[Body], Ufunc]:
    """As `ufunc`, for a body that sees one vector at a time and may reduce it.

    The reductions are `sum prod min max mean var std any all argmin argmax`.

    Args:
        signature: Such as "(n),(n)->()". An operand has at most one core dimension.
        name: Also enter it in `gumathpy.functions`, under this name.
    """
    cores = Signature.parse(signature)
    known = {dimension for core in cores.inputs for dimension in core}
    if not known or max(map(len, cores.cores)) > 1 or not known.issuperset(cores.names):
        raise ValueError(
            f"gufunc cannot trace {cores}: it needs a core dimension, at most one to an operand, "
            "and none that only an output has. Use gumathpy.ufunc or gumathpy.register"
        )
    return partial(_gufunc, cores, name)


def _gufunc(cores: Signature, name: str | None, body: Body) -> Ufunc:
    function = _function(body, name, cores=cores)
    if function.nin != len(cores.inputs):
        raise TypeError(
            f"{function.name} takes {function.nin} argument(s), but the signature is {cores}"
        )
    function.nout = len(cores.outputs)
    return _finish(FusedGufunc(function, cores), name, partial(_remake_gufunc, str(cores), body))


def _remake_gufunc(signature: str, body: Body) -> Ufunc:
    return gufunc(signature)(body)


def _function(body: Body, name: str | None, **attributes: Any) -> TracedFunction:
    if not callable(body):
        raise TypeError(f"the decorator takes a function; got {type(body).__name__}")
    name = name or getattr(body, "__name__", type(body).__name__)
    parameters = inspect.signature(body).parameters.values()
    inputs = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    for parameter in parameters:
        if (parameter in inputs) == (parameter.default is not parameter.empty):
            raise TypeError(
                f"{name}: the parameter {parameter} cannot be an operand. Operands are named, "
                "positional and have no default; a constant may be a keyword-only default"
            )
    if not 0 < len(inputs) < MOST_OPERANDS:
        raise ValueError(
            f"{name} must take 1 to {MOST_OPERANDS - 1} operands; it takes {len(inputs)}"
        )
    return TracedFunction(name, inspect.getdoc(body) or "", len(inputs), 0, body=body, **attributes)


def _finish(made: _Fused, name: str | None, remake: Callable[[], Ufunc]) -> Ufunc:
    update_wrapper(made, made._function.body, ("__module__", "__qualname__", "__doc__"), ())
    made._remake = remake
    if name is not None:
        publish(name, made)
    return made
