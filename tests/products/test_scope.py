import gumathpy as gm
from tests.floats import assert_same
from tests.products.order import inner, normal


def test_a_plan_made_on_one_side_of_the_scope_is_not_used_on_the_other():
    a, b = normal(8, 3000), normal(3000, 8)
    for _ in range(2):
        assert_same(gm.matmul(a, b), a @ b)
        with gm.reproducible():
            assert_same(gm.matmul(a, b).diagonal(), [inner(a[i], b[:, i]) for i in range(8)])
