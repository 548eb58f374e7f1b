import runpy

import numpy as np
import pytest
from scipy.spatial import distance

from tests import processes
from tests.devices import get, put


@pytest.fixture
def example():
    return runpy.run_path(str(processes.ROOT / "examples" / "pdist.py"))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_pdist_agrees_with_scipy(dtype, example, device):
    for shape in [(40, 7), (2, 1), (1, 3), (3, 50, 6, 2)]:
        points = np.random.default_rng(0).normal(size=shape).astype(dtype)
        expected = np.array([distance.pdist(each) for each in points.reshape(-1, *shape[-2:])])
        found = get(example["pdist"](put(points, device)))
        assert (found.dtype, found.shape) == (dtype, shape[:-2] + expected.shape[1:])
        np.testing.assert_allclose(found.ravel(), expected.ravel(), rtol=4 * np.finfo(dtype).eps)


def test_the_example_prints_a_rectangles_sides_and_diagonals(example, capsys):
    example["main"]()
    assert "[3. 5. 4. 4. 5. 3.]" in capsys.readouterr().out
