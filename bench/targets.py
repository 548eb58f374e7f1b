"""The speed targets, and how a run stands against them."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from statistics import geometric_mean
from typing import NamedTuple

from tests.processes import ROOT
from tools.functions import markdown_table

from .report import Row, Run

BANDWIDTH, BEST = "copy", "best peer"

with (ROOT / "tests/conformance/libgumath_rows.csv").open() as _file:
    _names = {row["function"] for row in csv.DictReader(_file) if row["method"] == "call"}
_LIBGUMATH = "|".join(sorted(_names | {"absolute", "rint"}))
_FOUR, _HALF = "headline: (exp|log1p|sin|tanh) ", "b?float16"
_FIVE = r"(sum\(\d?\)|(argmax|cumsum)\(1\)|softmax) \S+ "
_PLAIN = "(arithmetic|layouts): (?!.*b\\.T)"
_NARROW = ".*(float16|complex32)"


def _key(row: Row) -> str:
    return f"{row['suite']}: {row['name']} | {row['group']}"


class Target(NamedTuple):
    label: str
    pattern: str
    """Matches the start of "suite: case | group"."""
    goal: float
    against: str = BANDWIDTH
    of: Callable[[Iterable[float]], float] = min

    def rows(self, run: Run) -> list[Row]:
        return [r for r in run["rows"] if re.match(self.pattern, _key(r))]

    def figure(self, run: Run, library: str = "gumathpy") -> float | None:
        """How many times as fast as `against` a library is, over the rows that both have."""
        ratios = []
        for row in self.rows(run):
            seconds = row["seconds"]
            peers = [time for name, time in seconds.items() if name != "gumathpy"]
            known = {BANDWIDTH: row["bytes"] / run["copy_bandwidth"], BEST: min(peers, default=0)}
            if library in seconds and (reference := (known | seconds).get(self.against)):
                ratios.append(reference / seconds[library])
        return self.of(ratios) if ratios else None


_GPU_SHARES = [
    Target("`add`, each dtype", "arithmetic: add ", 0.95),
    Target("casts and comparisons", r"arithmetic: (less|\w+ to) ", 0.95),
    Target("`exp log1p sin tanh`, float32", f"{_FOUR}float32", 0.90),
    Target("`exp log1p sin tanh`, 16-bit", f"{_FOUR}{_HALF}", 0.85),
    Target("`exp log1p sin tanh`, float64", f"{_FOUR}float64", 0.80),
    Target("`exp log1p sin tanh`, complex64", f"{_FOUR}complex64", 0.70, of=geometric_mean),
    Target("`a + row`", r"layouts: a \+ row float", 0.90),
    Target("`a + b.T`", r"layouts: a \+ b\.T", 0.85),
    Target("`sum()`", r"reductions: sum\(\) .* float32", 0.95),
    Target("`sum(axis=0)`", r"reductions: sum\(0\) .* float32", 0.85),
    Target("`sum(axis=1)`", r"reductions: sum\(1\) .* float32", 0.85),
    Target("`argmax(axis=1)`", r"reductions: argmax\(1\) .* float32", 0.75),
    Target("`cumsum(axis=1)`", r"reductions: cumsum\(1\) .* float32", 0.60),
    Target("`softmax(axis=1)`", "fused: softmax .* float32", 0.85),
    Target("uniform numbers", "random: uniform", 0.75),
    Target("normal numbers", "random: normal", 0.50),
]
_NARROW_ROWS = f"(reductions|fused): {_FIVE}{_HALF}"
_FORMULAS = r"fused: (?!softmax)\w+ "
_TABLE = "|".join([*(target.pattern for target in _GPU_SHARES), _NARROW_ROWS, _FORMULAS])
GPU = [
    *_GPU_SHARES,
    *(
        Target(f"libgumath's functions, {name}", pattern, goal, of=geometric_mean)
        for name, pattern, goal in [
            ("float32", f"functions: ({_LIBGUMATH}) float32", 0.80),
            ("16-bit", f"functions: ({_LIBGUMATH}) {_HALF}", 0.80),
            ("float64", f"functions: ({_LIBGUMATH}) float64", 0.70),
        ]
    ),
    *(
        Target(f"`{call}`, any row length", f"row_lengths: {re.escape(call)}", goal / 2)
        for call, goal in [
            ("sum(0)", 0.85),
            ("sum(1)", 0.85),
            ("argmax(1)", 0.75),
            ("cumsum(1)", 0.6),
        ]
    ),
    Target("those reductions and `softmax`, 16-bit", _NARROW_ROWS, 1, BEST),
    *(
        Target(f"fused formulas, {dtype}", _FORMULAS + dtype, goal, peer)
        for dtype in ("float32", "float64")
        for peer, goal in (("cupy", 5), ("jax", 1))
    ),
    Target("matrix products", "products", 0.95, "torch"),
    Target("one call on 1,024 elements", "small: sin", 1, "cupy"),
    *(
        Target("all rows that have peers", _TABLE, goal, peer, geometric_mean)
        for peer, goal in (("cupy", 3), ("torch", 1.25), ("jax", 1.1))
    ),
]

_WIDE = "functions: .*transcendental float(32|64)"
_REDUCTIONS = r"reductions: (sum|max|argmax)\(|layouts: a \+ b\.T float32"
CPU = [
    Target("transcendental, float32 and float64", _WIDE, 3, "numpy", geometric_mean),
    Target("transcendental, float32 and float64", _WIDE, 1.3, "torch", geometric_mean),
    Target("transcendental, float32 and float64", _WIDE, 1, "numpy"),
    *(
        Target(f"transcendental, {name}", pattern, goal, "numpy", geometric_mean)
        for name, pattern, goal in [
            ("float16", "functions: .*transcendental float16", 10),
            ("bfloat16", "functions: .*transcendental bfloat16", 5),
            ("complex", "headline: .* complex64", 3),
        ]
    ),
    Target("arithmetic and comparisons", f"{_PLAIN}(?!{_NARROW}|.* to )", 0.9, "numpy"),
    Target("casts", f"{_PLAIN}(?!{_NARROW}).* to ", 0.9, "numpy"),
    Target("arithmetic, comparisons and casts, 16-bit", _PLAIN + _NARROW, 5, "numpy"),
    Target("`sum max argmax`, `a + b.T`", _REDUCTIONS, 0.9, "numpy"),
    Target("`sum max argmax`, `a + b.T`", _REDUCTIONS, 1.5, "numpy", geometric_mean),
    Target("fused formulas", _FORMULAS, 4, "numpy"),
    Target("fused formulas", _FORMULAS, 2, "numexpr"),
    Target("matrix products", "products", 0.95, "numpy"),
    Target("one call on 8 elements", "small", 0.25, "numpy"),
]

CEILINGS = {
    "import (ms)": 100,
    "a process's first kernel (ms)": 800,
    "a later kernel (ms)": 300,
    "a kernel from the disk cache (ms)": 10,
    "extra memory, elementwise or fused (%)": 0,
    "extra memory, reductions (%)": 2,
    "time for ten times the elements": 11,
    "time of a large plain expression, over NumPy's": 1,
}
FLOORS = {"speed of exp on two threads": 1.6}


def _lines(run: Run, peers: list[str]) -> Iterator[list[str]]:
    def shown(figure: float | None) -> str:
        return "" if figure is None else f"{figure:.2f}"

    for target in CPU if run["device"] == "cpu" else GPU:
        if (figure := target.figure(run)) is None:
            continue
        goal = 1 if "512-bit" in run["hardware"] and target.against == "numpy" else target.goal
        goal = target.goal if target.goal < 0.9 or target.pattern == "products" else goal
        others = [shown(target.figure(run, peer)) for peer in peers]
        kind = "worst" if target.of is min else "mean"
        verdict = f"{goal:.2f}" + " **missed**" * (round(figure, 2) < goal)
        count = len(target.rows(run))
        yield [target.label, f"{kind} of {count}", target.against, shown(figure), verdict, *others]


def table(run: Run) -> str:
    """Markdown, for the targets that the run has rows for."""
    peers = [name for name in run["libraries"] if name not in ("gumathpy", "numpy")]
    headings = ["work", "rows", "against", "gumathpy", "target", *peers]
    text = markdown_table(headings, _lines(run, peers))
    lines = []
    for name, figure in run["overheads"].items():
        met = figure <= CEILINGS[name] if name in CEILINGS else figure >= FLOORS[name]
        goal = f"at most {CEILINGS[name]}" if name in CEILINGS else f"at least {FLOORS[name]}"
        lines.append([name, f"{figure:.3g}", goal + " **missed**" * (not met)])
    return f"{text}\n\n{markdown_table(['', 'gumathpy', 'target'], lines)}" if lines else text
