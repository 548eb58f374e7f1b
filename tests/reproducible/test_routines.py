"""Inside the scope, no routine's bits depend on the device or on its operands' layout."""

import numpy as np
import pytest

import gumathpy as gm
from tests.devices import get, put
from tests.floats import assert_same
from tests.numpy.calls import CLOSE, FLOATS, run
from tests.reproducible.order import normal

ROUGH = {name: x * (1 + normal(*x.shape, dtype="float64") / 99) for name, x in FLOATS.items()}
ROUGH = {name: x.astype("float32") for name, x in ROUGH.items()}


def arrays(result):
    if isinstance(result, list | tuple):
        return [x for item in result for x in arrays(item)]
    return [get(result)]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("call", CLOSE)
def test_a_call_that_rounds_gives_the_same_bits_or_is_refused(call, device):
    def by_columns(x):
        return put(np.asfortranarray(x), device)

    with gm.reproducible():
        try:
            expected, _ = run(call, ROUGH, lambda x: put(x, "cpu"))
        except gm.NotReproducibleError:
            with pytest.raises(gm.NotReproducibleError):
                run(call, ROUGH, by_columns)
            return
        found, _ = run(call, ROUGH, by_columns)
    for x, y in zip(arrays(found), arrays(expected), strict=True):
        assert_same(x, y)
