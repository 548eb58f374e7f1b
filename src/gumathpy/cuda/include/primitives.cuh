// The expression graph's primitives; `expr/graph.py` specifies them. No vendor function is used.

using i8 = signed char;
using u8 = unsigned char;
using i16 = short;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;
using f32 = float;
using f64 = double;

template <class Part> struct alignas(2 * sizeof(Part)) Complex { Part real, imag; };

template <bool Condition, class A, class B> struct Choice { using type = A; };
template <class A, class B> struct Choice<false, A, B> { using type = B; };
template <bool Condition, class A, class B> using Choose = typename Choice<Condition, A, B>::type;

template <class T> constexpr bool is_float = T(0.5) != T(0);
template <class T> constexpr bool is_signed = T(-1) < T(0);
template <class T> constexpr int width_of = 8 * sizeof(T);

// The type to compute in, so that integers wrap: C++ leaves signed overflow undefined.
template <class T> using Wrapping = Choose<is_float<T>, T, Choose<sizeof(T) == 8, u64, u32>>;

template <class To, class From> To bitcast(const From& x) {
    To y;
    memcpy(&y, &x, sizeof y);
    return y;
}

template <class T> T add(T a, T b) { return T(Wrapping<T>(a) + Wrapping<T>(b)); }
template <class T> T subtract(T a, T b) { return T(Wrapping<T>(a) - Wrapping<T>(b)); }
template <class T> T multiply(T a, T b) { return T(Wrapping<T>(a) * Wrapping<T>(b)); }

template <class T> T divide(T a, T b) {
    if constexpr (is_float<T>) return a / b;
    else if (b == 0) return 0;
    else if (is_signed<T> && b == T(-1)) return subtract(T(0), a);
    else return T(a / b);
}

inline u32 multiply_high(u32 a, u32 b) { return __umulhi(a, b); }
inline u64 multiply_high(u64 a, u64 b) { return __umul64hi(a, b); }

template <class T> T shift_left(T a, T count) {
    return T(Wrapping<T>(a) << (count & (width_of<T> - 1)));
}
template <class T> T shift_right(T a, T count) { return T(a >> (count & (width_of<T> - 1))); }

template <class T> T count_ones(T a) { return T(sizeof(T) == 8 ? __popcll(a) : __popc(u32(a))); }
template <class T> T leading_zeros(T a) {
    return T(sizeof(T) == 8 ? __clzll(a) : __clz(u32(a)) - (32 - width_of<T>));
}

// Each of these is one IEEE 754 operation.
inline f32 fused(f32 a, f32 b, f32 c) { return __fmaf_rn(a, b, c); }
inline f64 fused(f64 a, f64 b, f64 c) { return __fma_rn(a, b, c); }
inline f32 square_root(f32 a) { return __fsqrt_rn(a); }
inline f64 square_root(f64 a) { return __dsqrt_rn(a); }
inline f32 absolute(f32 a) { return fabsf(a); }
inline f64 absolute(f64 a) { return fabs(a); }

// a / b. The usual division takes its slow path for a zero, and so does the whole warp.
template <class T> T divide_sparse(T a, T b) {
    const T quotient = (a == 0 ? T(0x1p-60) : a) / b;  // for a zero: finite, unless b is 0 or NaN
    return a == 0 ? a * quotient : quotient;
}

inline f32 to_nearest(f32 a) { return rintf(a); }
inline f64 to_nearest(f64 a) { return rint(a); }
inline f32 downwards(f32 a) { return floorf(a); }
inline f64 downwards(f64 a) { return floor(a); }
inline f32 towards_zero(f32 a) { return truncf(a); }
inline f64 towards_zero(f64 a) { return trunc(a); }

// `condition ? next : old` as a predicated move, which the assembler folds into what computes `next`.
inline f32 update(bool condition, f32 next, f32 old) {
    asm("{.reg .pred p; setp.ne.u32 p, %2, 0; @p mov.f32 %0, %1;}" : "+f"(old) : "f"(next), "r"(u32(condition)));
    return old;
}

// The instructions put -0 below +0. They drop a NaN, unless a float32 one is told to keep it.
template <class T> T greater_of(T a, T b) { return a == a && b == b ? max(a, b) : a + b; }
template <class T> T lesser_of(T a, T b) { return a == a && b == b ? min(a, b) : a + b; }

#if __CUDA_ARCH__ >= 800
inline f32 greater_of(f32 a, f32 b) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}

inline f32 lesser_of(f32 a, f32 b) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}
#endif

// The hardware saturates at 32 and 64 bits, but what it makes of a NaN depends on the types.
template <class To, class From> To saturate(From x) {
    constexpr bool single = sizeof(From) == 4;
    To y;
    if constexpr (sizeof(To) == 8 && is_signed<To>) {
        y = single ? __float2ll_rz(x) : __double2ll_rz(x);
    } else if constexpr (sizeof(To) == 8) {
        y = single ? __float2ull_rz(x) : __double2ull_rz(x);
    } else if constexpr (sizeof(To) == 4 && !is_signed<To>) {
        y = single ? __float2uint_rz(x) : __double2uint_rz(x);
    } else {
        constexpr i32 most = i32((1ll << (width_of<To> - is_signed<To>)) - 1);
        const i32 whole = single ? __float2int_rz(x) : __double2int_rz(x);
        y = To(max(is_signed<To> ? -most - 1 : 0, min(whole, most)));
    }
    return (single && sizeof(To) < 8) || x == x ? y : To(0);
}

// 16-bit floats are held as their bits.
inline f32 from_float16(u16 x) {
    f32 y;
    asm("cvt.f32.f16 %0, %1;" : "=f"(y) : "h"(x));
    return y;
}

inline u16 to_float16(f32 x) {
#if __CUDA_ARCH__ >= 800
    // CUDA 13.0 merges two single conversions into this one, and can then lose a mask of a result.
    u32 y;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(y) : "f"(0.0f), "f"(x));
#else
    u16 y;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(y) : "f"(x));
#endif
    return u16(y);
}

inline f32 from_bfloat16(u16 x) {
    f32 y;  // a shift would take two instructions for the upper half of a register
    asm("mov.b32 %0, {0, %1};" : "=f"(y) : "h"(x));
    return y;
}

inline u16 to_bfloat16(f32 x) {
#if __CUDA_ARCH__ >= 800
    // The form that converts a pair runs at four times the rate of the one that converts one.
    u32 y;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(y) : "f"(0.0f), "f"(x));
    return u16(y);
#else
    const u32 bits = bitcast<u32>(x);
    return x == x ? u16((bits + 0x7fff + (bits >> 16 & 1)) >> 16) : u16(0x7fc0);
#endif
}

template <class T, bool Aligned> T load(i64 address, bool present) {
    T value = 0;
    if (present) {
        __builtin_assume(__isGlobal(reinterpret_cast<const void*>(address)));
        if constexpr (Aligned) value = *reinterpret_cast<const T*>(address);
        else memcpy(&value, reinterpret_cast<const char*>(address), sizeof(T));
    }
    return value;
}

// Memory that a kernel stores to is aligned.
template <class T> bool store(i64 address, bool present, T value) {
    if (present) {
        __builtin_assume(__isGlobal(reinterpret_cast<const void*>(address)));
        *reinterpret_cast<T*>(address) = value;
    }
    return false;
}
