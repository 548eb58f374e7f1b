"""NumPy's namespace on gumathpy's arrays: `import gumathpy.numpy as np`.

New arrays go to the default device, which is the GPU if there is one. Arrays of text, dates or
objects stay NumPy's own.
"""

import sys as _sys
from importlib import import_module as _import_module
from typing import Any as _Any

from . import emath, fft, lib, linalg
from .namespace import Namespace as _Namespace
from .namespace import attribute as _attribute
from .namespace import top_level as _top_level

_sys.modules[__name__].__class__ = _Namespace
_names = _top_level()
globals().update(_names)
__all__ = [*(name for name in _names if name[0] != "_"), "emath", "fft", "lib", "linalg"]
__all__ += ["random", "testing"]


def __getattr__(name: str) -> _Any:
    if name in ("random", "testing"):
        return _import_module(f"{__name__}.{name}")
    return _attribute(name)


def __dir__() -> list[str]:
    return __all__
