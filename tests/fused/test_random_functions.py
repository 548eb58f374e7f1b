"""Random scalar functions, compiled, against Python's own results."""

import math
import random
import runpy

import numpy as np
import pytest

import gumathpy as gm
from tests import floats
from tests.devices import get, put

INTS, REALS = ("m", "n", "i"), ("x", "y")
TABLE = [3, -1, 4, -1, 5]


class Writer:
    """Ints stay small and floats finite, where Python's arithmetic is that of int64 and float64."""

    def __init__(self, seed):
        self.random, self.loops = random.Random(seed), 0

    def pick(self, forms, depth):
        form = self.random.choice(forms)
        parts = {"I": self.integer, "R": self.real, "C": self.condition}
        return "(" + "".join(parts[c](depth - 1) if c in parts else c for c in form) + ")"

    def integer(self, depth):
        if depth <= 0:
            return self.random.choice([*INTS, str(self.random.randint(-5, 9))])
        forms = [
            "I + I",
            "I - I",
            "I * I % 101",
            "I // 3",
            "I & I",
            "min(I, I)",
            "abs(I)",
            "int(R)",
        ]
        forms += ["I if C else I", "I or I", "table[I % 5]", "round(R)", "math.floor(R)", "int(C)"]
        return self.pick([*forms, "divmod(I, -7)[1]"], depth)

    def real(self, depth):
        if depth <= 0:
            return self.random.choice([*REALS, str(self.random.randint(-20, 20) / 8)])
        forms = ["R + R", "R - I", "R * R % 9", "R / (1 + abs(R))", "max(R, R)", "R if C else R"]
        return self.pick([*forms, "math.sqrt(abs(R))", "float(I)", "R and R", "fold(R, I)"], depth)

    def condition(self, depth):
        if depth <= 0:
            return self.pick(["R < R", "I >= I", "I % 2 == 0"], 0)
        return self.pick(["C and C", "C or C", "not C", "I < R <= I", "I != I", "R > R"], depth)

    def block(self, depth, *, in_loop=False):
        count = self.random.randint(1, 3)
        return [f"    {line}" for _ in range(count) for line in self.statement(depth, in_loop)]

    def statement(self, depth, in_loop):
        kinds = ["int", "real", "jump", *["if", "for", "while"] * (depth > 0)]
        kind, choice = self.random.choice(kinds), self.random.choice
        if kind == "int":
            return [f"{choice(INTS)} {choice(['=', '+=', '^='])} {self.integer(2)} % 50"]
        if kind == "real":
            return [f"{choice(REALS)} {choice(['=', '+=', '-='])} {self.real(2)} % 16"]
        if kind == "jump":
            jumps = [f"return {self.real(1)}, {self.integer(1)}", *["break", "continue"] * in_loop]
            return [f"if {self.condition(1)} and {self.condition(0)}:", f"    {choice(jumps)}"]
        otherwise = ["else:", *self.block(depth - 1, in_loop=in_loop)] * choice([0, 1])
        if kind == "if":
            return [f"if {self.condition(1)}:", *self.block(depth - 1, in_loop=in_loop), *otherwise]
        body = [*self.block(depth - 1, in_loop=True), *otherwise]
        if kind == "for":
            bounds = choice(["2", "12", f"{self.integer(1)} % 7", f"{self.integer(0)} % 9, 1, -2"])
            return [f"for i in range({bounds}):", *body]
        self.loops += 1
        fuel = f"fuel{self.loops}"
        return [f"{fuel} = 5", f"while {fuel} and {self.condition(0)}:", f"    {fuel} -= 1", *body]


def fold(x, n):
    if n < 0:
        return -x
    while x > 1:
        x /= 4
    return x


def check(seed, folder, device):
    writer, path = Writer(seed), folder / f"random{seed}.py"
    body = [*writer.block(2), *writer.block(3)]
    lines = ["def f(x, y, m, n):", "    i = 0", *body, "    return x + y, m + n + i"]
    path.write_text("\n".join(lines) + "\n")
    names = runpy.run_path(str(path), {"math": math, "table": TABLE, "fold": fold})
    rng = np.random.default_rng(seed)
    operands = [*rng.normal(0, 4, (2, 100)), *rng.integers(-20, 20, (2, 100))]
    expected = zip(*(names["f"](*each) for each in zip(*(x.tolist() for x in operands))))
    results = gm.ufunc(names["f"])(*(put(x, device) for x in operands))
    for result, values in zip(results, expected):
        floats.assert_same(get(result), np.array(values))


@pytest.mark.parametrize("seed", range(16))
def test_a_random_function_gives_what_python_gives(seed, tmp_path, device):
    check(seed, tmp_path, device)
