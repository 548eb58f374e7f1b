"""Fit an epidemic model to case counts with SciPy's optimiser, by the simulation's gradient."""

from typing import Any

import numpy as np
import scipy.optimize

import gumathpy as gm

DAYS, POPULATION = 30, 1e5


def daily_cases(log_parameters: Any) -> Any:
    """A susceptible-infected-recovered model, stepped a day at a time."""
    contact, recovery, first_share = np.exp(log_parameters)
    susceptible, infected = 1 - first_share, first_share
    cases = np.zeros_like(log_parameters, shape=DAYS)
    for day in range(DAYS):
        new = -susceptible * np.expm1(-contact * infected)
        susceptible, infected = susceptible - new, infected * np.exp(-recovery) + new
        cases[day] = new * POPULATION
    return cases


def deviance(log_parameters: Any, observed: Any) -> Any:
    """Twice the Poisson model's negative log-likelihood, less its least possible value."""
    return 2 * gm.special.kl_div(observed, daily_cases(log_parameters)).sum()


def fit(observed: Any) -> Any:
    objective = gm.jit(gm.value_and_grad(deviance))  # NumPy arrays go in, and come out
    start = np.log([1.0, 0.5, 1e-3])
    return np.exp(scipy.optimize.minimize(objective, start, (observed,), jac=True).x)


def main() -> None:
    truth = np.array([0.7, 0.25, 2e-4])
    observed = np.random.default_rng(0).poisson(daily_cases(np.log(truth))).astype(float)
    for name, true, found in zip(("contact", "recovery", "first share"), truth, fit(observed)):
        print(f"{name}: {found:.3g} (truly {true:.3g})")


if __name__ == "__main__":
    main()
