"""Turns LLVM IR into code in this process, through llvmlite, Numba's compiler."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import llvmlite
import llvmlite.binding as llvm

from .. import kernel_cache
from ..forks import fork_lock
from .ir import ENTRY, PYTHON_PREFIX
from .target import Target, host

PYTHON_FUNCTIONS = (
    "PyBool_FromLong",
    "PyErr_CheckSignals",
    "PyErr_NoMemory",
    "PyEval_RestoreThread",
    "PyEval_SaveThread",
    "PyGILState_Ensure",
    "PyGILState_Release",
    "PyMem_RawFree",
    "PyMem_RawMalloc",
)
"""What compiled code may call."""

_ROOM = "@room = internal global [64 x i64] zeroinitializer\n"
"""The loader puts the addresses that a kernel calls in writable memory, which it does not reserve
unless the kernel has some."""

_loaded: dict[str, int] = {}
_by_owner: WeakKeyDictionary[Any, dict[Hashable, int]] = WeakKeyDictionary()


def function(owner: object, variant: Hashable, source: Callable[[], str]) -> int:
    """The address of a kernel. `source` is called once for each variant of a program, `owner`."""
    with fork_lock:
        variants = _by_owner.setdefault(owner, {})
        if variant not in variants:
            variants[variant] = load(source())
        return variants[variant]


def load(source: str) -> int:
    """The address of the function in `source`, which stays valid for the life of the process."""
    target, source = host(), _ROOM + source
    key = kernel_cache.key_of(source, repr(target), llvmlite.__version__)
    name = f"gumathpy_{key}"
    with fork_lock:
        if key not in _loaded:
            binary = kernel_cache.fetch(key, lambda: compile_object(source, name, target))
            engine = _engine()
            engine.add_object_file(llvm.ObjectFileRef.from_data(binary))
            engine.finalize_object()
            _loaded[key] = engine.get_function_address(name)
        return _loaded[key]


def optimised(source: str, target: Target) -> Any:
    """The module after the few passes that it needs. It is vector code already."""
    machine = target_machine(target)
    module = llvm.parse_assembly(source)
    module.triple, module.data_layout = target.triple, str(machine.target_data)
    module.verify()
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_instruction_combine_pass()
    passes.add_simplify_cfg_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    return module


def compile_object(source: str, name: str, target: Target) -> bytes:
    """Object code for `source`, with its function called `name`."""
    module = optimised(source.replace(f"@{ENTRY}(", f"@{name}("), target)
    return bytes(target_machine(target).emit_object(module))


def _new_machine(target: Target) -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(target.triple).create_target_machine(
        cpu=target.name,
        features=target.features,
        opt=2,
        reloc="pic",
        codemodel="small" if target.triple.startswith("x86") else "jitdefault",
        jit=True,
    )


target_machine = cache(_new_machine)


@cache
def _engine() -> Any:
    for name in PYTHON_FUNCTIONS:
        address = ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value
        llvm.add_symbol(PYTHON_PREFIX + name, address)
    # The engine takes its machine for its own, so it gets a new one. `use_lmm` keeps a kernel's
    # sections together: they must lie within 2 GiB of each other, whatever else is mapped.
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), _new_machine(host()), use_lmm=True)
