"""Seeded programs of views and writes, beside PyTorch's gradients."""

import random

import numpy as np
import pytest

import gumathpy as gm

from .checks import agree, normal

torch = pytest.importorskip("torch")


def program(seed, library, arrays):
    """PyTorch is given a copy of whatever it would save, as it refuses to see that overwritten."""
    rng, is_torch = random.Random(seed), library is torch
    pool = [x * 1 for x in arrays]

    def view(rows, columns):
        x = rng.choice(pool)
        x = rng.choice([x, x.T]) if rng.random() < 0.5 else x
        steps = [rng.choice([1, 2] if n < 3 else [1]) for n in (rows, columns)]
        starts = [rng.randint(0, 3 - (n - 1) * s) for n, s in zip((rows, columns), steps)]
        return x[tuple(slice(a, a + n * s, s) for a, n, s in zip(starts, (rows, columns), steps))]

    def operand(rows, columns):
        x = view(rng.choice([rows, rows, 1]), rng.choice([columns, columns, 1]))
        x = library.broadcast_to(x, (rows, columns))
        return x.clone() if is_torch else x

    def expression(rows, columns):
        a, b = operand(rows, columns), operand(rows, columns)
        return rng.choice(
            [
                lambda: a,
                lambda: library.sin(a * b),
                lambda: library.where(a > 0.1, a, library.sin(b)),
                lambda: a - b.sum(0),
                lambda: a.cumsum(1) * 0.5,
                lambda: library.sin(a @ operand(columns, columns)),
                lambda: a[[rng.randrange(rows) for _ in range(rows)]],
                lambda: a.T.reshape(rows, columns) * b,
            ]
        )()

    for _ in range(8):
        shape = rng.randint(1, 4), rng.randint(1, 4)
        target, value, kind = view(*shape), expression(*shape), rng.randrange(5)
        if kind == 0:
            pool.append(expression(4, 4) * 1)
        elif kind == 1:
            target += value
        elif kind == 2 and is_torch:
            target[...] = target.clone() * value
        elif kind == 2:
            target *= value
        elif kind == 3:
            target[rng.sample(range(shape[0]), shape[0])] = value
        else:
            target[...] = value
    return library.stack(pool)


@pytest.mark.parametrize("seed", range(1, 5))
def test_a_random_program_has_pytorchs_gradient(device, seed):
    def ours(*x):
        return program(seed, np, x)

    operands = normal(4, 4, seed=seed), normal(4, 4, seed=seed + 100)
    agree(device, gm.jit(ours), lambda *x: program(seed, torch, x), *operands)
