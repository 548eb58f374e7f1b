"""Stencils on arrays that are large enough for a GPU to compute them in patches."""

import numpy as np
import pytest

import gumathpy as gm
from bench.programs import applied, classic
from gumathpy.plan.stencils import Shift, covered, shifts
from tests import floats, samples
from tests.devices import get, put


def five_points(a):
    return a[:-2, 1:-1] + a[2:, 1:-1] - a[1:-1, :-2] * a[1:-1, 2:]


def far_apart(a):
    return a[:-40, :-40] + a[1:-39, 2:-38] + a[3:-37, 1:-39] + a[40:, 40:] + a[39:-1, 40:]


def beside_other_operands(a):
    inside = five_points(a)
    return inside * a[0, 2:] + a[2:, :1], inside > a[::-1, ::-1][2:, 2:]


def accumulated_in_place(a):
    half = len(a) // 2
    a[: half - 2, :-2] += five_points(a[-half:])
    return a


def into_a_view(a):
    b = a[::-1].copy()
    b[1:-1, 1:-1] += five_points(a)
    return b


def transposed(a):
    return five_points(a.T)


def upside_down(a):
    return five_points(a[::-1])


def stacked(a):
    return five_points(a[: len(a) // 12 * 12].reshape(-1, 12, a.shape[1]).transpose(1, 2, 0))


def assert_as_numpy(function, host, device):
    expected, found = function(host.copy()), gm.jit(function)(put(host, device))
    for x, y in zip(*(r if isinstance(r, tuple) else [r] for r in (found, expected))):
        floats.assert_same(get(x), y)


@pytest.mark.parametrize("shape", [(1003, 608), (1001, 606), (1002, 607)])
@pytest.mark.parametrize(
    "function",
    [
        *(five_points, far_apart, beside_other_operands, accumulated_in_place),
        *(into_a_view, transposed, upside_down, stacked),
    ],
)
def test_a_stencil_gives_numpys_bits_whatever_its_rows_alignment(function, shape, device):
    assert_as_numpy(function, np.random.default_rng(0).random(shape, np.float32), device)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float16", "int64", "float64"])
@pytest.mark.parametrize("shape", [(531, 530), (30_001, 12)])
def test_a_stencil_gives_numpys_bits_in_any_dtype(dtype, shape, device):
    host = samples.ordinary(np.random.default_rng(0), dtype, shape[0] * shape[1], 0, 9)
    assert_as_numpy(five_points, host.reshape(shape), device)
    assert_as_numpy(lambda a: five_points(a[:, 1:-1]), host.reshape(shape), device)


@pytest.mark.parametrize("dtype", ["float32", "complex64"])
def test_a_stencil_takes_rare_branches_once_where_it_works_in_place(dtype, device):
    def step(total, a):
        total += np.sin(a[:-1, 1:-1] + a[1:, 1:-1] + a[1:, :-2] + a[1:, 2:])

    host = np.random.default_rng(0).random((519, 514)).astype(dtype)
    host[::7, ::5], host[-3:, ::9] = 1e20, np.nan
    plain, fused = (put(np.ones((518, 512), dtype), device) for _ in range(2))
    step(plain, put(host, device))
    gm.jit(step)(fused, put(host, device))
    floats.assert_same(get(fused), get(plain))


@pytest.mark.parametrize(
    ("program", "dtype", "shapes", "kernels"),
    [
        (lambda a: classic.jacobi(np, a), "float64", [(1030, 1024)], 3),
        (lambda u, v: classic.reaction(np, u, v), "float32", [(1027, 1028)] * 2, 2),
        (applied.heat_3d, "float64", [(70, 71, 72)], 4),
    ],
)
def test_a_gpu_takes_several_steps_in_one_pass(program, dtype, shapes, kernels, gpu):
    hosts = classic.operands(dtype, shapes)
    arrays, fused = [put(x, gpu) for x in hosts], gm.jit(program)
    assert len(fused.explain(*arrays).kernels) <= kernels
    floats.assert_same(get(fused(*arrays)), program(*hosts))


def test_views_are_shifts_of_the_first_that_is_near():
    views = [("a", 404, 400, 4), ("b", 0, 400, 4), ("a", 8, 400, 4), ("a", 40_000, 400, 4)]
    found = shifts([*views, ("a", 40_396, 400, 4), ("a", 406, 400, 4), ("a", 404, 800, 4)])
    assert found == [(0, 0, 0), (1, 0, 0), (0, -1, 1), (3, 0, 0), (3, 1, -1), (5, 0, 0), (6, 0, 0)]


def test_a_patch_takes_its_own_elements_and_their_halo():
    cross = [Shift(0, *at) for at in ((0, 0), (0, 1), (0, -1), (1, 0), (-1, 0))]
    assert covered(cross, 4, 2) == 4 * 2 + 2 * (4 + 2)


def cpu_launches(function, *shapes):
    """Of each kernel, once the result has been checked."""
    hosts, fused = classic.operands("float64", shapes), gm.jit(function)
    arrays = [put(x.copy(), "cpu") for x in hosts]
    launches = [kernel.launches for kernel in fused.explain(*arrays).kernels]
    floats.assert_same(get(fused(*arrays)), function(*hosts))
    return launches


def test_a_cpu_updates_two_grids_by_turns_in_place():
    def relax(a, b):
        for _ in range(3):
            b[1:-1, 1:-1] = five_points(a)
            a[1:-1, 1:-1] = five_points(b)
        return a

    assert cpu_launches(relax, (40, 50), (40, 50)) == [1] * 6


def test_a_cpu_takes_several_steps_in_one_pass_only_where_borders_are_few():
    def smooth(a):
        for _ in range(4):
            a[1:-1] = 0.5 * (a[:-2] + a[2:])
        return a

    def jacobi(a):
        return classic.jacobi(np, a)

    assert cpu_launches(smooth, (4000,)) == [3, 1]  # the second copies the result back
    assert cpu_launches(jacobi, (40, 50)) == [5] * 10
    assert len(cpu_launches(jacobi, (1500, 1500))) < 10
