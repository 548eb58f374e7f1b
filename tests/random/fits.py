"""Each method's distribution in SciPy, at ordinary and extreme parameters, and a test of fit."""

import math

import numpy as np
from scipy import special, stats


def _zipf(a):
    """Cut off at the largest int64, as NumPy's is."""
    tail = special.zeta(a, 2.0**63)
    return lambda k: 1 - (special.zeta(a, k + 1.0) - tail) / (special.zeta(a) - tail)


def _logseries(p):
    """P(X > k) is the integral of t**k / (1 - t) up to p, over -log(1 - p)."""
    if p < 0.9999:
        return stats.logser(p).cdf
    s = np.linspace(math.log1p(-p), -1e-9, 20_001)  # the logarithm of 1 - t
    return lambda k: 1 + np.trapezoid(np.exp(k[:, None] * np.log1p(-np.exp(s))), s) / s[0]


def _vonmises(mu, kappa):
    if not kappa:
        return stats.uniform(-np.pi, 2 * np.pi).cdf
    cdf = stats.vonmises(kappa, mu).cdf
    return lambda x: cdf(x) - cdf(-np.pi)


def _student(df):
    """Far out, the incomplete beta function is its first term, and x * x would overflow."""

    def cdf(x):
        log_tail = df * (math.log(df) / 2 - np.log(abs(x))) - special.betaln(df / 2, 0.5)
        far = abs(x) > 1e100
        tail = np.exp(np.where(far, log_tail, 0)) / df
        return np.where(far, np.where(x < 0, tail, 1 - tail), stats.t(df).cdf(x))

    return cdf


def _hypergeometric(good, bad, sample):
    """SciPy's `cdf` is slow for large counts. Its mode and deviation bound a sum of the `pmf`."""
    frozen = stats.hypergeom(good + bad, good, sample)
    mean, reach = sample * good / (good + bad), 8 * math.sqrt(min(good, bad, sample)) + 20
    k = np.arange(max(int(mean - reach), 0), int(mean + reach))
    sums = np.exp(frozen.logpmf(k)).cumsum()
    return lambda x: sums[x - k[0]] / sums[-1]


def _or_normal(frozen):
    """With a variance this large, the skewness is under 1e-5, and SciPy loses the far tails."""
    return stats.norm(frozen.mean(), frozen.std()).cdf if frozen.var() > 1e11 else frozen.cdf


CDFS = {
    "standard_exponential": lambda: stats.expon.cdf,
    "standard_cauchy": lambda: stats.cauchy.cdf,
    "gumbel": lambda loc, scale: stats.gumbel_r(loc, scale).cdf,
    "laplace": lambda loc, scale: stats.laplace(loc, scale).cdf,
    "logistic": lambda loc, scale: stats.logistic(loc, scale).cdf,
    "lognormal": lambda mean, sigma: stats.lognorm(sigma, 0, math.exp(mean)).cdf,
    "pareto": lambda a: stats.lomax(a).cdf,
    "power": lambda a: stats.powerlaw(a).cdf,
    "rayleigh": lambda scale: stats.rayleigh(0, scale).cdf,
    "weibull": lambda a: stats.weibull_min(a).cdf,
    "triangular": lambda a, m, b: stats.triang((m - a) / (b - a), a, b - a).cdf,
    "standard_t": _student,
    "wald": lambda mean, scale: stats.invgauss(mean / scale, 0, scale).cdf,
    "vonmises": _vonmises,
    "standard_gamma": lambda shape: _or_normal(stats.gamma(shape)),
    "gamma": lambda shape, scale: stats.gamma(shape, 0, scale).cdf,
    "beta": lambda a, b: stats.beta(a, b).cdf,
    "chisquare": lambda df: stats.chi2(df).cdf,
    "f": lambda m, n: stats.f(m, n).cdf,
    "noncentral_chisquare": lambda df, nonc: _or_normal(stats.ncx2(df, nonc)),
    "noncentral_f": lambda m, n, nonc: stats.ncf(m, n, nonc).cdf,
    "binomial": lambda n, p: _or_normal(stats.binom(float(n), p)),
    "poisson": lambda lam: _or_normal(stats.poisson(lam)),
    "geometric": lambda p: stats.geom(p).cdf,
    "negative_binomial": lambda n, p: stats.nbinom(n, p).cdf,
    "hypergeometric": _hypergeometric,
    "logseries": _logseries,
    "zipf": _zipf,
}

# Each method's first parameters are ordinary.
FLOATS = {
    "standard_exponential": [()],
    "standard_cauchy": [()],
    "gumbel": [(1, 2), (0, 1e-20)],
    "laplace": [(1, 2), (0, 1e20)],
    "logistic": [(1, 2), (0, 1e20)],
    "lognormal": [(1, 0.5), (-20, 30), (0, 0.01)],
    "pareto": [(3,), (0.01,), (1e12,)],
    "power": [(2.5,), (0.01,), (100,)],
    "rayleigh": [(2,), (1e-20,)],
    "weibull": [(1.5,), (0.01,), (100,)],
    "triangular": [(-1, 0.5, 3), (0, 0, 1), (0, 1, 1), (-1e38, 1e37, 3e38)],
    "standard_t": [(5,), (0.01,), (1,), (1e12,)],
    "wald": [(2, 3), (1e9, 1e-3), (1, 1e4)],
    "vonmises": [(1, 2), (0, 0), (-3, 0.5), (40, 8), (0, 1e-9), (0, 1e12)],
    "standard_gamma": [(2.5,), (0.01,), (1e-4,), (0.5,), (0.999,), (1,), (1e4,)],
    "gamma": [(2, 3), (0.3, 1e-10)],
    "beta": [(2, 3), (0.5, 0.5), (0.01, 0.01), (1e-4, 3e-4), (0.01, 5), (2, 1e12), (4, 0.2)],
    "chisquare": [(4,), (0.02,), (1,)],
    "f": [(5, 8), (0.02, 0.02), (1, 1e6), (30, 0.5)],
    "noncentral_chisquare": [(3, 2), (0.5, 3), (1, 50), (1.01, 0.1), (0.02, 1e-3), (4, 0)],
    "noncentral_f": [(3, 8, 2), (0.5, 0.5, 30), (1, 20, 0.1)],
}
# These are narrower than float32 can show.
FLOAT64_ONLY = {
    "power": [(1e9,)],
    "weibull": [(1e9,)],
    "wald": [(1, 1e10)],
    "standard_gamma": [(1e12,), (1e18,)],
    "beta": [(1e9, 2e9)],
    "noncentral_chisquare": [(0.5, 1e8), (0.5, 1e18), (3, 1e18)],
}
COUNTS = {
    "binomial": [
        *[(100, 0.3), (1, 0.5), (19, 0.5), (20, 0.5), (30, 0.9), (1000, 0.99), (1000, 0.01)],
        *[(10**12, 0.3), (10**12, 1e-9), (10**9, 1e-9), (10**12, 1 - 1e-9), (2**63 - 1, 0.5)],
    ],
    "poisson": [(4,), (1e-3,), (9.99,), (10,), (14.5,), (300,), (1e6,), (1e15,), (9e18,)],
    "geometric": [(0.3,), (0.999,), (1e-9,), (1e-17,)],
    "negative_binomial": [(5, 0.4), (0.01, 1e-9), (1e12, 0.5), (1e9, 1 - 1e-9), (1, 1e-9)],
    "hypergeometric": [
        *[(30, 70, 20), (1, 1, 1), (20, 20, 20), (19, 20, 19), (70, 30, 80), (500, 300, 400)],
        *[(10**9 - 1, 10**9 - 1, 10**6), (5, 10**9 - 1, 5 * 10**8), (10**5, 10**9 - 1, 10**5)],
    ],
    "logseries": [(0.6,), (1e-3,), (0.999,), (1 - 1e-15,)],
    "zipf": [(2,), (1.01,), (1 + 1e-9,), (1.3,), (10,)],
}


def cases(*tables):
    return [(method, given) for table in tables for method in table for given in table[method]]


def p_value(x, cdf):
    """Of a chi-square test of the sample `x`, in bins that become narrow towards both tails."""
    pilot, x = np.sort(x[: len(x) // 10]), x[len(x) // 10 :]
    tails = np.geomspace(3 / len(pilot), 0.02, 8)
    ranks = np.concatenate([tails, np.linspace(0.03, 0.97, 60), 1 - tails]) * len(pilot)
    edges = np.unique(pilot[ranks.astype(int)])
    with np.errstate(all="ignore"):
        if x.dtype.kind == "f":
            # No edge may be where values underflow, overflow or pile up by rounding.
            limits, edges = np.finfo(x.dtype), np.union1d(edges, pilot.mean()).astype(float)
            edges = edges[(abs(edges) > 1e3 * limits.tiny) & (abs(edges) < limits.max / 2)]
            step = 4 * float(limits.eps) * abs(edges)
            blur = cdf(edges + step) - cdf(edges - step)
            edges = edges[blur < 0.02 / len(x) ** 0.5]
        else:
            edges = edges[edges < x.max()]
        expected = np.diff(cdf(edges), prepend=0, append=1) * len(x)
    assert len(edges)
    observed = np.diff(np.searchsorted(np.sort(x), edges, "right"), prepend=0, append=len(x))
    return stats.chi2.sf(((observed - expected) ** 2 / expected).sum(), len(edges))
