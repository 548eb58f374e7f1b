"""Measure every inexact signature and write docs/accuracy.md: `python -m tools.accuracy --jobs N`.

Unary float32 signatures are read from the sweep's results, so run `python -m tools.sweep` first.
With `--special` it writes the section on `gumathpy.special` instead, and keeps the rest of the
page.
"""

from __future__ import annotations

import argparse
import math
import multiprocessing
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

import gumathpy as gm
from gumathpy.conformance import Case, cases
from gumathpy.describing import in_words
from gumathpy.dtypes import COMPLEXES, FLOAT16, FLOAT32, FLOAT64, FLOATS, DType
from tests.reference import errors
from tools import sweep
from tools.errors import Worst, sample
from tools.functions import ROOT, as_prose, markdown_table

PAGE = ROOT / "docs/accuracy.md"

_TEXT = """\
# Accuracy

<!-- Written by `python -m tools.accuracy`. -->

An error is the distance from the true value, in units in the last place (ULP) of that value in the
result's type. Rounding alone costs up to 0.5. The bounds hold over the whole domain, subnormals
included, and on every device, because every device gives the same bits. A bound of under 1 ULP
makes a result exact whenever the type can hold the true value. `gm.special` has
[a section of its own](#special-functions).

## Bounds

Every signature not listed here is exact or correctly rounded: integer functions, comparisons,
casts, rounding, `fmod`, and real `+ - * /` and `sqrt`. A complex result's bound holds for each
part, in ULPs of that part, unless it names the modulus.

{bounds}

## Method

- **Unary 16-bit signatures** run on all 65,536 inputs, against NumPy or SciPy in float64.
- **Unary float32 signatures** run on all 2^32 inputs, against float64 on the GPU:
  `python -m tools.sweep` ({hardware}). The sweep takes in the correctly rounded functions too.
  Each worst input is measured again on the host.
- **The other signatures** are sampled, so their true worst errors may be somewhat larger than those
  found. The inputs are every combination of special values; each function's hard points, such as
  thresholds, zeros, branch cuts and the worst cases of reductions; random bit patterns, which
  reach every exponent; sizes spread about 1; and the function's ordinary ranges. float64 and
  complex128 are measured against mpmath at 200 bits or more. Narrower types are measured against
  float64, or against mpmath where NumPy's formula is too rough.

A wrong NaN, infinity or sign of zero counts as an infinite error. `tests/reference/` holds the
references and the hard points. `{command}` wrote this page.

## Worst errors

In ULPs, rounded up. **Bold** figures cover every input.

{summary}

## Where they occur

Each input has enough digits to give that value in its type.

{details}
"""

_SPECIAL_HEADING = "## Special functions\n"
_SPECIAL_TEXT = """
The functions of [`gm.special`](special.md) are measured in the same way, with three differences.
The float32 sweep compares each function with its own float64 signature, and the host measures each
worst input against SciPy. `beta`, `betaln`, `gammainc`, `gammaincc`, `betainc`, `hurwitz_zeta` and
`polygamma` are sampled with parameters up to 1,000, which is where their bounds are stated; 4096
ULP of a float64 is a relative error of under 1e-12. And mpmath works at 120 bits or more.
`{command}` wrote this section.

{bounds}

Worst errors, in ULPs as each bound counts them. **Bold** figures cover every input.

{summary}
"""


class Finding(NamedTuple):
    worst: Worst
    reference: str
    exhaustive: bool

    @property
    def figure(self) -> str:
        error = self.worst.error
        return f"{math.ceil(error * 1e4) / 1e4:.4f}" if math.isfinite(error) else "inf"

    @property
    def shown(self) -> str:
        return f"**{self.figure}**" if self.exhaustive else self.figure


def inexact_cases(special: bool = False) -> list[Case]:
    """The signatures that may be more than half an ULP out, and that a call reaches by itself."""
    chosen = [case for case in cases() if case.name.startswith("special.") == special]
    return [case for case in chosen if case.row.accuracy.ulp > 0.5 and not case.row.on_request]


def from_sweep(case: Case, swept: Mapping[str, Mapping[str, Any]]) -> Finding | None:
    """The sweep's finding, if it took every input and the signature has not changed since."""
    entry = swept.get(case.name) if case in sweep.swept_cases([case.name]) else None
    if not entry or (entry["count"], entry["program"]) != (sweep.INPUTS, sweep.fingerprint(case)):
        return None
    worst = Worst(float(entry["error"]), entry["count"], (float.fromhex(entry["input"]),))
    return Finding(worst, "float64", exhaustive=True)


def from_samples(label: str, size: int, slow_size: int) -> Finding:
    """Runs in a worker, which a signature cannot be sent to."""
    gm.set_num_threads(1)
    case = next(case for case in cases() if case.label == label)
    exhaustive = [dtype.itemsize for dtype in case.row.input_types] == [2]
    reference = "mpmath" if errors.needs_mpmath(*case) else "float64"
    return Finding(sample(case, size, slow_size), reference, exhaustive)


def _dtype(case: Case) -> DType:
    return case.row.input_types[0]


def _bounds(findings: Mapping[Case, Finding]) -> str:
    """A line for each set of functions that have the same bounds."""
    bounds: dict[tuple[str, str], dict[bool, str]] = defaultdict(dict)
    for case in findings:
        kind = "complex" if _dtype(case).kind == "c" else "real"
        bounds[kind, case.name][_dtype(case).is_narrow] = as_prose(in_words(case.row.accuracy))
    groups = defaultdict(list)
    for (kind, name), by_width in bounds.items():
        groups[kind, by_width[False], by_width.get(True, "")].append(f"`{name}`")
    ordered = sorted(groups.items(), key=lambda group: (group[0][0] != "real", -len(group[1])))
    rows = [[f"{kind} {', '.join(names)}", *both] for (kind, *both), names in ordered]
    return markdown_table(["functions", "32-bit and 64-bit parts", "16-bit parts"], rows)


def _summary(findings: Mapping[Case, Finding]) -> str:
    figures: dict[str, dict[DType, str]] = defaultdict(dict)
    for case, found in findings.items():
        figures[case.name][_dtype(case)] = found.shown
    dtypes = FLOATS + COMPLEXES
    rows = [[f"`{name}`", *(row.get(t, "") for t in dtypes)] for name, row in figures.items()]
    return markdown_table(["function", *map(str, dtypes)], rows)


def _written(value: complex, dtype: DType) -> str:
    if dtype.kind == "c":
        real, imag = (_written(part, dtype.part) for part in (value.real, value.imag))
        return f"{real}{'' if imag.startswith('-') else '+'}{imag}j"
    return repr(value) if dtype is FLOAT64 else str(np.float32(value))


def _details(findings: Mapping[Case, Finding]) -> Iterator[str]:
    for dtype in FLOATS + COMPLEXES:
        rows = [
            [
                f"`{case.name}`",
                found.figure,
                f"`{', '.join(map(_written, found.worst.inputs, case.row.input_types))}`",
                "all" if found.exhaustive else f"{found.worst.count:,}",
                found.reference,
            ]
            for case, found in findings.items()
            if _dtype(case) is dtype
        ]
        yield f"### {dtype}"
        yield markdown_table(["function", "ULP", "at", "inputs tried", "against"], rows)


def page(findings: Mapping[Case, Finding], hardware: str, command: str) -> str:
    return _TEXT.format(
        bounds=_bounds(findings),
        summary=_summary(findings),
        details="\n\n".join(_details(findings)),
        hardware=hardware,
        command=command,
    )


def special_section(findings: Mapping[Case, Finding], command: str) -> str:
    by_name: dict[str, dict[DType, Case]] = defaultdict(dict)
    for case in findings:
        by_name[f"`{case.name.removeprefix('special.')}`"][_dtype(case)] = case
    groups, summary = defaultdict(list), []
    for name, rows in by_name.items():
        sizes = [f"{rows[dtype].row.accuracy.ulp:g}" for dtype in (FLOAT64, FLOAT32, FLOAT16)]
        groups[*sizes, as_prose(rows[FLOAT64].row.accuracy.of)].append(name)
        at = ", ".join(map(repr, findings[rows[FLOAT64]].worst.inputs))
        summary.append([name, *(findings[rows[dtype]].shown for dtype in FLOATS), f"`{at}`"])
    bounds = [[", ".join(names), *bound] for bound, names in groups.items()]
    bounds.sort(key=lambda row: -len(row[0]))
    return _SPECIAL_HEADING + _SPECIAL_TEXT.format(
        bounds=markdown_table(["functions", "float64", "float32", "16-bit", "ULPs of"], bounds),
        summary=markdown_table(["function", *map(str, FLOATS), "float64 at"], summary),
        command=command,
    )


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive integer")
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=_positive, default=gm.get_num_threads(), help="processes")
    parser.add_argument("--size", type=_positive, default=500_000, help="samples of each kind")
    parser.add_argument("--slow-size", type=_positive, default=10_000, help="the same, for mpmath")
    parser.add_argument("--output", type=Path, default=PAGE)
    parser.add_argument("--special", action="store_true", help="measure gumathpy.special instead")
    options = parser.parse_args()

    swept = sweep.saved()
    findings: dict[Case, Any] = {
        case: from_sweep(case, swept) for case in inexact_cases(options.special)
    }
    left = [case for case, found in findings.items() if found is None]
    if stale := [case.name for case in left if case in sweep.swept_cases([case.name])]:
        print("only sampled, until `python -m tools.sweep` is run on:", *stale, file=sys.stderr)
    # The slowest start first, so that the workers finish together.
    left.sort(key=lambda c: (errors.needs_mpmath(*c), _dtype(c).kind == "c", len(c.row.inputs)))
    left.reverse()
    work = partial(from_samples, size=options.size, slow_size=options.slow_size)
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn")) as pool:
        found = pool.map(work, [case.label for case in left])
        findings.update(zip(left, tqdm(found, total=len(left), unit="signature", disable=None)))

    hardware = ", ".join(sorted({entry["device"] for entry in swept.values()})) or "not yet run"
    command = f"python -m tools.accuracy --size {options.size} --slow-size {options.slow_size}"
    before, heading, after = PAGE.read_text(encoding="utf-8").partition(f"\n{_SPECIAL_HEADING}")
    if options.special:
        text = f"{before}\n{special_section(findings, f'{command} --special')}"
    else:
        text = page(findings, hardware, command) + heading + after
    options.output.write_text(text, encoding="utf-8", newline="\n")
    bad = [c for c, found in findings.items() if not errors.within_bound(c.row, found.worst.error)]
    for case in bad:
        print("BAD", case.label, findings[case].worst)
    print(f"{len(findings) - len(bad)} of {len(findings)} signatures are within their bounds")
    return 1 if bad else 0


if __name__ == "__main__":
    sys.exit(main())
