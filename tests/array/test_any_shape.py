"""Arrays that are made, viewed or joined by a step for all shapes are those that Python gives."""

import random

import numpy as np
import pytest

import gumathpy as gm
import gumathpy.numpy as xp
from gumathpy.plan.cache import forget, recent_steps, steps
from gumathpy.plan.form import Form, shared_form
from tests.array.test_steps import ENOUGH, observed, python_calls, random_view, unlearnt
from tests.float_modes import MODES, mode

__all__ = ["unlearnt"]

MADE = [
    *("xp.zeros(s)", "xp.ones(s, 'int8', 'F')", "xp.full(s, -0.0)", "xp.full(s, 7, dtype='f2')"),
    *(
        "xp.ones(list(s), bool)",
        "xp.zeros(np.intp(s[0]))",
        "xp.zeros(shape=s)",
        "xp.empty(s, 'u1') * 0",
    ),
    *("xp.arange(s[0])", "xp.arange(s[0], dtype='f4')", "xp.arange(s[0], 6)"),
    *("xp.arange(s[0], stop=6)", "xp.full(s, x.sum())", "xp.full((2, *s), x)", "xp.full(s, [3])"),
    *("np.zeros_like(x)", "np.ones_like(x, 'int16')", "np.full_like(x, 2, order='F')"),
    *("np.zeros_like(x, shape=(4,) * x.ndim)", "np.full_like(x, y)", "np.nan_to_num(x)"),
    *("np.round(x, -1)", "np.isclose(x, y, 0.5)", "2 ** abs(x)"),
]
MOVED = [
    *("x.T", "x.mT", "x.real", "x.transpose()", "np.swapaxes(x, 0, -1)", "np.moveaxis(x, 0, -1)"),
    *("np.flip(x)", "np.flip(x, -1)", "np.fliplr(x)", "np.rot90(x)", "x.diagonal(1)"),
    *("x.reshape(-1, 1)", "x.reshape(2, -1)", "np.reshape(x, -1, order='F')", "x.ravel()"),
    *("np.ravel(x, 'K')", "x.flatten('F')", "x.squeeze()", "np.expand_dims(x, 1)"),
    *("np.atleast_2d(x)", "np.atleast_3d(x)", "np.diag(x, -1)", "np.triu(x)", "np.tril(x, 1)"),
    *("np.concatenate([x, y])", "np.concatenate((x, y, x), axis=-1)", "np.append(x, y)"),
    *("np.append(x, x.max())", "np.append(x, 2)", "np.concatenate([x, y > 0])"),
    *("np.stack([x, y])", "np.stack([x, y], -1)", "np.hstack([x, y])", "np.vstack([x, y])"),
    *("np.dstack([x, y])", "np.column_stack([x, y])", "np.roll(x, 1)", "np.roll(x, -2, 0)"),
    *("np.tile(x, 2)", "np.tile(x, (2, 1))", "np.repeat(x, 2)", "np.repeat(x, 2, 0)"),
    *("np.delete(x, 3)", "np.delete(x, 0, 0)", "np.delete(x, [0, 1], -1)"),
]


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except (IndexError, ValueError) as error:
        return error


@pytest.mark.parametrize("ndim", [1, 2, 3])
@pytest.mark.parametrize("call", MADE + MOVED)
def test_each_shape_gives_what_python_and_numpy_do(call, ndim):
    function = eval(f"lambda xp, s, x, y: {call}")
    host = np.random.default_rng(0).integers(-9, 9, (24,) * ndim).astype(np.float64)
    array, rng = gm.asarray(host).copy(), random.Random(ndim)
    shapes = [[rng.randint(2, 9) for _ in range(ndim)] for _ in range(2 * ENOUGH)]
    shapes += [[rng.choice([0, 1, 2, 2, 4, 5]) for _ in range(ndim)] for _ in range(20)]

    def run(module, a, layout, shape):
        x, y = (random_view(random.Random(seed), a, shape) for seed in (layout, layout // 2))
        if layout > 3:
            x, y = x.copy("CF"[layout % 2]), y.copy()
        return outcome(function, module, tuple(shape), x, y)

    for layout in range(6):
        results = [run(xp, array, layout, shape) for shape in shapes]
        for shape, ours in list(zip(shapes, results))[-30:]:
            steps.clear()
            recent_steps[:] = [None] * len(recent_steps)
            assert observed(ours, [array]) == observed(run(xp, array, layout, shape), [array])
            if isinstance(numpys := run(np, host, layout, shape), Exception):
                assert isinstance(ours, type(numpys))
            else:
                np.testing.assert_array_equal(ours.to_numpy(), numpys, strict=True)


@pytest.mark.parametrize(
    "call",
    [
        *("xp.zeros(k)", "xp.empty((k, 2))", "xp.full(k, 2.5)", "xp.arange(k)", "gm.ones(k)"),
        *("gm.empty(k)", "gm.arange(k)", "np.zeros_like(x[:k])", "np.empty_like(x[:k])"),
        *("np.flip(x[:k])", "np.stack([x[:k], x[:k]])", "np.append(x[:k], x[0])"),
        *("x[:k].reshape(-1, 1)", "np.round(x[:k], 2)", "np.isclose(x[:k], 1.0)"),
    ],
)
def test_a_new_shape_runs_no_routine(call):
    function, x = eval(f"lambda x, k: {call}"), gm.arange(2000.0)
    for k in range(2, 2 + 2 * ENOUGH):
        function(x, k)
    names = {name.split(".")[-1] for name in python_calls(function, x, 1777)}
    assert names <= {"shaped", "ones", "empty", "arange", "chosen_device", "<lambda>"}


def test_a_shape_is_still_checked():
    for k in range(2, 2 + 2 * ENOUGH):
        gm.zeros(k), gm.empty((k, k)), gm.empty((k, k, k, k), "int8")[:0]
    for shape in (-3, (5, -3), 2**70, (2**62, 4), (2**32, 2**32), (2**16,) * 4):
        for make in (gm.zeros, gm.empty):
            with pytest.raises(ValueError, match=r"negative|too big"):
                make(shape)
    with pytest.raises(TypeError, match="float"):
        gm.empty((5, 3.0))


def test_a_new_array_with_no_axes_is_not_a_scalar():
    x = gm.zeros(300)
    for k in range(2, 300):
        total = alias = xp.empty((), like=x[:k])
        total[...] = 1
        total += 1
        assert float(alias) == 2


def test_a_view_writes_through_and_keeps_its_flags():
    x = gm.zeros(300)
    frozen = x[:]
    frozen.setflags(write=False)
    for k in range(2, 300):
        np.flip(x[1:k])[:1] = k
        assert not np.flip(frozen[:k]).flags.writeable
        assert not np.diagonal(x[: k // 2 * 2].reshape(-1, 2)).flags.writeable
    assert x.tolist() == [0, *range(2, 300), 0]


@pytest.mark.parametrize("name", MODES)
def test_an_appended_number_is_rounded_alike_in_any_floating_point_mode(name):
    x = gm.zeros(200)
    for number in (2**60 + 1, 2**60 - 1):
        with mode(name):
            results = [np.append(x[:k], number) for k in range(2, 200)]
        assert {float(y[-1]) for y in results} == {2.0**60}


def test_a_form_is_the_same_whoever_makes_it():
    forget()
    dtype = gm.zeros(1, "complex64")._form.dtype
    for shape in ((), (0, 5), (7, 3), (2**40, 2**40), (2,) * 6):
        arguments = "cpu", dtype, shape, (0,) * len(shape), 3, gm.Array, True
        ours, pythons = shared_form.__wrapped__(*arguments), Form(*arguments)
        for name in {*Form.__slots__, "structure", "span"} - {"__dict__", "_compiled_structure"}:
            assert getattr(ours, name) == getattr(pythons, name)
