"""A call that compiled code repeats gives what its first, Python, run gave: on any shape."""

import inspect
import pickle
import random
import sys
from collections import defaultdict

import numpy as np
import pytest

import gumathpy as gm
import gumathpy.numpy as xp
from gumathpy.array.conversion import wrapped
from gumathpy.array.shortcuts import install
from gumathpy.cpu.methods.keys import OFTEN
from gumathpy.graph import small
from gumathpy.graph.ranges import is_within, within
from gumathpy.nests import leaves
from gumathpy.plan.cache import forget
from tests.conftest import USUAL_SMALL
from tests.float_modes import MODES, mode
from tests.numpy.calls import CLOSE, EXACT, FLOATS, FROM_NOTHING, HOST, OTHERS, VIEWS

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::RuntimeWarning")

ENOUGH = 2 * OFTEN + 2


@pytest.fixture(autouse=True)
def unlearnt():
    install()
    forget()
    with gm.default_device("cpu"):
        yield


def python_calls(function, *arguments):
    """The functions of ours that run in Python during a call."""
    found = []

    def note(frame, event, argument):
        if event == "call" and frame.f_globals["__name__"].startswith("gumathpy"):
            found.append(frame.f_code.co_qualname)

    sys.setprofile(note)
    try:
        function(*arguments)
    finally:
        sys.setprofile(None)
    return found


def observed(results, operands):
    """All that a program can tell of the results, and of the operands afterwards."""

    def described(x):
        if not isinstance(x, gm.Array):
            return repr(x)
        aliases = [(x is y, x._buffer is y._buffer) for y in operands if isinstance(y, gm.Array)]
        return x.dtype, x.shape, x.strides, x.tobytes(), x._is_scalar, x.flags.writeable, aliases

    return list(map(described, [*leaves(results), *operands]))


@pytest.mark.parametrize("share", range(4))
def test_each_routine_repeats_what_it_first_did(share):
    for call in (VIEWS + EXACT + CLOSE + FROM_NOTHING)[share::4]:
        given = FLOATS | OTHERS
        names = [name for name in compile(call, call, "eval").co_names if name in given]
        known = {"np": xp, "windows": xp.lib.stride_tricks.sliding_window_view, **HOST}
        function = eval(f"lambda {', '.join(names)}: ({call})", known)

        def run(scale, names=names, function=function, given=given):
            hosts = [given[name] * (scale if name in FLOATS else 1) for name in names]
            operands = [gm.asarray(x.astype(given[name].dtype)) for x, name in zip(hosts, names)]
            return function(*operands), operands

        first = observed(*run(1))
        for _ in range(OFTEN + 1):
            run(0.5)
        assert observed(*run(1)) == first, call


def random_view(rng, a, shape):
    """Of that shape, in any direction and order of axes."""
    order = rng.choice([range(len(shape)), range(len(shape))[::-1]])
    key = []
    for axis in order:
        step, start = rng.choice([1, 1, 1, 2, -1]), rng.randrange(3)
        key.append(slice(start, start + shape[axis] * step, step) if step > 0 else None)
        key[-1] = key[-1] or slice(start + shape[axis], start, -1)
    return a[(0,) * (a.ndim - len(shape)) + tuple(key)].transpose(np.argsort(order).tolist())


def assigned(x, y):
    x[...] = y
    return x


def added(x, y):
    x += y
    return x


def masked(x, y):
    x[y > 2] = -7
    return x


ON_ANY_SHAPE = {
    "map": lambda x, y: x * y - 2,
    "where": lambda x, y: np.where(x > 0, y, 0.5),
    "broadcast": lambda x, y: x - y[..., :1],
    "cast": lambda x, y: x.astype("int16"),
    "sum": lambda x, y: x.sum(),
    "first axis": lambda x, y: np.sum(x, axis=0, keepdims=True),
    "last axis": lambda x, y: x.max(-1),
    "argmax": lambda x, y: x.argmax(0),
    "scan": lambda x, y: x.cumsum(-1),
    "mean": lambda x, y: x.mean(0),
    "clip": lambda x, y: np.clip(x, 1, y),
    "count": lambda x, y: np.count_nonzero(x, 0),
    "range": lambda x, y: np.ptp(x, -1),
    "method": lambda x, y: np.minimum.accumulate(x, -1),
    "product": lambda x, y: x @ y[(0,) * (y.ndim - 1)],
    "assigned": assigned,
    "added": added,
    "masked": masked,
}


@pytest.mark.parametrize("ndim", [1, 2, 3])
@pytest.mark.parametrize("name", ON_ANY_SHAPE)
def test_new_shapes_give_numpys_values_and_layouts(name, ndim):
    function, rng = ON_ANY_SHAPE[name], random.Random(ndim)
    host = np.random.default_rng(0).integers(-9, 9, (24, 24, 24)).astype(np.float64)
    array = gm.asarray(host).copy()
    for layout in range(3):
        for _ in range(2 * ENOUGH):
            shape = [rng.randint(2, 10) for _ in range(ndim)]
            results = []
            for a in (array, host):
                pick = random.Random(layout)  # the two views may overlap
                results.append(function(random_view(pick, a, shape), random_view(pick, a, shape)))
            ours, numpys = results
            np.testing.assert_array_equal(ours.to_numpy(), numpys, strict=True)
            if name not in ("argmax", "product") and 1 not in numpys.shape:  # those are in C order
                assert ours.strides == numpys.strides
            host %= 9
            array %= 9


BY_LAYOUT = {
    "flattened": lambda x: x.cumsum(),
    "in any order": lambda x: x.T.copy("A"),
    "if needed": lambda x: x.astype(x.dtype, "C", copy=False),
    "one column": lambda x: x[:, :1].copy("F"),
    "kept axis": lambda x: x.T.sum(1, keepdims=True),
    "one run": lambda x: x[1:] * x[:-1] + 2,
    "one run by columns": lambda x: -x.T,
    "in both orders": lambda x: x.T + x.T.copy(),
    "a row": lambda x: x - x[0],
}


@pytest.mark.parametrize("name", BY_LAYOUT)
@pytest.mark.parametrize("gap", [0, 1])
def test_a_step_for_any_shape_minds_whether_rows_have_gaps(name, gap):
    function, host = BY_LAYOUT[name], np.arange(1000.0)
    array = gm.asarray(host)
    for k in range(ENOUGH + 4):
        rows, columns, more = 2 + k % 9, 2 + k // 9, gap ^ (k > ENOUGH)
        size = rows * (columns + more)
        x, h = (a[:size].reshape(rows, -1)[:, :columns] for a in (array, host))
        ours, numpys = function(x), function(h)
        assert (ours.tolist(), ours.strides) == (numpys.tolist(), numpys.strides)
        assert (ours is x) == (numpys is h)


def test_a_sum_has_the_same_bits_whichever_way_it_runs():
    a = gm.asarray(np.random.default_rng(1).standard_normal((40, 90)).astype(np.float32))
    calls = [np.sum, lambda x: x.sum(0), lambda x: x.T.sum(), lambda x: x.cumsum(1)]
    for k in range(2 * ENOUGH):
        x = a[: 2 + k % 37, : 3 + k % 83]
        for call in calls:
            plain = call(x)
            with gm.fusion():
                fused = call(x)
            assert plain.tobytes() == fused.tobytes()


def test_forms_share_a_compiled_structure_only_if_they_share_their_structure():
    rng, memory, found = random.Random(0), np.zeros(20_000), defaultdict(set)
    for _ in range(4000):
        shape = [rng.randint(1, 4) for _ in range(rng.randint(1, 4))]
        strides = [rng.choice([0, 4, 8, 8, 16, 24, 32, 96, 400, -8, -64]) for _ in shape]
        x = gm.asarray(np.lib.stride_tricks.as_strided(memory[10_000:], shape, strides))
        x.swapaxes(0, 0)
        found[getattr(x._form, "_compiled_structure", x._form)].add(x._form.structure)
    assert len(found) > 300
    assert max(map(len, found.values())) == 1


COMPILED = [
    *("x + y", "x * 2.5", "2 - x", "x ** 2", "s * s", "np.sin(x)", "np.add(x, y, out=z)"),
    *("x[7]", "x[i[2]]", "z[7] = 1.5", "z[3] += s", "a[1] += x[:7]", "z[1:] = z[:-1]", "x[i]"),
    *("float(s)", "bool(s)", "a.T", "x.reshape(5, 10)", "np.stack([x, y])", "np.outer(x, y)"),
    *("a.max(1)", "np.mean(a, axis=1, keepdims=True)", "x.var()", "np.zeros_like(x)", "x @ y"),
    *("x + h", "h * x", "np.float64(2) * x", "np.add(h, x, out=h)"),
    *("z[x > y] = 0", "a[a < 0.5] = 0.25", "x[3:3]", "a[1, :0]"),
    *("np.add.reduce(x)", "np.maximum.accumulate(a, axis=1)", "np.multiply.outer(x, y)"),
    *("np.interp(x, y, z)", "np.average(x, weights=y)", "np.digitize(x, y[:2])"),
    *("np.insert(x, 0, 1.5)", "np.delete(a, -1, 1)", "np.delete(x, [3, 8])", "np.diag(x)"),
]
NEW_SHAPES = ["p[:k] * p[1 : k + 1]", "p[:k] @ p[:k]", "p[k:].sum()", "q[:k] += p[:k]"]
NEW_SHAPES += ["b[: k % 20 + 2, : k // 20 + 2].sum(0)", "p[:k].cumsum()", "p[:k].copy()"]
NEW_SHAPES += ["np.add.reduce(p[:k])", "p[:k].clip(0, 0.5)", "np.count_nonzero(p[:k])"]
WITH_NUMPY = ["np.linalg.solve(a, x[:7])", "np.linalg.det(a.T)", "np.fft.rfft(a[::-1], axis=0)"]
WITH_NUMPY += ["np.median(p)", "np.percentile(b, [10, 90], 0)", "np.argsort(x)"]


def statement_function(statement):
    rng = np.random.default_rng(0)
    sizes = {"x": 50, "y": 50, "z": 50, "a": (7, 7), "b": (30, 30), "p": 500, "q": 500}
    names = {name: gm.asarray(rng.random(size)).copy() for name, size in sizes.items()}
    names |= {"s": names["x"][3], "i": gm.asarray([4, 1, 9]), "h": np.ones(50), "np": np}
    exec(f"def run(k): {statement}", names := names | {"__name__": "user"})
    return names["run"]


@pytest.mark.parametrize("statement", COMPILED)
def test_a_repeated_call_runs_no_python_of_ours(statement, monkeypatch):
    monkeypatch.setattr(small, "SMALL", USUAL_SMALL)
    run = statement_function(statement)
    for k in range(ENOUGH):
        run(k)
    assert python_calls(run, 0) == []
    with gm.fusion():
        assert python_calls(run, 0) == []


@pytest.mark.parametrize("statement", WITH_NUMPY)
def test_a_routine_that_calls_numpy_is_repeated_too(statement):
    run = statement_function(statement)
    for k in range(ENOUGH):
        run(k)
    assert "run_routine" not in python_calls(run, 0)


@pytest.mark.parametrize(
    ("call", "usual", "unusual", "error"),
    [
        (np.linalg.inv, [[1.0, 2], [3, 4]], [[1.0, 2], [2, 4]], np.linalg.LinAlgError),
        (np.linalg.cholesky, [[2.0, 1], [1, 2]], [[1.0, 2], [2, 1]], np.linalg.LinAlgError),
        (lambda x: np.average(x, weights=x), [1.0, 2], [1.0, -1], ZeroDivisionError),
        (lambda x: np.digitize(x, x), [1.0, 2, 3], [1.0, 3, 2], ValueError),
        (lambda x: np.choose(x, [x, x]), [0, 1], [0, 2], ValueError),
        (np.nanargmax, [1.0, np.nan], [np.nan, np.nan], ValueError),
    ],
)
def test_a_repeated_routine_still_refuses_values(call, usual, unusual, error):
    for _ in range(ENOUGH):
        found = call(gm.asarray(usual))
    with pytest.raises(error):
        call(gm.asarray(unusual))
    np.testing.assert_allclose(found.to_numpy(), call(np.array(usual)))


def test_a_repeated_routine_still_gives_the_view_that_numpy_does():
    x = gm.ones((2, 2))
    assert all(np.shares_memory(np.fft.fftn(x, axes=()), x) for _ in range(ENOUGH))


def test_a_repeated_average_still_rescues_sums_that_overflow():
    x, huge = gm.asarray([1.0, 3.0]), gm.asarray([2.0**1022, 3 * 2.0**1022])
    for _ in range(ENOUGH):
        assert np.average(x, weights=x) == 2.5
    assert np.average(huge, weights=huge) == 2.5 * 2.0**1022


@pytest.mark.parametrize(
    "call",
    [
        *("add.reduce(a, 1)", "add.reduce(a, axis=None, keepdims=True)", "subtract.reduce(a)"),
        *("add.reduce(a, 0, 'float32', initial=2)", "add.reduce(a, where=a > 2)"),
        *("add.reduce(a, out=z)", "maximum.accumulate(a.T, 1)", "add.reduceat(z, [0, 2])"),
        *("subtract.outer(z, a)", "add.outer(2, z)", "add.at(z, [0, 0], 1)", "negative.at(z, 1)"),
    ],
)
def test_a_ufuncs_method_repeats_what_it_first_did(call):
    function = eval(f"lambda a, z: np.{call}")

    def run():
        operands = gm.arange(6.0).reshape(2, 3), gm.ones(3)
        return observed(function(*operands), operands)

    first = run()
    assert all(run() == first for _ in range(ENOUGH))


@pytest.mark.parametrize("statement", NEW_SHAPES)
def test_a_new_shape_needs_python_only_for_its_forms(statement):
    run = statement_function(statement)
    for k in range(2, 2 + ENOUGH):
        run(k)
    assert set(python_calls(run, 377)) <= {"Form.__init__"}


def test_a_scope_still_sees_calls_on_what_is_pending(monkeypatch):
    monkeypatch.setattr(small, "SMALL", USUAL_SMALL)
    host, large = np.zeros(8), gm.zeros(100_000)
    x, twin = gm.asarray(host), gm.asarray(host)
    for turn in range(1, ENOUGH):
        with gm.fusion():
            large += 1
            before = large[:8] + 0
            read = large + x[0]
            host_sum = (twin + host).sum()
            x += 1
            assert (float(large[5]), float(twin[0])) == (turn, turn)
        assert before.tolist() == [turn] * 8
        assert (float(read[0]), float(host_sum)) == (2 * turn - 1, 16 * (turn - 1))


def test_jit_still_records_calls_that_have_steps():
    def function(x, i):
        return np.stack([x, x * 2]).sum(0)[i[0]] + xp.ones(3)

    x, i = gm.arange(4.0), gm.asarray([1, 2])
    for _ in range(ENOUGH):
        function(x, i)
    replayed = gm.jit(function)
    assert replayed(x, i).tolist() == [4] * 3
    assert replayed(x + 1, i + 1).tolist() == [10] * 3


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "bfloat16", "complex64"])
@pytest.mark.parametrize("value", [0, -1, 300, 2**70, 2.5, -np.nan, 1e300])
def test_a_number_goes_through_a_mask_as_it_first_did(dtype, value):
    def outcome(key):
        x = gm.arange(6).astype(dtype)
        try:
            x[key] = value
        except (IndexError, OverflowError, ValueError) as error:
            return x.tobytes(), repr(error)
        return x.tobytes()

    keys = [gm.asarray(key) for key in ([True, False] * 3, [True], [[True] * 6], [1, 0] * 3)]
    first = list(map(outcome, keys))
    for _ in range(ENOUGH):
        assert list(map(outcome, keys)) == first


def test_a_mask_may_overlap_what_it_assigns_to():
    for _ in range(ENOUGH):
        flags, others = gm.ones(5, "bool"), gm.ones(5, "bool")
        flags[1:][flags[:-1]] = 0
        others[others] = 0
        assert (flags.tolist(), others.tolist()) == ([True] + [False] * 4, [False] * 5)


def test_arguments_that_python_calls_equal_have_steps_of_their_own():
    x = gm.arange(3)
    for _ in range(ENOUGH):
        made = [xp.full(2, value) for value in (0, 0.0, -0.0, False)]
        powers = x**2, x**2.0
        x.sum(0)
    assert [repr(y[0].item()) for y in made] == ["0", "0.0", "-0.0", "False"]
    assert [y.dtype for y in powers] == [np.int64, np.float64]
    with pytest.raises(TypeError, match="bool"):
        x.sum(False)


def test_each_result_has_memory_of_its_own():
    for _ in range(ENOUGH):
        made = xp.array([1.0, 2.0]), xp.eye(2), gm.zeros(2), xp.arange(2)
        assert [x.sum().item() for x in made] == [3, 2, 0, 1]
        for x in made:
            x += 5


@pytest.mark.parametrize(
    "keep",
    [
        lambda y: y,
        lambda y: y[1:],
        np.asarray,
        np.from_dlpack,
        lambda y: memoryview(y.to_numpy()),
        lambda y: gm.asarray(y.unwrap()[1:]),
    ],
)
def test_memory_is_not_used_again_while_anything_can_reach_it(keep):
    x = gm.zeros(3)
    kept = [keep(x + k) for k in range(2 * ENOUGH)]
    assert [float(y[-1]) for y in kept] == list(range(2 * ENOUGH))


def test_a_scope_reads_a_small_temporary_as_it_was(monkeypatch):
    monkeypatch.setattr(small, "SMALL", USUAL_SMALL)
    x, large = gm.zeros(1), gm.zeros(100_000)
    with gm.fusion():
        for k in range(2 * ENOUGH):
            large += x + k
    assert large[0] == sum(range(2 * ENOUGH))


def test_memory_that_is_used_again_has_no_known_range():
    x, i = gm.arange(4.0), gm.asarray([1, 2])
    for _ in range(ENOUGH):
        within(i + 0, 3)
    with pytest.raises(IndexError, match="out of bounds"), gm.fusion():
        x[i + 7].sum().item()
    assert not is_within(i + 7, 4)


def test_numpy_operands_alone_give_numpy_and_their_flags_count():
    host, x = np.arange(4.0), gm.arange(4.0)
    for _ in range(ENOUGH):
        assert type(gm.add(x, x)) is type(gm.add(host, x)) is gm.Array
        assert gm.add(x, 0, out=host) is host
    assert type(gm.add(host, host)) is np.ndarray
    assert gm.add(x, host.astype(">f8")).tolist() == [0, 2, 4, 6]
    assert gm.add(gm.asarray(host)[:3], 1, out=host[1:]).tolist() == [1, 2, 3]
    host.setflags(write=False)
    with pytest.raises(ValueError, match="read-only"):
        gm.add(x, 0, out=host)


def test_what_depends_on_a_value_or_a_role_is_still_checked():
    counts, x, i = gm.zeros(3, "int8"), gm.arange(5.0), gm.asarray([2, 7])
    for _ in range(ENOUGH):
        counts[0] = np.float64(1)
        counts[1] = 1.0
        scalar, variable = x[1], gm.asarray(1.0)
        alias, other = scalar, variable
        scalar += 1
        variable += 1
        x[i[0]], x[:3] + x[2:]
    assert (alias.item(), other.item()) == (1, 2)
    for nan in (np.float64("nan"), float("nan")):
        with pytest.raises(ValueError, match="NaN"):
            counts[0] = nan
    with pytest.raises(IndexError, match="7"):
        x[i[1]]
    with pytest.raises(IndexError):
        x[x[1]]
    with pytest.raises(ValueError, match=r"\(3,\) \(4,\)"):
        x[:3] + x[1:]
    x.reshape(5, 1)[gm.asarray(2)][0] = 9  # a 0-d array, unlike a scalar, makes a copy
    assert x[2] == 2


@pytest.mark.parametrize("name", MODES)
def test_a_number_is_converted_alike_in_any_floating_point_mode(name):
    ones, tiny = gm.ones(2, "float32"), np.float32(1e-42)
    for _ in range(ENOUGH):
        float((ones * 0.5)[0])
    with mode(name):
        found = [float((ones * number)[0]) for number in (1e-42, 0.1, 1e60)]
    assert found == [float(tiny), float(np.float32(0.1)), np.inf]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_nan_keeps_its_sign_and_loses_its_payload(dtype):
    x, bits = gm.ones(1, dtype), np.array([0xFFF8, 0xFFFC, 0x7FF8, 0x7FFC], np.uint64) << 48
    for nan in bits.view(float).tolist() * ENOUGH:
        x[0] = nan
        assert x.tobytes() == np.array(np.copysign(np.nan, nan), dtype).tobytes()


def test_a_routine_warns_once_in_each_call():
    x = gm.arange(6.0).reshape(2, 3)
    for _ in range(ENOUGH):
        with pytest.warns(RuntimeWarning, match="Degrees of freedom") as caught:
            np.cov(x, ddof=3)
        assert len(caught) == 1


def test_a_subclass_may_meet_an_array_in_a_ufunc():
    class Labelled(gm.Array):
        pass

    x = gm.arange(3.0)
    y = wrapped(Labelled, x)
    for _ in range(ENOUGH):
        assert type(np.add(y, x)) is Labelled


def test_products_with_no_rows_or_into_out():
    x, out = gm.arange(4.0), np.zeros(())
    for _ in range(ENOUGH):
        assert (np.ones((0, 4)) @ x).shape == (0,)
        assert np.matmul(x, x, out=out) is out
        assert out == 14


def test_a_result_that_no_memory_could_hold_is_refused():
    x = np.broadcast_to(gm.ones(1), (2**40,))
    for _ in range(ENOUGH):
        with pytest.raises(ValueError, match="too big"):
            x[:, None] + x


def test_a_method_still_checks_its_arguments():
    x, i = gm.arange(3), gm.asarray([1])
    with pytest.raises(TypeError, match="argument"):
        x[0].__iadd__()
    with pytest.raises(TypeError, match="argument"):
        x.__getitem__(i, i)
    with pytest.raises(TypeError, match="argument"):
        x.__setitem__(slice(2))


def test_a_compiled_method_has_its_help_and_pickles():
    assert list(inspect.signature(gm.ones(2).sum).parameters)[:2] == ["axis", "dtype"]
    assert "adjacent pairs" in gm.Array.sum.__doc__
    assert pickle.loads(pickle.dumps(gm.Array.sum))(gm.ones(2)) == 2
    assert pickle.loads(pickle.dumps(gm.ones(2).sum))() == 2


@pytest.mark.parametrize(
    "call",
    [
        *("convolve(x[0], x[1, :3])", "correlate(x[0, :4], x[1], 'same')", "sinc(x)"),
        *("fft.fft(x)", "fft.irfft2(x)", "fft.rfft(x, 12, 0)", "linalg.qr(x, 'r')"),
    ],
)
def test_a_routine_with_a_gradient_rule_repeats_on_its_own_side_of_the_scope(call):
    function = eval(f"lambda x: np.{call}")
    x, other = map(gm.asarray, np.random.default_rng(0).standard_normal((2, 6, 6)))
    scopes = [gm.reproducible()(function), function]
    first = [observed(scoped(x), [x]) for scoped in scopes]
    for scoped in scopes * ENOUGH:
        scoped(other)
    assert [observed(scoped(x), [x]) for scoped in scopes] == first
    assert "either" not in " ".join(python_calls(scopes[0], x))
