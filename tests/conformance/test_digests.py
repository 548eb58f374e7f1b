"""Every row gives the committed bits, on each device and on any processor.

After a deliberate change to a function, or a new row, run `python -m tools.digests`.
"""

import platform

import llvmlite.binding as llvm
import numpy as np
import pytest

from gumathpy import conformance
from gumathpy.conformance.digests import canonical_bytes
from gumathpy.conformance.inputs import inputs_for
from gumathpy.cpu import compiler
from gumathpy.cpu.elementwise import Access, elementwise_source
from gumathpy.cpu.target import Target
from gumathpy.dtypes import as_dtype
from gumathpy.expr import trace
from tests import floats, processes, samples

CASES = conformance.cases()
COMMITTED = conformance.committed()
REPRESENTATIVE = ["sin", "log", "rint", "fmod", "lcm", "ldexp", "bitwise_count"]
"""Between them: fma, division, rounding, 16-bit conversions, look-ups, loops and counts of bits."""

x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 processor")


def test_there_is_a_digest_for_each_row_and_no_other():
    assert list(COMMITTED) == [case.label for case in CASES]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.label.replace(" ", ""))
def test_row_gives_its_digest(case, device):
    assert case.digest(device) == COMMITTED[case.label]


@x86_only
def test_a_processor_without_fma_f16c_or_avx_gives_the_same_digests():
    arguments = ["-m", "gumathpy", "check", "--device", "cpu", *REPRESENTATIVE]
    printed = processes.python(*arguments, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="")
    count = len(conformance.cases(REPRESENTATIVE))
    assert f"{count} of {count} signatures match" in printed


@pytest.mark.parametrize(
    "target",
    [
        Target("x86_64-unknown-linux-gnu", "skylake-avx512", "+avx2,+f16c,+avx512bw"),
        Target("aarch64-unknown-linux-gnu", "generic", "+neon"),
    ],
    ids=["avx512", "aarch64"],
)
def test_kernels_compile_for_processors_that_are_not_here(target):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    try:
        llvm.Target.from_triple(target.triple)
    except RuntimeError:
        pytest.skip(f"this llvmlite cannot compile for {target.triple}")
    for _, row in conformance.cases(["sin", "ldexp", "bitwise_count"])[::2]:
        accesses = [Access.CONTIGUOUS] * len(row.input_types + row.output_types)
        source = elementwise_source(trace(row.compute, row.input_types), accesses, target)
        assert compiler.compile_object(source, "kernel", target).startswith(b"\x7fELF")


@pytest.mark.parametrize("name", floats.FLOATS)
def test_the_inputs_have_the_special_values_and_both_signs_of_every_exponent(name):
    dtype = as_dtype(name)
    for x in inputs_for((dtype, dtype)):
        fields = x.view(f"u{x.itemsize}") >> dtype.fraction_bits
        assert len(np.unique(fields)) == 2 ** (dtype.bits - dtype.fraction_bits)
        assert np.isin(floats.canonical_bits(samples.special(name)), floats.canonical_bits(x)).all()


@pytest.mark.parametrize("name", floats.FLOATS + floats.COMPLEXES)
def test_a_digest_sees_every_bit_but_those_of_a_nan(name):
    x = samples.random_bits(np.random.default_rng(0), name, 50_000)
    x = np.concatenate([x, samples.special(name)])
    assert canonical_bytes(x, as_dtype(name)) == floats.canonical_bits(x).tobytes()
