"""Sets this thread's floating-point mode as another library would, through the C library."""

import contextlib
import ctypes
import platform

import pytest

if platform.machine() == "x86_64":
    _WORD, _CONTROLS = 7, 0xFFC0  # MXCSR, in `fenv_t`
    _BITS = {"flush": 0x8040, "upward": 0x4000, "downward": 0x2000, "toward zero": 0x6000}
else:
    _WORD, _CONTROLS = 0, 0xFFFFFFFF  # FPCR
    _BITS = {"flush": 0x1080000, "upward": 0x400000, "downward": 0x800000, "toward zero": 0xC00000}

MODES = list(_BITS)
needs_linux = pytest.mark.skipif(platform.system() != "Linux", reason="needs Linux")


def _environment():
    words = (ctypes.c_uint32 * 16)()
    ctypes.pythonapi.fegetenv(words)
    return words


def controls():
    return _environment()[_WORD] & _CONTROLS


def enter(name):
    words = _environment()
    words[_WORD] |= _BITS[name]
    ctypes.pythonapi.fesetenv(words)


@contextlib.contextmanager
def mode(name):
    """The block runs in this mode, and must leave it as it found it."""
    saved = _environment()
    enter(name)
    try:
        chosen = controls()
        yield
        assert controls() == chosen
    finally:
        ctypes.pythonapi.fesetenv(saved)
