"""The methods take NumPy's arguments, and refuse what it refuses."""

import inspect
import itertools
import json
import warnings
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.random import Generator, default_rng
from tests import floats
from tests.devices import get, put
from tests.random import fits
from tests.reference import philox as reference

ORDINARY = {method: given[0] for method, given in (fits.FLOATS | fits.COUNTS).items() if given[0]}
METHODS = [name for name in dir(np.random.Generator) if not name.startswith("_")]


@pytest.mark.parametrize("method", sorted(set(METHODS) - {"bit_generator"}))
def test_a_method_has_numpys_signature(method):
    try:
        theirs = inspect.signature(getattr(np.random.default_rng(), method)).parameters
    except ValueError:
        pytest.skip("this NumPy gives no signatures")
    ours = inspect.signature(getattr(default_rng(0, "cpu"), method)).parameters
    for own, other in zip(list(ours.values())[: len(theirs)], theirs.values(), strict=True):
        assert (own.name, own.kind) == (other.name, other.kind)
        assert own.default == (None if own.name == "dtype" else other.default)


def outcome(rng, method, given):
    try:
        with warnings.catch_warnings(action="ignore"):
            return getattr(rng, method)(*given, size=64)
    except (ValueError, OverflowError) as error:
        return type(error)


@pytest.mark.parametrize("method", ORDINARY)
def test_a_parameter_is_refused_where_numpy_refuses_it(device, method):
    rng, ordinary = default_rng(0, device), ORDINARY[method]
    edges = [-1, -0.0, 0, 1, 2.5, 1e19, np.inf, -np.inf, np.nan]
    for i, edge in itertools.product(range(len(ordinary)), edges):
        given, position = (*ordinary[:i], edge, *ordinary[i + 1 :]), rng.position
        found = outcome(rng, method, given)
        expected = outcome(np.random.default_rng(0), method, given)
        if isinstance(expected, type):
            assert (found, rng.position) == (expected, position), given
            continue
        found = get(found)
        assert found.dtype == expected.dtype
        if np.isnan(expected).all():
            assert np.isnan(found).all() or np.isinf(edge), given
        elif abs(edge) <= 2.5 and len(set(expected)) == 1:
            np.testing.assert_array_equal(found, expected, str(given))
        elif not np.isnan(expected).any():
            assert not np.isnan(found).any(), given


@pytest.mark.parametrize("method", ORDINARY)
def test_no_finite_parameters_give_nan_or_a_negative_count(device, method):
    rng, ends = default_rng(0, device), [5e-324, 1e-300, 1e-3, 1, 1 + 2**-52, 1e150, 1.7e308]
    for given in itertools.product(ends, repeat=len(ORDINARY[method])):
        if not isinstance(x := outcome(rng, method, given), type):
            assert (get(x) >= (0 if method in fits.COUNTS else -np.inf)).all(), given


@pytest.mark.parametrize(
    ("method", "table"),
    [
        *[(method, fits.FLOATS) for method in ("beta", "noncentral_f", "triangular", "lognormal")],
        *[(method, fits.COUNTS) for method in ("binomial", "poisson", "hypergeometric")],
    ],
)
def test_each_element_depends_only_on_its_index_and_its_own_parameters(device, method, table):
    def draw(*given):
        return get(getattr(default_rng(1, device), method)(*given, size=(40, len(table[method]))))

    found = draw(*(put(np.array(column), device) for column in zip(*table[method])))
    for i, given in enumerate(table[method]):
        floats.assert_same(found[:, i], draw(*given)[:, i])


def test_threads_strides_and_length_do_not_change_a_rejection_sampler(device):
    expected, before = get(default_rng(1, device).gamma(1, 2, 200_000)), gm.get_num_threads()
    out = put(np.zeros((333, 301)), device).T
    try:
        gm.set_num_threads(3 if before != 3 else 1)
        floats.assert_same(get(default_rng(1, device).gamma(1, 2, 200_000)), expected)
        assert default_rng(1, device).gamma(1, 2, out=out) is out
    finally:
        gm.set_num_threads(before)
    floats.assert_same(get(out).ravel(), expected[: out.size])


def test_gamma_takes_the_first_retry_of_its_own_counter_that_is_accepted(device):
    size, d = 2000, 2 / 3
    expected, rejections = np.full(size, np.nan), 0
    for retry in range(8):
        words = reference.words(6, 0, 4 * size, 32, retry).reshape(size, 4).astype(float)
        radius = np.sqrt(-2 * np.log((words[:, 0] + words[:, 1] * 2**32 + 0.5) / 2**64))
        z = radius * np.cos(2 * np.pi * (words[:, 2] // 2 * 2 + 1) / 2**32)
        v = np.maximum(1 + z / np.sqrt(9 * d), 1e-30) ** 3
        accepted = np.log((words[:, 3] + 0.5) / 2**32) < z * z / 2 + d * (1 - v + np.log(v))
        expected = np.where(np.isnan(expected) & accepted, d * v, expected)
        rejections += np.isnan(expected).sum()
    assert rejections > 50
    np.testing.assert_allclose(get(default_rng(6, device).standard_gamma(1, size)), expected, 1e-10)


CALLS = [
    ("gamma", (2,)),
    ("gamma", ([[1], [2]], [1, 2, 3])),
    ("standard_gamma", (np.ones(3), (0, 3))),
    ("standard_exponential", (2, np.float32, "inv")),
    ("poisson", ([],)),
    ("binomial", ([2.5, 3], 0.5, (4, 2))),
    ("binomial", (np.uint8(3), np.float32(0.5))),
    ("hypergeometric", (np.int8([100, 120]), np.int8([100]), 150)),
    ("dirichlet", ([1, 2], (3, 0))),
    ("dirichlet", ([], 2)),
    ("dirichlet", ([2],)),
    ("multinomial", (3, [1])),
    ("multinomial", ([2, 3], [[[0.5, 0.5]]] * 4)),
    ("multinomial", (3, [0.5, 0.5], 0)),
    ("multivariate_hypergeometric", ([], 0, 2)),
    ("multivariate_hypergeometric", ([3, 4], 2, (2, 3), "count")),
    ("multivariate_normal", ([0, 1], np.eye(2))),
    ("multivariate_normal", ([0], [[1]], (2, 0))),
    ("choice", (5,)),
    ("choice", (0, 0)),
    ("choice", ([], (2, 0), False)),
    ("choice", (np.int8(5), (), False)),
    ("choice", (np.float32([1, 2]), None, True, [0.5, 0.5])),
    ("choice", (np.ones((2, 30)), (4, 5), False, None, 1)),
    ("choice", (3, (1, 2), False, np.float16([0.33, 0.33, 0.33]))),
    ("permuted", ([[1, 2], [3, 4]],)),
    ("permuted", (np.ones((0, 2)),)),
]


@pytest.mark.parametrize(("method", "given"), CALLS)
def test_results_have_numpys_shape_and_dtype(device, method, given):
    found = getattr(default_rng(0, device), method)(*given)
    expected = np.asarray(getattr(np.random.default_rng(0), method)(*given))
    assert type(found) is gm.Array
    assert (found.device, found.shape, found.dtype) == (device, expected.shape, expected.dtype)


LinAlgError, INDEFINITE = np.linalg.LinAlgError, [[1, 2], [2, 1]]
REFUSED = [
    (ValueError, "shape must be at least 0; got -2", "gamma", [np.array([np.nan, -2])]),
    (ValueError, "lam must be from 0", "poisson", [np.float16([1, np.inf])]),
    (ValueError, "p must be from 0 to 1; got nan", "binomial", [1, np.array([0.5, np.nan])]),
    (ValueError, "n must be from 0", "binomial", [np.array([1, -1]), 0.5]),
    (ValueError, "got nan", "binomial", [[1, np.nan], 0.5]),
    (TypeError, "n must hold integers", "binomial", [np.ones(2), 0.5]),
    (ValueError, "broadcast", "beta", [np.ones(2), np.ones(3)]),
    (ValueError, "broadcast", "zipf", [np.full(2, 3), 3]),
    (TypeError, "a must be real", "weibull", [np.array([1j])]),
    (ValueError, "left <= mode", "triangular", [0, np.array([0, 2]), 1]),
    (ValueError, "left < right", "triangular", [1, 1, 1]),
    (ValueError, "too large", "negative_binomial", [1, np.array([0.5, 1e-18])]),
    (ValueError, "below 10", "hypergeometric", [10**9, 1, 1]),
    (ValueError, "nsample must be at most", "hypergeometric", [np.array([5, 1]), 1, 3]),
    (ValueError, "at least 0", "dirichlet", [np.array([1, -1])]),
    (ValueError, "a vector", "dirichlet", [np.ones((2, 2))]),
    (TypeError, "a vector", "dirichlet", [1]),
    (ValueError, "at most 1", "multinomial", [3, np.array([0.7, 0.7, 0.1])]),
    (ValueError, "from 0 to 1", "multinomial", [3, np.array([0.7, 1.2])]),
    (ValueError, "last axis", "multinomial", [3, []]),
    (ValueError, "broadcast", "multinomial", [np.arange(2), [0.5, 0.5], 1]),
    (ValueError, "integers", "multivariate_hypergeometric", [np.ones(2), 1]),
    (ValueError, "integers", "multivariate_hypergeometric", [[1, 2], 1.0]),
    (ValueError, "from 0 to sum", "multivariate_hypergeometric", [np.arange(3), 4]),
    (ValueError, "fewer than", "multivariate_hypergeometric", [[10**9, 1], 4]),
    (ValueError, "method is", "multivariate_hypergeometric", [[1], 1, None, "other"]),
    (ValueError, "square", "multivariate_normal", [np.ones(2), np.eye(3)]),
    (TypeError, "real", "multivariate_normal", [np.ones(2), np.eye(2) * 1j]),
    (ValueError, "semidefinite", "multivariate_normal", [[0, 0], INDEFINITE, None, "raise"]),
    (ValueError, "symmetric", "multivariate_normal", [[0, 0], np.tri(2), None, "raise"]),
    (ValueError, "check_valid", "multivariate_normal", [[0], [[1]], None, "other"]),
    (LinAlgError, "finite", "multivariate_normal", [[0], np.array([[np.nan]])]),
    (ValueError, "from 1 to", "choice", [0]),
    (ValueError, "from 1 to", "choice", [2**64, 2]),
    (ValueError, "or an integer", "choice", [2.0]),
    (ValueError, "negative", "choice", [3, -1]),
    (ValueError, "4 of 3", "choice", [3, 4, False]),
    (ValueError, "above 0", "choice", [3, 3, False, np.array([0.5, 0.5, 0])]),
    (ValueError, "shape", "choice", [3, 1, True, np.array([0.5, 0.5])]),
    (ValueError, "add up to 1", "choice", [2, 1, True, np.array([0.5, 0.500001])]),
    (ValueError, "got nan", "choice", [2, 1, True, np.array([np.nan, 1])]),
    (ValueError, "got -1", "choice", [2, 1, True, np.array([2, -1])]),
    (IndexError, "axis 1", "choice", [np.ones(2), 1, True, None, 1]),
    (TypeError, "mutable sequence", "shuffle", [(1, 2)]),
    (TypeError, "one dimension", "shuffle", [np.array(1)]),
    (NotImplementedError, "axis", "shuffle", [[1, 2], 1]),
    (np.exceptions.AxisError, "axis 1", "shuffle", [np.ones(2), 1]),
    (TypeError, "one dimension", "permuted", [3]),
]


@pytest.mark.parametrize(("error", "words", "method", "given"), REFUSED)
def test_a_refusal_is_numpys_and_draws_nothing(device, error, words, method, given):
    with pytest.raises(error):
        getattr(np.random.default_rng(0), method)(*given)
    rng = default_rng(0, device)
    with pytest.raises(error, match=words):
        getattr(rng, method)(*(put(x, device) if isinstance(x, np.ndarray) else x for x in given))
    assert rng.position == 0


def test_bytes_are_the_words_of_a_draw(device):
    rng = default_rng(1, device)
    assert rng.bytes(21) == reference.words(1, 0, 3, 64).tobytes()[:21]
    assert rng.bytes(0) == b""
    with pytest.raises(ValueError, match="negative"):
        rng.bytes(-1)


def test_the_bit_generators_state_restores_the_stream(device):
    rng, other = default_rng(1, device).spawn(2)[1], default_rng(2, "cpu")
    rng.random(3)
    other.bit_generator.state = json.loads(json.dumps(rng.bit_generator.state))
    assert (other.device, other.bit_generator.seed_seq.spawn_key) == ("cpu", (1,))
    floats.assert_same(get(other.bit_generator.random_raw(5)), get(rng.bit_generator.random_raw(5)))
    assert other.bit_generator.spawn(1)[0].state == rng.spawn(1)[0].bit_generator.state
    with pytest.raises(ValueError, match="state must be"):
        rng.bit_generator.state = np.random.PCG64(0).state
    assert rng.position == 2


def test_one_of_numpys_bit_generators_is_a_seed():
    sources = [np.random.PCG64(1), np.random.PCG64(1), np.random.PCG64(1).jumped()]
    first, same, jumped = (Generator(source, "cpu").key for source in sources)
    assert first == same != jumped


@pytest.mark.parametrize(
    ("method", "given", "plain"),
    [
        ("gamma", [Fraction(1, 4), Decimal("2.5")], [0.25, 2.5]),
        ("normal", [[10**30, 1], np.longdouble(2)], [[1e30, 1], 2]),
        ("binomial", [np.array([2**62 + 1, 5], object), 0.5], [[2**62 + 1, 5], 0.5]),
        ("choice", [3, 9, True, [Fraction(1, 3)] * 3], [3, 9, True, [1 / 3] * 3]),
    ],
)
def test_a_parameter_may_be_any_kind_of_real_number(device, method, given, plain):
    found, expected = (getattr(default_rng(1, device), method)(*x) for x in (given, plain))
    floats.assert_same(get(found), get(expected))


@pytest.mark.parametrize("lam", [None, "1", [Fraction(1), 1j], np.ma.array([1], mask=True)])
def test_what_is_no_real_number_is_refused(lam):
    with pytest.raises(TypeError, match="poisson: lam"):
        default_rng(1).poisson(lam)
