"""What each function should give, from NumPy, SciPy, mpmath or exact arithmetic.

Each module here covers one family, by calling `table.reference`.
"""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
