"""Trains a small network on scikit-learn's digits: a sigmoid layer, dropout and softmax."""

import argparse
from typing import Any

import numpy as np
from sklearn.datasets import load_digits
from tqdm import tqdm

import gumathpy as gm

CLASSES, HIDDEN, BATCH, HELD_OUT = 10, 128, 64, 360
RATE, DROPOUT = 2.0, 0.1


class Layer:
    """x @ weights + bias. The parameters are float32, whatever the type of the activations."""

    def __init__(self, rng: gm.random.Generator, inputs: int, outputs: int) -> None:
        self.weights = rng.normal(0, inputs**-0.5, (inputs, outputs), dtype="float32")
        self.bias = gm.zeros(outputs, "float32", device=rng.device)

    def forward(self, x: gm.Array) -> Any:
        self.input, self.rounded = x, self.weights.astype(x.dtype, copy=False)
        y = x @ self.rounded
        y += self.bias
        return y

    def backward(self, error: gm.Array) -> Any:
        """The error at the input, given that at the output."""
        return error @ self.rounded.T

    def descend(self, error: gm.Array) -> None:
        step = -RATE / len(error)
        gm.nn.gemm(self.input.T, error, out=self.weights, alpha=step, beta=1)
        gm.nn.axpy(step, error.sum(0, dtype="float32"), self.bias, out=self.bias)


def train(dtype: str, device: str, epochs: int = 60, seed: int = 0) -> float:
    """The accuracy on images that training never saw, with activations of `dtype`."""
    rng, digits = gm.random.default_rng(seed, device=device), load_digits()
    images = gm.asarray(digits.data, dtype, device) / 16
    labels = gm.asarray(digits.target, device=device)
    targets = gm.nn.one_hot(labels, CLASSES, dtype)
    shuffled = rng.permutation(len(images))
    held_out, seen = shuffled[:HELD_OUT], shuffled[HELD_OUT:]
    first, second = Layer(rng, images.shape[1], HIDDEN), Layer(rng, HIDDEN, CLASSES)

    progress = tqdm(range(epochs), f"{dtype} on {rng.device}", unit="epoch")
    for _ in progress:
        order, loss = gm.nn.take_rows(seen, rng.permutation(len(seen))), 0.0
        shown, wanted = gm.nn.take_rows(images, order), gm.nn.take_rows(targets, order)
        for begin in range(0, len(order), BATCH):
            x, target = shown[begin : begin + BATCH], wanted[begin : begin + BATCH]
            hidden = gm.sigmoid(first.forward(x))
            chance = rng.random(hidden.shape, dtype)
            kept = gm.nn.threshold_mask(chance, DROPOUT, 0, 1 / (1 - DROPOUT))
            belief = gm.softmax(second.forward(hidden * kept))
            loss -= np.sum(target * gm.nn.safe_log(belief), dtype="float32")

            error = belief - target
            first.descend(gm.nn.sigmoid_grad(hidden, second.backward(error) * kept))
            second.descend(error)
        progress.set_postfix(loss=float(loss) / len(order))

    scores = second.forward(gm.sigmoid(first.forward(gm.nn.take_rows(images, held_out))))
    _, guesses = gm.nn.max_with_index(scores)
    return int(gm.nn.count_equal(guesses, gm.nn.take_rows(labels, held_out))) / HELD_OUT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto", help='"cpu", "cuda", "cuda:N" or "auto"')
    parser.add_argument("--epochs", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for dtype in ("float32", "bfloat16"):
        try:
            accuracy = train(dtype, options.device, options.epochs, options.seed)
        except gm.DeviceError as error:
            parser.exit(1, f"{error}\n")
        print(f"{dtype}: {accuracy:.1%} of {HELD_OUT} held-out digits")


if __name__ == "__main__":
    main()
