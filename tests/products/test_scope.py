import numpy as np
import pytest
import scipy.special

import gumathpy as gm
from tests.floats import assert_same
from tests.products.order import inner, normal


def test_a_plan_made_on_one_side_of_the_scope_is_not_used_on_the_other():
    a, b = normal(8, 3000), normal(3000, 8)
    for _ in range(2):
        assert_same(gm.matmul(a, b), a @ b)
        with gm.reproducible():
            assert_same(gm.matmul(a, b).diagonal(), [inner(a[i], b[:, i]) for i in range(8)])


@pytest.mark.parametrize(
    ("name", "call"),
    [
        *((name, getattr(np.linalg, name)) for name in ("eig", "eigh", "eigvalsh", "svd", "pinv")),
        ("lstsq", lambda x: np.linalg.lstsq(x, x)),
        ("svd", lambda x: np.linalg.norm(x, 2)),
        ("polyfit", lambda x: np.polyfit(x[0], x[1], 1)),
        ("polyval2d", lambda x: np.polynomial.polynomial.polyval2d(x, x, x)),
        ("kelvin", scipy.special.kelvin),
        ("Dask", lambda x: gm.matmul(*[pytest.importorskip("dask.array").ones((2, 2))] * 2)),
    ],
)
def test_what_another_library_would_compute_is_refused_by_name(name, call):
    x = gm.asarray(normal(3, 3))
    call(x)
    with gm.reproducible(), pytest.raises(gm.NotReproducibleError, match=name):
        call(x)


def test_what_another_library_only_moves_or_compares_is_not_refused():
    a = normal(3, 5)
    for call in (
        np.sort,
        np.argsort,
        np.median,
        np.unique,
        np.tril,
        lambda x: np.pad(x, 2, "wrap"),
    ):
        with gm.reproducible():
            assert_same(call(gm.asarray(a)).to_numpy(), call(a))
