"""Every row of the table, on each device and in each layout, against its reference."""

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.typetable import TABLE
from tests import floats
from tests.devices import get, put
from tests.reference import errors

ROWS = [
    pytest.param(name, row, id=f"{name}({row})".replace(" ", ""))
    for name in TABLE
    for row in gm.functions[name].signatures
]


def run(name, row, operands):
    results = gm.apply(name, *operands, signature=row.inputs + row.outputs)
    results = [get(y) for y in (results if isinstance(results, tuple) else [results])]
    assert tuple(y.dtype for y in results) == row.outputs
    return results


@pytest.mark.parametrize(("name", "row"), ROWS)
def test_row_matches_its_reference_in_every_layout(name, row, device):
    inputs = errors.inputs_for(name, row, 400 if errors.needs_mpmath(name, row) else 20_000)
    operands = [put(x, device) for x in inputs]
    results = run(name, row, operands)

    truths = errors.truths_for(name, row, inputs)
    error, at = errors.worst_error(name, row, inputs, truths, results)
    assert errors.within_bound(row, error), (
        f"{error} ULP at {[floats.widen(x)[at] for x in inputs]}: "
        f"got {[floats.widen(y)[at] for y in results]}, true {[t.nearest[at] for t in truths]}"
    )

    for strided, dense in zip(run(name, row, [x[::-3] for x in operands]), results):
        floats.assert_same(strided, dense[::-3])
    for index in np.linspace(0, len(inputs[0]) - 1, 7, dtype=int):
        for single, dense in zip(run(name, row, [x[index, ...] for x in operands]), results):
            floats.assert_same(single, dense[index, ...])
