"""Each of NumPy's everyday calls gives on an `Array` what it gives on an `ndarray`."""

import inspect
from contextlib import contextmanager
from functools import wraps

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.array.views import restrided
from gumathpy.cpu.device import Cpu
from gumathpy.cuda.library import CuPyLibrary
from gumathpy.plan.views import geometry
from tests import floats
from tests.devices import get, put
from tests.numpy.calls import CLOSE, EXACT, FLOATS, OTHERS, VIEWS, run

pytestmark = pytest.mark.filterwarnings("ignore:.*fix:DeprecationWarning")

CALLS = VIEWS + EXACT + CLOSE
SINGLES = {name: x.astype(np.float32) for name, x in FLOATS.items()}


def expected_of(call):
    with np.errstate(all="ignore"):
        return run(call, SINGLES, lambda x: x)[0]


def pairs(actual, expected, device):
    """The arrays in two results, which must be alike in all else."""
    if isinstance(expected, list | tuple):
        assert (type(actual), len(actual)) == (type(expected), len(expected))
        return [pair for x, y in zip(actual, expected) for pair in pairs(x, y, device)]
    if not isinstance(expected, np.ndarray | np.generic):
        assert (type(actual), actual) == (type(expected), expected)
        return []
    assert actual.device == device
    return [(get(actual), np.asarray(expected))]


def assert_close(x, y, tolerance):
    assert x.shape == y.shape
    scale = np.nanmax(abs(y), initial=0)
    np.testing.assert_allclose(x, y, tolerance, tolerance * scale)


def check(call, device):
    actual, operands = run(call, SINGLES, lambda x: put(x, device))
    for x, y in pairs(actual, expected_of(call), device):
        if call in CLOSE:
            assert x.dtype == y.dtype
            assert_close(x, y, 1e-5)
        else:
            floats.assert_same(x, y)
    if call in VIEWS or call in CLOSE:
        for name, x in operands.items():
            floats.assert_same(get(x), (SINGLES | OTHERS)[name])


@pytest.mark.parametrize("call", CALLS)
def test_a_call_agrees_with_numpy(call, device):
    check(call, device)


@pytest.mark.parametrize("call", VIEWS)
def test_a_view_shares_memory_and_is_as_writeable_as_numpys(call, device):
    views, operands = run(call, SINGLES, lambda x: put(x, device))
    theirs = expected_of(call)
    (source,) = operands.values()
    source.fill(9)
    for x, y in zip(views, theirs) if isinstance(views, list | tuple) else [(views, theirs)]:
        assert (get(x) == 9).all()
        assert x.flags.writeable == y.flags.writeable
        assert all(mine == step for mine, step, n in zip(x.strides, y.strides, y.shape) if n > 1)


@pytest.mark.parametrize("call", VIEWS)
def test_a_views_geometry_needs_no_memory(call, monkeypatch):
    def as_on_a_gpu(array, operation, *, readonly=False):
        return restrided(array, *geometry(array._form, operation), readonly=readonly)

    for module in ("array.methods", "numpy.operands", "numpy.viewing"):
        monkeypatch.setattr(f"gumathpy.{module}.viewed", as_on_a_gpu)
    check(call, "cpu")
    test_a_view_shares_memory_and_is_as_writeable_as_numpys(call, "cpu")


def _uses(call, names):
    return not names.keys().isdisjoint(compile(call, "", "eval").co_names)


@pytest.mark.parametrize("call", [call for call in CALLS if _uses(call, FLOATS)])
def test_bfloat16_gives_float32s_result_rounded(call, device):
    actual, _ = run(
        call,
        {name: floats.narrow(x, "bfloat16") for name, x in FLOATS.items()},
        lambda x: put(x, device),
    )
    expected = expected_of(call)
    if isinstance(expected, np.dtype):
        assert actual == gm.bfloat16
        return
    for x, y in pairs(actual, expected, device):
        assert x.dtype == (gm.bfloat16 if y.dtype == np.float32 else y.dtype)
        if call in CLOSE:
            assert_close(floats.widen(x), floats.widen(y), 2**-7)
        else:
            floats.assert_same(x, floats.narrow(y, "bfloat16") if y.dtype == np.float32 else y)


@pytest.mark.parametrize(
    "call",
    [
        *("np.concatenate([z, z])", "np.roll(z, 1)", "np.tril(z)", "np.repeat(z, 2)", "np.sort(z)"),
        *("np.take(z, i)", "np.pad(z, 1, constant_values=1j)", "np.unique(z + 4)", "np.diff(z)"),
        *("np.fft.fft(z)", "np.fft.irfft(z)", "np.einsum('ij,ij', z, z)", "np.linalg.norm(z)"),
    ],
)
def test_complex32_gives_complex64s_result_rounded(call, device):
    halves = OTHERS | {"z": floats.narrow(OTHERS["z"], "complex32")}
    actual, expected = run(call, {}, lambda x: put(x, device), halves)[0], expected_of(call)
    assert (
        actual.dtype.name == {"complex64": "complex32", "float32": "float16"}[expected.dtype.name]
    )
    assert_close(floats.widen(get(actual)), expected, 2**-10)


class CheckedAsCupy:
    """NumPy's functions, taking only what CuPy's of the same names take."""

    def __init__(self, cupy, numpy=np):
        self._cupy, self._numpy = cupy, numpy

    def __getattr__(self, name):
        theirs, ours = getattr(self._cupy, name), getattr(self._numpy, name)
        if inspect.ismodule(theirs):
            return CheckedAsCupy(theirs, ours)

        @wraps(theirs)
        def checked(*arguments, **keywords):
            inspect.signature(theirs).bind(*arguments, **keywords)
            for x in [*(arguments[0] if name == "concatenate" else arguments), *keywords.values()]:
                if isinstance(x, np.ndarray):
                    assert x.flags.carray
                    assert x.dtype.name in floats.NUMPY
            result = ours(*arguments, **keywords)
            return tuple(result) if isinstance(result, tuple) else result

        return checked


@pytest.fixture
def as_on_a_gpu(monkeypatch):
    """CPU arrays go to their library as GPU arrays do."""
    cupy = pytest.importorskip("cupy")

    @contextmanager
    def on_device():
        with np.errstate(all="ignore"):
            yield CheckedAsCupy(cupy)

    class Library(CuPyLibrary):
        def reads(self, form):
            return False

    monkeypatch.setattr(Cpu, "library", lambda self: Library(on_device))


@pytest.mark.usefixtures("as_on_a_gpu")
@pytest.mark.parametrize("call", EXACT + CLOSE)
def test_a_call_fits_cupys_signatures(call):
    check(call, "cpu")


REFUSED = {
    "np.polynomial.polynomial.polyval2d(v, w, a)": "polyval2d cannot",
}


@pytest.mark.parametrize("call", REFUSED)
def test_what_cupy_lacks_runs_on_the_cpu_and_is_refused_on_a_gpu(call, device):
    if device == "cpu":
        for x, y in pairs(run(call, SINGLES, gm.asarray)[0], expected_of(call), device):
            floats.assert_same(x, y)
    else:
        with pytest.raises(TypeError, match=f"{REFUSED[call]}.* run on a GPU"):
            run(call, SINGLES, lambda x: put(x, device))


@pytest.mark.usefixtures("as_on_a_gpu")
@pytest.mark.parametrize("call", REFUSED)
def test_a_refusal_names_its_cause(call):
    with pytest.raises(TypeError, match=f"{REFUSED[call]}.* run on a GPU"):
        run(call, SINGLES, gm.asarray)


@pytest.mark.parametrize(
    "call",
    [
        *("np.take(v, [6])", "np.take(a, i + 1, axis=0)", "v.take(-7)", "np.put(v, i * 2, 0)"),
        *("np.take_along_axis(a, k + 4, 1)", "np.put_along_axis(a, k + 4, 0, 1)", "a.flat[24]"),
        *("np.delete(v, 6)", "np.compress([0] * 6 + [1], v)", "np.insert(v, 7, 0)"),
        *("np.take(v, w)", "np.choose(i, [v, w])", "np.unravel_index(i, (3,))", "np.sort(a, 2)"),
        *("np.concatenate([a, a.T])", "np.concatenate([a], out=k)", "np.stack([a, v])"),
        *("np.concatenate([v, v], out=w)", "np.repeat(v, -i)", "np.partition(v, 6)"),
        *("np.bincount(-i)", "np.bincount(v)", "np.percentile(a, 101)", "np.split(v, 4)"),
        *("np.average(v, weights=0 * w)", "np.linalg.inv(0 * s)", "np.linalg.cholesky(-s)"),
        *("np.einsum('ij,ij', a, a.T)", "a.T.view('uint8')", "np.where(m, a)", "hash(a)"),
        *("np.put(np.broadcast_to(v, (2, 6)), 0, 1)", "a.diagonal().sort()", "v.mT"),
        *("np.fill_diagonal(windows(v, 2), 0)", "np.nan_to_num(gaps.diagonal(), copy=False)"),
        *("np.take(v, i[:4], out=a.diagonal())", "a.setflags(write=False), a.put(0, 1)"),
        *("np.asarray([1], copy=False, like=a)", "np.fft.rfft(z)"),
    ],
)
def test_a_bad_call_raises_what_numpy_raises_and_writes_nothing(call, device):
    with pytest.raises((IndexError, TypeError, ValueError, ZeroDivisionError)) as theirs:
        expected_of(call)
    made = []

    def convert(x):
        made.append((put(x, device), x))
        return made[-1][0]

    with pytest.raises(theirs.type):
        run(call, SINGLES, convert)
    for x, original in made:
        floats.assert_same(get(x), original)


def test_argsort_keeps_ties_in_order_without_being_asked(device):
    x = np.random.default_rng(0).integers(0, 4, 5000).astype(np.float32)
    floats.assert_same(get(np.argsort(put(x, device))), np.argsort(x, stable=True))


def test_a_cast_before_a_hand_over_rounds_once_and_saturates(device):
    x = put([1 + 2**-8 + 2**-40, 1e30], device)
    assert np.concatenate([x, x], dtype=gm.bfloat16)[0].item() == 1 + 2**-7
    assert np.concatenate([x, x], dtype="int8", casting="unsafe")[1].item() == 127
    padded = np.pad(x.astype("bfloat16"), 1, constant_values=1 + 2**-8 + 2**-40)
    assert padded[0].item() == 1 + 2**-7


def test_quantiles_beside_infinities_and_of_only_nan(device):
    x = put([[1, 2, np.inf, np.inf], [np.nan] * 4, [-1e308, -1e308, 1e308, 1e308]], device)
    expected = [[1, np.nan, -1e308], [np.inf, np.nan, 0], [np.inf, np.nan, 1e308]]
    np.testing.assert_array_equal(get(np.nanquantile(x, [0, 0.5, 1], axis=1)), expected)


def test_unaligned_memory_is_handed_over_rightly(device):
    values = np.array([3, 1, 2], np.float32)
    x = put(np.frombuffer(b"\0" + values.tobytes(), np.uint8), device)[1:].view("float32")
    assert not x.flags.aligned
    assert np.sort(x).tolist() == [1, 2, 3]


@pytest.mark.parametrize("order", "KACF")
def test_a_like_array_has_numpys_order_in_memory(order, device):
    for x in (np.ones((2, 3, 4)).transpose(1, 2, 0), np.ones((2, 3), order="F")):
        made = np.zeros_like(put(x, device), "int8", order)
        assert made.strides == np.zeros_like(x, "int8", order).strides
    assert np.ones_like(put(x, device), device="cpu").device == "cpu"


def test_a_gradient_on_even_coordinates_steps_over_a_nan(device):
    f, x = np.array([1, 2, np.nan, 8, 16, 17]), np.arange(6) * 0.5
    np.testing.assert_array_equal(get(np.gradient(put(f, device), x)), np.gradient(f, x))
