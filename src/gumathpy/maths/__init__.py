"""The functions, one module to a family. They know the expression graph, and no device.

Importing this package imports every module in it, which enters their functions in the table. A
module that adds rows to another's function imports that module first.
"""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
