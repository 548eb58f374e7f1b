"""The functions of `gumathpy.special` that take several arguments."""

import numpy as np
from mpmath import mp
from scipy import special

from tests.reference.gamma import is_pole
from tests.reference.table import reference

LARGEST = 1000
"""Parameters are sampled up to here. tests/maths/test_special_extremes.py goes beyond."""


def enter(name, true, array=None, **details):
    def exactly(*arguments):
        return true(*map(mp.mpf, arguments))

    array = array or getattr(special, name)
    reference(f"special.{name}", "f", array, exactly, precision=160, **details)


def close_pairs(row, rng):
    """Ratios at every distance from 1, and at the change of formula."""
    x = np.exp(rng.uniform(-5, 5, 150))
    gaps = rng.choice([-1, 1], 150) * np.exp2(rng.uniform(-row.input_types[0].precision, 0, 150))
    return x, x * (1 + gaps) * rng.choice([0.5, 1, 1, 2], 150)


def positive(true):
    return lambda x, y: true(x, y) if x > 0 and y > 0 else None


def array_kl_div(x, y):
    """SciPy's cancels near x = y."""
    d = (x - y) / y
    near = y * d * d * (1 / 2 - d / 6 + d * d / 12 - d**3 / 20)
    far = np.where(
        np.isfinite(x + y) & (x > 0) & (y > 0),
        special.rel_entr(x, y) + (y - x),
        special.kl_div(x, y),
    )
    return np.where((abs(d) < 2.0**-10) & (x > 0), near, far)


def boxcox(x, lmbda):
    if x <= 0 or lmbda == 0:
        return None if x <= 0 else mp.log(x)
    return mp.expm1(min(max(lmbda * mp.log(x), -2000), 2000)) / lmbda


def array_boxcox(x, lmbda):
    """SciPy's takes every lmbda under 1e-19 for 0, even where ln x is infinite."""
    at_an_end = ((x == 0) | (x == np.inf)) & (lmbda != 0)
    return np.where(at_an_end, np.expm1(lmbda * np.log(x)) / lmbda, special.boxcox(x, lmbda))


enter("xlogy", lambda x, y: x * mp.log(y) if x and y > 0 else None)
enter("xlog1py", lambda x, y: x * mp.log1p(y) if x and y > -1 else None)
enter("rel_entr", positive(lambda x, y: x * mp.log(x / y)), hard=close_pairs)
enter("kl_div", positive(lambda x, y: x * mp.log(x / y) + (y - x)), array_kl_div, hard=close_pairs)
enter("boxcox", boxcox, array_boxcox)


def parameters(rng, size):
    """Ordinary, large, whole and tiny numbers."""
    kinds = [
        rng.uniform(0, 3, size),
        rng.uniform(0, 30, size),
        rng.uniform(0, LARGEST, size),
        rng.integers(1, 40, size) / 2,
        np.exp(rng.uniform(-15, np.log(LARGEST), size)),
    ]
    return np.choose(rng.integers(len(kinds), size=size), kinds)


def signed_parameters(row, rng, size):
    return [parameters(rng, 3 * size) * rng.choice([1, 1, -1], 3 * size) for _ in "ab"]


def beta(a, b):
    if any(map(is_pole, (a, b, a + b))):
        return None
    return mp.gamma(a) * mp.gamma(b) * mp.rgamma(a + b)


def array_beta(a, b):
    """At a pole of both Gamma(a) and Gamma(b), SciPy's sign depends on their order."""
    both = (np.maximum(a, b) <= 0) & (a == np.floor(a)) & (b == np.floor(b))
    return np.where(both, np.inf, special.beta(a, b))


enter("beta", beta, array_beta, domain=signed_parameters, always_true=True)
enter(
    "betaln",
    lambda a, b: (value := beta(a, b)) and mp.log(abs(value)),
    domain=signed_parameters,
    always_true=True,
    scale=lambda result, a, b: np.fmax(abs(result), 1),
)


def gamma_points(row, rng, size):
    """About the mean, far into both tails, and unrelated to it."""
    a = parameters(rng, 3 * size)
    near = abs(a + np.sqrt(a + 1) * rng.normal(size=a.size) * rng.choice([1, 3, 15], a.size))
    return a, np.where(rng.random(a.size) < 0.6, near, parameters(rng, a.size))


def gammainc(a, x):
    if x > 2 * a + 20:
        return 1 - gammaincc(a, x)
    return x**a * mp.exp(-x) * mp.rgamma(a + 1) * mp.hyp1f1(1, a + 1, x, maxterms=10**6)


def gammaincc(a, x):
    if x > 2 * a + 20:
        return mp.gammainc(a, x, regularized=True)
    with mp.extraprec(int(a / 2) + 30):
        return 1 - gammainc(a, x)


def beta_points(row, rng, size):
    a, b = parameters(rng, 3 * size), parameters(rng, 3 * size)
    spread = np.sqrt(a * b / (a + b + 1)) / (a + b) * rng.choice([1, 3, 15], a.size)
    near = a / (a + b) + spread * rng.normal(size=a.size)
    edge = np.exp(rng.uniform(-30, 0, a.size))
    other = np.choose(rng.integers(3, size=a.size), [rng.random(a.size), edge, 1 - edge])
    return a, b, np.where((near > 0) & (near < 1) & (rng.random(a.size) < 0.7), near, other)


def betainc(a, b, x):
    """The hypergeometric series of positive terms (DLMF 8.17.8), on the side where it is quick."""
    if not (a > 0 and b > 0 and 0 < x < 1):
        return None
    below = x * (a + b + 2) < a + 1
    if x < 0.01 or (below and x < 0.99):
        return _lower_beta(a, b, x)
    with mp.extraprec(1100 if below else 0):
        return 1 - _lower_beta(b, a, 1 - x)


def _lower_beta(a, b, x):
    series = mp.hypsum(2, 1, "RRR", [a + b, mp.one, a + 1], x, maxterms=10**6)
    return x**a * (1 - x) ** b / (a * mp.beta(a, b)) * series


enter("gammainc", positive(gammainc), domain=gamma_points)
enter("gammaincc", positive(gammaincc), domain=gamma_points)
enter("betainc", betainc, domain=beta_points)


def hurwitz_zeta(s, q):
    if s <= 1 or is_pole(q) or (q < 0 and s != int(s)):
        return None
    if s == int(s):
        return polygamma(s - 1, q) * (-1) ** s / mp.gamma(s)
    with mp.extraprec(int(min(s * mp.log(q + 1, 2), 2200))):  # mpmath's error is absolute
        return mp.zeta(s, q) if (s - 1) * mp.log(q, 2) < 1100 else 0


def polygamma(n, x):
    return None if is_pole(x) else mp.psi(int(n), x)


def zeta_points(row, rng, size):
    s, q = 1 + parameters(rng, size), parameters(rng, size)
    negative = rng.random(size) < 0.2
    return np.where(negative, np.ceil(s) % 40, s), np.where(negative, -q, q)


def polygamma_points(row, rng, size):
    n = np.where(
        rng.random(size) < 0.5, rng.integers(4, size=size), np.floor(parameters(rng, size))
    )
    x = np.where(n > 100, n / np.e * rng.uniform(0.7, 1.4, size), parameters(rng, size))
    return n, np.where((rng.random(size) < 0.2) & (n < 40), -x, x)


def largest_term(result, s, q, factor=1):
    return np.where(q < 0, np.fmax(abs(result), factor * abs(q - np.rint(q)) ** -s), result)


enter(
    "hurwitz_zeta",
    hurwitz_zeta,
    special.zeta,
    domain=zeta_points,
    always_true=True,
    scale=largest_term,
)
enter(
    "polygamma",
    polygamma,
    domain=polygamma_points,
    always_true=True,
    scale=lambda result, n, x: largest_term(result, n + 1, x, special.gamma(n + 1)),
)
