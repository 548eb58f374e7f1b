"""Sample functions against their references, on the CPU: `python -m tools.errors NAME ...`."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import gumathpy as gm
from gumathpy.conformance import Case, cases
from gumathpy.expr import trace
from tests import floats
from tests.reference import errors


class Worst(NamedTuple):
    """The largest error among `count` inputs, in ULPs, and the values there."""

    error: float
    count: int
    inputs: tuple[complex, ...]
    results: tuple[complex, ...] = ()
    truths: tuple[complex, ...] = ()


def measure(case: Case, inputs: Sequence[np.ndarray], device: str = "cpu") -> Worst:
    """Run `case` on `device`, and judge its results on the host as the tests do."""
    results = [y.to_numpy() for y in case.run([gm.asarray(x, device=device) for x in inputs])]
    truths = errors.truths_for(*case, inputs)
    error, at = errors.worst_error(*case, inputs, truths, results)
    sides = (inputs, results, [truth.nearest for truth in truths])
    values = (tuple(floats.widen(x[at, ...]).item() for x in side) for side in sides)
    return Worst(error, len(inputs[0]), *values)


def sample(case: Case, size: int, slow_size: int, seed: int = 1) -> Worst:
    """Measure special values, hard points, and `size` (or, for mpmath, `slow_size`) samples."""
    size = slow_size if errors.needs_mpmath(*case) else size
    return measure(case, errors.inputs_for(*case, size, seed))


def verdict(case: Case, error: float) -> str:
    return "ok " if errors.within_bound(case.row, error) else "BAD"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", metavar="NAME")
    parser.add_argument("--dtype", nargs="*", default=floats.FLOATS + floats.COMPLEXES)
    parser.add_argument("--size", type=int, default=300_000, help="samples of each kind")
    parser.add_argument("--slow-size", type=int, default=3000, help="the same, against mpmath")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    try:
        chosen = cases(options.names)
    except ValueError as error:
        parser.error(str(error))
    for case in chosen:
        if case.row.input_types[0].name in options.dtype:
            worst = sample(case, options.size, options.slow_size, options.seed)
            cost = trace(case.row.compute, case.row.input_types).cost
            print(
                f"{verdict(case, worst.error)} {case.label} {cost} operations,",
                f"{worst.error:.4f} ULP at",
                *(*worst.inputs, "gives", *worst.results, "for", *worst.truths),
            )


if __name__ == "__main__":
    main()
