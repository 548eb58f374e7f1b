"""`gumathpy check`: runs the digests on the user's devices."""

from __future__ import annotations

from collections.abc import Sequence

from .. import conformance
from ..backends import devices, get_device


def check(names: Sequence[str], places: Sequence[str]) -> bool:
    """Whether these functions give their digests on these devices. None of either means all."""
    cases = conformance.chosen(names)
    chosen = dict.fromkeys(get_device(place).name for place in places or devices())
    return sum(_mismatches(cases, device) for device in chosen) == 0


def _mismatches(cases: Sequence[conformance.Case | conformance.Call], device: str) -> int:
    from tqdm import tqdm

    committed = conformance.committed() | conformance.committed(conformance.ROUTINE_DIGESTS)
    count = 0
    with tqdm(cases, desc=device, unit="signature", leave=False, disable=None) as progress:
        for case in progress:
            progress.set_postfix_str(case.name, refresh=False)
            got, expected = case.digest(device), committed.get(case.label, "no digest")
            if got != expected:
                count += 1
                progress.write(f"{device}: MISMATCH {case.label}: got {got}, expected {expected}")
    print(
        f"{device}: {len(cases) - count} of {len(cases)} signatures match their digests", flush=True
    )
    return count
