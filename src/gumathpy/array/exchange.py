"""An array's memory, lent to other libraries by DLPack."""

from __future__ import annotations

from typing import Any

from ..backends import current_gpu, get_device
from ..cpu.device import CPU
from ..dtypes import as_dtype
from ..interop import dlpack
from ..interop.operands import Wrapper
from ..plan.device import Memory
from .conversion import cast, moved

_HOST = (dlpack.CPU, 0)
_NO_ORDER = -1


class Exchange(Wrapper):
    """There is no `__cuda_array_interface__`: through it CuPy's operators would absorb us."""

    __slots__ = ()

    def __dlpack_device__(self) -> tuple[int, int]:
        kind, _, index = self._form.device.partition(":")
        return _HOST if kind == "cpu" else (dlpack.CUDA, int(index))

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """A capsule for any of the 16 dtypes. `stream` is made to wait for the current one."""
        array = self
        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            if tuple(dl_device) != _HOST or copy is False:
                raise BufferError(
                    f"the array is on {self._form.device}, not on DLPack's device {dl_device}: "
                    "move it with to_device()"
                )
            array, stream = moved(self, CPU), None
        elif copy:
            array = cast(self, self._form.dtype)
        memory, form = array._memory, array._form
        readonly = form.readonly or (form.device == "cpu" and not memory.flags.writeable)
        if readonly and (max_version is None or max_version < dlpack.VERSION):
            raise BufferError(
                "the array is read-only, which this consumer's version of DLPack cannot be told: "
                "pass its copy()"
            )
        if form.dtype.is_extension:  # these travel as integers, and are renamed below
            memory = get_device(form.device).view(
                memory, form.dtype.unsigned, form.shape, form.strides
            )
        if form.device == "cpu":
            capsule = memory.__dlpack__(stream=stream, max_version=max_version)
        else:
            with current_gpu(form.device):
                capsule = _lent(memory, stream).__dlpack__(
                    stream=_NO_ORDER, max_version=max_version
                )
        flags = dlpack.READ_ONLY * readonly | dlpack.IS_COPIED * (array is not self)
        dlpack.amend(capsule, form.dtype, form.strides, flags)
        return capsule


def _lent(memory: Memory, handle: int | None) -> Memory:
    """`memory`, made ready for the consumer's stream."""
    from ..cuda import exchange as cuda

    if handle is not None and (not isinstance(handle, int) or handle < _NO_ORDER):
        raise ValueError(f"stream must be None, -1 or the handle of a CUDA stream; got {handle!r}")
    if memory.size == 0:
        return memory
    if handle != _NO_ORDER:
        cuda.order(cuda.current_stream(), cuda.stream_at(handle or cuda.LEGACY))
    index, geometry = memory.data.device_id, (as_dtype(memory.dtype), memory.shape, memory.strides)
    return cuda.array_at(index, memory.data.ptr, *geometry, cuda.Loan(memory, index))
