import copy
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.plan import cache
from gumathpy.random import default_rng
from tests import floats, processes
from tests.devices import get, put
from tests.reference import philox as reference

CALLS = [
    ("random", ()),
    ("random", (0,)),
    ("random", ([2, np.int8(3)],)),
    ("random", (np.array([2, 0]),)),
    ("standard_normal", ((2, 2), np.float32)),
    ("uniform", ([0, 1], [[2], [3]])),
    ("normal", (np.float32(1), [1, 2], (3, 2))),
    ("exponential", (np.ones((0, 2)),)),
    ("integers", (5,)),
    ("integers", (0, 1e3, 3)),
    ("integers", ([0, 1], 5, None, "uint8", True)),
    ("permutation", (0,)),
    ("permutation", ([1.5, 2.5],)),
]


@pytest.mark.parametrize(("method", "arguments"), CALLS)
def test_results_have_numpys_shape_and_dtype(device, method, arguments):
    rng = default_rng(0, device)
    found = getattr(rng, method)(*arguments)
    expected = np.asarray(getattr(np.random.default_rng(0), method)(*arguments))
    assert type(found) is gm.Array
    assert (found.device, found.shape, found.dtype) == (device, expected.shape, expected.dtype)
    assert rng.position == 1


@pytest.mark.parametrize(
    ("method", "first", "second"),
    [
        ("uniform", [-1.5, 0, 1], [1.0, 8.0]),
        ("normal", [-1.5, 0, 1], [0, 3]),
        ("integers", [-100, 0, 1], np.array([2, 2**63], np.uint64)),
    ],
)
def test_array_parameters_act_as_scalars_do_at_each_element(device, method, first, second):
    def draw(*parameters):
        return get(getattr(default_rng(1, device), method)(*parameters, size=(4, 3, 2)))

    found = draw(put(first, device)[:, None], second)
    for i, j in np.ndindex(3, 2):
        floats.assert_same(found[:, i, j], draw(first[i], second[j])[:, i, j])


def test_a_parameter_may_overlap_out(device):
    x = put(np.arange(1000.0), device)
    expected = get(default_rng(1, device).normal(x[::-1], 2))
    assert default_rng(1, device).normal(x[::-1], 2, out=x) is x
    floats.assert_same(get(x), expected)


def test_out_may_be_the_devices_own_array_and_sets_the_dtype(device):
    out = put(np.zeros(12, np.float16), device).unwrap()
    assert default_rng(1, device).random(out=out) is out
    floats.assert_same(get(gm.asarray(out)), get(default_rng(1, device).random(12, "float16")))


@pytest.mark.parametrize("name", ["bool", "int8", "uint16", "int32", "uint64"])
def test_integers_reach_both_ends_of_their_type(device, name):
    low, high = (0, 1) if name == "bool" else (np.iinfo(name).min, np.iinfo(name).max)
    for start in (low, high - 1):
        found = get(default_rng(1, device).integers(start, start + 1, 64, name, endpoint=True))
        assert found.dtype == name
        assert found.tolist() == reference.integers(1, 0, 64, start, 2)[0]
    whole = get(default_rng(1, device).integers(low, high + 1, 64, name))
    assert whole.tolist() == reference.integers(1, 0, 64, low, high + 1 - low)[0]


def test_bernoulli_takes_an_array_of_probabilities_and_any_real_dtype(device):
    p = np.linspace(0, 1, 257, dtype=np.float16)
    expected = reference.words(1, 0, 257, 32) < p.astype(float) * 2**32
    found = default_rng(1, device).bernoulli(put(p, device), dtype="bfloat16")
    floats.assert_same(get(found), floats.narrow(expected, "bfloat16"))


def test_uniform_takes_an_empty_range_and_the_widest_one(device):
    rng, top = default_rng(1, device), float(np.finfo(float).max)
    assert get(rng.uniform(2, 2, 4)).tolist() == [2] * 4
    expected = 2 * reference.fractions(1, 1, 100, "float64") - 1
    np.testing.assert_allclose(get(rng.uniform(-top, top, 100)) / top, expected, 1e-15)


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_permutation_shuffles_a_copy_along_an_axis(device, axis):
    x = np.arange(210).reshape(5, 6, 7)
    order, array = get(default_rng(1, device).permutation(x.shape[axis])), put(x, device)
    floats.assert_same(get(default_rng(1, device).permutation(array, axis)), x.take(order, axis))
    floats.assert_same(get(array), x)


REFUSED = [
    (ValueError, "not be negative", lambda rng, out: rng.random(-1)),
    (TypeError, "size must be an integer", lambda rng, out: rng.random(2.5)),
    (TypeError, "got dtype int32", lambda rng, out: rng.random(3, "int32")),
    (TypeError, "out= has float64", lambda rng, out: rng.random(dtype="float32", out=out)),
    (ValueError, "out= has shape", lambda rng, out: rng.random(4, out=out)),
    (TypeError, "out= must be", lambda rng, out: rng.random(out=[0.0])),
    (ValueError, "read-only", lambda rng, out: rng.random(out=np.broadcast_to(out, (2, 3)))),
    (ValueError, "scale must be at least 0", lambda rng, out: rng.normal(0, -1, out=out)),
    (ValueError, "got -2", lambda rng, out: rng.exponential(out - 2, out=out)),
    (ValueError, "got nan", lambda rng, out: rng.exponential(np.nan, out=out)),
    (ValueError, "broadcast to", lambda rng, out: rng.normal(np.ones((2, 3)), out=out)),
    (ValueError, "broadcast together", lambda rng, out: rng.normal([1, 2], out)),
    (TypeError, "loc must be real", lambda rng, out: rng.normal(1j, out=out)),
    (TypeError, "normal: loc", lambda rng, out: rng.normal("1", out=out)),
    (OverflowError, "too large", lambda rng, out: rng.normal(10**400, out=out)),
    (ValueError, "at most high", lambda rng, out: rng.uniform(2, 1, out=out)),
    (ValueError, "at most high", lambda rng, out: rng.uniform([0, 1, 0], out, out=out)),
    (OverflowError, "finite", lambda rng, out: rng.uniform(0, np.inf, out=out)),
    (OverflowError, "finite in float16", lambda rng, out: rng.uniform(0, 1e6, dtype="float16")),
    (ValueError, "from 0 to 1; got 1.5", lambda rng, out: rng.bernoulli(1.5, out=out)),
    (ValueError, "below high", lambda rng, out: rng.integers(0)),
    (ValueError, "below high", lambda rng, out: rng.integers([1, 5], 5)),
    (ValueError, "for uint8, low", lambda rng, out: rng.integers(-1, 5, dtype="uint8")),
    (ValueError, "for int8, high", lambda rng, out: rng.integers(0, 128, 1, "int8", True)),
    (ValueError, "whole number", lambda rng, out: rng.integers(2.5)),
    (TypeError, "hold integers", lambda rng, out: rng.integers(out)),
    (TypeError, "got dtype float64", lambda rng, out: rng.integers(5, out=out)),
    (ValueError, "at least 0", lambda rng, out: rng.permutation(-1)),
    (np.exceptions.AxisError, "axis 1", lambda rng, out: rng.permutation(out, 1)),
    (ValueError, "n_children", lambda rng, out: rng.spawn(-1)),
    (ValueError, "position", lambda rng, out: setattr(rng, "position", 2**64)),
    (MemoryError, None, lambda rng, out: rng.random(2**56)),
]


@pytest.mark.parametrize(("error", "words", "call"), REFUSED)
def test_a_refused_call_changes_nothing(device, error, words, call):
    rng, out = default_rng(1, device), put(np.zeros(3), device)
    with pytest.raises(error, match=words):
        call(rng, out)
    assert (rng.position, get(out).tolist()) == (0, [0, 0, 0])


def test_arrays_on_another_device_are_refused(gpu):
    with pytest.raises(ValueError, match=f"out= is on cpu but the generator is on {gpu}"):
        default_rng(1, gpu).random(out=np.zeros(3))
    with pytest.raises(ValueError, match=f"loc is on {gpu} but the generator is on cpu"):
        default_rng(1).normal(put(np.zeros(3), gpu))


def test_seeds_are_read_as_numpy_reads_them():
    for seed in (0, 2**200, [1, 2], np.uint8(3), np.arange(3)):
        sequence = np.random.SeedSequence(seed)
        assert (
            default_rng(seed).key == default_rng(sequence).key == tuple(sequence.generate_state(2))
        )
    rng = default_rng()
    assert default_rng(rng) is rng
    assert rng.key != default_rng().key
    for error, seed in [(ValueError, -1), (TypeError, 1.5), (TypeError, np.random.default_rng())]:
        with pytest.raises(error, match="a seed is"):
            default_rng(seed)


def test_a_copy_resumes_the_stream_and_the_children(device):
    rng = default_rng(None, device).spawn(2)[1]
    rng.random(5), rng.spawn(3)
    twins = [pickle.loads(pickle.dumps(rng)), copy.copy(rng), rng.to_device("cpu")]
    assert [twin.device for twin in twins] == [device, device, "cpu"]
    expected, child = get(rng.normal(size=10)), rng.spawn(1)[0]
    for twin in twins:
        floats.assert_same(get(twin.normal(size=10)), expected)
        assert twin.spawn(1)[0].key == child.key


@pytest.mark.filterwarnings("error")
def test_a_copy_goes_to_the_device_that_is_named_or_nowhere():
    rng = default_rng(1, "cpu")
    assert rng.to_device("auto").device == default_rng(1, "auto").device
    with pytest.raises(gm.DeviceError):
        rng.to_device("cuda:99")
    with pytest.raises(ValueError, match="gpu"):
        rng.to_device("gpu")


# default_rng(7), after three draws and two children. Every release must open it.
STORED = (
    b"\x80\x02cgumathpy.random\nGenerator\nq\x00)\x81q\x01}q\x02(X\x07\x00\x00\x00versionq\x03"
    b"K\x01X\x07\x00\x00\x00entropyq\x04K\x07X\t\x00\x00\x00spawn_keyq\x05)X\t\x00\x00\x00po"
    b"ol_sizeq\x06K\x04X\x08\x00\x00\x00childrenq\x07K\x02X\x08\x00\x00\x00positionq\x08K\x03"
    b"X\x06\x00\x00\x00deviceq\tX\x03\x00\x00\x00cpuq\nub."
)


def test_a_stored_pickle_resumes():
    rng = pickle.loads(STORED)
    floats.assert_same(get(rng.random(6)), reference.fractions(7, 3, 6, "float64"))
    assert rng.spawn(1)[0].key == tuple(np.random.SeedSequence(7).spawn(3)[2].generate_state(2))


def test_a_pickle_of_a_later_format_is_refused():
    with pytest.raises(ValueError, match="stored in format 9"):
        pickle.loads(STORED.replace(b"K\x01", b"K\x09"))


def test_a_pickle_from_an_absent_gpu_resumes_elsewhere():
    with pytest.warns(UserWarning, match="pickled on cuda:99"):
        rng = pickle.loads(STORED.replace(b"\x03\x00\x00\x00cpu", b"\x07\x00\x00\x00cuda:99"))
    floats.assert_same(get(rng.random(6)), reference.fractions(7, 3, 6, "float64"))


def test_threads_that_share_a_generator_each_get_their_own_draws(device):
    rng = default_rng(1, device)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: get(rng.random(20_000))[0], range(200)))
    assert sorted(found) == sorted(reference.fractions(1, n, 1, "float64")[0] for n in range(200))


def test_a_new_seed_position_or_scalar_plans_nothing(device):
    default_rng(1, device).normal(0, 1, 100)
    planned, rng = len(cache.plans), default_rng(2, device)
    rng.normal(3, 4.5, 100), rng.normal(-1.0, 2, 100)
    assert len(cache.plans) == planned


def test_the_manual_runs():
    page = Path(processes.ROOT, "docs", "random.md").read_text()
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})


def test_no_integers_may_be_drawn_from_an_empty_range(device):
    assert gm.random.default_rng(0, device).integers(0, size=0).shape == (0,)
