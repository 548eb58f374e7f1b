"""Lowers a program to LLVM vector instructions, one lane to an element."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ..dtypes import BFLOAT16, BOOL, FLOAT16, FLOAT32, FLOAT64, INT32, UINT32, UINT64, DType
from ..encoding import encode
from ..expr.graph import Op, Trips
from ..expr.program import Branch, Loop, Operation, Program, Register, Step, cost_of
from ..expr.software import software_conversion, software_extremum, software_multiply_high
from . import affine, interrupts, low_words, memory
from .affine import Affine
from .conversions import as_float64, saturate
from .division import quotient
from .ir import Builder, Counter, Uniform, Variable, Word
from .target import Target

# For floats, signed integers, and unsigned integers or bools.
_INSTRUCTIONS = {
    Op.ADD: ("fadd", "add", "add"),
    Op.SUBTRACT: ("fsub", "sub", "sub"),
    Op.MULTIPLY: ("fmul", "mul", "mul"),
    Op.DIVIDE: ("fdiv", "sdiv", "udiv"),
    Op.NEGATE: ("fneg", "", ""),
    Op.LESS: ("fcmp olt", "icmp slt", "icmp ult"),
    Op.LESS_EQUAL: ("fcmp ole", "icmp sle", "icmp ule"),
    Op.EQUAL: ("fcmp oeq", "icmp eq", "icmp eq"),
    Op.AND: ("", "and", "and"),
    Op.OR: ("", "or", "or"),
    Op.XOR: ("", "xor", "xor"),
    Op.SHIFT_LEFT: ("", "shl", "shl"),
    Op.SHIFT_RIGHT: ("", "ashr", "lshr"),
}
_INTRINSICS = {
    Op.FMA: "fma",
    Op.SQRT: "sqrt",
    Op.ABSOLUTE: "fabs",
    Op.RINT: "rint",
    Op.FLOOR: "floor",
    Op.TRUNC: "trunc",
    Op.COUNT_ONES: "ctpop",
    Op.LEADING_ZEROS: "ctlz",
}
_ROUNDINGS = (Op.RINT, Op.FLOOR, Op.TRUNC)
_NOT_HOISTED = (Op.DIVIDE, Op.LOAD, Op.STORE, Op.CHECK, Op.AFTER)
_MOST_HOISTED = 64
"""Operations that may be repeated to have a divisor outside its loop."""
_LONGEST_BLOCK = 1000
"""Steps. LLVM's time is quadratic in the length of a basic block, and its stack linear."""


def scalar_type(dtype: DType) -> str:
    """The LLVM type of one lane. 16-bit floats are held as their bits."""
    return {BOOL: "i1", FLOAT32: "float", FLOAT64: "double"}.get(dtype) or f"i{dtype.bits}"


class Lanes:
    """Emits instructions on vectors of `width` elements. Values are named by their LLVM text."""

    def __init__(
        self, builder: Builder, target: Target, width: int, *, in_order: bool = True
    ) -> None:
        self.in_order = in_order
        """If not, complex elements take whichever lanes are cheapest, the same in every operand."""
        self.builder = builder
        self.target = target
        self.width = width
        self.affine: dict[str, Affine] = {}
        """By name. It is filled only in a kernel that walks slices, or gathers rows."""
        self.wide: dict[str, str] = {}
        """For some uint32 vectors, by name, a uint64 one with the same low halves."""

    def type(self, dtype: DType) -> str:
        return self.vector(scalar_type(dtype))

    def vector(self, scalar: str) -> str:
        return f"<{self.width} x {scalar}>"

    def of_width(self, width: int) -> Lanes:
        return Lanes(self.builder, self.target, width)

    def run(self, program: Program, parts: Sequence[str]) -> list[str]:
        """Emit `program`. It takes and gives one vector to each real part of an element."""
        values = dict(zip(program.parameters, parts, strict=True))
        self._run_steps(program.steps, values)
        return [values[register] for register in program.results]

    def constant(self, number: float, dtype: DType) -> str:
        return self._splat_bits(encode(number, dtype), dtype)

    def select(self, mask: str, dtype: DType, if_true: str, if_false: str) -> str:
        kind = self.type(dtype)
        return self.builder.let(
            f"select {self.type(BOOL)} {mask}, {kind} {if_true}, {kind} {if_false}"
        )

    def shuffle(self, kind: str, first: str, second: str, picks: Iterable[int]) -> str:
        """Lanes `picks` of `first` and `second`, both of type `kind`, laid end to end."""
        mask = [f"i32 {pick}" for pick in picks]
        return self.builder.let(
            f"shufflevector {kind} {first}, {kind} {second}, "
            f"<{len(mask)} x i32> <{', '.join(mask)}>"
        )

    def gather(self, scalar: str, values: Iterable[str]) -> str:
        """The vector of `values`."""
        vector, kind = "poison", self.vector(scalar)
        for lane, value in enumerate(values):
            vector = self.builder.let(
                f"insertelement {kind} {vector}, {scalar} {value}, i32 {lane}"
            )
        return vector

    def splat(self, scalar: str, value: object) -> str:
        first = self.gather(scalar, [str(value)])
        vector = self.shuffle(self.vector(scalar), first, "poison", [0] * self.width)
        self.builder.uniform[vector] = Uniform(self.builder.position, lambda: vector)
        return vector

    def splat_word(self, word: Word, dtype: DType) -> str:
        """`word` in every lane, as the integer type `dtype`."""
        scalar = scalar_type(dtype)
        return self.splat(
            scalar, word if dtype.bits == 64 else self.builder.let(f"trunc i64 {word} to {scalar}")
        )

    def ramp(self, dtype: DType, step: int = 1) -> str:
        """0, `step`, twice that, and so on."""
        return f"<{', '.join(f'{scalar_type(dtype)} {i * step}' for i in range(self.width))}>"

    def first(self, count: Word) -> str:
        """The mask of the first `count` lanes, which is from 0 to all."""
        ramp, limit = self.ramp(INT32), self.splat_word(count, INT32)
        return self.plain(Op.LESS, INT32, ramp, limit)

    def lane(self, scalar: str, vector: str, lane: object) -> str:
        return self.builder.let(f"extractelement {self.vector(scalar)} {vector}, i64 {lane}")

    def change(self, instruction: str, value: str, source: str, target: str) -> str:
        """One of LLVM's casts, between two types of lane."""
        if source == target:
            return value
        return self.builder.let(
            f"{instruction} {self.vector(source)} {value} to {self.vector(target)}"
        )

    def cast(self, instruction: str, value: str, source: DType, target: DType) -> str:
        return self.change(instruction, value, scalar_type(source), scalar_type(target))

    def to_bits(self, value: str, dtype: DType) -> str:
        return self.change("bitcast", value, scalar_type(dtype), f"i{dtype.bits}")

    def from_bits(self, bits: str, dtype: DType) -> str:
        return self.change("bitcast", bits, f"i{dtype.bits}", scalar_type(dtype))

    def _run_steps(self, steps: Sequence[Step], values: dict[Register, str]) -> None:
        for number, step in enumerate(steps, 1):
            if number % _LONGEST_BLOCK == 0:
                last = next(reversed(values))
                self.builder.end_block(self.type(last.dtype), values[last])
            if isinstance(step, Operation):
                arguments = [values[a] for a in step.arguments]
                values[step.result] = self._operate(step, list(arguments))
                self._note_uniform(values[step.result], step, arguments)
                self._note_affine(values[step.result], step, arguments)
                low_words.note(self, values[step.result], step, arguments)
            elif isinstance(step, Branch):
                self._branch(step, values)
            else:
                self._loop(step, values)

    def _note_uniform(self, result: str, step: Operation, arguments: Sequence[str]) -> None:
        known = self.builder.uniform
        if step.op in _NOT_HOISTED or not all(argument in known for argument in arguments):
            return
        sources = [known[argument] for argument in arguments]
        position = max((source.position for source in sources), default=1)
        if (cost := 1 + sum(source.cost for source in sources)) <= _MOST_HOISTED:
            known.setdefault(
                result,
                Uniform(position, lambda: self._operate(step, [s.emit() for s in sources]), cost),
            )

    def _note_affine(self, result: str, step: Operation, arguments: Sequence[str]) -> None:
        known = [self.affine.get(argument) for argument in arguments]
        if step.op is Op.ADD and known.count(None) == 1:
            place = known.index(None)
            if arguments[place] in self.builder.uniform:
                known[place] = Affine(Word(self.builder, self.lane("i64", arguments[place], 0)))
        if self.affine and (found := affine.result_of(self.builder, step, known)):
            self.affine[result] = found

    def _note_counters(self, loop: Loop, values: dict[Register, str], trips: Counter) -> None:
        """They are right in the lanes that are still active, which alone may access memory."""
        made = [s for s in loop.body if isinstance(s, Operation) and s.op is Op.CONSTANT]
        self._run_steps(made if self.affine else (), values)
        starts = dict(zip(loop.results, loop.initial))
        for counter, increment in affine.counters(loop).items():
            start, step = (self.affine.get(values.get(x, "")) for x in (starts[counter], increment))
            if start and step and not step.step and increment not in starts:
                self.affine[values[counter]] = start._replace(
                    first=start.first + trips.get() * step.first
                )

    def _branch(self, step: Branch, values: dict[Register, str]) -> None:
        results = self._variables(step.usual, values)
        with self.builder.when(self.any(values[step.condition]), seldom=True):
            self._run_steps(step.body, values)
            self._assign_where(values[step.condition], results, step.unusual, values)
        values.update(zip(step.results, [result.read() for result in results]))

    def _loop(self, step: Loop, values: dict[Register, str]) -> None:
        builder, limit = self.builder, step.limit
        active, *state = self._variables([step.active, *step.initial], values)
        steps, goes_on = Counter(builder, 0), Variable(builder, "i1", self.any(active.read()))
        in_step = isinstance(limit, Trips) and limit.in_step
        most = (limit.most if in_step else None) if isinstance(limit, Trips) else limit

        def unfinished() -> str:
            some = goes_on.read()
            return some if most is None else builder.let(f"and i1 {some}, {steps.get() < most}")

        with builder.as_long_as(unfinished):
            values.update(zip(step.results, [variable.read() for variable in state]))
            self._note_counters(step, values, steps)
            self._run_steps(step.body, values)
            following = [step.still_active, *step.following]
            mask = "splat (i1 true)" if in_step or self.width == 1 else active.read()
            self._assign_where(mask, [active, *state], following, values)
            if not in_step:
                goes_on.set(self.any(active.read()))
            if isinstance(limit, Trips):
                interrupts.poll(builder, cost_of(step.body))
            steps.advance(1)
        values.update(zip(step.results, [variable.read() for variable in state]))

    def _variables(
        self, initial: Sequence[Register], values: dict[Register, str]
    ) -> list[Variable]:
        return [Variable(self.builder, self.type(r.dtype), values[r]) for r in initial]

    def _assign_where(
        self,
        mask: str,
        variables: Sequence[Variable],
        sources: Sequence[Register],
        values: dict[Register, str],
    ) -> None:
        for variable, source in zip(variables, sources):
            variable.set(self.select(mask, source.dtype, values[source], variable.read()))

    def any(self, mask: str) -> str:
        bits = self.builder.let(f"bitcast {self.type(BOOL)} {mask} to i{self.width}")
        return self.builder.let(f"icmp ne i{self.width} {bits}, 0")

    def _operate(self, step: Operation, arguments: list[str]) -> str:
        op, dtype = step.op, step.result.dtype
        if op is Op.CONSTANT:
            return self._splat_bits(step.detail, dtype)
        source = step.arguments[0].dtype
        if op is Op.SELECT:
            return self.select(arguments[0], dtype, *arguments[1:])
        if op is Op.BITCAST:
            return self.change("bitcast", arguments[0], scalar_type(source), scalar_type(dtype))
        if op is Op.CONVERT:
            return self.convert(arguments[0], source, dtype)
        if op is Op.LOAD:
            return memory.load(self, arguments[0], arguments[1], dtype)
        if op is Op.STORE:
            memory.store(self, arguments[0], arguments[1], arguments[2], step.arguments[2].dtype)
        if op is Op.CHECK:
            interrupts.fail_if(self.builder, self.any(arguments[0]), step.detail)
        if op in (Op.STORE, Op.CHECK):
            return "zeroinitializer"
        if op is Op.AFTER:
            return arguments[1]
        if op is Op.LOOKUP:
            return self._lookup(step.detail, arguments[0], dtype)
        if op in (Op.MAXIMUM, Op.MINIMUM):
            return self.run(software_extremum(op, dtype), arguments)[0]
        if op is Op.MULTIPLY_HIGH:
            return self._multiply_high(arguments, dtype)
        if op is Op.DIVIDE and dtype.is_integer:
            return quotient(self, arguments[0], arguments[1], dtype)
        if op in _INTRINSICS:
            if op in _ROUNDINGS:
                # LLVM would round a widened float16 as one, and do that a lane at a time.
                arguments = [self.intrinsic("arithmetic.fence", dtype, arguments)]
            flags = ["false"] if op is Op.LEADING_ZEROS else []  # 0 is a valid argument
            return self.intrinsic(_INTRINSICS[op], dtype, arguments, *flags)
        if op in (Op.SHIFT_LEFT, Op.SHIFT_RIGHT):
            width = self.constant(dtype.bits - 1, dtype)
            arguments[1] = self.plain(Op.AND, dtype, arguments[1], width)
        return self.plain(op, source, *arguments)

    def intrinsic(self, name: str, dtype: DType, arguments: Sequence[str], *flags: str) -> str:
        typed = [*((self.type(dtype), x) for x in arguments), *(("i1", flag) for flag in flags)]
        suffix = f"v{self.width}{'f' if dtype.kind == 'f' else 'i'}{dtype.bits}"
        return self.builder.call(f"llvm.{name}.{suffix}", self.type(dtype), *typed)

    def plain(self, op: Op, dtype: DType, *arguments: str) -> str:
        instruction = _INSTRUCTIONS[op][{"f": 0, "i": 1}.get(dtype.kind, 2)]
        if op in (Op.LESS, Op.LESS_EQUAL) and dtype.kind == "f" and self.target.is_arm:
            # LLVM would make `select(x > 1, x, 1)` an fmaxnm, which is NaN for a signalling NaN.
            arguments = (self.intrinsic("arithmetic.fence", dtype, arguments[:1]), arguments[1])
        return self.builder.let(f"{instruction} {self.type(dtype)} {', '.join(arguments)}")

    def _splat_bits(self, bits: int, dtype: DType) -> str:
        integer = "i1" if dtype is BOOL else f"i{dtype.bits}"
        return self.change("bitcast", f"splat ({integer} {bits})", integer, scalar_type(dtype))

    def convert(self, x: str, source: DType, target: DType) -> str:
        types = scalar_type(source), scalar_type(target)
        if FLOAT16 in (source, target) and self.target.converts_float16:
            if source is FLOAT16:
                return self.change(
                    "fpext", self.change("bitcast", x, "i16", "half"), "half", "float"
                )
            return self.change("bitcast", self.change("fptrunc", x, "float", "half"), "half", "i16")
        if {source, target} & {FLOAT16, BFLOAT16}:
            return self.run(software_conversion(source, target), [x])[0]
        if source.kind == "f":
            if target.kind == "f":
                return self.change("fpext" if target is FLOAT64 else "fptrunc", x, *types)
            return saturate(self, x, source, target)
        if target is FLOAT64 and source.bits == 64 and self.target.lacks_wide_conversion:
            return as_float64(self, x, source)
        if target.kind == "f":
            return self.change("sitofp" if source.kind == "i" else "uitofp", x, *types)
        if (source, target) == (UINT32, UINT64) and x in self.wide:
            return self.plain(Op.AND, UINT64, self.wide[x], self.constant(UINT32.max, UINT64))
        if target.bits < source.bits:
            return self.change("trunc", x, *types)
        return self.change("sext" if source.kind == "i" else "zext", x, *types)

    def _multiply_high(self, arguments: Sequence[str], dtype: DType) -> str:
        if dtype.bits == 64 and self.target.register_bytes > 16 and self.width > 1:
            return self.run(software_multiply_high(), arguments)[0]
        narrow, wide = scalar_type(dtype), f"i{2 * dtype.bits}"
        a, b = (self.change("zext", x, narrow, wide) for x in arguments)
        product = self.builder.let(f"mul {self.vector(wide)} {a}, {b}")
        high = self.builder.let(f"lshr {self.vector(wide)} {product}, splat ({wide} {dtype.bits})")
        return self.change("trunc", high, wide, narrow)

    def _lookup(self, entries: Sequence[int], index: str, dtype: DType) -> str:
        builder, scalar = self.builder, f"i{dtype.bits}"
        index = self.plain(Op.AND, INT32, index, self.constant(len(entries) - 1, INT32))
        listed = ", ".join(f"{scalar} {entry}" for entry in entries)
        table = builder.table(f"[{len(entries)} x {scalar}] [{listed}]")
        addresses = builder.let(f"getelementptr {scalar}, ptr {table}, {self.type(INT32)} {index}")
        found = memory.gather(self, scalar, addresses, "splat (i1 true)")
        return self.change("bitcast", found, scalar, scalar_type(dtype))
