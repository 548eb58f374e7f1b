"""Tone-map an array with plain NumPy calls on each device, and compare the results bit for bit.

Usage: python examples/quickstart.py [FILE.npy]
"""

import argparse
import hashlib
import sys
import time

import numpy as np

import gumathpy as gm


def tone_map(x: gm.Array) -> gm.Array:
    """Compress the range, then add a ripple. Nothing here knows which device it is on."""
    level = np.log1p(np.abs(x))
    return np.tanh(level / 4) + 0.05 * np.sin(6 * level) * np.exp(-level / 8)


def load(path: str | None) -> gm.Array:
    if path is None:
        return gm.asarray(np.random.default_rng(0).integers(256, size=(1080, 1920), dtype=np.uint8))
    try:
        return gm.asarray(np.load(path))
    except (EOFError, OSError, TypeError, ValueError) as error:
        sys.exit(f"cannot read {path} as an array of numbers: {error}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", nargs="?", metavar="FILE.npy", help="by default, random pixels")
    data = load(parser.parse_args().file)
    print(f"input: {data.dtype}, shape {data.shape}")
    for dtype in ("float32", "bfloat16"):
        digests = set()
        for device in gm.devices()[:2]:
            x = gm.asarray(data, dtype=dtype, device=device)
            tone_map(x).to_numpy()  # the first call compiles, or loads from the cache
            start = time.perf_counter()
            result = tone_map(x).to_numpy()
            elapsed = time.perf_counter() - start
            result = gm.where(gm.isnan(result), np.nan, result)  # a NaN's own bits may differ
            digests.add(digest := hashlib.sha256(result.tobytes()).hexdigest()[:16])
            print(f"{dtype:9} {device:7} {1000 * elapsed:7.2f} ms  sha256 {digest}")
        if len(digests) > 1:
            sys.exit("the devices disagree")
    print(
        "same bits on both devices" if len(gm.devices()) > 1 else "no GPU here, so only the CPU ran"
    )


if __name__ == "__main__":
    main()
