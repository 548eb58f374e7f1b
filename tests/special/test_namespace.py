"""`gumathpy.special` as a user meets it: its names, its dtypes, and calls through SciPy's names."""

import pickle
import pydoc
from functools import partial

import numpy as np
import pytest
import scipy.special

import gumathpy as gm
from tests import floats, processes
from tests.devices import get, put

SHARED = [
    name for name in gm.special.__all__ if isinstance(getattr(scipy.special, name, 0), np.ufunc)
]
POINTS = np.linspace(0.05, 0.95, 37)


def test_they_load_on_first_use():
    code = """
import sys, gumathpy
loaded = lambda: any("special" in name for name in sys.modules)
print(loaded(), gumathpy.special.ndtr.nin, loaded(), "scipy" in sys.modules)
"""
    assert processes.run(code).split() == ["False", "1", "True", "False"]


def test_their_names_stay_free_for_users_functions():
    assert set(gm.special.__all__) & set(gm.functions) == {"erf", "erfc", "gamma", "gammaln"}


def test_all_but_four_are_ufuncs_in_scipy_too():
    others = {"zeta", "riemann_zeta", "hurwitz_zeta", "polygamma"}
    assert set(gm.special.__all__) - set(SHARED) == others


@pytest.mark.parametrize("name", SHARED)
def test_scipys_ufunc_runs_our_kernel(name, device):
    ours, theirs = getattr(gm.special, name), getattr(scipy.special, name)
    operands = [put(np.roll(POINTS, 5 * i), device) for i in range(ours.nin)]
    result = theirs(*operands)
    assert isinstance(result, gm.Array)
    floats.assert_same(get(result), get(ours(*operands)))
    np.testing.assert_allclose(get(result), theirs(*map(get, operands)), rtol=1e-11, atol=1e-15)


@pytest.mark.parametrize("zeta", [gm.special.zeta, scipy.special.zeta])
def test_zeta_is_riemanns_or_hurwitzs(zeta, device):
    x, out = put(POINTS + 1, device), put(np.zeros_like(POINTS), device)
    floats.assert_same(get(zeta(x)), get(gm.special.riemann_zeta(x)))
    assert zeta(x, x, out) is out
    floats.assert_same(get(out), get(gm.special.hurwitz_zeta(x, x)))


@pytest.mark.parametrize("dtype", ["int8", "float16", "float32"])
def test_numpys_i0_runs_our_kernel(dtype, device):
    host = np.arange(-6, 7).astype(dtype)
    result = get(np.i0(put(host, device)))
    assert result.dtype == np.i0(host).dtype
    floats.assert_same(result, gm.special.i0(host))


def formula(special, x):
    return special.ndtri(special.ndtr(x) * 0.5) + special.gammainc(x, x + 1) * np.i0(x)


@pytest.mark.parametrize("special", [gm.special, scipy.special], ids=["ours", "scipy"])
def test_fused_equals_unfused(special, device):
    x = put(POINTS, device)
    body, plain = partial(formula, special), get(formula(special, x))
    with gm.fusion():
        recorded = body(x)
    step = gm.jit(lambda x: body(x))
    for result in (gm.ufunc(lambda x: body(x))(x), recorded, step(x), step(x)):
        floats.assert_same(get(result), plain)
    assert "1 kernel" in str(step.explain(x))


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("float16", 2.0, "float16"),
        ("bfloat16", 2, "bfloat16"),
        ("float16", "float32", "float32"),
        ("int8", "float16", "float16"),
        ("int8", "bool", "float64"),
        ("uint8", 2.0, "float64"),
    ],
)
def test_floats_keep_their_type_and_integers_give_float64(first, second, expected):
    x, y = (floats.narrow([1], t) if isinstance(t, str) else t for t in (first, second))
    assert gm.special.xlogy(x, y).dtype.name == expected


@pytest.mark.parametrize("first", ["int8", "float16", "float32"])
@pytest.mark.parametrize("second", [2, 2.0, np.float32(2)], ids=repr)
@pytest.mark.parametrize("name", ["xlogy", "rel_entr"])
def test_scipys_ufuncs_of_two_arguments_give_scipys_dtypes(name, first, second):
    function, x = getattr(scipy.special, name), np.ones(3, first)
    assert function(gm.asarray(x), second).dtype == function(x, second).dtype


def test_operands_broadcast_and_out_and_where_work(device):
    a, x = np.array([[0.5], [7], [300]]), np.linspace(0, 400, 50)[::-2]
    out = put(np.full((3, 25), -1.0), device)
    gm.special.gammainc(put(a, device), put(x, device), out=out, where=put(x > 50, device))
    expected = np.where(x > 50, scipy.special.gammainc(a, x), -1)
    np.testing.assert_allclose(get(out), expected, rtol=1e-11)


def test_complex_numbers_are_refused():
    with pytest.raises(TypeError, match=r"ndtr has no \w+ that takes \(complex128\)"):
        gm.special.ndtr(np.ones(2, complex))


def test_a_function_pickles_by_name_and_shows_its_bound():
    assert pickle.loads(pickle.dumps(gm.special.psi)) is gm.special.digamma
    assert "float64 -> float64     4 ULP" in pydoc.render_doc(gm.special.ndtri)
