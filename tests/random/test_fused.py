"""Draws give the same under `gm.fusion()` and `gm.jit`, which checks array parameters each time."""

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.numpy import random
from gumathpy.random import default_rng
from tests import floats
from tests.devices import get, put

PROGRAMS = {
    "compound": lambda rng, p: rng.poisson(rng.gamma(p, 20, (50, 3))),
    "limits": lambda rng, p: rng.uniform(-p, p) + rng.normal(0, p) + rng.triangular(0, p, 1),
    "vectors": lambda rng, p: rng.multinomial(30, rng.dirichlet(p, 5)),
    "colours": lambda rng, p: rng.multivariate_hypergeometric([5, 6, 7], 9) * p,
    "covariance": lambda rng, p: rng.multivariate_normal(p, p[:, None] * p, 4),
    "weighted": lambda rng, p: rng.choice(3, 9, p=p) + rng.choice(3, 2, False, p).sum(),
    "distinct": lambda rng, p: rng.choice(10**9, 20, replace=False),
    "shuffled": lambda rng, p: rng.shuffle(x := rng.permuted(p * rng.permutation(3))) or x,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_draws_the_same_numbers_fused_and_replayed(device, name):
    program, runs = PROGRAMS[name], []
    plain, fused, replayed = (default_rng(1, device) for _ in range(3))

    @gm.jit
    def step(p):
        runs.append(None)
        return program(replayed, p)

    for p in ([0.2, 0.3, 0.5], [0.6, 0.1, 0.3], [0.25, 0.25, 0.5]):
        expected = get(program(plain, put(p, device)))
        with gm.fusion():
            found = program(fused, put(p, device))
        floats.assert_same(get(found), expected)
        floats.assert_same(get(step(put(p, device))), expected)
    assert plain.position == fused.position == replayed.position
    assert len(runs) == 1


def test_a_replay_refuses_a_parameter_that_has_left_its_domain(device):
    rng = default_rng(1, device)
    step = gm.jit(lambda lam: rng.poisson(lam - 1))
    step(put([1.0, 2], device))
    with pytest.raises(ValueError, match=r"lam must be from 0 .* got -1"):
        step(put([1.0, 0], device))


def test_a_replay_follows_the_modules_seed(device):
    step = gm.jit(lambda x: x + random.rand(3))
    with gm.default_device(device):
        for seed in (1, 2, 1):
            random.seed(seed)
            found = get(step(put(np.zeros(3), device)))
            floats.assert_same(found, get(default_rng(seed).random(3)))
