"""The functions, one module to a family. They know the expression graph, and no device.

Importing this package imports every module in it, which enters their functions in the table. A
module that adds signatures to another's function imports that module first. Those in `special/`
have a table of their own, and wait until they are asked for.
"""

import importlib
import pkgutil

from ..forks import fork_lock
from ..typetable import Function

for _module in pkgutil.iter_modules(__path__):
    if not _module.ispkg:
        importlib.import_module(f"{__name__}.{_module.name}")


def special_functions() -> dict[str, Function]:
    """The functions of `gumathpy.special` by name. The first call imports them."""
    with fork_lock:
        from .special.declare import SPECIAL

    return SPECIAL
