"""The functions by name, and the ufuncs of other libraries that they stand in for."""

from __future__ import annotations

import importlib
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from .. import describing, maths  # noqa: F401 (`maths` fills the table)
from ..forks import cached_property
from ..interop import scipy
from ..typetable import TABLE, Function
from .ufunc import Ufunc


class _BuiltIn(Ufunc):
    __module__ = "gumathpy"  # where pickle finds each by its name

    def __init__(self, function: Function) -> None:
        super().__init__(function)
        del self.__doc__

    @cached_property
    def __doc__(self) -> str:  # type: ignore[override]
        return describing.page(self._function)


_by_name: dict[str, Ufunc] = {}
for _function in TABLE.values():
    _ufunc: Ufunc = _BuiltIn(_function)
    _by_name.update(dict.fromkeys((_function.name, *_function.aliases), _ufunc))

functions: Mapping[str, Ufunc] = MappingProxyType(_by_name)
"""Every function, under each of its names, with those that users have entered."""

built_in: dict[str, Ufunc] = dict(_by_name)
"""The functions that the library itself relies on, whatever users replace."""

twins: dict[Any, Ufunc] = {
    theirs: ours
    for name, ours in _by_name.items()
    if isinstance(theirs := vars(np).get(name), np.ufunc)
}
"""Our function for each of NumPy's ufuncs. They match by identity, never by name."""
twins[importlib.import_module("numpy._core.umath").clip] = _by_name["clip"]  # `ndarray.clip`'s
for _theirs, _ufunc in twins.items():
    _ufunc._in_numpy = _theirs

_scipy_twins: dict[Any, Ufunc] = {}


def twin_of(ufunc: Any) -> Ufunc | None:
    """Our function for one of NumPy's ufuncs, or for one of SciPy's on real numbers."""
    if ours := twins.get(ufunc) or _scipy_twins.get(ufunc):
        return ours
    function = scipy.stand_in(ufunc)
    return _scipy_twins.setdefault(ufunc, Ufunc(function)) if function else None


def lookup(name: str) -> Ufunc:
    """The function called `name`."""
    if not isinstance(name, str):
        raise TypeError(f"a function's name is a string; got {type(name).__name__}")
    if name not in _by_name:
        import difflib

        close = difflib.get_close_matches(name.lower(), _by_name, n=3)
        hint = f"did you mean {' or '.join(map(repr, close))}?" if close else ""
        raise ValueError(f"no function is named {name!r}; {hint or 'see gumathpy.functions'}")
    return _by_name[name]


def publish(name: str, ufunc: Ufunc, *, replace: bool = False) -> None:
    """Enter a function under `name`. Only with `replace` may it take a name that is in use.

    Replacing changes what `functions` and `apply` give. Operators, NumPy's own ufuncs and the
    attributes of `gumathpy` keep the built-in.
    """
    if not isinstance(name, str) or not name.isidentifier():
        raise ValueError(f"a function's name must be an identifier; got {name!r}")
    if name in _by_name and not replace:
        raise ValueError(f"a function named {name!r} exists; pass replace=True to replace it")
    _by_name[name] = ufunc


def adopt(ufunc: Ufunc) -> Ufunc:
    """Enter a built-in function that is not in the type table."""
    name, ufunc.__module__ = ufunc.__name__, "gumathpy"
    built_in[name] = _by_name[name] = ufunc
    if isinstance(theirs := vars(np).get(name), np.ufunc):
        twins[theirs], ufunc._in_numpy = ufunc, theirs
    return ufunc


def apply(name: str, /, *operands: Any, **keywords: Any) -> Any:
    """Call the function `name`: `apply("log1p", x)` is `log1p(x)`."""
    return lookup(name)(*operands, **keywords)
