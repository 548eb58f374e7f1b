import pytest
from mpmath import mp

from gumathpy.maths.coefficients import entropy as committed
from tools.fit.families import entropy
from tools.fit.piecewise import piecewise


def test_fitting_again_gives_the_committed_coefficients():
    fitted = {}
    with mp.workprec(320):
        exec("".join(entropy.definitions()), fitted)
    assert fitted["ATANH"] == committed.ATANH


def test_an_interval_that_no_polynomial_covers_is_refused():
    with mp.workprec(100), pytest.raises(ValueError, match="too wide"):
        piecewise("ROOT", "", mp.sqrt, {"float32": (0, 1)})
