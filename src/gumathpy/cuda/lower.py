"""Lowers a program to a C++ struct with one function, `apply<Exact>(in, out)`.

With `Exact` false it skips every rare branch, and returns whether one was needed. A program that is
partial skips none, as wrong values could make it fail; nor does one with a long loop.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..dtypes import BOOL, FLOAT32, FLOAT64, DType
from ..expr.graph import Op, Trips
from ..expr.program import Branch, Loop, Operation, Program, Register, Step

FAILURE = "failure"
"""A module's global word: 0, or the number of a failure that the host has yet to raise."""

_EXPRESSIONS = {
    Op.ADD: "add({0}, {1})",
    Op.SUBTRACT: "subtract({0}, {1})",
    Op.MULTIPLY: "multiply({0}, {1})",
    Op.DIVIDE: "divide({0}, {1})",
    Op.MULTIPLY_HIGH: "multiply_high({0}, {1})",
    Op.FMA: "fused({0}, {1}, {2})",
    Op.SQRT: "square_root({0})",
    Op.NEGATE: "-{0}",
    Op.ABSOLUTE: "absolute({0})",
    Op.RINT: "to_nearest({0})",
    Op.FLOOR: "downwards({0})",
    Op.TRUNC: "towards_zero({0})",
    Op.MAXIMUM: "greater_of({0}, {1})",
    Op.MINIMUM: "lesser_of({0}, {1})",
    Op.LESS: "{0} < {1}",
    Op.LESS_EQUAL: "{0} <= {1}",
    Op.EQUAL: "{0} == {1}",
    Op.AND: "{0} & {1}",
    Op.OR: "{0} | {1}",
    Op.XOR: "{0} ^ {1}",
    Op.SHIFT_LEFT: "shift_left({0}, {1})",
    Op.SHIFT_RIGHT: "shift_right({0}, {1})",
    Op.COUNT_ONES: "count_ones({0})",
    Op.LEADING_ZEROS: "leading_zeros({0})",
    Op.SELECT: "{0} ? {1} : {2}",
    Op.STORE: "store({0}, {1}, {2})",
    Op.AFTER: "{1}",
    Op.CHECK: "false",
    Op.BITCAST: "bitcast<{type}>({0})",
}
_UNROLLED, _SHORT_BODY = 4, 200


def value_type(dtype: DType) -> str:
    """The C++ type of a real value. 16-bit floats are held as their bits."""
    return "bool" if dtype is BOOL else "u16" if dtype.is_narrow else f"{dtype.kind}{dtype.bits}"


def stored_type(dtype: DType) -> str:
    """The C++ type of an element in memory."""
    if dtype.kind == "c":
        return f"Complex<{value_type(dtype.part)}>"
    return "u8" if dtype is BOOL else value_type(dtype)


class _Globals:
    """The tables and constants that one struct reads."""

    def __init__(self, prefix: str, most_constants: int) -> None:
        self._prefix, self._most_constants = prefix, most_constants
        self.names: dict[str, str] = {}
        """By definition, in which `?` stands for the name."""

    def table(self, definition: str) -> str:
        return self.names.setdefault(definition, f"{self._prefix}_table{len(self.names)}")

    def constant(self, bits: int) -> str | None:
        """The name of a float64's bits in the constant bank, if there is room for them."""
        definition = f"__constant__ u64 ? = {bits:#x}u;"
        if len(self.names) < self._most_constants:
            self.names.setdefault(definition, f"{self._prefix}_constant{len(self.names)}")
        return self.names.get(definition)


def lower(program: Program, name: str, most_constants: int = 512, *, sparse: bool = False) -> str:
    """The struct `name`, after the tables and constants that it reads.

    If it is `sparse`, many of the numbers that it divides may be zeros.
    """
    tables = _Globals(name, most_constants)
    lines = [
        "bool unusual = false;",
        f"constexpr bool exact = Exact || {int(program.is_partial or program.has_long_loops)};",
        *(
            _defined(register, field)
            for register, field in zip(program.parameters, _fields("in", program.inputs))
        ),
        *_steps(program.steps, tables, sparse),
        *(
            f"{field} = {_named(register)};"
            for register, field in zip(program.results, _fields("out", program.outputs))
        ),
        "return unusual;",
    ]
    struct = [
        f"using In = Tuple<{', '.join(map(stored_type, program.inputs))}>;",
        f"using Out = Tuple<{', '.join(map(stored_type, program.outputs))}>;",
        f"static constexpr bool branches = {int(program.has_branches)};",
        "template <bool Exact> __forceinline__ static bool apply(const In& in, Out& out) {",
        *_indented(lines),
        "}",
    ]
    definitions = [template.replace("?", table) for template, table in tables.names.items()]
    return "\n".join([*definitions, f"struct {name} {{", *_indented(struct), "};", ""])


def _fields(name: str, types: Sequence[DType]) -> Iterator[str]:
    for number, dtype in enumerate(types):
        for part in (".real", ".imag") if dtype.kind == "c" else ("",):
            yield f"get<{number}>({name}){part}"


def _named(register: Register) -> str:
    return f"v{register.number}"


def _defined(register: Register, value: str) -> str:
    """Not an initialiser: NVRTC follows those along every path, in exponential time."""
    name = _named(register)
    return f"{value_type(register.dtype)} {name}; {name} = {value};"


def _indented(lines: Sequence[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _assigned(targets: Sequence[Register], sources: Sequence[Register]) -> list[str]:
    return [f"{_named(target)} = {_named(source)};" for target, source in zip(targets, sources)]


def _steps(steps: Sequence[Step], tables: _Globals, sparse: bool = False) -> list[str]:
    lines, updates = [], _updates(steps)
    for step in steps:
        if isinstance(step, Operation):
            arguments = ", ".join(map(_named, step.arguments))
            if step.op is Op.CHECK:
                report = f"atomicMax(&{FAILURE}, {step.detail:#x}ull); return false;"
                lines.append(f"if ({_named(step.arguments[0])}) {{ {report} }}")
            if step.result in updates:
                value = f"update({arguments})"
            elif sparse and step.op is Op.DIVIDE and step.result.dtype.kind == "f":
                value = f"divide_sparse({arguments})"
            else:
                value = _expression(step, tables)
            lines.append(_defined(step.result, value))
            continue
        first = step.usual if isinstance(step, Branch) else step.initial
        lines += [_defined(a, _named(b)) for a, b in zip(step.results, first)]
        body = _steps(step.body, tables)
        lines += _branch(step, body) if isinstance(step, Branch) else _loop(step, body)
    return lines


def _updates(steps: Sequence[Step]) -> set[Register]:
    """The float32 selects that carry a value on unless a mask holds, as `x[m] += y` does."""
    ops = {step.result: step for step in steps if isinstance(step, Operation)}
    selects = {x: s.arguments for x, s in ops.items() if s.op is Op.SELECT and x.dtype is FLOAT32}
    return {
        result
        for result, (_, new, old) in selects.items()
        if old in selects and new in ops and ops[new].op in (Op.ADD, Op.SUBTRACT, Op.MULTIPLY)
    }


def _branch(step: Branch, body: list[str]) -> list[str]:
    return [
        f"if constexpr (!exact) unusual |= {_named(step.condition)};",
        f"else if ({_named(step.condition)}) {{",
        *_indented([*body, *_assigned(step.results, step.unusual)]),
        "}",
    ]


def _loop(step: Loop, body: list[str]) -> list[str]:
    # The next state is set aside first, since one of its values may be another's old one.
    body += [f"auto next{i} = {_named(value)};" for i, value in enumerate(step.following)]
    body.append(f"active = {_named(step.still_active)};")
    body += [f"{_named(result)} = next{i};" for i, result in enumerate(step.results)]
    if isinstance(trips := step.limit, Trips):
        # With a count of its own, the compiler can start the loads of the next few steps.
        test = f"n < {trips.most}" if trips.in_step else "active"
        unroll = _UNROLLED if trips.in_step and len(body) <= _SHORT_BODY else 1
        heading = [f"#pragma unroll {unroll}", f"for (i64 n = 0; {test}; ++n) {{"]
        inner = ["bool active = true;", *heading, *_indented(body), "}"]
        return [f"if ({_named(step.active)}) {{", *_indented(inner), "}"]
    return [
        "#pragma unroll 1",
        f"for (int n = 0, active = {_named(step.active)}; active && n < {step.limit}; ++n) {{",
        *_indented(body),
        "}",
    ]


def _expression(step: Operation, tables: _Globals) -> str:
    dtype, arguments = step.result.dtype, list(map(_named, step.arguments))
    kind, bits = value_type(dtype), f"u{dtype.bits}"
    if step.op is Op.CONSTANT:
        # An instruction holds only a float64's upper half; building the rest takes two more.
        if dtype is FLOAT64 and step.detail % 2**32 and (name := tables.constant(step.detail)):
            return f"bitcast<f64>({name})"
        literal = f"{bits}({step.detail:#x}u)"
        return f"bitcast<{kind}>({literal})" if kind.startswith("f") else literal
    if step.op is Op.LOAD:
        return f"load<{kind}, {int(step.detail)}>({arguments[0]}, {arguments[1]})"
    if step.op is Op.LOOKUP:
        entries = ", ".join(f"{entry:#x}u" for entry in step.detail)
        table = tables.table(f"__device__ const {bits} ?[] = {{{entries}}};")
        return f"bitcast<{kind}>(__ldg({table} + ({arguments[0]} & {len(step.detail) - 1})))"
    if step.op is not Op.CONVERT:
        return _EXPRESSIONS[step.op].format(*arguments, type=kind)
    source = step.arguments[0].dtype
    if source.is_narrow or dtype.is_narrow:
        return f"{f'from_{source}' if source.is_narrow else f'to_{dtype}'}({arguments[0]})"
    saturates = source.kind == "f" and dtype.is_integer
    return f"{f'saturate<{kind}>' if saturates else kind}({arguments[0]})"
