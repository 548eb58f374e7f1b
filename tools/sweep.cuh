// The GPU's part of sweep.py. CuPy compiles it with float32 subnormals flushed to zero, so no value
// under test is ever held in a float.

__device__ double power_of_two(int exponent) { return __hiloint2double((exponent + 1023) << 20, 0); }

__device__ double infinity() { return power_of_two(1024); }

// The value of the float32 with these bits. Its fields go to the same fields of a double, where a
// subnormal is still a subnormal, and one exact product corrects the exponent's bias.
__device__ double widen(unsigned bits) {
    unsigned long long size = bits & 0x7fffffff, sign = bits >> 31;
    unsigned long long special = size >= 0x7f800000 ? 0x7ffull << 52 : 0;
    return __longlong_as_double(sign << 63 | special | size << 29) * power_of_two(1023 - 127);
}

// float32's ULP at `size`.
__device__ double last_place(double size) {
    int exponent = (__double2hiint(size) >> 20 & 0x7ff) - 1023;
    return power_of_two(min(max(exponent, -126), 127) - 23);
}

// Infinity counts as the power of two that would follow the largest float32.
__device__ double in_range(double x) { return fmin(fmax(x, -power_of_two(128)), power_of_two(128)); }

// `errors_of` in tests/reference/errors.py, for one real result.
__device__ double error_of(double got, double truth, double size, bool scaled, bool rounds) {
    if (isnan(got) || isnan(truth)) return isnan(got) && isnan(truth) ? 0 : infinity();
    if (isinf(truth)) return got == truth ? 0 : infinity();
    bool signs_differ = (__double2hiint(got) ^ __double2hiint(truth)) < 0;
    if (got == 0 && signs_differ && (truth == 0 || !scaled)) return infinity();
    double step = last_place(size), units = in_range(truth) / step, ours = in_range(got) / step;
    if (rounds && ours != rint(units)) return infinity();
    return fabs(ours - units);
}

// Keeps the largest error, cut to a float, in the upper half of `worst`, and its input below that.
// Of equal errors it keeps the least input, which the first threads find, so atomics are rare.
__device__ void record(unsigned long long* worst, double error, unsigned input) {
    unsigned long long upper = __float_as_uint(__double2float_rz(error));
    unsigned long long entry = upper << 32 | ~input;
    if (entry > *(volatile unsigned long long*)worst) atomicMax(worst, entry);
}
