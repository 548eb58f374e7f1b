import numpy as np
import pytest
import scipy.special

import gumathpy as gm
from tests.devices import get, put
from tests.floats import assert_same
from tests.reproducible.order import inner, normal


def test_a_plan_made_on_one_side_of_the_scope_is_not_used_on_the_other():
    a, b = normal(8, 700), normal(700, 8)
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


@pytest.mark.parametrize("function", [np.sort, np.partition, np.argpartition])
def test_ties_and_what_a_partition_leaves_are_in_the_stable_order(function, device):
    a = np.round(normal(3000))
    order, kth = np.argsort(a, kind="stable"), [] if function is np.sort else [7]
    with gm.reproducible():
        found = function(put(a, device), *kth)
    assert_same(get(found), order if function is np.argpartition else a[order])


def programs(x, y):
    z = x.copy()
    z @= z.T @ z
    return 2 * (x @ y), z, np.einsum("ij,ji->i", x, y), np.convolve(x[0], x[1, :50]), np.cov(x)


def test_fusion_and_jit_keep_the_scope_of_each_line(device):
    x, y = put(normal(20, 300), device), put(normal(300, 20), device)
    usual, jitted = programs(x, y), gm.jit(programs)
    with gm.reproducible():
        expected = programs(x, y)
    assert not np.array_equal(get(usual[0]), get(expected[0]))
    for _ in range(2):
        with gm.fusion():
            outside = programs(x, y), jitted(x, y)
            with gm.reproducible():
                get(outside[0][0])
                inside = programs(x, y), jitted(x, y)
        with gm.reproducible():
            inside += (jitted(x, y),)
        inside += (gm.jit(gm.reproducible()(programs))(x, y),)
        for runs, wanted in (((*outside, jitted(x, y)), usual), (inside, expected)):
            for found in runs:
                for each, truth in zip(found, wanted):
                    assert_same(get(each), get(truth))


def test_a_row_or_a_column_has_the_same_gradient_alone_as_in_its_batch(device):
    a, b = put(normal(40, 30), device), put(normal(30, 50), device)
    by_a = gm.grad(lambda a: ((a @ b) ** 2).sum())
    by_b = gm.grad(lambda b: ((a @ b) ** 2).sum())
    with gm.reproducible():
        for key in (3, slice(3, 4)):
            assert_same(get(by_a(a[key])), get(by_a(a))[key])
            assert_same(get(by_b(b[:, key])), get(by_b(b))[:, key])
