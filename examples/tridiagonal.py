"""Many tridiagonal systems at once, by Thomas's algorithm: a step of heat flow in each rod."""

from typing import Any

import numpy as np

import gumathpy as gm


@gm.gufunc("(n),(n),(n),(n)->(n)")
def solve_tridiagonal(below: Any, diagonal: Any, above: Any, rhs: Any, x: Any) -> None:
    """Row i is below[i], diagonal[i], above[i]. There is no pivoting."""
    n = len(rhs)
    ratio = np.empty_like(diagonal)
    ratio[0] = above[0] / diagonal[0]
    x[0] = rhs[0] / diagonal[0]
    for i in range(1, n):
        pivot = diagonal[i] - below[i] * ratio[i - 1]
        ratio[i] = above[i] / pivot
        x[i] = (rhs[i] - below[i] * x[i - 1]) / pivot
    for i in range(n - 2, -1, -1):
        x[i] -= ratio[i] * x[i + 1]


def main() -> None:
    heat = gm.asarray(np.eye(101)[50], device="auto")
    conductivity = np.array([[0.1], [1.0], [10.0]]) * np.ones(101)
    for _ in range(20):
        heat = solve_tridiagonal(-conductivity, 1 + 2 * conductivity, -conductivity, heat)
    print("the temperature in the middle of each rod:", heat[:, 50])


if __name__ == "__main__":
    main()
