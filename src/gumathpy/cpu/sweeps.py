"""A sweep over the columns of each matrix in a stack, in vectors along the rows."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from ..dtypes import FLOAT64, DType
from ..plan.device import Kernel
from ..plan.form import Form
from ..plan.sweeps import CHAINS, Stack, Sweep
from . import access, compiler, launcher
from .ir import Builder, Counter, Variable, Word
from .lower import Lanes
from .matrices import copy_matrix, run_at, zeroed
from .target import Target, host
from .walk import walk, walk_table


def sweep(work: Sweep, forms: Sequence[Form]) -> Kernel:
    """See `Device.sweep`."""
    stack, (m, n) = Stack.of_sweep(forms), forms[0].shape[-2:]
    source = partial(sweep_source, work, host())
    count = math.prod(forms[0].shape[:-2])
    launch = launcher.bind(
        compiler.function(work, None, source),
        forms,
        [m, n, stack.rows[0], stack.columns[0], stack.rows[1], *walk_table(stack.loops)],
        units=count,
        nanoseconds=count * m * min(m, n) * (2 + n / 16),
    )
    return Kernel(launch, "a sweep over columns", source)


def sweep_source(work: Sweep, target: Target) -> str:
    """The kernel's LLVM IR."""
    builder = Builder(*launcher.PARAMETERS)
    operands, words, start, stop, _ = builder.arguments
    dtype = work.update.outputs[0]
    lanes = Lanes(builder, target, target.register_bytes // dtype.part.itemsize, in_order=False)
    m, n, row_stride, column_stride, result_stride = (words[i] for i in range(5))
    size, steps = builder.word(dtype.itemsize), m.at_most(n)
    pitch, number = (n + lanes.width) * size, Counter(builder, start)
    with (
        zeroed(builder, (m + 2) * pitch) as memory,
        walk(builder, words + 40, [operands[i] for i in range(3)], start, stop) as places,
    ):
        (source, result, notes), order = places, operands[3] + number.get() * m * 8
        own = memory, pitch, size
        copy_matrix(builder, dtype, (m, n), (source, row_stride, column_stride), own)
        with builder.counting(m) as i:
            (order + i * 8).store("i64", i)
        with builder.counting(steps) as j:
            _Step(work, lanes, memory, pitch, (m, n), j).emit(notes + j * size, order)
        copy_matrix(builder, dtype, (m, n), own, (result, result_stride, size))
        number.advance(1)
    return builder.finish()


class _Step:
    """The work on column `j`. Two rows after the matrix hold the totals and the leads."""

    def __init__(
        self, work: Sweep, lanes: Lanes, memory: Word, pitch: Word, shape: Sequence[Word], j: Word
    ) -> None:
        self.work, self.lanes, self.one, self.builder = (
            work,
            lanes,
            lanes.of_width(1),
            lanes.builder,
        )
        self.memory, self.pitch, (self.m, self.n), self.j = memory, pitch, shape, j
        self.dtype = work.update.outputs[0]

    def emit(self, note: Word, order: Word) -> None:
        work, builder, one, at, j = self.work, self.builder, self.one, self.at, self.j
        largest, row = self.search()
        moved = builder.let(f"icmp ne i64 {row if work.exchanges else j}, {j}")
        if work.exchanges:
            with builder.when(moved):
                self.exchange(row, order)
        total = ["zeroinitializer"]
        if square := work.square:
            total = self.sum(
                one, FLOAT64, lambda t, i: one.run(square, [*t, *self.element(i, j), *largest])
            )
        divisor = builder.buffer(self.dtype.itemsize)
        given = at(j, j), largest, total, [one.splat("i1", moved)]
        run_at(one, work.diagonal, given, [at(j, j), divisor, note])
        with builder.counting(self.m, j + 1) as i:
            run_at(one, work.divide, [at(i, j), divisor, largest], [at(i, j)])
        self.find_leads(note)
        with builder.counting(self.m, j + 1) as i:
            factor = access.load_repeated(self.lanes, self.dtype, at(i, j))
            with self.vectors(j + 1) as c:
                run_at(self.lanes, work.update, [at(i, c), factor, at(self.m + 1, c)], [at(i, c)])

    def search(self) -> tuple[list[str], Word]:
        """The largest size, and its row."""
        if not self.work.size:
            return ["zeroinitializer"], self.j
        builder, one = self.builder, self.one
        largest, row = Variable(builder, "double", -1.0), Counter(builder, self.j)
        with builder.counting(self.m, self.j) as i:
            (vector,) = one.run(self.work.size, self.element(i, self.j))
            size = one.lane("double", vector, 0)
            with builder.when(builder.let(f"fcmp ogt double {size}, {largest.read()}")):
                largest.set(size)
                row.set(i)
        return [one.splat("double", largest.read())], row.get()

    def exchange(self, row: Word, order: Word) -> None:
        def swap(kind: str, first: Word, second: Word) -> None:
            for address, value in [(first, second.load(kind)), (second, first.load(kind))]:
                address.store(kind, value)

        swap("i64", order + self.j * 8, order + row * 8)
        with self.vectors(0) as c:
            kind = f"<{self.lanes.width * len(self.dtype.parts)} x double>"
            swap(kind, self.at(self.j, c), self.at(row, c))

    def find_leads(self, note: Word) -> None:
        work, lanes, dtype, at, j = self.work, self.lanes, self.dtype, self.at, self.j
        if dot := work.dot:
            with self.vectors(j + 1) as c:

                def term(total: list[str], i: Word) -> list[str]:
                    factor = access.load_repeated(lanes, dtype, at(i, j))
                    return lanes.run(dot, [*total, *factor, *access.load(lanes, dtype, at(i, c))])

                access.store(lanes, dtype, self.sum(lanes, dtype, term), at(self.m, c))
        with self.builder.counting(self.n, j + 1) as c:
            given = at(c, j) if work.mirrored else at(j, c), at(self.m, c), note
            run_at(self.one, work.lead, given, [at(j, c), at(self.m + 1, c)])

    def sum(
        self, lanes: Lanes, dtype: DType, term: Callable[[list[str], Word], list[str]]
    ) -> list[str]:
        """Over the rows below the diagonal."""
        builder, kind, first = self.builder, lanes.type(dtype.part), self.j + 1
        totals = [Variable(builder, kind) for _ in dtype.parts]
        with builder.counting(self.m.at_most(first + CHAINS), first) as start:
            chains, i = [Variable(builder, kind) for _ in dtype.parts], Counter(builder, start)
            with builder.as_long_as(lambda: i.get() < self.m):
                for chain, value in zip(chains, term([x.read() for x in chains], i.get())):
                    chain.set(value)
                i.advance(CHAINS)
            for total, chain in zip(totals, chains):
                total.set(builder.let(f"fadd {kind} {total.read()}, {chain.read()}"))
        return [total.read() for total in totals]

    @contextmanager
    def vectors(self, first: Word | int) -> Iterator[Word]:
        """Repeat the block for the first column of each vector, from `first` to the row's end."""
        width = self.lanes.width
        with self.builder.counting((self.n - first + (width - 1)) // width) as vector:
            yield vector * width + first

    def at(self, i: Word, c: Word) -> Word:
        return self.memory + i * self.pitch + c * self.dtype.itemsize

    def element(self, i: Word, c: Word) -> list[str]:
        return access.load(self.one, self.dtype, self.at(i, c))
