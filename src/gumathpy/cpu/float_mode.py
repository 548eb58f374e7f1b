"""Compiled code that sets the floating-point mode for a kernel, on whichever thread runs it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from .ir import Builder, Word
from .target import Target

_MXCSR_DEFAULT, _MXCSR_CONTROLS = 0x1F80, 0xFFC0


@contextmanager
def default_mode(builder: Builder, target: Target) -> Iterator[None]:
    """Run the block rounding to nearest, with subnormals and no traps; then put the mode back.

    The control register is written only if it differs, so the usual cost is one read. The block
    must only call its kernels: LLVM would move arithmetic of its own across the change.
    """
    if target.is_x86:
        slot = builder.allocate("i32")
        builder.call("llvm.x86.sse.stmxcsr", "void", ("ptr", slot))
        saved = Word(
            builder, builder.let(f"zext i32 {builder.let(f'load i32, ptr {slot}')} to i64")
        )
        default, controls = _MXCSR_DEFAULT, saved & _MXCSR_CONTROLS
    else:
        saved = Word(builder, builder.call("llvm.aarch64.get.fpcr", "i64"))
        default, controls = 0, saved

    def write(mode: Word | int) -> None:
        with builder.when(builder.let(f"icmp ne i64 {controls}, {default}"), seldom=True):
            if target.is_x86:
                builder.do(f"store i32 {builder.let(f'trunc i64 {mode} to i32')}, ptr {slot}")
                builder.call("llvm.x86.sse.ldmxcsr", "void", ("ptr", slot))
            else:
                builder.call("llvm.aarch64.set.fpcr", "void", ("i64", str(mode)))

    write(default)
    yield
    write(saved)
