import numpy as np

import gumathpy as gm
from tests import floats
from tests.devices import get, put


def test_round_sends_halves_away_from_zero_and_rint_sends_them_to_even(device):
    x = put([-2.5, -0.5, 0.49999999999999994, 0.5, 1.5, 2.0**52 + 1], device)
    floats.assert_same(get(gm.round(x)), np.array([-3, -1, 0, 1, 2, 2.0**52 + 1]))
    floats.assert_same(get(gm.nearbyint(x)), np.array([-2, -0.0, 0, 0, 2, 2.0**52 + 1]))
