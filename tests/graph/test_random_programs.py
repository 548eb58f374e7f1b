"""Apart from time and memory, a program cannot tell that it was fused, nor on which device."""

import itertools
import os

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.cuda import graphs, pairs, patches
from gumathpy.graph import small
from gumathpy.plan import packing
from tests.devices import peel_borders
from tests.graph import programs

FIRST, COUNT = map(int, os.environ.get("GUMATHPY_TEST_PROGRAMS", "0,60").split(","))


def outcome(function, seed, device):
    """All that a caller can see."""
    given, rng = programs.arguments(seed, device), gm.random.default_rng(seed, device)
    try:
        results = function(*given, rng)
    except (ValueError, IndexError) as error:
        results = [type(error)]
    arrays = [*given, *(x for x in results if isinstance(x, gm.Array))]
    twos = itertools.combinations(arrays, 2)
    return {
        "error": [x for x in results if isinstance(x, type)] or rng.position,
        "forms": [(x.dtype, x.shape, x.strides, x.flags.writeable) for x in arrays],
        "aliasing": [(x is y, np.shares_memory(x, y)) for x, y in twos],
        "bits": [np.where(x != x, 0, x).astype(x.dtype).tobytes() for x in arrays],
        "nans": [(x != x).tobytes() for x in arrays],
    }


@pytest.fixture
def peeled(request, device, monkeypatch):
    """Plans small arrays as it would large ones, for odd seeds."""
    if request.getfixturevalue("seed") % 2:
        for module in (packing, pairs, patches):
            for name in (name for name in vars(module) if name.startswith("LEAST_")):
                monkeypatch.setattr(module, name, 2 if module is packing else 1)
        peel_borders(monkeypatch, "cpu", device)


@pytest.mark.parametrize("seed", range(FIRST, FIRST + COUNT))
def test_a_program_does_the_same_plain_fused_recorded_and_replayed(
    seed, device, peeled, monkeypatch
):
    source, scope = programs.program(seed), dict(programs.GLOBALS)
    print(source)
    exec(source, scope)
    plain, recorded = scope["f"], gm.jit(scope["f"])
    expected = outcome(plain, seed, "cpu")
    assert outcome(plain, seed, device) == expected
    assert outcome(gm.fusion()(plain), seed, device) == expected
    with monkeypatch.context() as patch:  # some calls run ahead of those that are pending
        patch.setattr(small, "SMALL", (1, 8, 30, 4096)[seed // 2 % 4])
        assert outcome(gm.fusion()(plain), seed, "cpu") == expected

    generator = gm.random.default_rng(seed, device)

    def with_one_generator(*given):
        """A generator keys a recording by identity."""
        generator.position = 0
        results = recorded(*given[:-1], generator)
        given[-1].position = generator.position
        return results

    monkeypatch.setattr(graphs, "LEAST_RUNS", 1)
    for _ in range(2 if device == "cpu" else 4):  # the last are CUDA graphs
        assert outcome(with_one_generator, seed, device) == expected
