"""Small triangular systems, for a strip of right-hand sides at a time, one to a lane."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

from ..plan.device import Kernel
from ..plan.form import Form
from ..plan.layout import Axis, merged
from ..plan.sweeps import Stack, Substitution
from . import access, compiler, launcher
from .ir import Builder, Variable
from .lower import Lanes
from .matrices import copy_matrix, run_at, zeroed
from .target import Target, host
from .walk import walk, walk_table

_REGISTERS = 4
"""Of a wide strip: enough chains in flight to hide their latency."""


def substitution(work: Substitution, forms: Sequence[Form]) -> Kernel:
    """See `Device.substitution`."""
    stack, (n, count), target = Stack.of_system(work, forms), forms[2].shape[-2:], host()
    width = target.register_bytes // forms[2].dtype.part.itemsize
    width *= _REGISTERS // len(forms[2].dtype.parts) if count > width else 1
    strips = Axis(-(-count // width), tuple(width * step for step in (0, *stack.columns[1:], 1)))
    loops = merged([*(Axis(extent, (*strides, 0)) for extent, strides in stack.loops), strips], 4)
    source, units = (
        partial(substitution_source, work, width, target),
        math.prod(n for n, _ in loops),
    )
    launch = launcher.bind(
        compiler.function(work, width, source),
        forms,
        [n, count, *stack.offsets, *stack.rows, *stack.columns, *walk_table(loops)],
        units=units,
        nanoseconds=units * n * (n + 10),
    )
    return Kernel(launch, f"substitution in strips of {width}", source)


def substitution_source(work: Substitution, width: int, target: Target) -> str:
    """The kernel's LLVM IR."""
    builder = Builder(*launcher.PARAMETERS)
    operands, words, start, stop, _ = builder.arguments
    dtype, lanes = work.update.outputs[0], Lanes(builder, target, width, in_order=False)
    n, count, pitch = words[0], words[1], builder.word(width * dtype.itemsize)
    offsets, rows, columns = ([words[first + i] for i in range(3)] for first in (2, 5, 8))
    origins = [*(operands[i] + offsets[i] for i in range(3)), builder.word(0)]
    with (
        zeroed(builder, n * pitch) as memory,
        walk(builder, words + 8 * 11, origins, start, stop) as (t, b, x, position),
    ):
        shape = n, (count - position).at_most(width)
        own = memory, pitch, builder.word(dtype.itemsize)
        copy_matrix(builder, dtype, shape, (b, rows[1], columns[1]), own)
        with builder.counting(n) as i:
            row, here = t + i * rows[0], memory + i * pitch
            kind = lanes.type(dtype.part)
            y = [Variable(builder, kind, part) for part in access.load(lanes, dtype, here)]
            with builder.counting(i) as j:
                factor = access.load_repeated(lanes, dtype, row + j * columns[0])
                known = access.load(lanes, dtype, memory + j * pitch)
                parts = [*(part.read() for part in y), *factor, *known]
                for part, value in zip(y, lanes.run(work.update, parts)):
                    part.set(value)
            diagonal = access.load_repeated(lanes, dtype, row + i * columns[0])
            run_at(lanes, work.finish, [[part.read() for part in y], diagonal], [here])
        copy_matrix(builder, dtype, shape, own, (x, rows[2], columns[2]))
    return builder.finish()
