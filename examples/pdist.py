"""The distance between each pair of points, from hand-written kernels for the CPU and the GPU.

Usage: python examples/pdist.py
"""

import numpy as np

import gumathpy as gm


def on_cpu(points: np.ndarray, distances: np.ndarray) -> None:
    """Euclidean distances between the rows of `points`, in the order (0, 1), (0, 2) ... (1, 2)."""
    n, m = points.shape
    pair = 0
    for i in range(n):
        for j in range(i + 1, n):
            total = points.dtype.type(0)
            for k in range(m):
                difference = points[i, k] - points[j, k]
                total += difference * difference
            distances[pair] = np.sqrt(total)
            pair += 1


ON_GPU = """
template <class T> __device__ void kernel(View<const T, 2> points, View<T, 1> distances) {
    const int64_t n = points.shape[0], m = points.shape[1];
    int64_t pair = 0;
    for (int64_t i = 0; i < n; ++i) {
        for (int64_t j = i + 1; j < n; ++j) {
            T total = 0;
            for (int64_t k = 0; k < m; ++k) {
                const T difference = points(i, k) - points(j, k);
                total += difference * difference;
            }
            distances[pair++] = sqrt(total);
        }
    }
}
"""

pdist = gm.register(
    "pdist",
    "(n,m)->(p)",
    types=["float32 -> float32", "float64 -> float64"],
    cpu=on_cpu,
    cuda=ON_GPU,
    sizes=lambda sizes: {"p": sizes["n"] * (sizes["n"] - 1) // 2},
)


def main() -> None:
    corners = [[0.0, 0.0], [3.0, 0.0], [3.0, 4.0], [0.0, 4.0]]
    clouds = np.random.default_rng(0).normal(size=(10_000, 12, 3))
    for device in gm.devices()[:2]:
        print(f"{device}: a rectangle's corners:", pdist(gm.asarray(corners, device=device)))
        distances = gm.apply("pdist", gm.asarray(clouds, dtype="float32", device=device))
        print(f"{device}: {clouds.shape} -> {distances.shape}, mean {float(distances.mean()):.4f}")


if __name__ == "__main__":
    main()
