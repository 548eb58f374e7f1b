"""The processor's floating-point mode, which each thread has, and which other libraries change.

`torch.set_flush_denormal` and JAX's callbacks flush subnormals to zero; C code may round another
way, or trap. Python's own arithmetic follows the mode too. Kernels see to it in `cpu/float_mode`.
"""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_Environment = ctypes.c_uint64 * 8  # room for any system's `fenv_t`


@contextmanager
def default_mode() -> Iterator[None]:
    """Run the block in IEEE 754's default mode, and then put the caller's back."""
    if os.name != "posix":
        yield
        return
    c, saved = ctypes.pythonapi, _Environment()
    c.fegetenv(saved)
    try:
        c.fesetenv(c._FE_DFL_ENV if sys.platform == "darwin" else ctypes.c_void_p(-1))
        yield
    finally:
        c.fesetenv(saved)
