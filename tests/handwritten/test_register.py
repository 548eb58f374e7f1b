import pickle

import numba
import numpy as np
import pytest

import gumathpy as gm
from tests import processes
from tests.devices import get, put
from tests.floats import assert_same
from tests.handwritten.kernels import register, same


def negated(x, y):
    y[0] = -x


def count_up(x, y):
    for i in range(len(y)):
        y[i] = i


NEGATED = {
    "cpu": negated,
    "cuda": "template <class T> void kernel(T x, View<T, 1> y) { y[0] = -x; }",
}
COUNT_UP = {
    "signature": "(n)->(p)",
    "cpu": count_up,
    "cuda": "template <class X, class Y> void kernel(X, Y y) "
    "{ for (int i = 0; i < y.size(); ++i) y[i] = i; }",
}
X = np.arange(1.0, 4.0)


def test_the_function_is_a_ufunc_that_apply_finds(device):
    gemv = register("gemv")
    assert isinstance(gemv, gm.Ufunc)
    assert gm.functions["gemv"] is gemv
    assert (gemv.nin, gemv.nout, gemv.signature) == (2, 1, "(m,n),(n)->(m)")
    assert (gemv.__name__, gemv.__doc__) == ("gemv", "A matrix times a vector.")
    assert_same(get(gm.apply("gemv", put(np.eye(3), device), X)), X)


def test_rows_can_be_added_after_calls(device):
    function, x = register("same", types="d->d"), put(X.astype("float32"), device)
    assert_same(get(function(x)), X)
    assert gm.register("same", types="f->f", **NEGATED) is function
    assert function.types == ["f->f", "d->d"]
    assert_same(get(function(x)), -X.astype("float32"))
    assert_same(get(function(put(X, device))), X)


def test_a_device_with_no_kernel_is_a_type_error_until_one_is_added(device):
    own, other = ("cpu", "cuda") if device == "cpu" else ("cuda", "cpu")
    function, out = register("same", types="d->d", **{own: None}), put(-X, device)
    with pytest.raises(
        TypeError, match=f"same has no kernel on {device} for the signature float64 ->"
    ):
        function(put(X, device), out=out)
    assert_same(get(out), -X)
    register("same", types="d->d", **{other: None})
    assert function.types == ["d->d"]
    assert_same(get(function(put(X, device))), X)


def test_a_kernel_is_replaced_only_on_request(device):
    function = register("same", types="d->d")
    with pytest.raises(ValueError, match="kernel for float64 -> float64 already"):
        gm.register("same", types=["f->f", "d->d"], **NEGATED)
    with pytest.raises(ValueError, match=r"its signature is \(\)->\(\), not \(n\)->\(p\)"):
        gm.register("same", types="f->f", **COUNT_UP)
    assert function.types == ["d->d"]
    assert_same(get(function(put(X, device))), X)
    gm.register("same", types="d->d", replace=True, **NEGATED)
    assert_same(get(function(put(X, device))), -X)


@pytest.mark.parametrize("name", ["sin", "asin", "softmax"])
def test_a_built_in_is_not_replaced_by_accident(name):
    with pytest.raises(ValueError, match=f"cannot register '{name}': it is built in"):
        gm.register(name, types="d->d", cpu=same)
    assert gm.functions[name] is getattr(gm, name)


def test_replacing_a_built_in_changes_only_what_its_name_finds(device):
    gm.register("square", types="d->d", replace=True, **NEGATED)
    x = put(X, device)
    assert_same(get(gm.apply("square", x)), -X)
    assert_same(get(gm.square(x)), X * X)
    assert_same(get(np.square(x)), X * X)


def test_a_traced_function_takes_no_more_rows():
    traced = gm.ufunc(lambda x: 2 * x, name="twice")
    with pytest.raises(ValueError, match="cannot register 'twice': it is traced"):
        gm.register("twice", types="d->d", cpu=same)
    assert gm.functions["twice"] is traced


@pytest.mark.parametrize(
    ("changes", "error", "words"),
    [
        ({"name": 3}, TypeError, "name is a string"),
        ({"name": "a b"}, ValueError, "must be an identifier"),
        ({"signature": "(n)"}, ValueError, "a signature looks like"),
        ({"signature": "(n),(n)->()"}, ValueError, "a signature needs 2 input"),
        ({"types": []}, TypeError, "types= is a list of signatures"),
        ({"types": ["float32"]}, ValueError, "a signature of types= looks like"),
        ({"types": ["f->"]}, ValueError, "a signature of types= looks like"),
        ({"types": [(None, "f")]}, ValueError, "a signature of types= looks like"),
        ({"types": ["f->f", "float32 -> float32"]}, ValueError, "a signature twice"),
        ({"types": ["f->f", "ff->f"]}, ValueError, "a signature needs 1 input"),
        ({"types": "O->O"}, TypeError, "object"),
        ({"cpu": None}, TypeError, "give a kernel"),
        ({"cpu": np.sin}, TypeError, "cpu= is a Python or numba.njit function"),
        ({"cpu": lambda x: x}, TypeError, "cpu= must take 1 input"),
        ({"cuda": same}, TypeError, "cuda= is a string"),
        ({"cuda": "void f() {}"}, ValueError, "void kernel"),
        ({"sizes": {"p": 1}}, TypeError, "sizes= is a function"),
    ],
)
def test_bad_arguments_are_refused_and_register_nothing(changes, error, words):
    before = dict(gm.functions)
    with pytest.raises(error, match=words):
        gm.register(**{"name": "bad", "types": "d->d", "cpu": same} | changes)
    assert gm.functions == before


def writes_its_input(x, y):
    x[0] = 1


def uses_an_object(x, y):
    y[0] = object()


def imports(x, y):
    import math

    y[0] = math.pi


@pytest.mark.parametrize(
    ("kernel", "words"),
    [
        (lambda x, y: x[0], "returns a value"),
        (writes_its_input, "(?s)could not compile.*readonly"),
        (uses_an_object, r"(?s)could not compile.*y\[0\] = object"),
        (imports, "could not compile"),
    ],
)
def test_a_bad_cpu_kernel_is_refused_before_out_is_touched(kernel, words):
    function, out = gm.register("bad", "(n)->(n)", types="d->d", cpu=kernel), -X
    with pytest.raises(TypeError, match=words) as caught:
        function(X, out=out)
    assert caught.value.__notes__ == ["in bad, for the signature float64 -> float64"]
    assert_same(out, -X)


def test_a_bad_gpu_kernel_is_refused_before_out_is_touched(gpu):
    function, out = register("same", types="d->d", cuda="void kernel(oops) {}"), put(-X, gpu)
    with pytest.raises(gm.DeviceError, match="oops"):
        function(put(X, gpu), out=out)
    assert_same(get(out), -X)


def test_an_exception_in_any_thread_reaches_the_caller():
    def checked(x, y):
        if x < 0:
            raise ValueError("negative")
        y[0] = x

    function, x = gm.register("checked", types="d->d", cpu=checked), np.ones(2_000_000)
    assert function(x).all()
    x[-1] = -1
    with pytest.raises(ValueError, match="negative"):
        function(x)
    assert function(x, where=x > 0).sum() == len(x) - 1


def test_a_jitted_kernel_keeps_its_options_and_may_call_gumathpy():
    @numba.njit(boundscheck=True, parallel=True)
    def third_roots(x, y):
        for i in numba.prange(3):
            y[i] = gm.sqrt(x[i])

    function = gm.register("roots", "(n)->(n)", types="d->d", cpu=third_roots)
    many = np.tile(X, (300_000, 1))
    assert_same(function(many), np.sqrt(many))
    with pytest.raises(IndexError):
        function(X[:2])


def test_each_kernel_keeps_the_sizes_that_it_came_with(device):
    function = gm.register("count", types="d->d", sizes=lambda s: {"p": 2 * s["n"]}, **COUNT_UP)
    gm.register("count", types="l->d", **COUNT_UP)
    gm.register("count", types="f->d", sizes=lambda s: {"p": 1}, **COUNT_UP)
    for dtype, length in [("d", 6.0), ("l", 6.0), ("f", 1.0)]:
        assert_same(get(function(put(X.astype(dtype), device))), np.arange(length))
    with pytest.raises(ValueError, match=r"core dimension p .* is 6, but 3"):
        function(put(X, device), out=put(X, device))


def test_without_sizes_out_gives_them(device):
    function = gm.register("count", types="d->d", **COUNT_UP)
    with pytest.raises(ValueError, match="nothing gives the size of p; pass out="):
        function(put(X, device))
    assert_same(get(function(X, out=put(np.ones(5), device))), np.arange(5.0))


@pytest.mark.parametrize("answer", [3, None, {"p": -1}, {"p": 1.0}, {"q": 1}, {"p": 1, "n": 9}])
def test_bad_sizes_are_refused(answer):
    function = gm.register("count", types="d->d", sizes=lambda sizes: answer, **COUNT_UP)
    with pytest.raises(ValueError, match=r"count: (sizes= must return|core dimension n)"):
        function(X)


def test_a_function_pickles_by_name():
    function = register("same")
    pickled = pickle.dumps(function)
    assert pickle.loads(pickled) is function
    gm.register("same", types="d->d", replace=True, **COUNT_UP)
    with pytest.raises(pickle.PicklingError, match="another function has taken that name"):
        pickle.dumps(function)
    with pytest.raises(pickle.UnpicklingError, match="no hand-written function 'same'"):
        pickle.loads(pickled)


def test_unpickling_imports_the_module_that_registers_the_function():
    dump = "import pickle, examples.pdist as e; print(pickle.dumps(e.pdist))"
    load = f"import pickle; print(pickle.loads({processes.run(dump).strip()}).types)"
    assert processes.run(load) == "['f->f', 'd->d']\n"


@pytest.mark.parametrize("signature", [None, "()->()"])
def test_dask_does_not_take_a_replaced_kernels_results_for_the_new_ones(signature):
    import dask.array as da

    lazy = da.from_array(X, 2)
    old = register("same", types="d->d")(lazy).persist(scheduler="sync")
    if signature:
        gm.register("same", "(n)->(n)", types="d->d", cpu=count_up, replace=True)
    new = gm.register("same", signature, types="d->d", cpu=negated, replace=True)
    both = da.stack([old, new(lazy)]).compute(scheduler="sync")
    assert_same(both, np.stack([X, -X]))
    assert pickle.loads(pickle.dumps(new)) is new


def test_numba_disable_jit_runs_kernels_in_python():
    code = """
        import numba, numpy as np, gumathpy as gm
        seen = []
        @numba.njit
        def ratio(a, b):
            seen.append(b)
            return a / b
        def scaled(row, by, out):
            for i in range(len(row)):
                out[i] = ratio(row[i], by)
        def inverse(x, out):
            out[0] = ratio(1, x)
        rows = gm.register("rows", "(n),()->(n)", types="dd->d", cpu=scaled)
        each = gm.register("each", types="d->d", cpu=inverse)
        x = np.arange(6.0).reshape(2, 3)
        print((rows(x.T, 2.0) == x.T / 2).all(), len(seen))
        print(*each(x, out=-x, where=x != 2)[0])
    """
    assert processes.run(code, NUMBA_DISABLE_JIT=1).split() == ["True", "6", "inf", "1.0", "-2.0"]
