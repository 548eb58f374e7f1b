"""Writes one LLVM function as text: control flow, variables and 64-bit index arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import NamedTuple

ENTRY = "entry_point"
"""The function's name in the text. The compiler gives each kernel a name of its own."""
PYTHON_PREFIX = "gumathpy_"
"""Before the name of a function of Python's C API."""
NO_MEMORY, RAISED = 1, 2
"""What a kernel gives in place of 0, the second with a Python exception set."""
LINE = 64
"""The bytes of a cache line."""
_MOST_FRAME_BUFFER = 8192
"""Longer buffers come from the heap, as a thread's stack may be small."""


class Uniform(NamedTuple):
    """A vector of equal lanes, and how to have it outside the loops that it does not change in."""

    position: int
    """Where all that it depends on is known."""
    emit: Callable[[], str]
    cost: int = 0
    """How many operations `emit` repeats."""


class Builder:
    """A function under construction. Its arguments and result are 64-bit words."""

    def __init__(self, *parameters: str) -> None:
        self._parameters = parameters
        self._numbers = count()
        self._globals: dict[str, str] = {}
        self._allocations: list[str] = []
        self._lines: list[str] = [""]
        self._heap_bytes = 0
        self._exits: list[str] = []
        self.uniform: dict[str, Uniform] = {}
        """The vectors that are known to have one value in all lanes, by name."""
        self.until_poll: Counter | None = None
        """See `interrupts.poll`."""
        self.is_kernel = parameters[-1:] == ("abandoned",)
        """Whether the launcher calls it; see `launcher.PARAMETERS`."""
        self.arguments = [Word(self, f"%{name}") for name in parameters]

    def finish(self, result: object = 0) -> str:
        """The text of the module. The function gives `NO_MEMORY` if its buffers cannot be had."""
        parameters = ", ".join(f"i64 %{name}" for name in self._parameters)
        if self._exits:
            self._jump("last", then="last")
            self._jump("end", then="end")
            result = self.let(f"phi i64 {', '.join([f'[{result}, %last]', *self._exits])}")
        if self._heap_bytes:
            self.call_python("PyMem_RawFree", "%block")
            body, self._lines = self._lines, []
            block = self.call_python("PyMem_RawMalloc", self._heap_bytes + 63)
            self.do(f"%block = add i64 {block}, 0")
            self.do(f"%heap = and i64 {block + 63}, -64")
            self.do(f"br i1 {block.equals(0)}, label %no_memory, label %begin, !prof !0")
            self._lines += ["no_memory:", f"  ret i64 {NO_MEMORY}", "begin:", *body]
        return "\n".join(
            [
                *(template.replace("@?", name) for template, name in self._globals.items()),
                f"define i64 @{ENTRY}({parameters}) #0 {{",
                *self._allocations,
                *self._lines,
                f"  ret i64 {result}",
                "}",
                'attributes #0 = { nounwind "min-legal-vector-width"="512" }',
                '!0 = !{!"branch_weights", i32 1, i32 2000}',
            ]
        )

    def do(self, instruction: str) -> None:
        """Add an instruction that has no result."""
        self._lines.append(f"  {instruction}")

    def let(self, instruction: str) -> str:
        """Add an instruction, and name its result."""
        name = f"%v{next(self._numbers)}"
        self.do(f"{name} = {instruction}")
        return name

    @property
    def position(self) -> int:
        """Where the next instruction goes; see `back_at`. The function starts at 1."""
        return len(self._lines)

    @contextmanager
    def back_at(self, position: int) -> Iterator[None]:
        """Put the block's instructions at an earlier `position`, such as one outside a loop."""
        lines, self._lines = self._lines, []
        yield
        lines[position - 1] = "\n".join([lines[position - 1], *self._lines])
        self._lines = lines

    def call(self, function: str, result: str, *arguments: tuple[str, str]) -> str:
        """Call an intrinsic or an external function with (type, value) pairs."""
        types = ", ".join(kind for kind, _ in arguments)
        self._globals[f"declare {result} @{function}({types})"] = ""
        call = f"call {result} @{function}({', '.join(map(' '.join, arguments))})"
        if result == "void":
            self.do(call)
            return ""
        return self.let(call)

    def call_python(self, function: str, *arguments: object) -> Word:
        """Call a function of Python's C API whose arguments and result are words."""
        words = (("i64", str(argument)) for argument in arguments)
        return Word(self, self.call(PYTHON_PREFIX + function, "i64", *words))

    def python_object(self, name: str) -> Word:
        """One of `compiler.PYTHON_OBJECTS`."""
        self._globals[f"@{PYTHON_PREFIX}{name} = external global i8"] = ""
        return Word(self, self.let(f"ptrtoint ptr @{PYTHON_PREFIX}{name} to i64"))

    def table(self, initialiser: str) -> str:
        """The name of a constant global."""
        template = f"@? = private unnamed_addr constant {initialiser}"
        return self._globals.setdefault(template, f"@table{len(self._globals)}")

    def word(self, value: Word | int) -> Word:
        return Word(self, str(value))

    def allocate(self, kind: str) -> str:
        """A pointer to a slot in the function's frame."""
        name = f"%v{next(self._numbers)}"
        self._allocations.append(f"  {name} = alloca {kind}, align 64")
        return name

    def buffer(self, size: int) -> Word:
        """The address of `size` bytes that last as long as the call."""
        if size > _MOST_FRAME_BUFFER:
            start, self._heap_bytes = self._heap_bytes, self._heap_bytes + -(-size // 64) * 64
            return Word(self, "%heap") + start
        return Word(self, self.let(f"ptrtoint ptr {self.allocate(f'[{size} x i8]')} to i64"))

    def choose(self, condition: str, if_true: Word | int, if_false: Word | int) -> Word:
        return Word(self, self.let(f"select i1 {condition}, i64 {if_true}, i64 {if_false}"))

    def leave_if(self, condition: str, result: int) -> None:
        """End the function early."""
        label = f"leave{next(self._numbers)}"
        self.do(f"br i1 {condition}, label %{label}, label %{label}.not, !prof !0")
        self._lines.append(f"{label}:")
        self._jump("end", then=f"{label}.not")
        self._exits.append(f"[{result}, %{label}]")

    def end_block(self, kind: str, last: str) -> None:
        """Start a new basic block, by a branch that is never taken and that LLVM cannot remove.

        The value `last` is stored, or else all that leads to it would sink into the next block.
        """
        self.do(f"store volatile {kind} {last}, ptr {self.allocate(kind)}")
        zero = Word(self, self.let('call i64 asm sideeffect "", "=r,0"(i64 0)'))
        with self.when(zero > 0, seldom=True):
            self.do('call void asm sideeffect "", ""()')

    @contextmanager
    def when(self, condition: str, *, seldom: bool = False) -> Iterator[None]:
        """Run the block only if `condition` holds."""
        label = f"if{next(self._numbers)}"
        weights = ", !prof !0" if seldom else ""
        self.do(f"br i1 {condition}, label %{label}, label %{label}.end{weights}")
        self._lines.append(f"{label}:")
        yield
        self._jump(f"{label}.end", then=f"{label}.end")

    @contextmanager
    def block(self) -> Iterator[Callable[[str], None]]:
        """Gives a function that skips the rest of the block if a condition holds."""
        end = f"block{next(self._numbers)}"

        def skip_if(condition: str) -> None:
            label = f"rest{next(self._numbers)}"
            self.do(f"br i1 {condition}, label %{end}, label %{label}")
            self._lines.append(f"{label}:")

        yield skip_if
        self._jump(end, then=end)

    @contextmanager
    def as_long_as(self, condition: Callable[[], str]) -> Iterator[None]:
        """Repeat the block while `condition` holds."""
        label = f"while{next(self._numbers)}"
        self._jump(label, then=label)
        self.do(f"br i1 {condition()}, label %{label}.body, label %{label}.end")
        self._lines.append(f"{label}.body:")
        yield
        self._jump(label, then=f"{label}.end")

    @contextmanager
    def counting(self, stop: Word | int, start: Word | int = 0) -> Iterator[Word]:
        """Repeat the block for each index in `range(start, stop)`."""
        counter = Counter(self, start)
        with self.as_long_as(lambda: counter.get() < stop):
            index = counter.get()
            yield index
            counter.set(index + 1)

    def _jump(self, label: str, *, then: str) -> None:
        self.do(f"br label %{label}")
        self._lines.append(f"{then}:")


class Word:
    """A signed 64-bit integer: a count, an offset or an address. Comparisons give an `i1`."""

    def __init__(self, builder: Builder, text: str) -> None:
        self._builder = builder
        self._text = text

    def __str__(self) -> str:
        return self._text

    def _operate(self, instruction: str, other: Word | int) -> Word:
        return Word(self._builder, self._builder.let(f"{instruction} i64 {self}, {other}"))

    def __add__(self, other: Word | int) -> Word:
        return self if other == 0 else self._operate("add", other)

    def __sub__(self, other: Word | int) -> Word:
        return self._operate("sub", other)

    def __mul__(self, other: Word | int) -> Word:
        return self if other == 1 else self._operate("mul", other)

    def __floordiv__(self, other: Word | int) -> Word:
        return self._operate("udiv", other)

    def __mod__(self, other: Word | int) -> Word:
        return self._operate("urem", other)

    def __and__(self, other: Word | int) -> Word:
        return self._operate("and", other)

    def __or__(self, other: Word | int) -> Word:
        return self._operate("or", other)

    def __rshift__(self, other: Word | int) -> Word:
        return self._operate("lshr", other)

    def __lt__(self, other: Word | int) -> str:
        return str(self._operate("icmp slt", other))

    def __gt__(self, other: Word | int) -> str:
        return str(self._operate("icmp sgt", other))

    def equals(self, other: Word | int) -> str:
        return str(self._operate("icmp eq", other))

    def differs(self, other: Word | int) -> str:
        return str(self._operate("icmp ne", other))

    def at_most(self, other: Word | int) -> Word:
        return self._builder.choose(self < other, self, other)

    def at_least(self, other: Word | int) -> Word:
        return self._builder.choose(self > other, self, other)

    def count_ones(self) -> Word:
        return Word(self._builder, self._builder.call("llvm.ctpop.i64", "i64", ("i64", str(self))))

    def trailing_ones(self) -> Word:
        """How many places adding 1 would carry."""
        return (self & self._operate("xor", self + 1)).count_ones()

    def pointer(self) -> str:
        return self._builder.let(f"inttoptr i64 {self} to ptr")

    def load(self, kind: str) -> str:
        """The value at this address, which need not be aligned."""
        return self._builder.let(f"load {kind}, ptr {self.pointer()}, align 1")

    def store(self, kind: str, value: object, *, nontemporal: bool = False) -> None:
        """A `nontemporal` store passes the cache by, and must start on a cache line."""
        how = f"align {LINE}, !nontemporal !{{i32 1}}" if nontemporal else "align 1"
        self._builder.do(f"store {kind} {value}, ptr {self.pointer()}, {how}")

    def prefetch(self) -> None:
        """Start to bring this address, which need not be valid, into the cache."""
        for_reading = ("i32", "0"), ("i32", "3"), ("i32", "1")
        self._builder.call("llvm.prefetch.p0", "void", ("ptr", self.pointer()), *for_reading)

    def call(self, *arguments: Word | int) -> Word:
        """Call the function at this address."""
        words = ", ".join(f"i64 {word}" for word in arguments)
        return Word(self._builder, self._builder.let(f"call i64 {self.pointer()}({words})"))

    def __getitem__(self, index: Word | int) -> Word:
        """Word number `index` from this address."""
        return Word(self._builder, (self + index * 8).load("i64"))

    def __setitem__(self, index: Word | int, value: Word | int) -> None:
        (self + index * 8).store("i64", value)


class Variable:
    """A value of any type that may be assigned again. It ends up in registers."""

    def __init__(self, builder: Builder, kind: str, initial: object = "zeroinitializer") -> None:
        self._builder = builder
        self._kind = kind
        self._slot = builder.allocate(kind)
        self.set(initial)

    def set(self, value: object) -> None:
        self._builder.do(f"store {self._kind} {value}, ptr {self._slot}")

    def read(self) -> str:
        return self._builder.let(f"load {self._kind}, ptr {self._slot}")


class Counter(Variable):
    """A variable that holds a `Word`."""

    def __init__(self, builder: Builder, initial: Word | int) -> None:
        super().__init__(builder, "i64", initial)

    def get(self) -> Word:
        return Word(self._builder, self.read())

    def advance(self, step: Word | int) -> None:
        self.set(self.get() + step)
