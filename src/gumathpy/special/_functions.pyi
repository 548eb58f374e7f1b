# Written by `python -m tools.functions`.
# fmt: off

from ..ufuncs.ufunc import Ufunc

beta: Ufunc
"""`beta(a, b)`

The beta function, Gamma(a) Gamma(b) / Gamma(a + b).

Error: 0.501 ULP (float16, bfloat16, float32); 4096 ULP (float64).
"""

betainc: Ufunc
"""`betainc(a, b, x)`

The integral of t**(a - 1) (1 - t)**(b - 1) from 0 to x, over beta(a, b).

It needs a >= 0, b >= 0 and 0 <= x <= 1.

Error: 0.501 ULP (float16, bfloat16, float32); 4096 ULP (float64).
"""

betaln: Ufunc
"""`betaln(a, b)`

ln |beta(a, b)|, which does not cancel where one argument is far the greater.

Error: 0.501 ULP of max(1, |result|) (float16, bfloat16, float32); 4096 ULP of max(1, |result|)
(float64).
"""

boxcox: Ufunc
"""`boxcox(x, lmbda)`

The Box-Cox transform, (x**lmbda - 1) / lmbda, which is ln x where lmbda is 0.

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

dawsn: Ufunc
"""`dawsn(x)`

Dawson's integral: e**(-x**2) times the integral of e**(t**2) from 0 to x.

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

digamma: Ufunc
"""`digamma(x)`

The derivative of ln Gamma(x). It is NaN at the negative whole numbers.

Error: 0.501 ULP of the result; for x < 0, of max(1, ln |x|, |result|) (float16, bfloat16); 4 ULP of
the result; for x < 0, of max(1, ln |x|, |result|) (float32, float64).
"""

ellipe: Ufunc
"""`ellipe(m)`

The integral of (1 - m sin(t)**2)**(1/2) from 0 to pi / 2. It is NaN for m > 1.

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

ellipk: Ufunc
"""`ellipk(m)`

The integral of (1 - m sin(t)**2)**(-1/2) from 0 to pi / 2. It is NaN for m > 1.

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

entr: Ufunc
"""`entr(x)`

-x ln x, which is 0 at 0 and -inf below it.

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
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

erfcinv: Ufunc
"""`erfcinv(y)`

The x with erfc(x) = y, accurate where y is tiny. It is NaN outside [0, 2].

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

erfcx: Ufunc
"""`erfcx(x)`

The scaled complementary error function, e**(x**2) erfc(x).

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

erfinv: Ufunc
"""`erfinv(y)`

The x with erf(x) = y. It is NaN outside [-1, 1].

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

exp1: Ufunc
"""`exp1(x)`

The exponential integral E1: of e**-t / t from x to infinity. It is NaN for x < 0.

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

expi: Ufunc
"""`expi(x)`

The exponential integral Ei: the principal value of that of e**t / t from -infinity to x.

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

expit: Ufunc
"""`expit(x)`

The logistic function, 1 / (1 + e**-x), accurate in both tails.

Error: 0.501 ULP (float16, bfloat16); 2 ULP (float32, float64).
"""

exprel: Ufunc
"""`exprel(x)`

(e**x - 1) / x, which is 1 at 0.

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

gamma: Ufunc
"""`gamma(x)`

The gamma function: (x - 1)! for a positive whole x.

As in C, it is an infinity of the same sign at +0 and -0, and NaN at the negative whole numbers
and -inf.

Error: 0.501 ULP (float16, bfloat16); 2 ULP (float32, float64).
"""

gammainc: Ufunc
"""`gammainc(a, x)`

The integral of t**(a - 1) e**-t from 0 to x, over Gamma(a). It needs a >= 0 and x >= 0.

Error: 0.501 ULP (float16, bfloat16, float32); 4096 ULP (float64).
"""

gammaincc: Ufunc
"""`gammaincc(a, x)`

1 - gammainc(a, x), accurate where it is tiny.

Error: 0.501 ULP (float16, bfloat16, float32); 4096 ULP (float64).
"""

gammaln: Ufunc
"""`gammaln(x)`

ln |Gamma(x)|. It is +inf at the poles: 0 and the negative whole numbers.

Error: 0.501 ULP of the result; for x < 0, of max(1, |result|) (float16, bfloat16); 2 ULP of the
result; for x < 0, of max(1, |result|) (float32, float64).
"""

gammasgn: Ufunc
"""`gammasgn(x)`

The sign of Gamma(x), 1 or -1. It is NaN at the negative whole numbers.

Error: correctly rounded.
"""

hurwitz_zeta: Ufunc
"""`hurwitz_zeta(x, q)`

The sum of (q + k)**-x from k = 0, for x > 1. A negative q needs a whole x.

Error: 0.501 ULP of the result; for q < 0, of the largest term of the sum (float16, bfloat16,
float32); 256 ULP of the result; for q < 0, of the largest term of the sum (float64).
"""

i0: Ufunc
"""`i0(x)`

The modified Bessel function of the first kind, of order 0.

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

i0e: Ufunc
"""`i0e(x)`

e**-|x| i0(x).

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

i1: Ufunc
"""`i1(x)`

The modified Bessel function of the first kind, of order 1.

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

i1e: Ufunc
"""`i1e(x)`

e**-|x| i1(x).

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

j0: Ufunc
"""`j0(x)`

The Bessel function of the first kind, of order 0.

Error: 0.501 ULP of the result; for |x| > 1/2, of at least 1 / (2 sqrt|x| min(|x|, 1000)) (float16,
bfloat16); 4 ULP of the result; for |x| > 1/2, of at least 1 / (2 sqrt|x| min(|x|, 1000)) (float32,
float64).
"""

j1: Ufunc
"""`j1(x)`

The Bessel function of the first kind, of order 1.

Error: 0.501 ULP of the result; for |x| > 1/2, of at least 1 / (2 sqrt|x| min(|x|, 1000)) (float16,
bfloat16); 4 ULP of the result; for |x| > 1/2, of at least 1 / (2 sqrt|x| min(|x|, 1000)) (float32,
float64).
"""

k0: Ufunc
"""`k0(x)`

The modified Bessel function of the second kind, of order 0. It is NaN for x < 0.

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

k0e: Ufunc
"""`k0e(x)`

e**x k0(x).

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

k1: Ufunc
"""`k1(x)`

The modified Bessel function of the second kind, of order 1. It is NaN for x < 0.

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

k1e: Ufunc
"""`k1e(x)`

e**x k1(x).

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

kl_div: Ufunc
"""`kl_div(x, y)`

rel_entr(x, y) - x + y, accurate where x is near y. It is y where x is 0 and y >= 0.

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

log_expit: Ufunc
"""`log_expit(x)`

ln expit(x), accurate in both tails.

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

log_ndtr: Ufunc
"""`log_ndtr(x)`

ln ndtr(x), accurate in both tails.

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

logit: Ufunc
"""`logit(p)`

ln(p / (1 - p)), the inverse of expit. It is NaN outside [0, 1].

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

ndtr: Ufunc
"""`ndtr(x)`

The standard normal distribution function: the area under its density up to x.

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

ndtri: Ufunc
"""`ndtri(p)`

The x with ndtr(x) = p: the standard normal quantile. It is NaN outside [0, 1].

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

polygamma: Ufunc
"""`polygamma(n, x)`

The derivative number n of digamma(x). It is NaN unless n is whole and not negative.

Error: 0.501 ULP of the result; for x < 0, of the largest term of the sum (float16, bfloat16,
float32); 256 ULP of the result; for x < 0, of the largest term of the sum (float64).
"""

psi: Ufunc
"""`digamma(x)`

The derivative of ln Gamma(x). It is NaN at the negative whole numbers.

Error: 0.501 ULP of the result; for x < 0, of max(1, ln |x|, |result|) (float16, bfloat16); 4 ULP of
the result; for x < 0, of max(1, ln |x|, |result|) (float32, float64).
"""

rel_entr: Ufunc
"""`rel_entr(x, y)`

x ln(x / y), which is 0 where x is 0 and y >= 0, and inf where x < 0 or y <= 0 otherwise.

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

rgamma: Ufunc
"""`rgamma(x)`

1 / Gamma(x), which is 0 at the poles and does not overflow on the way.

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

riemann_zeta: Ufunc
"""`riemann_zeta(x)`

The sum of k**-x from k = 1, continued to every x but its pole at 1.

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

xlog1py: Ufunc
"""`xlog1py(x, y)`

x log1p(y), which is 0 where x is 0 and y is not NaN.

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

xlogy: Ufunc
"""`xlogy(x, y)`

x ln y, which is 0 where x is 0 and y is not NaN.

Error: 0.501 ULP (float16, bfloat16); 4 ULP (float32, float64).
"""

y0: Ufunc
"""`y0(x)`

The Bessel function of the second kind, of order 0. It is NaN for x < 0.

Error: 0.501 ULP of the result; for |x| > 1/2, of at least 1 / (2 sqrt|x| min(|x|, 1000)) (float16,
bfloat16); 4 ULP of the result; for |x| > 1/2, of at least 1 / (2 sqrt|x| min(|x|, 1000)) (float32,
float64).
"""

y1: Ufunc
"""`y1(x)`

The Bessel function of the second kind, of order 1. It is NaN for x < 0.

Error: 0.501 ULP of the result; for |x| > 1/2, of at least 1 / (2 sqrt|x| min(|x|, 1000)) (float16,
bfloat16); 4 ULP of the result; for |x| > 1/2, of at least 1 / (2 sqrt|x| min(|x|, 1000)) (float32,
float64).
"""

__all__ = [
    "beta", "betainc", "betaln", "boxcox", "dawsn", "digamma", "ellipe", "ellipk", "entr", "erf",
    "erfc", "erfcinv", "erfcx", "erfinv", "exp1", "expi", "expit", "exprel", "gamma", "gammainc",
    "gammaincc", "gammaln", "gammasgn", "hurwitz_zeta", "i0", "i0e", "i1", "i1e", "j0", "j1", "k0",
    "k0e", "k1", "k1e", "kl_div", "log_expit", "log_ndtr", "logit", "ndtr", "ndtri", "polygamma",
    "psi", "rel_entr", "rgamma", "riemann_zeta", "xlog1py", "xlogy", "y0", "y1",
]
