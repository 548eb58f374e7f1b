import mpmath
import numpy as np
import pytest

from gumathpy.backends import get_device
from gumathpy.dtypes import COMPLEX128
from gumathpy.fourier import tables
from gumathpy.fourier.roots import cos_and_sin


@pytest.mark.parametrize("n", [1, 4, 6, 1024, 1009])
def test_roots_are_within_0_55_ulp(n, device):
    table = tables.chirp(get_device(device), COMPLEX128, n)
    with mpmath.workprec(120):
        for k, z in enumerate(table.tolist()):
            truth = mpmath.expjpi(-mpmath.mpf(k * k % (2 * n)) / n)
            for got, part in ((z.real, truth.real), (z.imag, truth.imag)):
                assert abs(got - part) / np.spacing(abs(float(part))) <= 0.55


def test_constants_have_bits_to_spare():
    with mpmath.workprec(200):
        for j in range(-31, 31):
            truth = mpmath.expjpi(mpmath.mpf(2 * j) / 31)
            for got, part in zip(cos_and_sin(j, 31), (truth.real, truth.imag)):
                assert abs(mpmath.mpf(got.numerator) / got.denominator - part) < 2.0**-140
