// The functions of kernels.py, as one would write them for a CuPy RawKernel.

using i64 = long long;
#define KERNEL extern "C" __global__ void
#define IN const double* __restrict__
#define OUT double* __restrict__
#define THREAD(count) const i64 k = i64(blockIdx.x) * blockDim.x + threadIdx.x; if (k >= count) return

__device__ double normal_cdf(double x) { return 0.5 * erfc(-x / sqrt(2.0)); }

KERNEL volatility(IN prices, double spot, IN strikes, IN times, double tolerance, OUT out, i64 count) {
    THREAD(count);
    const double price = prices[k], strike = strikes[k], years = times[k];
    double found = nan(""), sigma = fmax(sqrt(2 * fabs(log(spot / strike)) / years), 0.01);
    if (fmax(spot - strike, 0.0) < price && price < spot) {
        for (int i = 0; i < 100; ++i) {
            const double spread = sigma * sqrt(years), d = log(spot / strike) / spread + spread / 2;
            const double guess = spot * normal_cdf(d) - strike * normal_cdf(d - spread);
            if (fabs(guess - price) < tolerance) {
                found = sigma;
                break;
            }
            sigma -= (guess - price) / (spot * sqrt(years / 6.283185307179586) * exp(-d * d / 2));
        }
    }
    out[k] = found;
}

KERNEL mandelbrot(const double2* __restrict__ plane, i64 limit, i64* __restrict__ out, i64 count) {
    THREAD(count);
    const double2 c = plane[k];
    double x = 0, y = 0;
    i64 step = 0;
    for (; step < limit; ++step) {
        if (x * x + y * y > 4) break;
        const double next = x * x - y * y + c.x;
        y = 2 * x * y + c.y, x = next;
    }
    out[k] = step;
}

KERNEL collatz(const i64* __restrict__ starts, i64* __restrict__ out, i64 count) {
    THREAD(count);
    i64 steps = 0;
    for (i64 n = starts[k]; n != 1; ++steps) n = n & 1 ? 3 * n + 1 : n >> 1;
    out[k] = steps;
}

KERNEL average(IN x, double alpha, OUT out, i64 rows, i64 n) {
    THREAD(rows);
    double level = x[k * n];
    for (i64 i = k * n; i < k * n + n; ++i) out[i] = level = alpha * x[i] + (1 - alpha) * level;
}

KERNEL kalman(IN z, double noise, OUT out, i64 rows, i64 n) {
    THREAD(rows);
    double position = z[k * n], speed = 0, pp = 1, ps = 0, ss = 1;
    for (i64 t = k * n; t < k * n + n; ++t) {
        position += speed;
        pp += 2 * ps + ss + 0.01, ps += ss, ss += 0.01;
        const double first = pp / (pp + noise), second = ps / (pp + noise), surprise = z[t] - position;
        position += first * surprise, speed += second * surprise;
        ss -= second * ps, ps -= first * ps, pp -= first * pp;
        out[t] = position;
    }
}

KERNEL tridiagonal(IN below, IN diagonal, IN above, IN rhs, OUT x, OUT ratio, i64 rows, i64 n) {
    THREAD(rows);
    const i64 first = k * n;
    ratio[first] = above[first] / diagonal[first];
    x[first] = rhs[first] / diagonal[first];
    for (i64 i = first + 1; i < first + n; ++i) {
        const double pivot = diagonal[i] - below[i] * ratio[i - 1];
        ratio[i] = above[i] / pivot;
        x[i] = (rhs[i] - below[i] * x[i - 1]) / pivot;
    }
    for (i64 i = first + n - 2; i >= first; --i) x[i] -= ratio[i] * x[i + 1];
}
