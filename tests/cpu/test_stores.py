"""Non-temporal stores, which any x86 can run, whether or not it gains by them."""

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.cpu.target import Target, host
from gumathpy.plan import cache
from tests import samples

BYTES = 33 << 20


@pytest.fixture(autouse=True)
def on_any_x86(monkeypatch):
    monkeypatch.setattr(Target, "gains_by_nontemporal_stores", Target.is_x86)
    cache.plans.clear()


def large(dtype):
    block = samples.ordinary(np.random.default_rng(0), dtype, 1009)
    return np.resize(block, BYTES // block.itemsize + 37)


@pytest.mark.parametrize("dtype", ["bool", "int8", "bfloat16", "float32", "float64", "complex128"])
@pytest.mark.parametrize("start", [0, 1, 16, 48])
def test_an_output_may_start_at_any_byte_and_nothing_beside_it_changes(dtype, start):
    x = large(dtype)
    memory = np.full(x.nbytes + 100, 7, np.uint8)
    expected, place = memory.copy(), slice(start, start + x.nbytes)
    expected[place] = x.view(np.uint8)
    gm.copy(x, out=memory[place].view(x.dtype))
    assert np.array_equal(memory, expected)
    assert ("non-temporal" in gm.copy.explain(x)) == host().is_x86
    assert "non-temporal" not in gm.copy.explain(x[: x.size // 2])


def test_rows_that_start_anywhere_are_written_apart_and_in_place():
    x = large("float32")[: 1030 * 8195].reshape(1030, 8195)
    ours, theirs = np.zeros_like(x), np.zeros_like(x)
    for library, out in ((gm, ours), (np, theirs)):
        inside = out[1:, 1:-1]
        library.subtract(x[1:, 2:], x[:-1, :-2], out=inside)
        library.multiply(inside, x[0, 2:], out=inside)
    assert np.array_equal(ours, theirs)


def test_several_outputs_and_long_programs_go_through_the_cache():
    x = large("float32")
    for function in (gm.modf, gm.exp):
        assert "non-temporal" not in function.explain(x)
