"""Layer normalisation as a gufunc: two reductions, with each row read from memory once."""

from typing import Any

import numpy as np

import gumathpy as gm


@gm.gufunc("(n),(n),(n),()->(n)")
def layer_norm(x: Any, gain: Any, bias: Any, epsilon: Any) -> Any:
    """Each row with mean 0 and variance 1, then scaled and shifted. It computes in float32."""
    wide = x.astype(np.result_type(x, "float32"))
    centred = wide - wide.mean()
    scale = 1 / np.sqrt(np.mean(centred**2) + epsilon)
    return (centred * scale * gain + bias).astype(x.dtype)


def main() -> None:
    data = np.random.default_rng(0).normal(3, 5, (4096, 768))
    for dtype in ("float32", "bfloat16"):
        x, gain, bias = (gm.asarray(a, dtype, "auto") for a in (data, [1] * 768, [0] * 768))
        y = layer_norm(x, gain, bias, 1e-5)
        print(f"{dtype:9} on {y.device}: mean {y.mean():.4f}, deviation {y.std():.4f}")


if __name__ == "__main__":
    main()
