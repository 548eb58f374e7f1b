"""The evidence for the same bits on every device: a digest of each signature's outputs on fixed
inputs.

`python -m gumathpy check` compares a device with `digests.txt`, and with `routines.txt` for what
`gm.reproducible()` covers. After a deliberate change, `python -m tools.digests` rewrites them.
"""

from collections.abc import Sequence

from .digests import DIGESTS, Case, cases, committed
from .routines import ROUTINE_DIGESTS, Call, calls

__all__ = ["DIGESTS", "ROUTINE_DIGESTS", "Call", "Case", "calls", "cases", "chosen", "committed"]


def chosen(names: Sequence[str]) -> list[Case | Call]:
    """The signatures and the calls of the functions with these names, or else all of them."""
    routines = [call for call in calls() if call.name in names or not names]
    others = [name for name in names if all(call.name != name for call in routines)]
    return [*(cases(others) if others or not names else ()), *routines]
