"""Loads kernels on one GPU and launches them, on the current stream."""

from __future__ import annotations

import ctypes
import struct
import threading
from collections.abc import Callable, Sequence
from typing import Any

from ..errors import DeviceError
from ..forks import fork_lock
from . import compiler, driver
from .launch import Code, Hardware, Launch

_MOST_PARAMETER_BYTES = 32764
_MOST_REMEMBERED = 4096
_SETUP_GRID = (256, 1, 1, 256, 1, 1)


class _Parameter(threading.local):
    """Each thread's buffer for a kernel's parameter. The driver copies it during the launch."""

    def __init__(self) -> None:
        cuda = driver.cupy().cuda
        if not cuda.driver.ctxGetCurrent():
            cuda.runtime.free(0)  # makes the device's context current in a new thread
        buffer = ctypes.create_string_buffer(_MOST_PARAMETER_BYTES)
        self._pointers = (ctypes.c_void_p * 1)(ctypes.addressof(buffer))
        self.state = buffer, ctypes.addressof(self._pointers)


class Runner:
    """Its methods, and the functions that they return, expect their GPU to be the current one."""

    def __init__(self, hardware: Hardware) -> None:
        self._hardware = hardware
        self._parameter = _Parameter()
        self._by_code: dict[Code, int] = {}
        self._modules: dict[bytes, tuple[Any, Any]] = {}

    def bind(self, launch: Launch, immediate: Sequence[bool]) -> Callable[..., None]:
        """A function of the operands: CuPy arrays, or `bytes` where they are `immediate`."""
        cuda = driver.cupy().cuda
        constant = struct.pack(f"{len(launch.words)}q", *launch.words)
        slots = "".join("16s" if by_value else "Q8x" for by_value in immediate)
        layout = struct.Struct(f"<{slots}{len(constant)}s")
        if layout.size > _MOST_PARAMETER_BYTES - 16:
            raise ValueError("the call has too many operands and dimensions for one GPU kernel")
        pack, parameter, function = layout.pack_into, self._parameter, self._function(launch)
        blocks, threads, shared = launch.blocks, launch.threads, launch.shared_memory
        launch_kernel, stream = cuda.driver.launchKernel, cuda.get_current_stream
        failure = cuda.driver.CUDADriverError

        def run(*operands: Any) -> None:
            buffer, pointers = parameter.state
            pack(buffer, 0, *[x if type(x) is bytes else x.data.ptr for x in operands], constant)
            try:
                launch_kernel(
                    function, blocks, 1, 1, threads, 1, 1, shared, stream().ptr, pointers, 0
                )
            except failure as error:
                raise DeviceError(f"a GPU kernel did not launch: {error}") from None

        return run

    def _function(self, launch: Launch) -> int:
        with fork_lock:
            function = self._by_code.get(launch.code)
            if function is None:
                binary = compiler.cubin(launch.code.source(), self._hardware.architecture)
                if binary not in self._modules:
                    self._modules[binary] = self._load(binary, launch)
                if len(self._by_code) >= _MOST_REMEMBERED:
                    self._by_code.clear()
                function = self._by_code[launch.code] = self._modules[binary][1].ptr
            return function

    def _load(self, binary: bytes, launch: Launch) -> tuple[Any, Any]:
        cuda = driver.cupy().cuda
        module = cuda.Module()
        try:
            module.load(binary)
            function = module.get_function("kernel")
            if launch.shared_memory:
                attribute = cuda.driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
                cuda.driver.funcSetAttribute(function.ptr, attribute, launch.shared_memory)
            if launch.code.setup:
                # On a stream of its own, and finished here, so that every stream may rely on it.
                stream = cuda.Stream(non_blocking=True)
                setup = module.get_function("setup")
                cuda.driver.launchKernel(setup.ptr, *_SETUP_GRID, 0, stream.ptr, 0, 0)
                stream.synchronize()
        except cuda.driver.CUDADriverError as error:
            raise DeviceError(f"a GPU kernel did not load: {error}") from None
        return module, function
