"""Run each unary float32 function on all 2**32 inputs: `python -m tools.sweep [NAME ...]`.

The references are those of the tests, in float64. On a GPU, CuPy computes them and a kernel finds
each chunk's worst input. The host then measures those inputs again, and the two must agree. For
`gumathpy.special` the GPU's reference is the function's own float64 signature.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import math
import sys
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import gumathpy as gm
from gumathpy.backends import get_device
from gumathpy.conformance import Case, cases
from gumathpy.cuda import driver
from gumathpy.dtypes import FLOAT32, FLOAT64
from gumathpy.expr import trace
from tests.reference import errors
from tests.reference.table import reference_for
from tools.errors import Worst, measure, verdict

RESULTS = Path(__file__).with_suffix(".json")
DEVICE_CODE = Path(__file__).with_suffix(".cuh")
INPUTS = 1 << 32

_HOST_CHUNK, _GPU_CHUNK = 1 << 18, 1 << 26
_AGREEMENT = 1e-5
"""In ULPs of float32: far above the error of a float64 reference, and far below any margin."""


class ReferencesDiffer(Exception):
    """The GPU's measure of an error is not the host's, so it cannot be trusted."""


def swept_cases(names: list[str]) -> list[Case]:
    """The signatures that one float32 argument reaches, of these functions or else of all."""
    return [c for c in cases(names) if c.row.input_types == (FLOAT32,) and not c.row.on_request]


def fingerprint(case: Case) -> str:
    """A hash of the signature's operations, which tells whether a saved result is still its own."""
    program = trace(case.row.compute, case.row.input_types)
    text = json.dumps([program.steps, program.results], default=lambda named: named.name)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def saved(path: Path = RESULTS) -> dict[str, dict[str, Any]]:
    """The results in `path`, by function."""
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def truths_of(case: Case, x: Any) -> tuple[Any, ...]:
    """The true outputs for float64 `x`, a NumPy or CuPy array, where it lives."""
    if case.name == "spacing":  # which CuPy lacks
        gap = np.exp2(np.maximum(np.frexp(np.where(x == 0, 2.0**-149, x))[1] - 24.0, -149))
        gap = np.where(abs(x) == FLOAT32.largest, np.inf, gap)
        return (np.where(np.isfinite(x), np.where(x < 0, -gap, gap), np.nan),)
    if case.name.startswith("special."):  # which CuPy lacks, or gives too roughly
        (wider,) = (c for c in cases([case.name]) if c.row.input_types == (FLOAT64,))
        return wider.run([x])
    reference = reference_for(*case)
    truths = reference.array(x, **({"row": case.row} if reference.typed else {}))
    return truths if isinstance(truths, tuple) else (truths,)


def _chunks(xp: Any, step: int, size: int) -> Iterator[Any]:
    """Every `step`th bit pattern, `size` at a time."""
    for start in range(0, INPUTS, step * size):
        count = len(range(start, INPUTS, step)[:size])
        yield xp.arange(count, dtype=np.uint32) * np.uint32(step) + np.uint32(start)


def _on_host(case: Case, step: int) -> Iterator[Worst]:
    for bits in _chunks(np, step, _HOST_CHUNK):
        yield measure(case, [bits.view(np.float32)])


@cache
def _kernels() -> tuple[Any, Any]:
    kernel, preamble = driver.cupy().ElementwiseKernel, DEVICE_CODE.read_text(encoding="utf-8")
    return (
        kernel("uint32 bits", "float64 x", "x = widen(bits)", "widened", preamble=preamble),
        kernel(
            "uint32 bits, float64 got, float64 truth, float64 scale, bool scaled, bool rounds",
            "raw uint64 worst",
            "record(&worst[0], error_of(got, truth, scale, scaled, rounds), bits)",
            "worst_error",
            preamble=preamble,
        ),
    )


def _on_gpu(case: Case, step: int, device: str) -> Iterator[Worst]:
    cupy, (widen, find_worst) = driver.cupy(), _kernels()
    scale, rounds = reference_for(*case).scale, case.row.accuracy.ulp == 0.5
    with cupy.cuda.Device(int(device.removeprefix("cuda:"))):
        for bits in _chunks(cupy, step, _GPU_CHUNK):
            x, worst = widen(bits), cupy.zeros(1, np.uint64)
            for y, truth in zip(case.run([bits.view(np.float32)]), truths_of(case, x), strict=True):
                got = widen(y.view(np.uint32)) if y.dtype == np.float32 else y.astype(float)
                truth = truth.astype(float, copy=False)
                sizes = scale(truth, x) if scale else truth
                find_worst(bits, got, truth, sizes, scale is not None, rounds, worst)
            place, error = worst.get().view(np.uint32).reshape(2, 1)
            found = measure(case, [(~place).view(np.float32)], device)
            claimed = error.view(np.float32).item()
            if not math.isclose(claimed, found.error, rel_tol=_AGREEMENT, abs_tol=_AGREEMENT):
                raise ReferencesDiffer(f"the GPU measures {claimed} ULP, and the host {found}")
            yield found._replace(count=bits.size)


def sweep(case: Case, device: str, step: int = 1) -> Worst:
    """The worst error of `case` at every `step`th bit pattern."""
    chunks = list(_on_host(case, step) if device == "cpu" else _on_gpu(case, step, device))
    worst = max(chunks, key=lambda chunk: chunk.error)
    return worst._replace(count=sum(chunk.count for chunk in chunks))


def _hardware(device: str) -> str:
    if device == "cpu":
        return "CPU"
    index = int(device.removeprefix("cuda:"))
    return driver.cupy().cuda.runtime.getDeviceProperties(index)["name"].decode()


def _save(results: dict[str, dict[str, Any]], path: Path) -> None:
    """One function to a line."""
    lines = [f" {json.dumps(name)}: {json.dumps(results[name])}" for name in sorted(results)]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: every function")
    parser.add_argument("--device", default="cuda", help="a CPU takes minutes for each function")
    parser.add_argument("--step", type=int, default=1, help="take every STEPth input; odd is best")
    parser.add_argument(
        "--output",
        type=Path,
        help=f"the JSON file to update; default: tools/{RESULTS.name}, or none with --step",
    )
    options = parser.parse_args(arguments)
    output = options.output or (RESULTS if options.step == 1 else None)
    try:
        chosen, device = swept_cases(options.names), get_device(options.device).name
        results = saved(output) if output else {}
    except (ValueError, OSError, gm.DeviceError) as error:
        parser.error(str(error))
    if not 0 < options.step < INPUTS:
        parser.error("--step must be from 1 to 2**32 - 1")
    if others := [name for name in options.names if not swept_cases([name])]:
        parser.error(f"not a unary float32 function: {', '.join(others)}")

    failures = 0
    for case in chosen:
        start = time.perf_counter()
        try:
            worst = sweep(case, device, options.step)
        except ReferencesDiffer as error:
            print(f"BAD {case.name}: {error}", flush=True)
            failures += 1
            continue
        failures += not errors.within_bound(case.row, worst.error)
        print(
            f"{verdict(case, worst.error)} {case.name:<12} {worst.error:.6f} ULP at",
            *(*worst.inputs, "gives", *worst.results, "for", *worst.truths),
            f"({time.perf_counter() - start:.1f} s)",
            flush=True,
        )
        results[case.name] = {
            "error": worst.error if math.isfinite(worst.error) else "inf",
            "input": worst.inputs[0].hex(),
            "count": worst.count,
            "device": _hardware(device),
            "program": fingerprint(case),
        }
        if output:
            _save(results, output)
    print(f"{len(chosen) - failures} of {len(chosen)} functions are within their bounds")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
