"""`@ufunc` and `@gufunc`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any, overload

from ..ufuncs.registry import publish
from ..ufuncs.ufunc import Ufunc
from .parameters import Bound, Cores
from .ufuncs import Fused, ufunc_of

Body = Callable[..., Any]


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

    The body may use operators, NumPy's elementwise routines, `math`, and Python's branches and
    loops. Each step has the dtype and the bits that it would have unfused.

    Args:
        name: Also enter it in `gumathpy.functions`, under this name.
        identity: What reductions start from.
        associative: Whether reductions may join neighbours in a tree, in parallel.
    """
    if body is None:
        return partial(ufunc, name=name, identity=identity, associative=associative)
    if identity is not None and not isinstance(identity, int | float):
        raise TypeError(f"identity= must be a real Python number; got {identity!r}")
    made = ufunc_of(Bound.of(body, name, None), identity=identity, associative=bool(associative))
    return _finish(made, name, partial(ufunc, body, identity=identity, associative=associative))


def gufunc(signature: str, /, *, name: str | None = None) -> Callable[[Body], Ufunc]:
    """As `ufunc`, for a body that sees one core slice of each operand at a time.

    It may reduce, index and loop over them. It returns its outputs, or else takes them as its last
    parameters and writes to them.

    Args:
        signature: Any of NumPy's, such as "(n),(n)->()" or "(m?,n),(n)->(m?)".
        name: Also enter it in `gumathpy.functions`, under this name.
    """
    return partial(_gufunc, Cores.parse(signature), name)


def _gufunc(cores: Cores, name: str | None, body: Body) -> Ufunc:
    made = ufunc_of(Bound.of(body, name, cores))
    made.signature = cores.text
    return _finish(made, name, partial(_remake_gufunc, cores.text, body))


def _remake_gufunc(signature: str, body: Body) -> Ufunc:
    return gufunc(signature)(body)


def _finish(made: Fused, name: str | None, remake: Callable[[], Ufunc]) -> Ufunc:
    update_wrapper(
        made, made._function.body.function, ("__module__", "__qualname__", "__doc__"), ()
    )
    made._remake = remake
    if name is not None:
        publish(name, made)
    return made
