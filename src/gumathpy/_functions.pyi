# Written by `python -m tools.functions`.
# fmt: off

from .ufuncs.ufunc import Ufunc

abs: Ufunc
"""`absolute(x)`

The magnitude, |x|. The least value of a signed integer type is its own.

Error: exact; correctly rounded (float16, bfloat16, float32, float64); 0.501 ULP (float16); under 1
ULP (float32, float64).
"""

absolute: Ufunc
"""`absolute(x)`

The magnitude, |x|. The least value of a signed integer type is its own.

Error: exact; correctly rounded (float16, bfloat16, float32, float64); 0.501 ULP (float16); under 1
ULP (float32, float64).
"""

acos: Ufunc
"""`arccos(x)`

The inverse cosine, in [0, pi].

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

acosh: Ufunc
"""`arccosh(x)`

The inverse hyperbolic cosine.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

add: Ufunc
"""`add(x, y)`

x + y. Integers wrap.

Error: exact; correctly rounded (float16, bfloat16, float32, float64, complex32, complex64,
complex128).
"""

arccos: Ufunc
"""`arccos(x)`

The inverse cosine, in [0, pi].

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

arccosh: Ufunc
"""`arccosh(x)`

The inverse hyperbolic cosine.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

arcsin: Ufunc
"""`arcsin(x)`

The inverse sine, in [-pi / 2, pi / 2].

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

arcsinh: Ufunc
"""`arcsinh(x)`

The inverse hyperbolic sine.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

arctan: Ufunc
"""`arctan(x)`

The inverse tangent, in [-pi / 2, pi / 2].

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

arctan2: Ufunc
"""`arctan2(y, x)`

The angle of the point (x, y), in [-pi, pi]. The sign of a zero chooses its side.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64).
"""

arctanh: Ufunc
"""`arctanh(x)`

The inverse hyperbolic tangent.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

asin: Ufunc
"""`arcsin(x)`

The inverse sine, in [-pi / 2, pi / 2].

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

asinh: Ufunc
"""`arcsinh(x)`

The inverse hyperbolic sine.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

atan: Ufunc
"""`arctan(x)`

The inverse tangent, in [-pi / 2, pi / 2].

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

atan2: Ufunc
"""`arctan2(y, x)`

The angle of the point (x, y), in [-pi, pi]. The sign of a zero chooses its side.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64).
"""

atanh: Ufunc
"""`arctanh(x)`

The inverse hyperbolic tangent.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

bitwise_and: Ufunc
"""`bitwise_and(x, y)`

x & y.

Error: exact.
"""

bitwise_count: Ufunc
"""`bitwise_count(x)`

The number of set bits in |x|.

Error: exact.
"""

bitwise_invert: Ufunc
"""`invert(x)`

~x: every bit flipped, or the opposite of a bool.

Error: exact.
"""

bitwise_left_shift: Ufunc
"""`left_shift(x, count)`

x << count. A count that is negative, or the width or more, shifts every bit out.

Error: exact.
"""

bitwise_not: Ufunc
"""`invert(x)`

~x: every bit flipped, or the opposite of a bool.

Error: exact.
"""

bitwise_or: Ufunc
"""`bitwise_or(x, y)`

x | y.

Error: exact.
"""

bitwise_right_shift: Ufunc
"""`right_shift(x, count)`

x >> count, keeping the sign.

A count that is negative, or the width or more, shifts every bit out, and leaves 0 or -1.

Error: exact.
"""

bitwise_xor: Ufunc
"""`bitwise_xor(x, y)`

x ^ y.

Error: exact.
"""

cbrt: Ufunc
"""`cbrt(x)`

The real cube root.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64).
"""

ceil: Ufunc
"""`ceil(x)`

The whole number at or above x.

Error: exact; correctly rounded (float16, bfloat16, float32, float64).
"""

clip: Ufunc
"""`clip(x, low, high)`

minimum(maximum(x, low), high). `high` wins over a greater `low`, and a NaN over both.

Error: exact; correctly rounded (float16, bfloat16, float32, float64, complex32, complex64,
complex128).
"""

conj: Ufunc
"""`conjugate(x)`

The complex conjugate. A real number is its own.

Error: exact; correctly rounded (float16, bfloat16, float32, float64, complex32, complex64,
complex128).
"""

conjugate: Ufunc
"""`conjugate(x)`

The complex conjugate. A real number is its own.

Error: exact; correctly rounded (float16, bfloat16, float32, float64, complex32, complex64,
complex128).
"""

copy: Ufunc
"""`copy(x)`

A copy of x; with `dtype=`, a cast that rounds once.

A float to an integer truncates and saturates, and NaN gives 0.

Error: exact; correctly rounded (float16, bfloat16, float32, float64, complex32, complex64,
complex128).
"""

copysign: Ufunc
"""`copysign(x, y)`

|x| with the sign of y. The sign of a computed NaN depends on the device.

Error: correctly rounded.
"""

cos: Ufunc
"""`cos(x)`

The cosine of an angle in radians.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

cosh: Ufunc
"""`cosh(x)`

The hyperbolic cosine.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

deg2rad: Ufunc
"""`deg2rad(x)`

An angle in degrees, converted to radians.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64).
"""

degrees: Ufunc
"""`rad2deg(x)`

An angle in radians, converted to degrees.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64).
"""

divide: Ufunc
"""`divide(x, y)`

x / y. Integers are divided as float64.

Error: correctly rounded (float16, bfloat16, float32, float64); under 1 ULP of the result's modulus
(complex32); 4 ULP of the result's modulus (complex64, complex128).
"""

divmod: Ufunc
"""`divmod(x, y)`

(x // y, x % y): `floor_divide` and `remainder` in one pass.

Error: exact; correctly rounded (float16, bfloat16, float32, float64).
"""

equal: Ufunc
"""`equal(x, y)`

x == y. NaN equals nothing.

Error: exact.
"""

equaln: Ufunc
"""`equaln(x, y)`

x == y, but NaN equals NaN. Complex numbers are compared part by part.

Error: exact.
"""

erf: Ufunc
"""`erf(x)`

The error function: 2 / sqrt(pi) times the integral of e**(-t**2) from 0 to x.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64).
"""

erfc: Ufunc
"""`erfc(x)`

The complementary error function, 1 - erf(x), accurate where it is tiny.

Error: 0.501 ULP (float16, bfloat16); 2 ULP (float32, float64).
"""

exp: Ufunc
"""`exp(x)`

The exponential, e**x.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

exp2: Ufunc
"""`exp2(x)`

2**x.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64); under 1 ULP of the result's
modulus (complex32); 4 ULP of the result's modulus (complex64, complex128).
"""

expm1: Ufunc
"""`expm1(x)`

e**x - 1, accurate for small x too.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64); under 1 ULP of the result's
modulus (complex32); 4 ULP of the result's modulus (complex64, complex128).
"""

fabs: Ufunc
"""`fabs(x)`

|x|, as a float.

Error: correctly rounded.
"""

float_power: Ufunc
"""`float_power(x, y)`

x**y, computed in float64 or complex128 whatever the types of x and y.

Error: under 1 ULP (float64); 4 ULP of the result's modulus times 1 + abs(w log z) (complex128).
"""

floor: Ufunc
"""`floor(x)`

The whole number at or below x.

Error: exact; correctly rounded (float16, bfloat16, float32, float64).
"""

floor_divide: Ufunc
"""`floor_divide(x, y)`

x // y: the floor of the exact quotient, rounded once.

An integer divided by 0 gives 0, and the least value divided by -1 wraps.

Error: exact; correctly rounded (float16, bfloat16, float32, float64).
"""

fmax: Ufunc
"""`fmax(x, y)`

The greater of x and y. If only one is NaN, the other. -0 is below +0.

Error: exact; correctly rounded (float16, bfloat16, float32, float64, complex32, complex64,
complex128).
"""

fmin: Ufunc
"""`fmin(x, y)`

The lesser of x and y. If only one is NaN, the other. -0 is below +0.

Error: exact; correctly rounded (float16, bfloat16, float32, float64, complex32, complex64,
complex128).
"""

fmod: Ufunc
"""`fmod(x, y)`

C's remainder, x - trunc(x / y) * y: exact, and with the sign of x.

Dividing by 0 leaves 0 for integers and NaN for floats.

Error: exact; correctly rounded (float16, bfloat16, float32, float64).
"""

frexp: Ufunc
"""`frexp(x)`

(m, e) with x = m * 2**e and 1/2 <= |m| < 1. Zeros, infinities and NaN give (x, 0).

Error: correctly rounded.
"""

gamma: Ufunc
"""`tgamma(x)`

The gamma function: (x - 1)! for a positive whole x.

As in C, it is an infinity of the same sign at +0 and -0, and NaN at the negative whole numbers
and -inf.

Error: 0.501 ULP (float16, bfloat16); 2 ULP (float32, float64).
"""

gammaln: Ufunc
"""`lgamma(x)`

ln |Gamma(x)|. It is +inf at the poles: 0 and the negative whole numbers.

Error: 0.501 ULP of the result; for x < 0, of max(1, |result|) (float16, bfloat16); 2 ULP of the
result; for x < 0, of max(1, |result|) (float32, float64).
"""

gcd: Ufunc
"""`gcd(x, y)`

The greatest common divisor of |x| and |y|; 0 if both are 0. It wraps if it does not fit.

Error: exact.
"""

greater: Ufunc
"""`greater(x, y)`

x > y.

Error: exact.
"""

greater_equal: Ufunc
"""`greater_equal(x, y)`

x >= y.

Error: exact.
"""

heaviside: Ufunc
"""`heaviside(x, at_zero)`

The step function: 0 for x < 0, `at_zero` for x = 0, and 1 for x > 0.

Error: correctly rounded.
"""

hypot: Ufunc
"""`hypot(x, y)`

sqrt(x**2 + y**2), which overflows or underflows only if the result does.

It is infinite if either input is, even if the other is NaN.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64).
"""

invert: Ufunc
"""`invert(x)`

~x: every bit flipped, or the opposite of a bool.

Error: exact.
"""

isfinite: Ufunc
"""`isfinite(x)`

Whether x has no part that is infinite or NaN.

Error: exact.
"""

isinf: Ufunc
"""`isinf(x)`

Whether x, or either part of it, is infinite.

Error: exact.
"""

isnan: Ufunc
"""`isnan(x)`

Whether x, or either part of it, is NaN.

Error: exact.
"""

lcm: Ufunc
"""`lcm(x, y)`

The least common multiple of |x| and |y|; 0 if either is 0. It wraps if it does not fit.

Error: exact.
"""

ldexp: Ufunc
"""`ldexp(x, n)`

x * 2**n, rounded once.

Error: correctly rounded.
"""

left_shift: Ufunc
"""`left_shift(x, count)`

x << count. A count that is negative, or the width or more, shifts every bit out.

Error: exact.
"""

less: Ufunc
"""`less(x, y)`

x < y.

Error: exact.
"""

less_equal: Ufunc
"""`less_equal(x, y)`

x <= y.

Error: exact.
"""

lgamma: Ufunc
"""`lgamma(x)`

ln |Gamma(x)|. It is +inf at the poles: 0 and the negative whole numbers.

Error: 0.501 ULP of the result; for x < 0, of max(1, |result|) (float16, bfloat16); 2 ULP of the
result; for x < 0, of max(1, |result|) (float32, float64).
"""

log: Ufunc
"""`log(x)`

The natural logarithm.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

log10: Ufunc
"""`log10(x)`

The logarithm to base 10.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

log1p: Ufunc
"""`log1p(x)`

log(1 + x), accurate for small x too.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

log2: Ufunc
"""`log2(x)`

The logarithm to base 2.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

logaddexp: Ufunc
"""`logaddexp(x, y)`

log(e**x + e**y), without overflow or underflow on the way.

Error: under 1 ULP of the largest in size of x, y and the result (float16, bfloat16); 2 ULP of the
largest in size of x, y and the result (float32, float64).
"""

logaddexp2: Ufunc
"""`logaddexp2(x, y)`

log2(2**x + 2**y), without overflow or underflow on the way.

Error: under 1 ULP of the largest in size of x, y and the result (float16, bfloat16); 2 ULP of the
largest in size of x, y and the result (float32, float64).
"""

logb: Ufunc
"""`logb(x)`

The exponent, floor(log2(|x|)), as a float. It is exact for subnormals, and 0 gives -inf.

Error: correctly rounded.
"""

logical_and: Ufunc
"""`logical_and(x, y)`

Whether neither x nor y is zero.

Error: exact.
"""

logical_not: Ufunc
"""`logical_not(x)`

Whether x is zero.

Error: exact.
"""

logical_or: Ufunc
"""`logical_or(x, y)`

Whether x or y is not zero.

Error: exact.
"""

logical_xor: Ufunc
"""`logical_xor(x, y)`

Whether exactly one of x and y is zero.

Error: exact.
"""

maximum: Ufunc
"""`maximum(x, y)`

The greater of x and y, or NaN if either is. -0 is below +0.

Error: exact; correctly rounded (float16, bfloat16, float32, float64, complex32, complex64,
complex128).
"""

minimum: Ufunc
"""`minimum(x, y)`

The lesser of x and y, or NaN if either is. -0 is below +0.

Error: exact; correctly rounded (float16, bfloat16, float32, float64, complex32, complex64,
complex128).
"""

mod: Ufunc
"""`remainder(x, y)`

x % y, as in Python: what `floor_divide` leaves, with the sign of y.

Dividing by 0 leaves 0 for integers and NaN for floats.

Error: exact; correctly rounded (float16, bfloat16, float32, float64).
"""

modf: Ufunc
"""`modf(x)`

The fraction and the whole part of x, each with the sign of x.

Error: correctly rounded.
"""

multiply: Ufunc
"""`multiply(x, y)`

x * y. Integers wrap.

Error: exact; correctly rounded (float16, bfloat16, float32, float64); under 1 ULP of the result's
modulus (complex32); 4 ULP of the result's modulus (complex64, complex128).
"""

nearbyint: Ufunc
"""`rint(x)`

The nearest whole number, in each part. Halves go to the even one.

Error: correctly rounded.
"""

negative: Ufunc
"""`negative(x)`

-x. Integers wrap, but with `casting="exact"` an unsigned type widens.

Error: exact; correctly rounded (float16, bfloat16, float32, float64, complex32, complex64,
complex128).
"""

nextafter: Ufunc
"""`nextafter(x, y)`

The float next to x in the direction of y; y, if they are equal.

Error: correctly rounded.
"""

not_equal: Ufunc
"""`not_equal(x, y)`

x != y. NaN differs from everything.

Error: exact.
"""

positive: Ufunc
"""`positive(x)`

+x, which is x.

Error: exact; correctly rounded (float16, bfloat16, float32, float64, complex32, complex64,
complex128).
"""

pow: Ufunc
"""`power(x, y)`

x**y, with C's special values. `power(x, 2)` is exactly x * x.

Integers wrap. For them a negative Python scalar as the exponent is a `ValueError`, and a
negative array element gives the truncated value: 0, unless x is 1 or -1.

Error: exact; 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64); under 1 ULP of the
result's modulus times 1 + abs(w log z) (complex32); 4 ULP of the result's modulus times 1 + abs(w
log z) (complex64, complex128).
"""

power: Ufunc
"""`power(x, y)`

x**y, with C's special values. `power(x, 2)` is exactly x * x.

Integers wrap. For them a negative Python scalar as the exponent is a `ValueError`, and a
negative array element gives the truncated value: 0, unless x is 1 or -1.

Error: exact; 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64); under 1 ULP of the
result's modulus times 1 + abs(w log z) (complex32); 4 ULP of the result's modulus times 1 + abs(w
log z) (complex64, complex128).
"""

rad2deg: Ufunc
"""`rad2deg(x)`

An angle in radians, converted to degrees.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64).
"""

radians: Ufunc
"""`deg2rad(x)`

An angle in degrees, converted to radians.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64).
"""

reciprocal: Ufunc
"""`reciprocal(x)`

1 / x. Integers truncate, and give 0 for 0, as they do in `floor_divide`.

Error: exact; correctly rounded (float16, bfloat16, float32, float64); under 1 ULP of the result's
modulus (complex32); 4 ULP of the result's modulus (complex64, complex128).
"""

remainder: Ufunc
"""`remainder(x, y)`

x % y, as in Python: what `floor_divide` leaves, with the sign of y.

Dividing by 0 leaves 0 for integers and NaN for floats.

Error: exact; correctly rounded (float16, bfloat16, float32, float64).
"""

right_shift: Ufunc
"""`right_shift(x, count)`

x >> count, keeping the sign.

A count that is negative, or the width or more, shifts every bit out, and leaves 0 or -1.

Error: exact.
"""

rint: Ufunc
"""`rint(x)`

The nearest whole number, in each part. Halves go to the even one.

Error: correctly rounded.
"""

round: Ufunc
"""`round(x)`

The nearest whole number. Halves go away from zero, as in C: 2.5 gives 3.

This is not `np.round`. That, `Array.round`, `rint` and `nearbyint` send halves to the even
number: 2.5 gives 2.

Error: correctly rounded.
"""

sigmoid: Ufunc
"""`sigmoid(x)`

The logistic function, 1 / (1 + e**-x), accurate in both tails.

Error: 0.501 ULP (float16, bfloat16); 2 ULP (float32, float64).
"""

sign: Ufunc
"""`sign(x)`

-1, 0 or 1 as x is negative, zero or positive, and x / |x| if complex. NaN gives NaN.

Error: exact; correctly rounded (float16, bfloat16, float32, float64); under 1 ULP (complex32); 4
ULP (complex64, complex128).
"""

signbit: Ufunc
"""`signbit(x)`

Whether the sign is set, as it is in -0. The sign of a computed NaN depends on the device.

Error: exact.
"""

sin: Ufunc
"""`sin(x)`

The sine of an angle in radians.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

sinh: Ufunc
"""`sinh(x)`

The hyperbolic sine.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

spacing: Ufunc
"""`spacing(x)`

The step from x to the next float away from zero; positive for either zero.

As in NumPy, float16 steps towards +inf instead. Infinities give NaN.

Error: correctly rounded.
"""

sqrt: Ufunc
"""`sqrt(x)`

The square root.

Error: correctly rounded (float16, bfloat16, float32, float64); under 1 ULP (complex32); 4 ULP
(complex64, complex128).
"""

square: Ufunc
"""`square(x)`

x * x. Integers wrap.

Error: exact; correctly rounded (float16, bfloat16, float32, float64); under 1 ULP of the result's
modulus (complex32); 4 ULP of the result's modulus (complex64, complex128).
"""

subtract: Ufunc
"""`subtract(x, y)`

x - y. Integers wrap.

Error: exact; correctly rounded (float16, bfloat16, float32, float64, complex32, complex64,
complex128).
"""

tan: Ufunc
"""`tan(x)`

The tangent of an angle in radians.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

tanh: Ufunc
"""`tanh(x)`

The hyperbolic tangent.

Error: 0.501 ULP (float16, bfloat16); under 1 ULP (float32, float64, complex32); 4 ULP (complex64,
complex128).
"""

tgamma: Ufunc
"""`tgamma(x)`

The gamma function: (x - 1)! for a positive whole x.

As in C, it is an infinity of the same sign at +0 and -0, and NaN at the negative whole numbers
and -inf.

Error: 0.501 ULP (float16, bfloat16); 2 ULP (float32, float64).
"""

true_divide: Ufunc
"""`divide(x, y)`

x / y. Integers are divided as float64.

Error: correctly rounded (float16, bfloat16, float32, float64); under 1 ULP of the result's modulus
(complex32); 4 ULP of the result's modulus (complex64, complex128).
"""

trunc: Ufunc
"""`trunc(x)`

x without its fraction.

Error: exact; correctly rounded (float16, bfloat16, float32, float64).
"""

where: Ufunc
"""`where(condition, x, y)`

x where the condition is not zero, and y elsewhere, bit for bit.

Error: exact; correctly rounded (float16, bfloat16, float32, float64, complex32, complex64,
complex128).
"""

__all__ = [
    "abs", "absolute", "acos", "acosh", "add", "arccos", "arccosh", "arcsin", "arcsinh", "arctan",
    "arctan2", "arctanh", "asin", "asinh", "atan", "atan2", "atanh", "bitwise_and", "bitwise_count",
    "bitwise_invert", "bitwise_left_shift", "bitwise_not", "bitwise_or", "bitwise_right_shift",
    "bitwise_xor", "cbrt", "ceil", "clip", "conj", "conjugate", "copy", "copysign", "cos", "cosh",
    "deg2rad", "degrees", "divide", "divmod", "equal", "equaln", "erf", "erfc", "exp", "exp2",
    "expm1", "fabs", "float_power", "floor", "floor_divide", "fmax", "fmin", "fmod", "frexp",
    "gamma", "gammaln", "gcd", "greater", "greater_equal", "heaviside", "hypot", "invert",
    "isfinite", "isinf", "isnan", "lcm", "ldexp", "left_shift", "less", "less_equal", "lgamma",
    "log", "log10", "log1p", "log2", "logaddexp", "logaddexp2", "logb", "logical_and",
    "logical_not", "logical_or", "logical_xor", "maximum", "minimum", "mod", "modf", "multiply",
    "nearbyint", "negative", "nextafter", "not_equal", "positive", "pow", "power", "rad2deg",
    "radians", "reciprocal", "remainder", "right_shift", "rint", "round", "sigmoid", "sign",
    "signbit", "sin", "sinh", "spacing", "sqrt", "square", "subtract", "tan", "tanh", "tgamma",
    "true_divide", "trunc", "where",
]
