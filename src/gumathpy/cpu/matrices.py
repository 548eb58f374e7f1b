"""A kernel's own copy of a matrix, with rows that whole vectors may run past."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..dtypes import DType
from ..expr import Program
from . import access
from .ir import NO_MEMORY, Builder, Counter, Word
from .lower import Lanes


@contextmanager
def zeroed(builder: Builder, size: Word) -> Iterator[Word]:
    """The address of `size` bytes of zeros, which last as long as the block."""
    block = builder.call_python("PyMem_RawMalloc", size + 128)
    builder.leave_if(block.equals(0), NO_MEMORY)
    start = (block + 63) & -64
    with builder.counting((size + 63) >> 6) as line:
        (start + line * 64).store("<8 x i64>", "zeroinitializer")
    yield start
    builder.call_python("PyMem_RawFree", block)


def copy_matrix(
    builder: Builder,
    dtype: DType,
    shape: tuple[Word, Word],
    source: Sequence[Word],
    target: Sequence[Word],
) -> None:
    """Each of `source` and `target` is an address, the stride of rows, and that of columns."""
    size, kind = dtype.itemsize, "<8 x i64>"
    with builder.counting(shape[0]) as i:
        old, new = (address + i * stride for address, stride, _ in (source, target))
        done = Counter(builder, 0)
        with builder.when(source[2].equals(size)), builder.when(target[2].equals(size)):
            with builder.counting(lines := shape[1] * size >> 6) as line:
                (new + line * 64).store(kind, (old + line * 64).load(kind))
            done.set(lines * (64 // size))
        with builder.counting(shape[1], done.get()) as c:
            access.copy_bytes(size, old + c * source[2], new + c * target[2])


def run_at(
    lanes: Lanes, program: Program, inputs: Sequence[Word | list[str]], outputs: Sequence[Word]
) -> None:
    """Run `program` from and to memory. An input is an address, or parts already loaded."""
    parts = [
        part
        for x, dtype in zip(inputs, program.inputs, strict=True)
        for part in (x if isinstance(x, list) else access.load(lanes, dtype, x))
    ]
    results = iter(lanes.run(program, parts))
    for address, dtype in zip(outputs, program.outputs, strict=True):
        access.store(lanes, dtype, [next(results) for _ in dtype.parts], address)
