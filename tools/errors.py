"""Sample functions against their references, on the CPU: `python -m tools.errors NAME ...`."""

from __future__ import annotations

import argparse

import gumathpy as gm
from gumathpy.expr import trace
from tests import floats
from tests.reference import errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", metavar="NAME")
    parser.add_argument("--dtype", nargs="*", default=floats.FLOATS + floats.COMPLEXES)
    parser.add_argument("--size", type=int, default=300_000, help="samples of each kind")
    parser.add_argument("--slow-size", type=int, default=3000, help="the same, against mpmath")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for name in options.names:
        for row in gm.functions[name].signatures:
            if row.input_types[0].name not in options.dtype:
                continue
            size = options.slow_size if errors.needs_mpmath(name, row) else options.size
            inputs = errors.inputs_for(name, row, size, options.seed)
            results = gm.apply(name, *inputs, signature=row.inputs + row.outputs)
            results = results if isinstance(results, tuple) else [results]
            truths = errors.truths_for(name, row, inputs)
            error, at = errors.worst_error(name, row, inputs, truths, results)
            print(
                f"{'ok ' if errors.within_bound(row, error) else 'BAD'} {name}({row})",
                f"{trace(row.compute, row.input_types).cost} operations, {error:.4f} ULP at",
                *(floats.widen(x)[at] for x in inputs),
                "gives",
                *(floats.widen(y)[at] for y in results),
                "for",
                *(truth.nearest[at] for truth in truths),
            )


if __name__ == "__main__":
    main()
