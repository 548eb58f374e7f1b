"""`@ufunc` and `@gufunc`."""

from __future__ import annotations

import inspect
import pkgutil
from collections.abc import Callable, Sequence
from functools import partial, update_wrapper
from typing import Any, overload

from ..dtypes import BOOL, WEAK_DEFAULTS
from ..plan.cores import Signature
from ..plan.device import Kernel, Memory
from ..plan.form import IMMEDIATE, Form
from ..typetable import Function, Row
from ..ufuncs.elementwise import ElementwiseCall, Options
from ..ufuncs.gufunc import Binding, Gufunc
from ..ufuncs.keywords import read_options
from ..ufuncs.registry import publish
from ..ufuncs.ufunc import Ufunc
from .errors import untraceable
from .recorder import Recorder, Term, term_dtype
from .rows import kernel_for
from .tape import Slot
from .tracing import MOST_OPERANDS, TracedFunction, TracedRow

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

    def _inline(
        self, recorder: Recorder, terms: Sequence[Term], keywords: dict[str, Any]
    ) -> list[Slot]:
        """A call of this function inside another's trace."""
        function = self._function
        if function.cores:
            cores = [isinstance(term, Slot) and term.core is not None for term in terms]
            if keywords.pop("axis", -1) not in (0, -1) or cores != list(
                map(bool, function.cores.inputs)
            ):
                raise untraceable(
                    f"this call of {function.name}", f"its operands must fit {function.cores}"
                )
        options = read_options(function, keywords)
        row = function.resolve(tuple(map(term_dtype, terms)), options.fixed, options.casting)
        # A literal is an argument like any other here, so that ufuncs of it run our kernels.
        terms = [
            term
            if isinstance(term, Slot) or dtype not in WEAK_DEFAULTS
            else recorder.on_host(_same, term)
            for term, dtype in zip(terms, row.input_types)
        ]
        terms = [
            x if t in WEAK_DEFAULTS else recorder.cast(x, t) for x, t in zip(terms, row.input_types)
        ]
        return list(map(recorder.cast, function.run_body(recorder, terms), row.output_types))


def _same(value: Any) -> Any:
    return value


class FusedUfunc(_Fused):
    def _new_call(
        self, sources: Sequence[Form], targets: Sequence[Form | None], options: Options
    ) -> Any:
        types = tuple(form.dtype for form in sources[: self.nin])
        row = self._function.resolve(types, options.fixed, options.casting)
        if not row.tape.scalars and not row.tape.parameters:
            return super()._new_call(sources, targets, options)
        return _WithScalars(row, sources, targets, options)


class _WithScalars:
    """A call with Python scalars. Python does their arithmetic; the kernel takes the outcomes."""

    def __init__(
        self,
        row: TracedRow,
        sources: Sequence[Form],
        targets: Sequence[Form | None],
        options: Options,
    ) -> None:
        tape, nin = row.tape, len(row.input_types)
        forms = [
            Form(IMMEDIATE, BOOL, (), ()) if i in tape.scalars else f
            for i, f in enumerate(sources[:nin])
        ]
        forms += [Form(IMMEDIATE, slot.dtype, (), ()) for slot in tape.parameters]
        own = row.as_compiled
        function = Function(tape.name, "", len(forms), len(targets), [own])
        pinned = options._replace(fixed=own.input_types + own.output_types)
        self._call = ElementwiseCall(function, [*forms, *sources[nin:]], targets, pinned)
        self._prepare, self._nin = tape.with_parameters, nin
        self.explain = self._call.explain

    def run(self, *memories: Memory) -> Any:
        return self._call.run(*self._prepare(memories))

    def run_into(self, memories: list[Memory], outputs: Sequence[Memory | None]) -> list[Any]:
        return self._call.run_into(
            self._prepare(memories[: self._nin]) + memories[self._nin :], outputs
        )


class FusedGufunc(_Fused, Gufunc):
    def _resolve(self, types: Any, options: Options, sizes: Any) -> Row:
        return self._function.resolve(types, options.fixed, options.casting, sizes)

    def _bind(self, binding: Binding) -> Kernel:
        assert isinstance(binding.row, TracedRow)
        return kernel_for(binding.row, binding)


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
