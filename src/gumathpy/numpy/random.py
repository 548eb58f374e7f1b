"""`numpy.random` on gumathpy's stream and the default device, which is a GPU if there is one.

The distributions are NumPy's, but a seed does not give NumPy's numbers.
"""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from numpy.random import MT19937, PCG64, PCG64DXSM, SFC64, BitGenerator, Philox, SeedSequence

from ..array import Array
from ..backends import default_device_name, get_device
from ..dtypes import INT64
from ..graph.scopes import recording_into
from ..plan.device import Device
from ..random import generator
from ..random.arguments import read_real
from ..random.methods.base import Size


class Generator(generator.Generator):
    """`gm.random.Generator`, on the default device. One of NumPy's bit generators is a seed."""

    def __init__(self, seed: Any = None, device: str | None = None) -> None:
        super().__init__(seed, device or default_device_name(True))


def default_rng(seed: Any = None, device: str | None = None) -> generator.Generator:
    """`gm.random.default_rng`, on the default device."""
    if isinstance(seed, generator.Generator):
        return generator.default_rng(seed, device)
    return Generator(seed, device)


class RandomState(generator.Generator):
    """NumPy's older interface. It gives the numbers of a `Generator` with the same seed."""

    def __init__(self, seed: Any = None, device: str | None = None) -> None:
        super().__init__(seed, device or default_device_name(True))

    def seed(self, seed: Any = None) -> None:
        """Start the stream of `seed`. None takes one from the operating system."""
        self._restore(generator.Generator(seed, "cpu").__getstate__())

    def get_state(self, legacy: bool = True) -> dict[str, Any]:
        """What `set_state` takes to come back to this point. It is always a dict."""
        return self.bit_generator.state

    def set_state(self, state: dict[str, Any]) -> None:
        """Go back to a result of `get_state`."""
        self.bit_generator.state = state

    def random_sample(self, size: Size = None) -> Array:
        """Uniform floats in [0, 1)."""
        return self.random(size)

    def rand(self, *shape: int) -> Array:
        """Uniform floats in [0, 1), with the extents as separate arguments."""
        return self.random(shape)

    def randn(self, *shape: int) -> Array:
        """Standard normal floats, with the extents as separate arguments."""
        return self.standard_normal(shape)

    def randint(self, low: Any, high: Any = None, size: Size = None, dtype: Any = int) -> Array:
        """Equally likely integers in [low, high), or in [0, low). A float limit is truncated."""
        low, high = (int(x) if isinstance(x, float) else x for x in (low, high))
        return self.integers(low, high, size, dtype)

    def random_integers(self, low: Any, high: Any = None, size: Size = None) -> Array:
        """Equally likely integers in [low, high], or in [1, low]. NumPy has deprecated it."""
        warnings.warn("use randint(low, high + 1)", DeprecationWarning, stacklevel=2)
        low, high = (1, low) if high is None else (low, high)
        return self.integers(low, high, size, endpoint=True)

    def tomaxint(self, size: Size = None) -> Array:
        """Equally likely integers from 0 to the largest int64."""
        return self.integers(INT64.max, size=size, endpoint=True)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Size = None, **more: Any) -> Array:
        """Uniform floats between `low` and `high`, which may be in either order."""
        a, b = (read_real("uniform", *x, self.device) for x in (("low", low), ("high", high)))
        if isinstance(a, Array) or isinstance(b, Array):
            return super().uniform(np.minimum(a, b), np.maximum(a, b), size, **more)
        a, b = sorted((a, b))
        return super().uniform(a, b, size, **more)


class _SharedState(RandomState):
    """One stream, of which each draw goes to the device that is the default at the time."""

    @property
    def _device(self) -> Device:
        return get_device(default_device_name(True))

    @_device.setter
    def _device(self, device: Device) -> None:
        pass

    def seed(self, seed: Any = None) -> None:
        """Start the stream of `seed`, and NumPy's own, on which SciPy and scikit-learn draw."""
        super().seed(seed)
        try:
            np.random.seed(seed)
        except (TypeError, ValueError):  # it takes fewer kinds of seed
            np.random.seed(generator.Generator(seed, "cpu").integers(1 << 32, size=4).tolist())


with recording_into(None):  # a function under `jit` may be the first to import this
    _shared = _SharedState(device="cpu")

beta = _shared.beta
binomial = _shared.binomial
bytes = _shared.bytes
chisquare = _shared.chisquare
choice = _shared.choice
dirichlet = _shared.dirichlet
exponential = _shared.exponential
f = _shared.f
gamma = _shared.gamma
geometric = _shared.geometric
get_state = _shared.get_state
gumbel = _shared.gumbel
hypergeometric = _shared.hypergeometric
laplace = _shared.laplace
logistic = _shared.logistic
lognormal = _shared.lognormal
logseries = _shared.logseries
multinomial = _shared.multinomial
multivariate_normal = _shared.multivariate_normal
negative_binomial = _shared.negative_binomial
noncentral_chisquare = _shared.noncentral_chisquare
noncentral_f = _shared.noncentral_f
normal = _shared.normal
pareto = _shared.pareto
permutation = _shared.permutation
poisson = _shared.poisson
power = _shared.power
rand = _shared.rand
randint = _shared.randint
randn = _shared.randn
random = _shared.random
random_integers = _shared.random_integers
random_sample = _shared.random_sample
ranf = _shared.random_sample
rayleigh = _shared.rayleigh
sample = _shared.random_sample
seed = _shared.seed
set_state = _shared.set_state
shuffle = _shared.shuffle
standard_cauchy = _shared.standard_cauchy
standard_exponential = _shared.standard_exponential
standard_gamma = _shared.standard_gamma
standard_normal = _shared.standard_normal
standard_t = _shared.standard_t
triangular = _shared.triangular
uniform = _shared.uniform
vonmises = _shared.vonmises
wald = _shared.wald
weibull = _shared.weibull
zipf = _shared.zipf

__all__ = [
    "MT19937",
    "PCG64",
    "PCG64DXSM",
    "SFC64",
    "BitGenerator",
    "Generator",
    "Philox",
    "RandomState",
    "SeedSequence",
    "beta",
    "binomial",
    "bytes",
    "chisquare",
    "choice",
    "default_rng",
    "dirichlet",
    "exponential",
    "f",
    "gamma",
    "geometric",
    "get_state",
    "gumbel",
    "hypergeometric",
    "laplace",
    "logistic",
    "lognormal",
    "logseries",
    "multinomial",
    "multivariate_normal",
    "negative_binomial",
    "noncentral_chisquare",
    "noncentral_f",
    "normal",
    "pareto",
    "permutation",
    "poisson",
    "power",
    "rand",
    "randint",
    "randn",
    "random",
    "random_integers",
    "random_sample",
    "ranf",
    "rayleigh",
    "sample",
    "seed",
    "set_state",
    "shuffle",
    "standard_cauchy",
    "standard_exponential",
    "standard_gamma",
    "standard_normal",
    "standard_t",
    "triangular",
    "uniform",
    "vonmises",
    "wald",
    "weibull",
    "zipf",
]
