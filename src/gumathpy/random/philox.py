"""Philox4x32-10 (Salmon, Moraes, Dror and Shaw), and where a stream's words are in it."""

from __future__ import annotations

from ..dtypes import UINT16, UINT32, UINT64, WEAK_INT, DType
from ..expr import Value
from ..typetable import Function, Types, TypeSignature
from ..ufuncs.ufunc import Ufunc

Words = tuple[Value, ...]

BLOCK_BYTES = 16
MOST_RETRIES = 255
"""The retry number has the top byte of the block's number."""

_MULTIPLIERS = 0xD2511F53, 0xCD9E8D57
_KEY_STEPS = 0x9E3779B9, 0xBB67AE85
_ROUNDS = 10


def philox(c0: Value, c1: Value, c2: Value, c3: Value, k0: Value, k1: Value) -> Words:
    """The four words for a counter and a key."""
    m0, m1 = _MULTIPLIERS
    for _ in range(_ROUNDS):
        # One wide product is one instruction; its two halves, asked for apart, are two.
        (low0, high0), (low1, high1) = _halves(c0.to(UINT64) * m0), _halves(c2.to(UINT64) * m1)
        c0, c1, c2, c3 = high1 ^ c1 ^ k0, low1, high0 ^ c3 ^ k1, low0
        k0, k1 = k0 + _KEY_STEPS[0], k1 + _KEY_STEPS[1]
    return c0, c1, c2, c3


def block_words(
    key: Words, position: Value, block: Value, word: DType, retry: Value | None = None
) -> Words:
    """A block of the call at `position`, as four uint32 or two uint64."""
    if retry is not None:
        block |= retry << 56
    words = philox(*_halves(block), *_halves(position), *key)
    return words if word is UINT32 else joined(words)


def joined(words: Words) -> Words:
    """Neighbouring unsigned integers as ones of twice the width, the first in the low half."""
    wide = {8: UINT16, 16: UINT32, 32: UINT64}[bits := words[0].dtype.bits]
    return tuple(a.to(wide) | (b.to(wide) << bits) for a, b in zip(words[::2], words[1::2]))


def _halves(x: Value) -> Words:
    return x.to(UINT32), (x >> 32).to(UINT32)


def _ints_as_words(types: Types) -> Types:
    return tuple(UINT32 if dtype is WEAK_INT else dtype for dtype in types)


philox4x32 = Ufunc(
    Function(
        "philox4x32",
        "philox4x32(c0, c1, c2, c3, k0, k1): the four uint32 words of Philox4x32-10 for the "
        "counter c and the key k.",
        nin=6,
        nout=4,
        signatures=[TypeSignature((UINT32,) * 6, (UINT32,) * 4, philox)],
        promote=_ints_as_words,
    )
)
philox4x32.__module__ = "gumathpy.random"  # where pickle finds it by name
