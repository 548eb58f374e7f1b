"""Random numbers that are the same on every device."""

from .generator import Generator, default_rng
from .kaldi import HybridTaus, binarize_probs
from .philox import philox4x32

__all__ = ["Generator", "HybridTaus", "binarize_probs", "default_rng", "philox4x32"]
