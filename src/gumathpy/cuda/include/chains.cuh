// The arithmetic of matrix products; `plan/chains.py` specifies its order.

#include "operands.cuh"

// Elements that are not their own sums.
struct Float16 { u16 bits; };
struct BFloat16 { u16 bits; };
struct Bool { u8 bits; };
struct Any { u32 bits; };  // a sum of bools

template <class T> T widen(T x) { return x; }
inline u32 widen(u8 x) { return x; }
inline u32 widen(u16 x) { return x; }
inline Any widen(Bool x) { return {x.bits != 0}; }
inline f32 widen(Float16 x) { return from_float16(x.bits); }
inline f32 widen(BFloat16 x) { return from_bfloat16(x.bits); }
inline Complex<f32> widen(Complex<Float16> x) { return {widen(x.real), widen(x.imag)}; }

template <class Element> using SumOf = decltype(widen(Element{}));

template <class Sum, class T> void narrow(Sum x, T& to) { to = T(x); }
inline void narrow(Any x, Bool& to) { to.bits = u8(x.bits); }
inline void narrow(f32 x, Float16& to) { to.bits = to_float16(x); }
inline void narrow(f32 x, BFloat16& to) { to.bits = to_bfloat16(x); }
inline void narrow(Complex<f32> x, Complex<Float16>& to) {
    narrow(x.real, to.real);
    narrow(x.imag, to.imag);
}

inline Any operator+(Any a, Any b) { return {a.bits | b.bits}; }
template <class T> Complex<T> operator+(Complex<T> a, Complex<T> b) { return {a.real + b.real, a.imag + b.imag}; }

inline u32 fused(u32 a, u32 b, u32 c) { return a * b + c; }
inline u64 fused(u64 a, u64 b, u64 c) { return a * b + c; }
inline Any fused(Any a, Any b, Any c) { return {(a.bits & b.bits) | c.bits}; }

// A chain of fused multiply-adds. Once it has ended, `sum` holds its value.
template <class Sum> struct Chain {
    Sum sum;

    void extend(Sum a, Sum b) { sum = fused(a, b, sum); }
    void end() {}
};

template <class T> struct Chain<Complex<T>> {
    Complex<T> sum;      // a.real times b
    Complex<T> crossed;  // a.imag times b

    void extend(Complex<T> a, Complex<T> b) {
        sum = {fused(a.real, b.real, sum.real), fused(a.real, b.imag, sum.imag)};
        crossed = {fused(a.imag, b.real, crossed.real), fused(a.imag, b.imag, crossed.imag)};
    }
    void end() { sum = {sum.real - crossed.imag, sum.imag + crossed.real}; }
};

// Write the first `count` of N results, `stride` bytes apart. A zero is written as +0.
template <class Result, int N, class Sum> void write_as(char* address, i64 stride, int count, const Sum* sums) {
    Vector<Result, N> results;
#pragma unroll
    for (int i = 0; i < N; ++i) narrow(sums[i] + Sum{}, results.lanes[i]);
    if (N > 1 && count >= N && stride == sizeof(Result) && u64(address) % alignof(Vector<Result, N>) == 0) {
        *reinterpret_cast<Vector<Result, N>*>(address) = results;
    } else {
#pragma unroll
        for (int i = 0; i < N; ++i) {
            if (i < count) *reinterpret_cast<Result*>(address + i * stride) = results.lanes[i];
        }
    }
}

template <class Element, int N, class Sum> void write(bool wide, char* address, i64 stride, int count, const Sum* sums) {
    if (sizeof(Element) == sizeof(Sum) || wide) write_as<Sum, N>(address, stride, count, sums);
    else write_as<Element, N>(address, stride, count, sums);
}
