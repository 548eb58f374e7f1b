"""A replay fuses across its checks, and one that fails leaves what the plain calls would."""

import numpy as np
import pytest

import gumathpy as gm
from tests import floats
from tests.devices import get, put
from tests.graph.test_jit import counted
from tests.graph.test_planning import explained

MANY = 5000


def interpolate(table, x):
    i = np.floor(x).astype(np.int64)
    t = x - i
    return (1 - t) * table[i] + t * table[i + 1]


def walk(table, x):
    for _ in range(3):
        x += interpolate(table, x)
    return x


def walk_inside(table, x):
    for _ in range(3):
        x[1:-1] += interpolate(table, x)[1:-1]
        table[0] += 1 / 64
    return x * 2


def deposit(table, x):
    for _ in range(3):
        x = x + interpolate(table, x)
        np.add.at(table, x.astype(np.int32), 2.0**-20)
    return np.sort(x), np.average(x, weights=x - 1)


def chase(table, x):
    i = x.argmax()
    for _ in range(4):
        i = (x[i] + 1).astype(np.uint8)
        x[0] = table[i]
    return i


def moved_indices(table, x):
    i = np.exp(np.log(np.sin(x) + np.tan(x / 99) + np.cos(x) ** 2 + x + 1)).astype(np.int16)
    y = table[i]
    i += 1
    x *= table[i] + y
    return table[i - 2], i


PROGRAMS = [interpolate, walk, walk_inside, deposit, chase, moved_indices]


def operands(most):
    rng = np.random.default_rng(0)
    x = 2 + 3 * rng.random(MANY)
    x[2:MANY:7] = most
    return 0.9 + rng.random(20) / 8, x


def outcome(function, table, x):
    try:
        results = function(table, x)
    except IndexError as error:
        return str(error), [get(table), get(x)]
    results = results if isinstance(results, tuple) else [results]
    return "", [get(each) for each in (*results, table, x)]


@pytest.mark.parametrize("window", [slice(None), slice(1, -1)], ids=["whole", "a window"])
@pytest.mark.parametrize("program", PROGRAMS)
def test_a_replay_fails_where_the_plain_calls_do(program, window, device):
    (function, runs), errors = counted(program), set()
    for most in (5, 6, 16.5, 17.5, 18.5, 19.5, 25, -21, 7):
        found, expected = (
            outcome(f, *(put(x, device).copy()[window] for x in operands(most)))
            for f in (function, program)
        )
        assert found[0] == expected[0]
        errors.add(found[0])
        for x, y in zip(found[1], expected[1], strict=True):
            floats.assert_same(x, y)
    assert len(runs) == 1
    assert len(errors) > 1


def mended_after_use(table, x, mend):
    a, b, i = x * 2, x * 3, x.astype(np.int64)
    y = table[i] + a + b
    mend(i)
    return y + table[i], i


def dropped_after_use(table, x, mend):
    a, b, i = x * 2, x * 3, x.astype(np.int64)
    y = table[np.sort(x * 0).astype(np.int64)] + a + b
    y += table[i]
    mend(i)
    return y + i.cumsum()


def first_three(i):
    i[:3] = 0


def scattered(i):
    np.minimum.at(i, np.arange(3, like=i), 0)


@pytest.mark.parametrize("mend", [first_three, scattered])
@pytest.mark.parametrize("program", [mended_after_use, dropped_after_use])
def test_a_check_sees_indices_as_they_were_at_its_line(program, mend, device):
    (function, runs), (table, x) = counted(program), (put(each, device) for each in operands(5))
    function(table, x, mend)
    x[0] = 25
    with pytest.raises(IndexError, match="index 25 is out of bounds"):
        function(table, x, mend)
    assert len(runs) == 1


def test_checks_of_computed_indices_add_a_byte_for_each(device):
    table, x = (put(each, device) for each in operands(5))
    first, flags = explained(interpolate, table, x).kernels
    assert (first.read, first.written) == (table.nbytes + x.nbytes, x.nbytes + MANY)
    assert (flags.read, flags.written) == (MANY, 1)


def test_steps_in_place_store_no_temporary(device):
    table, x = (put(each, device) for each in operands(5))
    assert [each.written for each in explained(walk, table, x).kernels] == [9 * MANY, 1, 8 * MANY]


def test_a_small_write_does_not_copy_a_large_array():
    def count(counts, x):
        counts[0] += interpolate(counts, x).sum()

    counts = gm.zeros(1 << 20)
    assert explained(count, counts, gm.ones(MANY)).bytes_moved < counts.nbytes


def test_memory_that_two_arguments_wrap_is_written_before_it_is_read(device):
    def overlapping(table, x, y):
        x += interpolate(table, x)
        first = interpolate(table, x)
        return first + interpolate(table, y)

    function, found = gm.jit(overlapping), []
    for run in (overlapping, function, function):
        table, x = (put(each, device) for each in operands(5))
        found.append(get(run(table, x, gm.asarray(x.unwrap()[::-1]))))
    floats.assert_same(found[1], found[0])
    floats.assert_same(found[2], found[0])


def test_a_loop_that_may_never_end_sees_no_unchecked_value(device):
    @gm.ufunc
    def doublings(x):
        count = 0
        while x < 100:
            x, count = 2 * x, count + 1
        return count

    function = gm.jit(lambda table, x: doublings(table[x.astype(np.int64)]))
    assert set(function(*(put(x, device) for x in operands(5))).tolist()) == {7}
    with pytest.raises(IndexError, match="index 25 is out of bounds"):
        function(*(put(x, device) for x in operands(25)))


def test_a_check_of_an_argument_does_not_end_a_kernel(device):
    def centred(x):
        y = np.sqrt(x)
        return y - np.average(y, weights=x)

    function, x = gm.jit(centred), put(operands(5)[1], device)
    assert sum(each.written for each in explained(centred, x).kernels) < 2 * x.nbytes
    function(x)
    with pytest.raises(ZeroDivisionError):
        function(x * 0)


def deposit_by_counting(table, x):
    for _ in range(2):
        x += interpolate(table, x)
        cells = x.astype(np.int8)
        density = np.bincount(cells, x - cells, 10)
    return density, np.bincount(cells[::2] - 1, minlength=9)


def count_alone(table, x):
    return np.bincount(x.astype(np.int64), minlength=10) * table[0]


@pytest.mark.parametrize("program", [deposit_by_counting, count_alone])
def test_bincount_is_replayed_while_minlength_holds(program, device):
    function, runs = counted(program)
    for most, count in [(5, 1), (6, 1), (14, 2), (7, 2), (25, 3), (6, 3)]:
        found, expected = (
            outcome(f, *(put(x, device) for x in operands(most))) for f in (function, program)
        )
        assert (found[0], len(runs)) == (expected[0], count)
        for x, y in zip(found[1], expected[1], strict=True):
            floats.assert_same(x, y)
    with pytest.raises(ValueError, match="negative"):
        function(*(put(x, device) for x in operands(-5)))


@pytest.mark.parametrize("effect", ["a write", "a draw"])
def test_an_effect_before_bincount_happens_once(effect, device):
    def program(x, rng):
        if effect == "a write":
            x[0] += np.fft.fft(x[:4] + 1).real[0] * 0 + 1
            np.fft.fft(x[:4])
        bins = (x[:9] + (rng.random(9) if effect == "a draw" else 0)).astype(int)
        return np.bincount(bins, minlength=3)

    found = []
    for function in (program, gm.jit(program)):
        x, rng = gm.zeros(MANY, device=device), gm.random.default_rng(0, device)
        counts = [function(x.__iadd__(1), rng).tolist() for _ in range(4)]
        found.append((counts, x[0].item(), rng.position))
    assert found[0] == found[1]
    assert "bincount" in gm.jit(program).explain(x * 0, rng).not_replayed
