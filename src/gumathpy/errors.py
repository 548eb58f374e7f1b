"""The library's own exceptions."""


class DeviceError(RuntimeError):
    """A device is missing, or it failed to compile or run a kernel."""

    __module__ = "gumathpy"


class NotReproducibleError(RuntimeError):
    """Under `reproducible()`, a function would have left its arithmetic to another library."""

    __module__ = "gumathpy"
