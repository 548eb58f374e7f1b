"""Devices by name, and the default one."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any

from .cpu.device import CPU
from .errors import DeviceError
from .plan.device import Device
from .plan.form import IMMEDIATE, Form

HOST: Device = CPU
"""Where NumPy's arrays are, and what GPUs copy to and from."""

_opened: dict[str, Device] = {"cpu": CPU}
opened = _opened.get
"""The device of that full name, if it is in use already."""
_default: str | None = None
_scoped_default: ContextVar[str | None] = ContextVar("default_device", default=None)


def devices() -> list[str]:
    """The names of the devices that can be used here, such as `["cpu", "cuda:0"]`."""
    from .cuda import compiler, driver

    usable = ["cpu"]
    with suppress(DeviceError):
        for index in range(driver.device_count()):
            with suppress(DeviceError):
                compiler.check_architecture(index)
                usable.append(f"cuda:{index}")
    return usable


def get_device(name: str) -> Device:
    """The device "cpu", "cuda:N", "cuda" (the current GPU) or "auto" (that, or else the CPU)."""
    if isinstance(name, str) and name in _opened:
        return _opened[name]
    if name == "auto":
        try:
            return get_device("cuda")
        except DeviceError:  # the current GPU may be too old, beside one that is not
            return get_device(devices()[-1])
    match = re.fullmatch(r"cuda(?::([0-9]+))?", name) if isinstance(name, str) else None
    if match is None:
        raise ValueError(f'device must be "cpu", "cuda", "cuda:N" or "auto"; got {name!r}')
    from .cuda import device

    gpu = device.open_gpu(None if match[1] is None else int(match[1]))
    return _opened.setdefault(gpu.name, gpu)


def set_default_device(name: str | None) -> None:
    """Put new arrays and generators on the device `name`, in every thread. None undoes it.

    It overrides the environment variable `GUMATHPY_DEVICE`. Existing arrays stay where they are,
    and so do the results of calls on them.
    """
    global _default
    _default = None if name is None else get_device(name).name


@contextmanager
def default_device(name: str) -> Iterator[str]:
    """Put new arrays and generators on the device `name`, within a `with` block of this thread."""
    token = _scoped_default.set(found := get_device(name).name)
    try:
        yield found
    finally:
        _scoped_default.reset(token)


def chosen_device() -> str | None:
    """The default that the program has set, if any."""
    return _scoped_default.get() or _default


def default_device_name(prefer_gpu: bool) -> str:
    """Where a new array goes. With no default set, `prefer_gpu` takes a GPU if there is one."""
    return _scoped_default.get() or _default or get_device(_unset_default(prefer_gpu)).name


@cache
def _unset_default(prefer_gpu: bool) -> str:
    name = os.environ.get("GUMATHPY_DEVICE") or ("auto" if prefer_gpu else "cpu")
    try:
        found = get_device(name).name
    except (ValueError, DeviceError) as error:
        raise type(error)(f"GUMATHPY_DEVICE is {name!r}: {error}") from None
    may_change = name in ("auto", "cuda") and len(devices()) > 2  # which GPU is the current one
    return "cuda" if may_change else found


def nearest_device(name: str, what: str) -> str:
    """Where to open a `what` that was pickled on `name`: there, another GPU, or else the CPU."""
    found = get_device(name if name == "cpu" or name in devices() else "auto").name
    if found != name:
        message = f"the {what} was pickled on {name}, which is not here: it is on {found}"
        warnings.warn(message, stacklevel=3)
    return found


def _forget_gpus() -> None:
    _unset_default.cache_clear()
    for name in _opened.keys() - {"cpu"}:
        del _opened[name]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_gpus)


def current_gpu(name: str) -> AbstractContextManager[Any]:
    """Makes a GPU the current one, for an exchange with another library; and gives CuPy."""
    gpu: Any = get_device(name)
    return gpu.as_current()  # type: ignore[no-any-return]


def device_for(name: str, inputs: Iterable[Form], outputs: Iterable[Form] = ()) -> Device:
    """Where a call of the function `name` runs: on its operands' one GPU, or else on the CPU."""
    targets = [form.device for form in outputs]
    gpus = sorted({*(form.device for form in inputs), *targets} - {"cpu", IMMEDIATE})
    if len(gpus) > 1:
        raise ValueError(
            f"{name}: operands are on {' and '.join(gpus)}; move them to one with to_device()"
        )
    if gpus and "cpu" in targets:
        raise ValueError(
            f"{name}: the call runs on {gpus[0]} but out= is on cpu; give an out= on {gpus[0]}, "
            "or fetch the result with to_numpy()"
        )
    return get_device(gpus[0] if gpus else "cpu")
