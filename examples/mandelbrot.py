"""The Mandelbrot set by escape time. Each point stops when it has escaped."""

from typing import Any

import numpy as np

import gumathpy as gm

SHADES = " .:-=+*#%@"


@gm.ufunc
def escape_time(c: Any, limit: Any = 256) -> Any:
    """The steps before z * z + c leaves the circle of radius 2, or `limit`."""
    x = y = 0.0
    for step in range(limit):
        if x * x + y * y > 4:
            return step
        x, y = x * x - y * y + c.real, 2 * x * y + c.imag
    return limit


def main() -> None:
    plane = np.linspace(-2.1, 0.7, 78) + 1j * np.linspace(-1.2, 1.2, 31)[:, None]
    for row in escape_time(gm.asarray(plane, device="auto"), limit=27).tolist():
        print("".join(SHADES[steps // 3] for steps in row))


if __name__ == "__main__":
    main()
