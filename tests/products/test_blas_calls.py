import numpy as np
import pytest

import gumathpy as gm
from gumathpy.cuda.blas import Cublas
from gumathpy.dtypes import BFLOAT16, FLOAT32
from gumathpy.plan.products import as_matrix
from gumathpy.plan.views import address
from tests.memory import peak_bytes
from tests.products.operands import whole


@pytest.mark.parametrize(
    ("shape", "strides", "expected"),
    [
        ((3, 5), (20, 4), (True, 5)),
        ((3, 5), (32, 4), (True, 8)),
        ((3, 5), (4, 12), (False, 3)),
        ((3, 1), (40, 0), (True, 10)),
        ((1, 5), (0, 4), (True, 5)),
        ((1, 5), (0, 40), (False, 10)),
        ((1, 1), (0, 0), (True, 1)),
        ((3, 5), (40, 8), None),
        ((3, 5), (0, 4), None),
        ((3, 5), (4, 4), None),
        ((3, 5), (-20, 4), None),
        ((3, 5), (22, 4), None),
        ((3, 5), (4 * 2**31, 4), None),
    ],
)
def test_leading_dimensions(shape, strides, expected):
    matrix = as_matrix(FLOAT32, shape, strides)
    assert (matrix and (matrix.by_rows, matrix.leading)) == expected


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "complex128"])
def test_gemm_of_transposed_views_is_one_call_on_the_operands_themselves(dtype, cublas):
    a, b, c = (whole(*shape, dtype=dtype).T for shape in [(4, 3), (5, 4), (5, 3)])
    gm.nn.gemm(a, b, c, 2, 3)
    assert cublas.calls == [{"pointers": set(map(address, (a, b, c))), "count": 1}]


@pytest.mark.parametrize(
    ("function", "first", "second", "counts"),
    [
        ("matmul", (6, 7, 3, 4), (6, 7, 4, 5), [42]),
        ("matmul", (6, 7, 3, 4), (4, 5), [1]),
        ("matmul", (2, 1, 3, 4), (7, 4, 5), [7, 7]),
        ("matvec", (3, 4), (9, 4), [1]),
        ("vecmat", (9, 4), (4, 5), [1]),
    ],
)
def test_stacks_take_the_fewest_calls(function, first, second, counts, cublas):
    gm.apply(function, whole(*first), whole(*second))
    assert [call["count"] for call in cublas.calls] == counts


def test_bfloat16_is_widened_for_cards_before_ampere():
    assert [BFLOAT16 in Cublas(card, None).types for card in (75, 80)] == [False, True]


def test_the_cpu_copies_no_transposed_view():
    a, out = whole(400, 300), np.zeros((300, 300), "float32")
    assert peak_bytes(lambda: gm.matmul(a.T, a, out=out.T)) < out.nbytes / 10
