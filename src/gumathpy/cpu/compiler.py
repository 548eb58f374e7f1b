"""Turns LLVM IR into code in this process, through llvmlite, Numba's compiler."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary, ref

import llvmlite
import llvmlite.binding as llvm

from .. import kernel_cache
from ..compiling import on_own_thread, require_memory
from ..expr.effects import fail
from ..float_mode import default_mode
from ..forks import fork_lock, unlocked
from .ir import ENTRY, PYTHON_PREFIX
from .target import Target, host

Holder = TypeVar("Holder")

PYTHON_OBJECTS = {"fail": fail, "Exception": Exception}

_ROOM = "@room = internal global [64 x i64] zeroinitializer\n"
"""The loader puts the addresses that a kernel calls in writable memory, which it does not reserve
unless the kernel has some."""
_LEAST_BYTES, _BYTES_PER_CHARACTER = 160 << 20, 200
"""A generous bound on the address space that LLVM takes, with a new thread's heap."""


class Code:
    """A loaded function. Its `address` is valid for as long as this object is alive."""

    def __init__(self, address: int) -> None:
        self.address = address

    def kept_by(self, holder: Holder) -> Holder:
        """`holder`, a function or a `partial` that has the address, made to keep this alive."""
        vars(holder).setdefault("codes", []).append(self)
        return holder


_loaded: WeakValueDictionary[str, Code] = WeakValueDictionary()
_by_owner: WeakKeyDictionary[Any, dict[Hashable, Code]] = WeakKeyDictionary()
_engines: dict[ref[Code], Any] = {}
_unused: list[ref[Code]] = []
"""Their engines are closed at the next load: a finalizer may run on any thread, at any time."""


def function(owner: object, variant: Hashable, source: Callable[[], str]) -> Code:
    """A kernel, kept for as long as its program, `owner`. `source` is called if it is new."""
    variants = _by_owner.setdefault(owner, {})
    if variant not in variants:
        with default_mode():
            variants[variant] = load(source())
    return variants[variant]


def load(source: str) -> Code:
    """The function in `source`."""
    target, source = host(), _ROOM + source
    key = kernel_cache.key_of(source, repr(target), llvmlite.__version__)
    return _loaded.get(key) or on_own_thread(partial(_load, source, key, target), key)


def _load(source: str, key: str, target: Target) -> Code:
    if code := _loaded.get(key):  # another thread has loaded it meanwhile
        return code
    while _unused:
        _engines.pop(_unused.pop()).close()
    name = f"gumathpy_{key}"
    binary = kernel_cache.fetch(key, lambda: compile_object(source, name, target))
    require_memory(4 * len(binary) + (1 << 20), "loading a CPU kernel")
    _add_python_functions(source)
    # Only a whole engine can be freed, so each kernel has one. `use_lmm` keeps its sections
    # together: they must lie within 2 GiB of each other, whatever else is mapped.
    machine = _machine(Target(target.triple, "generic", ""))  # it only links, so the cheapest
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine, use_lmm=True)
    engine.add_object_file(llvm.ObjectFileRef.from_data(binary))
    engine.finalize_object()
    code = _loaded[key] = Code(engine.get_function_address(name))
    _engines[ref(code, _unused.append)] = engine
    return code


def compile_object(source: str, name: str, target: Target) -> bytes:
    """Object code for `source`, with its function called `name`."""
    require_memory(_LEAST_BYTES + _BYTES_PER_CHARACTER * len(source), "compiling a CPU kernel")
    source = source.replace(f"@{ENTRY}(", f"@{name}(")
    with (
        fork_lock,
        _machine(target) as machine,
        llvm.create_context() as context,
        llvm.parse_assembly(source, context) as module,
    ):
        module.triple, module.data_layout = target.triple, str(machine.target_data)
        module.verify()
        _optimise(module, machine)
        return _emit(module, machine)


def _optimise(module: Any, machine: Any) -> None:
    """Run the few passes that the module needs. It is vector code already."""
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_instruction_combine_pass()
    passes.add_simplify_cfg_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    llvm.ffi.lib.LLVMPY_DisposeNewModulePassManger(passes)  # `close` would leave it allocated
    passes.detach()


def _emit(module: Any, machine: Any) -> bytes:
    """`machine.emit_object`, which is most of a compile, without llvmlite's one lock.

    LLVM lets threads work at once if each has a context and a target machine of its own.
    """
    library = llvm.ffi.lib
    with llvm.ffi.OutputString() as error:
        with unlocked():
            buffer = library.LLVMPY_TargetMachineEmitToMemory._cfn(machine, module, 1, error)
        if not buffer:
            raise RuntimeError(f"LLVM could not compile a kernel: {error}")
    try:
        start, size = library.LLVMPY_GetBufferStart(buffer), library.LLVMPY_GetBufferSize(buffer)
        return ctypes.string_at(start, size)
    finally:
        library.LLVMPY_DisposeMemoryBuffer(buffer)


def _machine(target: Target) -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.initialize_native_asmparser()
    return llvm.Target.from_triple(target.triple).create_target_machine(
        cpu=target.name,
        features=target.features,
        opt=2,
        reloc="pic",
        codemodel="small" if target.is_x86 else "jitdefault",
        jit=True,
    )


def _add_python_functions(source: str) -> None:
    for name in set(re.findall(f"@{PYTHON_PREFIX}(Py\\w+)", source)):
        address = ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value
        llvm.add_symbol(PYTHON_PREFIX + name, address)
    for name, value in PYTHON_OBJECTS.items():
        llvm.add_symbol(PYTHON_PREFIX + name, id(value))
