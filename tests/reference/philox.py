"""Philox4x32-10 in NumPy, and the streams that docs/random.md defines on it."""

import numpy as np

LOW = np.uint64(0xFFFFFFFF)


def philox(counter, key):
    c0, c1, c2, c3, k0, k1 = (np.asarray(x, np.uint64) for x in (*counter, *key))
    for _ in range(10):
        p0, p1 = c0 * 0xD2511F53, c2 * 0xCD9E8D57
        c0, c1, c2, c3 = (p1 >> 32) ^ c1 ^ k0, p1 & LOW, (p0 >> 32) ^ c3 ^ k1, p0 & LOW
        k0, k1 = (k0 + 0x9E3779B9) & LOW, (k1 + 0xBB67AE85) & LOW
    return np.stack([c0, c1, c2, c3], -1).astype(np.uint32)


def words(seed, position, count, bits, retry=0, start=0):
    """`count` words of a call, from number `start`, which begins a block."""
    each = 128 // bits
    blocks = np.arange(start // each, -(-(start + count) // each), dtype=np.uint64)
    counter = blocks & LOW, (blocks >> 32) | (retry << 24), position % 2**32, position >> 32
    key = np.random.SeedSequence(seed).generate_state(2)
    return philox(counter, key).ravel().view(f"uint{bits}")[:count]


def fractions(seed, position, count, name, start=0):
    bits, precision = (64, 53) if name == "float64" else (32, 24)
    return (words(seed, position, count, bits, start=start) >> (bits - precision)) / 2**precision


def integers(seed, position, size, low, count):
    """The values, and the most retries that any took."""
    values = [None] * size
    for retry in range(256):
        for i, word in enumerate(words(seed, position, size, 64, retry).tolist()):
            if values[i] is None and word * count % 2**64 >= 2**64 % count:
                values[i] = low + (word * count >> 64)
        if None not in values:
            return values, retry
    raise AssertionError("every word was rejected")
