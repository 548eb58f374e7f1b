"""Lets `numba.njit` code call an elementwise function on scalars.

The function's program is lowered one lane wide, as a module of its own that Numba links into the
caller. Numba marks only the caller's module for `fastmath`, and it caches what it has linked.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import from_dtype
from numba.core import cgutils, types
from numba.core.errors import TypingError
from numba.core.types.containers import Tuple
from numba.core.types.misc import VarArg, unliteral
from numba.core.typing import signature
from numba.extending import NativeValue, lower_builtin, models, register_model, unbox

from .. import kernel_cache
from ..dtypes import ALL, FLOAT32, FLOAT64, DType
from ..expr import Program, trace
from ..expr.effects import failures
from . import access
from .ir import ENTRY, Builder
from .lower import Lanes, scalar_type
from .target import Target

_NUMBA_TYPES = {dtype: from_dtype(dtype.numpy) for dtype in ALL if not dtype.is_narrow}
_OUR_TYPES = {theirs: ours for ours, theirs in _NUMBA_TYPES.items()}
_FLOAT_REGISTERS = {"x86_64": "x", "aarch64": "w", "arm64": "w"}


class UfuncType(types.Callable, types.Dummy):
    """The Numba type of one `Ufunc`. Its values hold nothing."""

    def __init__(self, ufunc: Any) -> None:
        self.ufunc = ufunc
        super().__init__(f"gumathpy.Ufunc({ufunc.__name__})")

    @property
    def key(self) -> Any:
        return self.ufunc

    def get_call_type(self, context: Any, arguments: Sequence[Any], keywords: Any) -> Any:
        name, nin = self.ufunc.__name__, self.ufunc.nin
        arguments = [unliteral(argument) for argument in arguments]
        if self.ufunc.signature:
            raise TypingError(f"{name} has core dimensions, so Numba code cannot call it")
        if keywords or len(arguments) != nin or not all(a in _OUR_TYPES for a in arguments):
            given = ", ".join([*map(str, arguments), *(f"{key}=" for key in dict(keywords))])
            raise TypingError(
                f"in Numba code, {name} takes {nin} scalar number(s) and no keyword; got ({given})"
            )
        try:
            outputs = self.program(arguments).outputs
        except TypeError as error:
            raise TypingError(str(error)) from None
        for dtype in outputs:
            if dtype.is_narrow:
                raise TypingError(
                    f"{name} of ({', '.join(map(str, arguments))}) is {dtype}, which Numba lacks; "
                    "convert to a wider type first, as with np.float32(x)"
                )
        results = [_NUMBA_TYPES[dtype] for dtype in outputs]
        result = results[0] if len(results) == 1 else Tuple(results)
        return signature(result, *arguments, recvr=self)

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [], True

    def get_impl_key(self, signature: Any) -> Any:
        return UfuncType

    def program(self, arguments: Sequence[Any]) -> Program:
        inputs = tuple(_OUR_TYPES[argument] for argument in arguments)
        return trace(self.ufunc._function.resolve(inputs).compute, inputs)


def _call(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> Any:
    owner, *arguments = signature.args
    program, codegen = owner.program(arguments), context.codegen()
    library = _library(codegen, scalar_source(program, Target(*codegen.magic_tuple())))
    context.add_linking_libs([library])

    kinds = [_NUMBA_TYPES[dtype] for dtype in program.inputs + program.outputs]
    slots = [cgutils.alloca_once(builder, context.get_data_type(kind)) for kind in kinds]
    for kind, value, slot in zip(kinds, values[1:], slots):
        context.pack_value(builder, kind, value, slot)
    word, addresses = ir.IntType(64), []
    for dtype, slot in zip(program.inputs + program.outputs, slots):
        is_complex = dtype.kind == "c"
        parts = (
            [cgutils.gep_inbounds(builder, slot, 0, i) for i in (0, 1)] if is_complex else [slot]
        )
        addresses += [builder.ptrtoint(part, word) for part in parts]
    prototype = ir.FunctionType(word, [word] * len(addresses))
    function = cgutils.get_or_insert_function(builder.module, prototype, library.name)
    status = builder.call(function, addresses)
    for number in sorted(program.failures):
        with cgutils.if_unlikely(builder, builder.icmp_signed("==", status, word(number))):
            context.call_conv.return_user_exc(builder, *failures[number][:2])

    results = [context.unpack_value(builder, *pair) for pair in zip(kinds, slots)][len(arguments) :]
    if len(results) == 1:
        return results[0]
    return context.make_tuple(builder, signature.return_type, results)


def scalar_source(program: Program, target: Target) -> str:
    """LLVM IR for a function of the address of each real part of the inputs and outputs."""
    inputs, outputs = (
        [part for dtype in side for part in dtype.parts]
        for side in (program.inputs, program.outputs)
    )
    builder = Builder(*(f"part{i}" for i in range(len(inputs) + len(outputs))))
    lanes = Lanes(builder, target, 1)
    parts = [
        _fenced(lanes, dtype, access.load(lanes, dtype, address)[0])
        for dtype, address in zip(inputs, builder.arguments)
    ]
    results = lanes.run(program, parts)
    for dtype, result, address in zip(outputs, results, builder.arguments[len(inputs) :]):
        access.store(lanes, dtype, [_fenced(lanes, dtype, result)], address)
    return builder.finish()


def _fenced(lanes: Lanes, dtype: DType, vector: str) -> str:
    """A float, passed through no instruction that LLVM can see into.

    Once the function is inlined, a caller's `fastmath` could otherwise merge our last operations
    with its own, or assure us that an argument is finite.
    """
    if dtype not in (FLOAT32, FLOAT64):
        return vector
    scalar, register = scalar_type(dtype), _FLOAT_REGISTERS.get(lanes.target.triple.split("-")[0])
    fenced = lanes.builder.let(
        f'call {scalar} asm "", "={register or "r"},0"({scalar} {lanes.lane(scalar, vector, 0)}) '
        "nounwind willreturn memory(none)"
    )
    return lanes.gather(scalar, [fenced])


@cache
def _library(codegen: Any, source: str) -> Any:
    """A library that holds one function, of its own name."""
    name = f"gumathpy_scalar_{kernel_cache.key_of(source)}"
    source = source.replace(f"@{ENTRY}(", f"@{name}(").replace("#0 = {", "#0 = { alwaysinline")
    module = llvm.parse_assembly(source)
    module.triple = codegen.magic_tuple()[0]
    library = codegen.create_library(name)
    library.add_llvm_module(module)
    return library


register_model(UfuncType)(models.OpaqueModel)
unbox(UfuncType)(lambda kind, value, c: NativeValue(c.context.get_dummy_value()))
lower_builtin(UfuncType, UfuncType, VarArg(types.Any))(_call)
