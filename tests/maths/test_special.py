"""Every row of `gumathpy.special` against its reference, and special values against SciPy."""

import numpy as np
import pytest
import scipy.special

import gumathpy as gm
from gumathpy import conformance
from tests import floats
from tests.devices import get, put
from tests.reference import errors
from tests.reference.special_of_several import array_beta

CASES = [case for case in conformance.cases() if case.name.startswith("special.")]
GRID = np.array([-np.inf, -3, -2, -1.5, -1, -0.5, -0.0, 0, 0.5, 1, 2, 3, np.inf, np.nan])


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.label.replace(" ", ""))
def test_row_is_within_its_bound(case, device):
    inputs = errors.inputs_for(*case, 20 if errors.needs_mpmath(*case) else 1500)
    results = [get(y) for y in case.run([put(x, device) for x in inputs])]
    assert (results[0].dtype,) == case.row.outputs
    truths = errors.truths_for(*case, inputs)
    error, at = errors.worst_error(*case, inputs, truths, results)
    assert errors.within_bound(case.row, error), (
        f"{error} ULP at {[floats.widen(x)[at] for x in inputs]}: "
        f"got {floats.widen(results[0])[at]}, true {truths[0].nearest[at]}"
    )


def ours_where_scipy_is_inconsistent(name, operands, theirs):
    """The differences that docs/special.md lists."""
    theirs = array_beta(*operands) if name == "beta" else theirs
    theirs = np.where(np.isnan(operands).any(axis=0), np.nan, theirs)
    if name == "zeta":
        return np.where((operands[0] == np.inf) & (operands[1] > 1), 0, theirs)
    if name == "polygamma":
        return np.where(operands[0] == np.inf, np.nan, theirs)
    return theirs


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    "name", ["beta", "betaln", "gammainc", "gammaincc", "betainc", "zeta", "polygamma"]
)
def test_special_values_of_several_arguments_are_scipys(name, dtype, device):
    operands = [x.ravel() for x in np.meshgrid(*[GRID] * (3 if name == "betainc" else 2))]
    with np.errstate(all="ignore"):
        theirs = getattr(scipy.special, name)(*operands)
    expected = ours_where_scipy_is_inconsistent(name, operands, theirs)
    result = get(getattr(gm.special, name)(*(put(x.astype(dtype), device) for x in operands)))
    np.testing.assert_allclose(result, expected, rtol=max(np.finfo(dtype).eps, 1e-12))
    zeros = expected == 0
    assert (np.signbit(result[zeros]) == np.signbit(expected[zeros])).all()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_values_that_programs_compare_with_are_exact(dtype, device):
    exact = {
        "ndtr": (0, 0.5),
        "ndtri": (0.5, 0),
        "erfcx": (0, 1),
        "erfcinv": (1, 0),
        "logit": (0.5, 0),
        "exprel": (0, 1),
        "rgamma": (3, 0.5),
        "riemann_zeta": (0, -0.5),
        "beta": (1, 1, 1),
        "betaln": (1, 1, 0),
        "kl_div": (3, 3, 0),
        "i0": (0, 1),
        "i0e": (0, 1),
        "j0": (0, 1),
        "ellipk": (0, np.pi / 2),
        "ellipe": (1, 1),
    }
    for name, (x, *others, y) in exact.items():
        result = getattr(gm.special, name)(put(np.full(40, x, dtype), device), *others)
        floats.assert_same(get(result), np.full(40, y, dtype))
