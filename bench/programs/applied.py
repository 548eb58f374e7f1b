"""Programs from several fields, written for NumPy alone: masks, index arrays, writes and all."""

from typing import Any

import numpy as np


def shallow_water(h: Any, u: Any, v: Any) -> Any:
    """Forward-backward steps on a staggered grid with walls."""
    g, dt = 9.81, 0.01
    for _ in range(4):
        u[:, 1:] -= g * dt * (h[:, 1:] - h[:, :-1])
        v[1:, :] -= g * dt * (h[1:, :] - h[:-1, :])
        u[:, 0] = u[:, -1] = 0
        v[0, :] = v[-1, :] = 0
        flux_x = 0.5 * (h[:, 1:] + h[:, :-1]) * u[:, 1:]
        flux_y = 0.5 * (h[1:, :] + h[:-1, :]) * v[1:, :]
        h[1:-1, 1:-1] -= dt * (
            flux_x[1:-1, 1:] - flux_x[1:-1, :-1] + flux_y[1:, 1:-1] - flux_y[:-1, 1:-1]
        )
    return h


def heat_3d(a: Any) -> Any:
    b = a.copy()
    for _ in range(4):
        centre = a[1:-1, 1:-1, 1:-1]
        b[1:-1, 1:-1, 1:-1] = centre + 0.1 * (
            (a[2:, 1:-1, 1:-1] - 2 * centre + a[:-2, 1:-1, 1:-1])
            + (a[1:-1, 2:, 1:-1] - 2 * centre + a[1:-1, :-2, 1:-1])
            + (a[1:-1, 1:-1, 2:] - 2 * centre + a[1:-1, 1:-1, :-2])
        )
        a, b = b, a
    return a


def gas(temperature: Any, pressure: Any) -> Any:
    """Peng and Robinson's equation of state, solved by Newton's method."""
    reduced = 1 + temperature
    alpha = (1 + 0.39 * (1 - np.sqrt(reduced))) ** 2
    a, b = 0.45724 * alpha * pressure / reduced**2, 0.0778 * pressure / reduced
    c2, c1, c0 = b - 1, a - 3 * b**2 - 2 * b, b**3 + b**2 - a * b
    z = np.ones_like(a)
    for _ in range(5):
        z -= (((z + c2) * z + c1) * z + c0) / ((3 * z + 2 * c2) * z + c1)
    attraction = a / (2.828 * b) * np.log((z + 2.414 * b) / (z - 0.414 * b))
    fugacity = pressure * np.exp(z - 1 - np.log(z - b) - attraction)
    fugacity[pressure < 0.15] = 0
    return z, fugacity


def barrier_option(shocks: Any) -> Any:
    """Monte Carlo, a step at a time, with a stochastic variance."""
    spot = np.full_like(shocks[0], 100.0)
    variance, alive = np.full_like(spot, 0.04), np.ones_like(spot, dtype=bool)
    for step in range(0, len(shocks), 2):
        first, second = 3.46 * (shocks[step] - 0.6), 3.46 * (shocks[step + 1] - 0.6)
        volatility = np.sqrt(np.maximum(variance, 0) / 12)
        spot *= np.exp(0.002 - 0.5 * volatility**2 + volatility * first)
        variance += 0.1 * (0.04 - variance) + 0.3 * volatility * (0.7 * second - 0.7 * first)
        alive &= spot > 80
    payoff = np.where(alive, np.maximum(spot - 100, 0), 0)
    return payoff.mean(), payoff.std()


def fuzzy_clusters(points: Any, centres: Any) -> Any:
    for _ in range(3):
        distance = ((points[:, None, :] - centres[None, :, :]) ** 2).sum(axis=2) + 1e-9
        weight = 1 / distance
        weight /= weight.sum(axis=1, keepdims=True)
        weight **= 2
        centres = (weight[:, :, None] * points[:, None, :]).sum(axis=0) / weight.sum(0)[:, None]
    return centres


def edges(image: Any) -> Any:
    """Grey, blur, Sobel's gradient and a tone curve."""

    def correlate(x: Any, weights: list[list[float]]) -> Any:
        padded, total = np.pad(x, 1, mode="edge"), np.zeros_like(x)
        for i, row in enumerate(weights):
            for j, weight in enumerate(row):
                if weight:
                    total += weight * padded[i : i + x.shape[0], j : j + x.shape[1]]
        return total

    grey = 0.299 * image[..., 0] + 0.587 * image[..., 1] + 0.114 * image[..., 2]
    smooth = correlate(grey, [[1, 2, 1], [2, 4, 2], [1, 2, 1]]) / 16
    across = correlate(smooth, [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]])
    down = correlate(smooth, [[-1, -2, -1], [0, 0, 0], [1, 2, 1]])
    strength = np.sqrt(across**2 + down**2)
    return np.clip(strength / strength.max(), 0.01, 1) ** 0.8


def particles(x: Any, y: Any, field: Any) -> Any:
    """Tracers pushed by a periodic field, which is interpolated from a grid."""
    n = len(field)
    for _ in range(2):
        across, down = x % 1 * n, y % 1 * n
        i, j = np.floor(across).astype(np.int64), np.floor(down).astype(np.int64)
        s, t, i1, j1 = across - i, down - j, (i + 1) % n, (j + 1) % n
        force = (1 - s) * ((1 - t) * field[i, j] + t * field[i, j1])
        force += s * ((1 - t) * field[i1, j] + t * field[i1, j1])
        x += 0.001 * np.cos(force)
        y += 0.001 * np.sin(force)
    return x, y


def transformer(x: Any, qkv: Any, up: Any, down: Any) -> Any:
    """One block's forward pass, with four heads and a causal mask."""

    def norm(x: Any) -> Any:
        return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)

    batch, length, width = x.shape
    q, k, v = (
        part.reshape(batch, length, 4, width // 4).transpose(0, 2, 1, 3)
        for part in np.split(norm(x) @ (qkv - 0.6), 3, axis=-1)
    )
    position = np.ones_like(x[0, :, 0]).cumsum(0)
    scores = np.where(position[:, None] >= position, q @ k.transpose(0, 1, 3, 2) / 32, -1e9)
    scores = np.exp(scores - scores.max(-1, keepdims=True))
    scores /= scores.sum(-1, keepdims=True)
    x = x + (scores @ v).transpose(0, 2, 1, 3).reshape(x.shape)
    hidden = norm(x) @ (up - 0.6)
    hidden = 0.5 * hidden * (1 + np.tanh(0.79788 * (hidden + 0.044715 * hidden**3)))
    return x + hidden @ (down - 0.6)


def lamb(weights: Any, gradient: Any, mean: Any, square: Any) -> Any:
    """An optimiser's step in place, with clipping and a trust ratio."""
    gradient = gradient * np.minimum(1, 100 / np.sqrt(np.sum(gradient**2)))
    mean *= 0.9
    mean += 0.1 * gradient
    square *= 0.999
    square += 0.001 * gradient**2
    update = (mean / 0.1) / (np.sqrt(square / 0.001) + 1e-6) + 0.01 * weights
    weights -= 0.001 * np.sqrt(np.sum(weights**2) / np.sum(update**2)) * update
    return weights


def cases(n: int, side: int) -> Any:
    """As `classic.cases`."""
    cube = round((n // 2) ** (1 / 3))
    return [
        (shallow_water, "float64", [(side, side)] * 3),
        (heat_3d, "float64", [(cube,) * 3]),
        (gas, "float64", [(n // 4,)] * 2),
        (barrier_option, "float64", [(24, n // 16)]),
        (fuzzy_clusters, "float32", [(n // 64, 4), (16, 4)]),
        (edges, "float32", [(side, side, 3)]),
        (particles, "float64", [(n // 8,), (n // 8,), (256, 256)]),
        (transformer, "float32", [(n >> 20, 512, 64), (64, 192), (64, 256), (256, 64)]),
        (lamb, "float32", [(n,)] * 4),
    ]
