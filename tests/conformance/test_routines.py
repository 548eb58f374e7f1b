"""Under `gm.reproducible()`, routines give the committed bits, on each device and any processor."""

import platform

import pytest

from gumathpy import conformance
from gumathpy.cpu.target import host
from tests import processes

CALLS = conformance.calls()
COMMITTED = conformance.committed(conformance.ROUTINE_DIGESTS)


def test_there_is_a_digest_for_each_call_and_no_other():
    assert list(COMMITTED) == [call.label for call in CALLS]


@pytest.mark.parametrize("call", CALLS, ids=lambda call: call.label.replace(" ", ""))
def test_call_gives_its_digest(call, device):
    assert call.digest(device) == COMMITTED[call.label]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 processor")
def test_a_processor_with_narrow_vectors_and_no_fma_gives_the_same_digests():
    arguments = ["-m", "gumathpy", "check", "--device", "cpu", "rfftn", "fabs"]
    printed = processes.python(*arguments, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="")
    assert "6 of 6 signatures match" in printed


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 processor")
@pytest.mark.parametrize("features", ["", "+avx2,+fma,+f16c"], ids=["SSE2", "AVX2"])
def test_products_have_the_same_digests_with_narrower_vectors(features):
    if features and not host().has("avx2"):
        pytest.skip("needs AVX2")
    arguments = ["-m", "gumathpy", "check", "--device", "cpu", "einsum"]
    printed = processes.python(*arguments, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES=features)
    assert "1 of 1 signatures match" in printed
