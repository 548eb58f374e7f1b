import pickle

import numpy as np
import pytest

import gumathpy as gm
from gumathpy import kernel_cache
from gumathpy.ufuncs import registry
from tests import floats, samples, trees
from tests.devices import get, put

X = np.linspace(-2, 3, 12, dtype="float32").reshape(3, 4)


@gm.ufunc
def blend(x, y):
    """Mostly x."""
    return 0.75 * x + 0.25 * y


@gm.ufunc
def polar(x, y):
    return np.sqrt(x * x + y * y), x > y


@gm.ufunc(identity=0, associative=True)
def plus(x, y):
    return x + y


def test_it_is_a_ufunc_with_the_name_and_docstring():
    assert isinstance(blend, gm.Ufunc)
    assert (blend.__name__, blend.__doc__, blend.nin, blend.nout) == ("blend", "Mostly x.", 2, 1)
    assert (polar.nout, plus.identity) == (2, 0)
    assert blend.resolve("int8", "float16").outputs == (np.dtype("float64"),)
    assert "ff->f" in blend.types


def test_what_goes_in_comes_out():
    assert type(blend(X, 1)) is np.ndarray
    floats.assert_same(blend(1.0, 2), np.float64(1.25))


def test_several_outputs_with_out_and_where(device):
    x, radius = put(X, device), put(np.full_like(X, 9), device)
    returned, greater = polar(x, x[0], out=(radius, None), where=x > 0)
    assert returned is radius
    floats.assert_same(get(radius), np.where(X > 0, np.sqrt(X * X + X[0] * X[0]), 9))
    floats.assert_same(get(greater), (X > 0) & (X[0] < X))


def test_dtype_picks_the_type_to_compute_in(device):
    wide = X.astype("float64")
    floats.assert_same(get(blend(put(X, device), 0.1, dtype="float64")), 0.75 * wide + 0.25 * 0.1)


def test_the_methods_fold_from_the_left(device):
    x, theirs = put(X, device), [X[0]]
    for row in X[1:]:
        theirs.append(blend.__wrapped__(theirs[-1], row))
    floats.assert_same(get(blend.accumulate(x)), np.array(theirs))
    floats.assert_same(get(blend.reduce(x)), theirs[-1])
    floats.assert_same(get(blend.reduceat(x, [0, 2])), np.array([theirs[1], X[2]]))
    floats.assert_same(get(blend.outer(x[0], x[1])), 0.75 * X[0, :, None] + 0.25 * X[1])
    blend.at(x, [0, 0], x[1:].copy())
    floats.assert_same(get(x[0]), theirs[-1])


def test_associative_opts_in_to_the_tree(device):
    x = np.random.default_rng(0).normal(size=(7, 3000)).astype("float32")
    floats.assert_same(get(plus.reduce(put(x, device), None)), trees.tree(np.add, x.ravel()))
    floats.assert_same(get(plus.reduce(put(x[:0], device))), np.zeros(3000, "float32"))


def test_a_new_scalar_compiles_nothing_and_stays_weak(device, monkeypatch):
    @gm.ufunc
    def discount(x, rate, years):
        return x * (1 + rate) ** -years

    x = put(X, device)
    discount(x, 0.01, 1)
    monkeypatch.setattr(kernel_cache, "key_of", None)
    floats.assert_same(get(discount(x, 0.07, 30)), X * 1.07**-30)


@pytest.mark.parametrize("exponent", [0.5, -1, 2, 3, 1.5])
def test_a_scalar_exponent_takes_the_operators_shortcuts(exponent):
    x = gm.asarray(samples.mixed(np.random.default_rng(0), ["float32"], 500)[0])
    floats.assert_same(get(gm.ufunc(lambda x, p: x**p)(x, exponent)), get(x**exponent))


def test_a_ufunc_of_scalars_alone_is_strong():
    scaled = gm.ufunc(lambda x, r: x * np.exp(-r))
    assert scaled(X, 0.5).dtype == "float64"
    assert scaled(X, np.float32(0.5)).dtype == "float32"


def test_result_types_do_not_depend_on_earlier_calls():
    names = ["float64", "int8", "float16", "complex64"]
    for order in (names, names[::-1]):
        double = gm.ufunc(lambda x: x * 2)
        assert [double(np.ones(2, name)).dtype for name in order] == order


def test_a_scalar_out_of_range_is_refused_as_it_would_be_unfused():
    x = np.ones(2, "int8")
    with pytest.raises(OverflowError, match="300 out of bounds for int8"):
        gm.ufunc(lambda x, k: x + k)(x, 300)
    assert gm.ufunc(lambda x, k: x < k)(x, 300).all()


def test_it_calls_other_traced_functions(device):
    twice = gm.ufunc(lambda x: blend(polar(x, 2)[0], x))
    floats.assert_same(get(twice(put(X, device))), 0.75 * np.sqrt(X * X + 4) + 0.25 * X)


def test_updating_in_place_leaves_the_argument_alone():
    @gm.ufunc
    def bump(x):
        x += 1
        return x

    x = X.copy()
    floats.assert_same(bump(x), X + 1)
    floats.assert_same(x, X)


def test_only_a_name_enters_it_in_the_table(monkeypatch):
    assert "blend" not in gm.functions
    monkeypatch.setitem(registry._by_name, "halve", None)
    del registry._by_name["halve"]
    halve = gm.ufunc(name="halve")(lambda x: x / 2)
    assert gm.functions["halve"] is halve
    floats.assert_same(gm.apply("halve", X), X / 2)
    with pytest.raises(ValueError, match="'sin' exists"):
        gm.ufunc(name="sin")(lambda x: x)


def triple(x):
    return 3 * x


def test_functions_pickle_by_name_or_by_body():
    assert pickle.loads(pickle.dumps(blend)) is blend
    floats.assert_same(pickle.loads(pickle.dumps(gm.ufunc(triple)))(X), 3 * X)
    floats.assert_same(pickle.loads(pickle.dumps(gm.gufunc("(n)->(n)")(triple)))(X), 3 * X)


def captures(x):
    return x + X


def sorts(x):
    return np.sort(x)


def sums(x):
    return x.sum()


@pytest.mark.parametrize(
    ("body", "line", "advice"),
    [
        (captures, "return x + X", "as an argument"),
        (sorts, "return np.sort(x)", "outside the fused function"),
        (sums, "return x.sum()", "gufunc"),
    ],
)
def test_what_cannot_be_traced_points_at_the_line(body, line, advice):
    with pytest.raises(TypeError, match="cannot trace") as caught:
        gm.ufunc(body)(X)
    place = f'{__file__}", line {body.__code__.co_firstlineno + 1}'
    assert all(part in str(caught.value) for part in (place, line, advice))


def test_array_code_works_out_its_constants_on_the_host():
    def series(x):
        weights = np.zeros(3)
        weights[:] = 3, 1, 2
        return sum(w * x**k for k, w in enumerate(np.sort(weights).tolist()))

    floats.assert_same(gm.ufunc(series)(X), series(X))


def chain(x, *, steps=3000):
    for step in range(steps):
        x = (x ^ step) * 3
    return x


def test_a_long_chain_meets_no_recursion_limit(device):
    x = np.arange(5, dtype="uint32")
    floats.assert_same(get(gm.ufunc(chain)(put(x, device))), chain(x))


def test_an_endless_body_is_refused():
    with pytest.raises(ValueError, match="more than 100,000 operations"):
        gm.ufunc(lambda x: chain(x, steps=10**9))(np.arange(3))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda *x: x[0], "cannot be an operand"),
        (lambda x, *, y: x, "cannot be an operand"),
        (lambda x: None, "must return a value"),
        (3, "takes a function"),
    ],
)
def test_a_body_of_the_wrong_form_is_refused(body, message):
    with pytest.raises(TypeError, match=message):
        gm.ufunc(body)(X)


def sets_imag(z):
    w = z * 2
    w.imag = 0
    return w


def adds_to_real(z):
    w = z * 2
    p = w.real
    p += 1
    return w


def writes_through_astype(z):
    y = z * 2
    same = y.astype(y.dtype, copy=False)
    same += 1
    return y


def assigns_by_a_mask(z):
    y = z * 2
    y[y.real < 0] = 1j
    return y


@pytest.mark.parametrize(
    "body", [sets_imag, adds_to_real, writes_through_astype, assigns_by_a_mask]
)
def test_a_write_through_any_view_is_seen(body, device):
    z = (X + 1j * X[::-1]).astype("complex64")
    for function in (gm.ufunc(body), gm.gufunc("(n)->(n)")(body)):
        floats.assert_same(get(function(put(z, device))), body(z))


def test_python_scalars_behave_as_in_the_plain_code(device):
    x = np.array([0, 9, 255], "uint8")
    flags = gm.ufunc(lambda x, s, u: x + (s + u))
    floats.assert_same(get(flags(put(x, device), True, True)), x + 2)
    clipped = gm.ufunc(lambda x, low, top: np.clip(x, low, top))
    for low, top in ((5, 1000), (-7, 100)):
        floats.assert_same(get(clipped(put(x, device), low, top)), np.clip(x, low, top))
