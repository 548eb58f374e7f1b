"""Trains a small network to tell three spirals apart, and prints a hash of its weights.

Under `gm.reproducible()` the hash is the same on every CPU and GPU, at any thread count.
"""

import argparse
import hashlib
from itertools import pairwise
from typing import Any

import numpy as np

import gumathpy as gm

SIZES = (2, 256, 256, 3)
STEPS, BATCH, RATE, MOMENTUM = 200, 512, 0.05, 0.9


def spirals(rng: gm.random.Generator, count: int) -> tuple[Any, Any]:
    """Points, and the number of the arm that each is on."""
    arm, radius = rng.integers(0, SIZES[-1], count), rng.uniform(0.2, 3, count)
    angle = 2 * radius + arm * (2 * np.pi / SIZES[-1]) + rng.normal(0, 0.2, count)
    return np.stack([radius * np.cos(angle), radius * np.sin(angle)], 1).astype("float32"), arm


def forward(x: Any, weights: list[Any], biases: list[Any]) -> list[Any]:
    """Each layer's input, and then the probabilities."""
    values = [x]
    for w, b in zip(weights[:-1], biases):
        values.append(np.maximum(values[-1] @ w + b, 0))
    return [*values, gm.softmax(values[-1] @ weights[-1] + biases[-1])]


@gm.reproducible()
def train(device: str) -> tuple[float, str]:
    """The accuracy on new points, and the hash of the weights."""
    rng = gm.random.default_rng(0, device=device)
    weights = [rng.normal(0, m**-0.5, (m, n), dtype="float32") for m, n in pairwise(SIZES)]
    biases = [rng.normal(0, 0.5, n, dtype="float32") for n in SIZES[1:]]
    parameters = [*weights, *biases]
    velocities = [np.zeros_like(p) for p in parameters]
    for _ in range(STEPS):
        points, arm = spirals(rng, BATCH)
        *inputs, belief = forward(points, weights, biases)
        errors = [(belief - gm.nn.one_hot(arm, SIZES[-1], "float32")) / BATCH]
        for x, w in zip(inputs[:0:-1], weights[:0:-1]):
            errors.insert(0, errors[0] @ w.T * (x > 0))
        gradients = [x.T @ e for x, e in zip(inputs, errors)] + [e.sum(0) for e in errors]
        for p, velocity, gradient in zip(parameters, velocities, gradients):
            velocity[...] = MOMENTUM * velocity - RATE * gradient
            p += velocity

    points, arm = spirals(rng, 2000)
    accuracy = float(np.mean(forward(points, weights, biases)[-1].argmax(1) == arm))
    bits = b"".join(p.to_numpy().astype("<f4").tobytes() for p in parameters)
    return accuracy, hashlib.sha256(bits).hexdigest()[:16]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", nargs="+", default=gm.devices(), help="default: all of them")
    for device in parser.parse_args().device:
        try:
            accuracy, digest = train(device)
        except (gm.DeviceError, ValueError) as error:
            parser.exit(1, f"{error}\n")
        print(f"{device}: {accuracy:.1%} right after {STEPS} steps; weights {digest}")


if __name__ == "__main__":
    main()
