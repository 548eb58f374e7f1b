"""The library's own exception."""


class DeviceError(RuntimeError):
    """A device is missing, or it failed to compile or run a kernel."""

    __module__ = "gumathpy"
