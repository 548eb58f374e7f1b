"""Arguments of `register`, with kernels for both devices. Each is compiled once in a run."""

import gumathpy as gm


def gemv(a, x, y):
    """A matrix times a vector."""
    for i in range(a.shape[0]):
        y[i] = 0
        for j in range(a.shape[1]):
            y[i] += a[i, j] * x[j]


def extremes(x, low, where):
    low[0], where[0] = 99, -1
    for i in range(len(x)):
        if x[i] < low[0]:
            low[0], where[0] = x[i], i


def rotate(x, y):
    for i in range(x.shape[0]):
        for j in range(x.shape[1]):
            y[j, 0, i] = x[i, j, 0]
            y[j, 1, i] = x[i, j, 1]


def repeated(x, count, y):
    y[0] = x * count


def same(x, y):
    y[0] = x


KERNELS = {
    "gemv": {
        "signature": "(m,n),(n)->(m)",
        "types": ["ee->e", "bfloat16, bfloat16 -> bfloat16", "dd->d"],
        "cpu": gemv,
        "cuda": """
            template <class T>
            __device__ void kernel(View<const T, 2> a, View<const T, 1> x, View<T, 1> y) {
                for (int i = 0; i < a.shape[0]; ++i) {
                    y[i] = 0;
                    for (int j = 0; j < a.shape[1]; ++j) y[i] += a(i, j) * x[j];
                }
            }""",
    },
    "least": {
        "signature": "(n)->(),()",
        "types": [("float64", ("float64", "int32"))],
        "cpu": extremes,
        "cuda": """
            __device__ void kernel(View<const double, 1> x, View<double, 1> low, View<int, 1> at) {
                low[0] = 99, at[0] = -1;
                for (int i = 0; i < x.size(); ++i) if (x[i] < low[0]) low[0] = x[i], at[0] = i;
            }""",
    },
    "rotate": {
        "signature": "(a,b,2)->(b,2,a)",
        "types": "int16 -> int16",
        "cpu": rotate,
        "cuda": """
            __device__ void kernel(View<const int16_t, 3> x, View<int16_t, 3> y) {
                for (int i = 0; i < x.shape[0]; ++i)
                    for (int j = 0; j < x.shape[1]; ++j)
                        y[j][0][i] = x(i, j, 0), y(j, 1, i) = x[i][j][1];
            }""",
    },
    "times": {
        "types": ["float32, int64 -> float32", "float64, int64 -> float64"],
        "cpu": repeated,
        "cuda": "template <class T> void kernel(T x, int64_t n, View<T, 1> y) { y[0] = x * n; }",
    },
    "same": {
        "types": ["?->?", "B->B", "complex32 -> complex32", "D->D"],
        "cpu": same,
        "cuda": "template <class T> __device__ void kernel(T x, View<T, 1> y) { y[0] = x; }",
    },
}


def register(name, **changes):
    return gm.register(name, **KERNELS[name] | changes)
