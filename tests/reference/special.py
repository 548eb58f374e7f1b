"""The unary functions of `gumathpy.special`. SciPy gives the special values."""

from functools import partial

import numpy as np
from mpmath import mp
from scipy import special

from tests.reference import error_function, gamma
from tests.reference.table import reference

around = partial(error_function.around, count=12)


def enter(name, true, *hard, array=None, **details):
    array = array or getattr(special, name)
    hard = around(*hard) if hard else None
    reference(f"special.{name}", "f", array, true, hard=hard, precision=120, **details)


def odd(function):
    """`function`, with the sign of a zero kept. SciPy drops some."""
    return lambda x: np.where(x == 0, x, function(x))


def between(low, high, true):
    """`true`, inside an open interval."""
    return lambda x: true(mp.mpf(x)) if low < x < high else None


def erfcx(x):
    if x > 1e8:
        return (1 - 1 / (2 * x * x)) / (x * mp.sqrt(mp.pi))
    with mp.extraprec(60):
        return mp.exp(x * x) * mp.erfc(x)


def log_ndtr(x):
    if x < -1:
        return mp.log(erfcx(-x / mp.sqrt(2)) / 2) - x * x / 2
    return mp.log1p(-mp.ncdf(-x))


def dawsn(x):
    return (1 + 1 / (2 * x * x)) / (2 * x) if abs(x) > 1e8 else x * mp.hyp1f1(1, 1.5, -x * x)


def erfcinv(y):
    """Newton's method on the logarithm, which doubles the digits of SciPy's each time."""
    if y > 1:
        return -erfcinv(2 - y)
    x = mp.mpf(special.erfcinv(max(float(y), 1e-310)))
    for _ in range(0 if y == 1 else 2 if y > 1e-300 else 5):
        x += mp.log(mp.erfc(x) / y) * erfcx(x) * mp.sqrt(mp.pi) / 2
    return x


def erfinv(y):
    return y * mp.sqrt(mp.pi) / 2 if abs(y) < 1e-12 else erfcinv(1 - y)


def array_ndtr(x):
    """SciPy's loses the subnormal results."""
    return np.where(x < -30, np.exp(special.log_ndtr(x)), special.ndtr(x))


enter("erf", mp.erf, 0.875)
enter("erfc", error_function.true_erfc, 26.55)
enter("erfcx", between(-30, np.inf, erfcx), -9.38, -26.63, 2.0**21, 2.0**50)
enter("ndtr", between(-40, 40, mp.ncdf), -12.95, -14.1, -37.5, -38.4, 5.3, 8.2, array=array_ndtr)
enter("log_ndtr", between(-np.inf, 40, log_ndtr), 12.95, 14.1, 37.5, 38.4, -2.6e19, -1.89e154)
enter("dawsn", between(-np.inf, np.inf, dawsn), 0.924, 1, 2.5, 4, 5.33, array=odd(special.dawsn))
enter("erfinv", between(-1, 1, erfinv), 1, -1, 0.99983, array=odd(special.erfinv))
enter("erfcinv", between(0, 2, erfcinv), 1, 2, 1.68e-4, array=lambda y: special.erfcinv(y) + 0.0)
enter("ndtri", between(0, 1, lambda p: -mp.sqrt(2) * erfcinv(2 * p)), 0.5, 1, 8.4e-5)


def off_the_poles(true):
    return lambda x: None if gamma.is_pole(x) else true(x)


def array_gammasgn(x):
    """SciPy's takes the parity of a 32-bit integer."""
    return np.where((x < 0) & (x % 1 > 0), 1 - np.floor(x) % 2 * 2, special.gammasgn(x))


def array_rgamma(x):
    """SciPy's overflows early, and with that sign."""
    return np.where((x < -170) & (x % 1 > 0), array_gammasgn(x) * np.inf, special.rgamma(x))


def array_digamma(x):
    """SciPy's rounds pi x."""
    reflected = special.psi(1 - x) - np.pi / np.tan(np.pi * (x - np.rint(x)))
    return np.where((x < 0) & (x != np.rint(x)), reflected, special.psi(x))


def digamma_scale(result, x):
    return np.where(x < 0, np.fmax(abs(result), np.maximum(np.log(abs(x)), 1)), result)


def zeta(x):
    if abs(x) < 1e-20:
        return None
    return mp.zeta(x) if x != 1 and -400 < x < 100 else None


def array_zeta(x):
    """SciPy's is NaN far below 0, where it overflows between the zeros."""
    far = np.where(x % 2 == 0, 0, np.where(x % 4 < 2, np.inf, -np.inf))
    return np.where((x < -300) & np.isfinite(x), far, special.zeta(x) + 0.0)


enter("gamma", gamma.true_tgamma, 171.62, array=gamma.array_tgamma)
enter("gammaln", gamma.true_lgamma, 1, 2, scale=gamma.lgamma_scale)
enter("gammasgn", None, -1, -2, array=array_gammasgn)
enter(
    "rgamma",
    off_the_poles(between(-300, 300, mp.rgamma)),
    *(1, 35, 38, 171.6, 177, -1, -35, -41, -171, -178),
    array=array_rgamma,
)
enter(
    "digamma",
    off_the_poles(mp.digamma),
    *(1.4616321449683623, 2, -0.504, -1, -1.573, -100.85),
    array=array_digamma,
    scale=digamma_scale,
)
enter("riemann_zeta", zeta, 1, 2, 4, 10, 23, -0.25, -1, -2, -20, -64, -259, array=array_zeta)

enter("expit", lambda x: 1 / (1 + mp.exp(-x)), array=lambda x: np.exp(special.log_expit(x)))
enter("log_expit", lambda x: -mp.log1p(mp.exp(-x)), 0.693, 87, 103, 708, 744)
enter("logit", between(0, 1, lambda p: mp.log(p / (1 - p))), 0.25, 0.5, 1)
enter("entr", between(0, np.inf, lambda x: -x * mp.log(x) or None), 1, 0.368)
enter("exprel", lambda x: mp.expm1(x) / x if x else None, 87, 93.2, 709, 716.3, -87, -708)


def hankel(order, part, x):
    """J or Y from the asymptotic series (DLMF 10.17.5). SciPy's j0 and its kin round x - pi / 4."""
    total = term = 1
    for k in range(1, 12):
        term = term * 1j * (4 * order**2 - (2 * k - 1) ** 2) / (8 * k * x)
        total = total + term
    turn = (np.cos(x) + 1j * np.sin(x)) * (1 - 1j) * (-1j) ** order
    return part(total * turn) / np.sqrt(np.pi) / np.sqrt(x)


def bessel_scale(result, x):
    floor = 0.5 / np.sqrt(abs(x)) / np.minimum(abs(x), 1000)
    return np.where(abs(x) > 0.5, np.fmax(abs(result), floor), result)


def enter_bessel(kind, order):
    name = f"{kind}{order}"

    def array(x):
        far = hankel(order, np.real if kind == "j" else np.imag, abs(x))
        far = np.where(x > 0, far, far * (-1) ** order if kind == "j" else np.nan)
        return np.where(abs(x) > 50, far, getattr(special, name)(x))

    true = between(
        -np.inf if kind == "j" else 0, np.inf, partial(getattr(mp, f"bessel{kind}"), order)
    )
    zeros = getattr(special, f"{kind}n_zeros")(order, 400)[[0, 1, 9, 399]]
    enter(name, true, 1.5, *zeros, array=array, scale=bessel_scale)


def besselk(order, x):
    """By quadrature where mpmath's own is slow."""
    if not 1 < x < 50:
        return mp.besselk(order, x)
    steps = (mp.cosh(mp.mpf(n) / 16) for n in range(1, 80))  # the trapezoidal rule on DLMF 10.32.9
    return (mp.exp(-x) / 2 + mp.fsum(mp.exp(-x * c) * c**order for c in steps)) / 16


def enter_modified_bessel(order):
    def scaled_i(x):
        if abs(x) > 1e30:
            return mp.sign(x) ** order / mp.sqrt(2 * mp.pi * abs(x))
        return mp.besseli(order, x) * mp.exp(-abs(x))

    def scaled_k(x):
        return mp.sqrt(mp.pi / 2 / x) if x > 1e30 else besselk(order, x) * mp.exp(x)

    for name, true, low, high, *hard in [
        (f"i{order}", partial(mp.besseli, order), -800, 800, 2, 7.1, 10.24, 91.9, 713.9),
        (f"i{order}e", scaled_i, -np.inf, np.inf, 2, 7.1, 10.24),
        (f"k{order}", partial(besselk, order), 0, 800, 1, 86, 101, 705, 742),
        (f"k{order}e", scaled_k, 0, np.inf, 1),
    ]:
        array = getattr(special, name)
        enter(name, between(low, high, true), *hard, array=odd(array) if "i1" in name else array)


for _order in (0, 1):
    enter_bessel("j", _order)
    enter_bessel("y", _order)
    enter_modified_bessel(_order)

enter("exp1", between(0, 800, mp.e1), 1, 83, 99, 702, 738)
enter(
    "expi",
    between(-800, 800, lambda x: mp.ei(x) if x else None),
    *(0.37250741078136663, 2, 5, 12, 28, 93.2, 716.3, -1),
)
enter("ellipk", between(-np.inf, 1, mp.ellipk), 0.5, 1, -1)
enter("ellipe", between(-np.inf, 1, mp.ellipe), 0.5, 1, -1)
