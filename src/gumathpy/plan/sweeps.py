"""The sequential parts of factoring matrices: a sweep over columns, and a triangular system."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..expr import Program
from .form import Form
from .layout import Axis, axes_of, merged
from .shapes import Shape, Strides

CHAINS = 32
"""A sum down a column is this many interleaved chains from +0, which are then added in order."""
LARGEST_TRIANGLE = 128


@dataclass(frozen=True, eq=False)
class Sweep:
    """What is done to a matrix a for each j on its diagonal, where i > j and c > j.

    1. `largest` is the greatest `size(a[j:, j])`. If it `exchanges`, the first row that has it
       changes places with row j.
    2. `total` is the sum of the chains `total = square(total, a[i, j], largest)`.
    3. a[j, j], `divisor`, `notes[j]` = `diagonal(a[j, j], largest, total, whether rows moved)`.
    4. a[i, j] = `divide(a[i, j], divisor, largest)`.
    5. `totals[c]` is the sum of the chains `total = dot(total, a[i, j], a[i, c])`.
    6. a[j, c], `leads[c]` = `lead(a[j, c], totals[c], notes[j])`. If `mirrored`, it reads a[c, j].
    7. a[i, c] = `update(a[i, c], a[i, j], leads[c])`.

    What has no program is 0. The operands are a stack of aligned matrices; the results and the
    notes, whose last axes are contiguous; and a dense array of which row of the matrix each row of
    the result came from. Unless it is `mirrored`, the results may overwrite the matrices.
    """

    size: Program | None
    square: Program | None
    diagonal: Program
    divide: Program
    dot: Program | None
    lead: Program
    update: Program
    exchanges: bool = False
    mirrored: bool = False


@dataclass(frozen=True, eq=False)
class Substitution:
    """x[i] = `finish(y, t[i, i])`, where y starts as b[i] and is `update(y, t[i, j], x[j])` for
    each j < i in turn. If `upper`, both i and j count down from the last.

    The operands are the stacks t, b and x, aligned. t has at most `LARGEST_TRIANGLE` rows.
    """

    update: Program
    finish: Program
    upper: bool


class Stack(NamedTuple):
    """Where the elements of some stacks of matrices are, each a number of bytes an operand."""

    offsets: tuple[int, ...]
    rows: tuple[int, ...]
    columns: tuple[int, ...]
    loops: tuple[Axis, ...]

    @classmethod
    def of(cls, forms: Sequence[Form]) -> Stack:
        """They broadcast to the last one's stack."""
        shape = forms[-1].shape
        return cls._of(shape, [form.strides_for(len(shape)) for form in forms])

    @classmethod
    def of_sweep(cls, forms: Sequence[Form]) -> Stack:
        """The matrices, the results, and the notes as columns."""
        a, results, notes, _ = forms
        return cls._of(a.shape, [a.strides, results.strides, (*notes.strides, 0)])

    @classmethod
    def _of(cls, shape: Shape, strides: Sequence[Strides]) -> Stack:
        rows, columns = (tuple(each[axis] for each in strides) for axis in (-2, -1))
        loops = merged(axes_of(shape[:-2], strides), len(strides))
        return cls((0,) * len(strides), rows, columns, loops)

    @classmethod
    def of_system(cls, work: Substitution, forms: Sequence[Form]) -> Stack:
        """An upper triangle, seen from its far corner, is a lower one."""
        stack, last = cls.of(forms), forms[0].shape[-1] - 1
        if not work.upper:
            return stack
        (t, b, x), (across, *others) = stack.rows, stack.columns
        offsets = last * (t + across), last * b, last * x
        return cls(offsets, (-t, -b, -x), (-across, *others), stack.loops)
