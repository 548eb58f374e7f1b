"""What fuses, counted through `explain`."""

import numpy as np
import pytest

import gumathpy as gm
from bench.programs import classic
from gumathpy import kernel_cache
from tests import floats
from tests.devices import get, put

MOST_KERNELS = {"jacobi": 10, "reaction": 4, "paths": 2}
CASES = [(f, classic.operands(*spec)) for f, *spec in classic.cases(1 << 16, 192)]


def explained(function, *arguments):
    """`explain`, once the fused results are seen to be the plain ones."""
    copies = [[x.copy() if isinstance(x, gm.Array) else x for x in arguments] for _ in range(2)]
    results = [function(*copies[0]), gm.jit(function)(*copies[1])]
    plain, fused = ([*(r if isinstance(r, tuple) else [r]), *c] for r, c in zip(results, copies))
    for x, y in zip(fused, plain):
        if isinstance(x, gm.Array):
            floats.assert_same(get(x), get(y))
    explanation = gm.jit(function).explain(*arguments)
    assert not explanation.not_replayed
    return explanation


@pytest.mark.parametrize("case", CASES, ids=[case[0].__name__ for case in CASES])
def test_the_classic_programs_take_few_kernels(case, device):
    program, operands = case
    kernels = explained(program, np, *(put(x, device) for x in operands)).kernels
    on_chip = device == "cpu" or program.__name__ != "crossentropy"
    assert len(kernels) <= MOST_KERNELS.get(program.__name__, 1 if on_chip else 3)


def masked(x, y):
    z = x * 2
    z[y > 0.5] = 0
    return z + y


def in_place(x, y):
    x *= 2
    y += x
    x -= y


def preallocated(x, y):
    out = np.zeros_like(x)
    out[1:-1] = x[2:] - y[:-2]
    return out * 2


ONE_KERNEL = {
    "several outputs": lambda x, y: (x + y, x * y, np.exp(x)),
    "mixed shapes": lambda x, y: x * (y[0] + 1) + y[:, :1] * 2,
    "into and out of a sum": lambda x, y: np.sqrt(((x - y) ** 2).sum(0)) + 1,
    "several axes": lambda x, y: (x * y).reshape(4, 16, 48).sum((0, 2)) * 2,
    "one operand, two reductions": lambda x, y: (x.min(1) * 2, (x + y).argmax(1)),
    "a short axis": lambda x, y: (x * y).reshape(64, 16, 3).sum(2).max(1),
    "a row used again": lambda x, y: (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True),
    "shifted views": lambda x, y: (x + y)[1:] - (x + y)[:-1],
    "strided views": lambda x, y: (x * 2)[::-2, ::3].T + 1,
    "roll": lambda x, y: np.roll(x * 2, 1, 0) + np.roll(y, -3, 1),
    "a sum of a roll": lambda x, y: (np.roll(x, 1, 1) * y).sum(1),
    "pad by edges": lambda x, y: np.pad(x, 1, "edge")[2:, :-2] * np.pad(y, 1, "reflect")[:-2, 2:],
    "pad": lambda x, y: np.pad(x + y, 1)[:-2, 2:] + np.pad(y, 1, "wrap")[2:, 1:-1],
    "concatenate": lambda x, y: np.exp(np.concatenate([x * 2, y + 1], 1)),
    "a mask": masked,
    "a gather": lambda x, y: x[[3, 1, 1]] * 2 + y[:3],
    "a scan": lambda x, y: np.exp((x * 0.1).cumsum(1)) + y,
    "a sum of a scan": lambda x, y: np.exp(x.cumsum(1) * 0.1).mean(1),
    "a draw": lambda x, y: x + gm.random.default_rng(1, x.device).normal(size=x.shape),
    "in place": in_place,
    "part of a new array": preallocated,
    "a traced gufunc": lambda x, y: gm.softmax(x * 2) + y,
    "complex parts": lambda x, y: ((x + 1j * y) ** 2).imag + 1,
}


@pytest.mark.parametrize("name", ONE_KERNEL)
def test_it_is_one_kernel(name, device):
    x, y = (put(each, device) for each in np.random.default_rng(0).random((2, 64, 48), "float32"))
    explanation = explained(ONE_KERNEL[name], x, y)
    assert len(explanation.kernels) == 1, explanation


def test_equal_expressions_are_computed_once_and_dead_ones_never(device):
    def twice(x, y):
        np.exp(y).sum()
        return (x @ x) * 2 + (x @ x)

    x = put(np.ones((8, 8), "float32"), device)
    kernels = explained(twice, x, x + 1).kernels
    assert [(kernel.read, kernel.written) for kernel in kernels] == [(512, 256), (256, 256)]


def test_a_stencil_in_place_is_not_copied_back_at_each_step(device):
    a = put(np.random.default_rng(0).random((200, 200)), device)
    assert explained(classic.jacobi, np, a).bytes_moved <= 10 * 2 * a.nbytes


def test_a_small_assignment_does_not_copy_the_array(device):
    def edges(a):
        before = a[:2] * 2
        a[0] = a[-1]
        return before + a[:2]

    assert explained(edges, put(np.arange(1e4).reshape(100, 100), device)).bytes_moved < 10_000


def test_a_long_chain_is_cut_into_kernels_that_are_compiled_once(device, monkeypatch):
    def chain(x, steps):
        for _ in range(steps):
            x = (x ^ 5) * 3 + 1
        return x

    x, compiled, key_of = put(np.arange(5, dtype="uint32"), device), set(), kernel_cache.key_of
    expected = chain(np.arange(5, dtype="uint32"), 5000)
    monkeypatch.setattr(kernel_cache, "key_of", lambda *a: compiled.add(a) or key_of(*a))
    floats.assert_same(get(gm.jit(chain)(x, 5000)), expected)
    assert len(compiled) <= 8


def test_explain_names_the_lines_and_why_each_kernel_ends(device):
    def centred(x):
        y = x @ x
        return y - 1

    text = gm.jit(centred).explain(put(np.ones((4, 4)), device))
    assert text.startswith("centred: 2 kernels, 640 B moved")
    assert all(
        part in text for part in ("y = x @ x", "return y - 1", "matmul is a kernel by itself")
    )


def test_a_broadcast_temporary_under_two_short_sums_is_not_stored(device):
    def closeness(points, centres):
        weight = 1 / ((points[:, None] - centres) ** 2).sum(2)
        weight /= weight.sum(1, keepdims=True)
        return (weight[:, :, None] * points[:, None]).sum(0)

    points, centres = (put(np.ones((n, 4), "float32"), device) for n in (50_000, 16))
    assert explained(closeness, points, centres).bytes_moved < 4 * points.nbytes


def test_slabs_that_are_updated_from_their_total_share_a_kernel(device):
    def relax(f):
        mean = f.sum(0) / 6
        for i in range(6):
            f[i] += 0.5 * (mean - f[i])

    assert len(explained(relax, put(np.ones((6, 300, 300)), device)).kernels) <= 2


@pytest.mark.parametrize("columns", [2, 3])
def test_stacked_columns_and_what_is_computed_from_them_take_one_launch(columns, device):
    def step(s):
        return s + 0.1 * np.stack([np.cos(s[:, 0]) * s[:, i] for i in range(columns)], 1)

    (kernel,) = explained(step, put(np.ones((100_000, columns)), device)).kernels
    assert kernel.launches == 1


def test_the_distances_to_a_few_dozen_centres_are_not_stored(device):
    def members(x, centres):
        nearest = ((x[:, None] - centres) ** 2).sum(2).argmin(1)
        return (nearest[:, None] == np.arange(32)).sum(0)

    x, centres = (put(np.ones((n, 3), "float32"), device) for n in (50_000, 32))
    assert explained(members, x, centres).bytes_moved < 4 * x.nbytes


def test_reductions_of_one_sliding_window_share_a_kernel(device):
    def filters(x):
        windows = np.lib.stride_tricks.sliding_window_view(x, (5, 5))
        return windows.mean((2, 3)), windows.max((2, 3))

    assert len(explained(filters, put(np.ones((600, 600), "float32"), device)).kernels) == 1


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_a_stencil_with_many_borders_is_stored_before_it_is_reduced(axis, device):
    def energy(a):
        return sum(slope * slope for slope in np.gradient(a)).sum(axis)

    first, _ = explained(energy, put(np.random.default_rng(0).random((40, 41, 42)), device)).kernels
    assert first.launches > 1


def test_a_roll_that_is_used_many_times_is_still_fused_into_a_reduction(device):
    def energy(x):
        gap = np.roll(x, 1) - x
        return (gap * gap * gap * gap + gap).sum()

    assert len(explained(energy, put(np.linspace(0, 1, 100_000), device)).kernels) == 1


def test_a_costly_broadcast_temporary_that_several_kernels_need_is_computed_once(device):
    def forces(x, mass):
        inverse = ((x[:, None] - x) ** 2 + 1) ** -1.5
        return (inverse * x) @ mass, (inverse * mass) @ x, (inverse + 1) @ x

    x = put(np.linspace(0, 1, 512), device)
    kernels = explained(forces, x, x + 1).kernels
    assert sum(any("** -1.5" in line.source for line in each.lines) for each in kernels) == 1


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_zeros_are_divided_by_any_total_of_their_row(dtype, device):
    info = np.finfo(dtype)
    totals = [info.smallest_subnormal, info.tiny, 3, info.max, np.inf, np.nan, 0]
    rows = np.zeros((2 * len(totals), 64), dtype)
    rows[:, 0], rows[:, 1::2] = [*totals, *np.negative(totals)], -0.0

    def normalised(x):
        return x / x.sum(1, keepdims=True)

    with np.errstate(all="ignore"):
        floats.assert_same(get(gm.jit(normalised)(put(rows, device))), normalised(rows))


def test_a_recurrence_of_short_reductions_stores_no_broadcast_temporary(device):
    def viterbi(emissions, transitions):
        score, pointers = emissions[0], []
        for each in emissions[1:]:
            moves = score[:, :, None] + transitions
            pointers.append(moves.argmax(1))
            score = moves.max(1) + each
        return score, np.stack(pointers)

    rng = np.random.default_rng(0)
    emissions, transitions = (put(rng.random(x), device) for x in [(6, 4096, 24), (24, 24)])
    written = sum(each.written for each in explained(viterbi, emissions, transitions).kernels)
    assert written < 4 * emissions.nbytes
