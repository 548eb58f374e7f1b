"""The evidence for the same bits on every device: a digest of each row's outputs on fixed inputs.

`python -m gumathpy check` compares a device with `digests.txt`. After a deliberate change to a
function, `python -m tools.digests` rewrites that file.
"""

from .digests import DIGESTS, Case, cases, committed

__all__ = ["DIGESTS", "Case", "cases", "committed"]
