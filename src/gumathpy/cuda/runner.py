"""Loads kernels on one GPU and launches them, on the current stream."""

from __future__ import annotations

import ctypes
import struct
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from ..errors import DeviceError
from ..expr.effects import fail
from ..forks import fork_lock
from ..plan.buffers import View
from ..plan.device import Operand
from . import compiler, driver
from .exchange import is_capturing
from .launch import Code, Hardware, Launch
from .lower import FAILURE

_MOST_PARAMETER_BYTES = 32764
_OLDER_PARAMETER_BYTES = 4096
"""The limit before CUDA 12.1, in the driver and in NVRTC."""
_STASH = struct.Struct("<Q4000s")
"""The parameter of `stash.cuh`."""
_MOST_REMEMBERED = 4096
_SETUP_GRID = (256, 1, 1, 256, 1, 1)


_RAW = frozenset((bytes, int))


def address(x: Operand) -> int:
    """See `Device.address`."""
    if isinstance(x, View):
        return x._buffer.memory.data.ptr + x._offset  # type: ignore[no-any-return]
    return x if type(x) is int else x.data.ptr


class _Parameter(threading.local):
    """Each thread's buffer for a kernel's parameter. The driver copies it during the launch."""

    def __init__(self) -> None:
        cuda = driver.cupy().cuda
        if not cuda.driver.ctxGetCurrent():
            cuda.runtime.free(0)  # makes the device's context current in a new thread
        buffer = ctypes.create_string_buffer(_MOST_PARAMETER_BYTES)
        self._pointers = (ctypes.c_void_p * 1)(ctypes.addressof(buffer))
        self.state = buffer, ctypes.addressof(self._pointers), cuda.driver.launchKernel
        self.stashed: Any = None
        """The GPU memory of the last large parameter, held until its kernel has been launched."""


class Runner:
    """Its methods, and the functions that they return, expect their GPU to be the current one."""

    def __init__(self, hardware: Hardware) -> None:
        self._hardware = hardware
        self._parameter = _Parameter()
        self._by_code: dict[tuple[Code, str], int] = {}
        self._modules: dict[bytes, Any] = {}
        self._failure_lock = threading.Lock()
        is_new = driver.version() >= 12010 and compiler.nvrtc_version() >= (12, 1)
        self._most_bytes = _MOST_PARAMETER_BYTES if is_new else _OLDER_PARAMETER_BYTES

    @contextmanager
    def diverted(self, launch_kernel: Callable[..., None]) -> Iterator[None]:
        """Give this thread's launches to a function with the arguments of `cuLaunchKernel`."""
        parameter, state = self._parameter, self._parameter.state
        try:
            parameter.state = state[0], state[1], launch_kernel
            yield
        finally:
            parameter.state, parameter.stashed = state, None

    def bind(self, launch: Launch, immediate: Sequence[bool]) -> Callable[..., None]:
        """A function of the operands: `Operand`s, or `bytes` where they are `immediate`."""
        cuda = driver.cupy().cuda
        constant = struct.pack(f"{len(launch.words)}q", *launch.words)
        slots = "".join("16s" if by_value else "q8x" for by_value in immediate)
        layout = struct.Struct(f"<{slots}{len(constant)}s")
        pack: Callable[..., None] = layout.pack_into
        if layout.size > self._most_bytes - 16:
            launch = replace(launch, code=replace(launch.code, by_pointer=True))
            pack = partial(self._stash, layout, self._function(launch, "stash"))
        parameter, function = self._parameter, self._function(launch, "kernel")
        blocks, threads, shared = launch.blocks, launch.threads, launch.shared_memory
        stream, failure = cuda.get_current_stream, cuda.driver.CUDADriverError

        def run(*operands: Any) -> None:
            buffer, pointers, launch_kernel = parameter.state
            pack(buffer, 0, *[x if type(x) in _RAW else address(x) for x in operands], constant)
            try:
                launch_kernel(
                    function, blocks, 1, 1, threads, 1, 1, shared, stream().ptr, pointers, 0
                )
            except failure as error:
                raise DeviceError(f"a GPU kernel did not launch: {error}") from None

        return self._checking(run, launch) if launch.code.may_fail else run

    def _checking(self, run: Callable[..., None], launch: Launch) -> Callable[..., None]:
        """`run`, which then waits for the kernel, and raises what that has reported."""
        cuda = driver.cupy().cuda
        binary = compiler.cubin(launch.code.source(), self._hardware.architecture)
        word, runtime = self._modules[binary].get_global_var(FAILURE), cuda.runtime

        def checked(*operands: Any) -> None:
            number, stream = ctypes.c_uint64(), cuda.get_current_stream()
            if is_capturing(stream):
                raise DeviceError("a function that may raise cannot be captured in a CUDA graph")
            with self._failure_lock:
                run(*operands)
                target = ctypes.addressof(number)
                runtime.memcpyAsync(target, word, 8, runtime.memcpyDefault, stream.ptr)
                runtime.memsetAsync(word, 0, 8, stream.ptr)
                stream.synchronize()
            if number.value:
                fail(number.value)

        return checked

    def bind_resizable(
        self, launch: Launch, immediate: Sequence[bool], sizing: Callable[..., tuple[int, Any]]
    ) -> Callable[[tuple[int, ...]], Callable[..., None]]:
        """From a geometry, of which `sizing` makes the grid and the words, to what `bind` gives."""
        cuda, parameter, threads = driver.cupy().cuda, self._parameter, launch.threads
        slots = "".join("16s" if by_value else "q8x" for by_value in immediate)
        pack = struct.Struct(f"<{slots}{len(launch.words)}q").pack_into
        function, stream = self._function(launch, "kernel"), cuda.get_current_stream

        def run(geometry: tuple[int, ...], *operands: Any) -> None:
            (buffer, pointers, launch_kernel), (blocks, words) = parameter.state, sizing(geometry)
            pack(buffer, 0, *[x if type(x) in _RAW else address(x) for x in operands], *words)
            try:
                launch_kernel(function, blocks, 1, 1, threads, 1, 1, 0, stream().ptr, pointers, 0)
            except cuda.driver.CUDADriverError as error:
                raise DeviceError(f"a GPU kernel did not launch: {error}") from None

        return partial(partial, run)

    def _stash(self, layout: struct.Struct, stash: int, buffer: Any, _: int, *fields: Any) -> None:
        """As `layout.pack_into`, but the fields go to the GPU's memory, and `buffer` points there.

        Kernels copy them, piece by piece, so that a CUDA graph holds them too.
        """
        cuda, packed, step = driver.cupy().cuda, layout.pack(*fields), _STASH.size - 8
        stream, (pointers, launch_kernel) = cuda.get_current_stream().ptr, self._parameter.state[1:]
        memory = self._parameter.stashed = cuda.alloc(len(packed) + step)
        for start in range(0, len(packed), step):
            _STASH.pack_into(buffer, 0, memory.ptr + start, packed[start : start + step])
            launch_kernel(stash, 1, 1, 1, step // 8, 1, 1, 0, stream, pointers, 0)
        struct.pack_into("<Q", buffer, 0, memory.ptr)

    def _function(self, launch: Launch, name: str) -> int:
        function = self._by_code.get((launch.code, name))
        if function is None:
            binary = compiler.cubin(launch.code.source(), self._hardware.architecture)
            with fork_lock:
                if binary not in self._modules:
                    self._modules[binary] = self._load(binary, launch)
                if len(self._by_code) >= _MOST_REMEMBERED:
                    self._by_code.clear()
                function = int(self._modules[binary].get_function(name).ptr)
                self._by_code[launch.code, name] = function
        return function

    def _load(self, binary: bytes, launch: Launch) -> Any:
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
        return module
