"""Twelve programs, as people write them. `xp` is numpy, cupy, torch or jax.numpy."""

from typing import Any

import numpy as np


def option(xp: Any, s: Any, k: Any, t: Any) -> Any:
    def cdf(v: Any) -> Any:
        return 0.5 + 0.5 * xp.tanh(0.7978845608 * (v + 0.044715 * v * v * v))

    root = 0.3 * xp.sqrt(t)
    d = (xp.log(s / k) + 0.065 * t) / root
    return s * cdf(d) - k * xp.exp(-0.02 * t) * cdf(d - root)


def jacobi(xp: Any, a: Any) -> Any:
    for _ in range(10):
        mean = 0.25 * (a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:])
        if xp.__name__ == "jax.numpy":
            a = a.at[1:-1, 1:-1].set(mean)
        else:
            a[1:-1, 1:-1] = mean
    return a


def reaction(xp: Any, u: Any, v: Any) -> Any:
    def laplacian(z: Any) -> Any:
        return xp.roll(z, 1, 0) + xp.roll(z, -1, 0) + xp.roll(z, 1, 1) + xp.roll(z, -1, 1) - 4 * z

    for _ in range(4):
        r = u * v * v
        u, v = (
            u + 0.1 * (0.16 * laplacian(u) - r + 0.035 * (1 - u)),
            v + 0.1 * (0.08 * laplacian(v) + r - 0.1 * v),
        )
    return u + v


def layernorm(xp: Any, x: Any, g: Any) -> Any:
    c = x - x.mean(1)[:, None]
    return c / xp.sqrt((c * c).mean(1)[:, None] + 1e-5) * g


def crossentropy(xp: Any, x: Any) -> Any:
    z = x - xp.amax(x, 1)[:, None]
    return z - xp.log(xp.exp(z).sum(1))[:, None]


def nbody(xp: Any, p: Any, m: Any) -> Any:
    d = p[None, :, :] - p[:, None, :]
    r = (d * d).sum(2) + 0.01
    return (d * (m / (r * xp.sqrt(r)))[:, :, None]).sum(1)


def assign(xp: Any, x: Any, c: Any) -> Any:
    return ((x[:, None, :] - c[None]) ** 2).sum(2).argmin(1)


def adam(xp: Any, p: Any, g: Any, m: Any, v: Any) -> Any:
    m = 0.9 * m + 0.1 * g
    v = 0.999 * v + 0.001 * g * g
    return p - 0.001 * m / (xp.sqrt(v) + 1e-8), m, v


def mandelbrot(xp: Any, x: Any, y: Any) -> Any:
    a, b, n = x * 0, x * 0, x * 0
    for _ in range(20):
        live = a * a + b * b < 4
        a, b, n = (
            xp.where(live, a * a - b * b + x - 1.5, a),
            xp.where(live, 2 * a * b + y - 0.5, b),
            n + live,
        )
    return n


def paths(xp: Any, z: Any) -> Any:
    s = 100 * xp.exp((0.0001 + 0.02 * (z - 0.6)).cumsum(1))
    return xp.clip(s.mean(1) - 100, 0, None).mean()


def lorenz(xp: Any, x: Any, y: Any, z: Any) -> Any:
    for _ in range(25):
        x, y, z = (
            x + 0.001 * 10 * (y - x),
            y + 0.001 * (x * (28 - z) - y),
            z + 0.001 * (x * y - 2.5 * z),
        )
    return x


def cases(n: int, side: int) -> Any:
    """Each program, and its operands' dtype and shapes."""
    return [
        (option, "float32", [(n,)] * 3),
        (option, "float64", [(n,)] * 3),
        (jacobi, "float64", [(side, side)]),
        (reaction, "float32", [(side, side)] * 2),
        (layernorm, "float32", [(n // 4096, 4096), (4096,)]),
        (crossentropy, "float32", [(n // 32768, 50257)]),
        (nbody, "float32", [(side, 3), (side,)]),
        (assign, "float32", [(n // 256, 16), (64, 16)]),
        (adam, "float32", [(n,)] * 4),
        (mandelbrot, "float32", [(side // 2, side // 2)] * 2),
        (paths, "float32", [(n // 256, 252)]),
        (lorenz, "float64", [(1000,)] * 3),
    ]


def operands(dtype: str, shapes: Any) -> list[Any]:
    return [np.random.default_rng(i).random(shape, dtype) + 0.1 for i, shape in enumerate(shapes)]
