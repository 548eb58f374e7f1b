"""What stands under each of NumPy's names."""

from __future__ import annotations

import sys
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from ..array.registry import ROUTINES
from ..array.standard import VERSIONS
from ..dtypes import as_dtype
from ..import_hooks import when_imported
from ..ufuncs.registry import twin_of, twins
from . import inspection
from .callbacks import vectorize
from .calling import Default, UfuncOnDevice, function, usual_default
from .grids import Grid, Joiner

_NAME = "gumathpy.numpy"

AS_THEY_ARE = {
    *(np.shape, np.ndim, np.size, np.iscomplexobj, np.isrealobj, np.common_type),
    *(np.may_share_memory, np.shares_memory, np.min_scalar_type),
    *(np.copyto, np.put, np.putmask, np.place, np.put_along_axis, np.fill_diagonal),
    *(np.save, np.savez, np.savez_compressed, np.savetxt),
    *(np.array2string, np.array_repr, np.array_str),
}
"""These make no array, so have nothing to place. NumPy itself sends an `Array` to the routine."""

MISSING = {
    **dict.fromkeys(["matrix", "asmatrix", "bmat"], "use 2-D arrays, `@` and np.block"),
    **dict.fromkeys(["recarray", "record", "rec"], "an Array has no fields; use NumPy's"),
    **dict.fromkeys(["flatiter", "nested_iters"], "use `.flat`, np.ndindex or np.ndenumerate"),
    **dict.fromkeys(["get_include", "test", "f2py", "core", "ctypeslib"], "it is NumPy's own tool"),
}
"""The names that are left out, each with advice."""

_NUMPYS_MODULES = ("char", "dtypes", "exceptions", "ma", "polynomial", "strings", "typing")


def mirror(theirs: ModuleType, name: str, default: Default = usual_default) -> dict[str, Any]:
    """Our version of each public name in one of NumPy's modules, its submodules aside."""
    members = {key: vars(theirs).get(key, theirs) for key in sorted(theirs.__all__)}
    return {
        key: _version_of(member, name, default)
        for key, member in members.items()
        if key not in MISSING and not isinstance(member, ModuleType)
    }


def _version_of(member: Any, module: str, default: Default) -> Any:
    if isinstance(member, np.ufunc):
        return _ufunc(member, default) if member in twins else member
    has_routine = callable(member) and member in ROUTINES and member not in AS_THEY_ARE
    return function(member, module, default) if has_routine else member


_ufunc = cache(UfuncOnDevice)


def top_level(default: Default = usual_default) -> dict[str, Any]:
    """The contents of `gumathpy.numpy`."""
    names = mirror(np, _NAME, default)
    names |= {name: getattr(inspection, name) for name in inspection.__all__}
    return names | {
        "__array_api_version__": VERSIONS[-1],
        "__array_namespace_info__": lambda: inspection.Info(default),
        "mgrid": Grid(default, sparse=False),
        "ogrid": Grid(default, sparse=True),
        "r_": Joiner(default, 0, 1, -1),
        "c_": Joiner(default, -1, 2, 0),
        "vectorize": vectorize,
    }


class _SpecialFunctions:
    """Those of SciPy's ufuncs that have our kernels. It would run any other on the host."""

    def __getattr__(self, name: str) -> Any:
        theirs = getattr(import_module("scipy.special._ufuncs"), name)
        if not isinstance(theirs, np.ufunc) or twin_of(theirs) is None:
            raise AttributeError(f"gumathpy has no kernel for scipy.special.{name}")
        return theirs


def attribute(name: str) -> Any:
    """A name that loads something, or else the error for one that is not there."""
    if name in ("bfloat16", "complex32"):
        return as_dtype(name).numpy.type
    if name == "special":  # which SciPy asks an array's namespace for
        return _SpecialFunctions()
    if name in _NUMPYS_MODULES:
        return getattr(np, name)
    if name in MISSING:
        raise AttributeError(f"{_NAME} does not have NumPy's {name}: {MISSING[name]}")
    raise AttributeError(f"module {_NAME!r} has no attribute {name!r}")


class Namespace(ModuleType):
    """The class of `gumathpy.numpy`, by which Numba knows to compile it as NumPy."""

    def __reduce__(self) -> tuple[Any, ...]:
        return import_module, (self.__name__,)


when_imported("numba", lambda: import_module("gumathpy.interop.numba").compile_as_numpy(Namespace))


class _OnDevice(ModuleType):
    """A module of the namespace, with another default device. It equals the module itself."""

    def __init__(self, name: str, device: str, members: dict[str, Any]) -> None:
        super().__init__(name)
        vars(self).update(members, _device=device)

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.modules[self.__name__], name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ModuleType) and other.__name__ == self.__name__

    def __hash__(self) -> int:
        return hash(sys.modules[self.__name__])

    def __reduce__(self) -> tuple[Any, ...]:
        part = self.__name__.removeprefix(_NAME)[1:]
        return (
            (getattr, (_on_device(self._device), part)) if part else (_on_device, (self._device,))
        )


def namespace_for(device: str) -> ModuleType:
    """The namespace whose new arrays go to `device`, so that a library's stay with its input."""
    return sys.modules[_NAME] if device == usual_default() else _on_device(device)


@cache
def _on_device(device: str) -> ModuleType:
    def default() -> str:
        return device

    names = top_level(default)
    for part in ("emath", "fft", "linalg"):
        name = f"{_NAME}.{part}"
        names[part] = _OnDevice(name, device, mirror(getattr(np, part), name, default))
    return _OnDevice(_NAME, device, names)
