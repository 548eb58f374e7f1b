"""Result dtypes and refusals, against NumPy's, for every function that NumPy has."""

import itertools

import numpy as np
import pytest

import gumathpy as gm
from gumathpy.typetable import TABLE
from tests import floats

pytestmark = pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")

NUMPY_UFUNCS = {
    name: ufunc
    for name, ufunc in vars(np).items()
    if isinstance(ufunc, np.ufunc) and ufunc.signature is None and name != "isnat"
}
TWINS = sorted({ufunc.__name__ for ufunc in NUMPY_UFUNCS.values()} & set(gm.functions))

SCALARS = [int, float, complex]
EVERY_TYPE = [*floats.NUMPY, *SCALARS]
EACH_KIND = ["bool", "int8", "uint64", "float32", "complex128", int, float]


def operand(spec):
    return spec(1) if spec in SCALARS else np.zeros(0, spec)


def numpy_outputs(function, specs, **keywords):
    """The dtypes that NumPy gives, or None if it refuses."""
    try:
        with np.errstate(all="ignore"):
            results = function(*map(operand, specs), **keywords)
    except TypeError:
        return None
    return tuple(y.dtype for y in (results if isinstance(results, tuple) else [results]))


def our_outputs(name, specs, **keywords):
    try:
        return gm.functions[name].resolve(*specs, **keywords).outputs
    except TypeError:
        return None


def assert_resolves_as(theirs, name, cases, **keywords):
    for specs in cases:
        expected = numpy_outputs(theirs, specs, **keywords)
        assert our_outputs(name, specs, **keywords) == expected, (specs, keywords)


def test_every_elementwise_ufunc_of_numpy_has_a_twin_under_each_of_its_names():
    assert sorted(set(NUMPY_UFUNCS) - set(gm.functions)) == []
    for name, ufunc in NUMPY_UFUNCS.items():
        assert gm.functions[name] is gm.functions[ufunc.__name__]


@pytest.mark.parametrize("name", TWINS)
def test_attributes_are_numpys(name):
    ours, theirs = gm.functions[name], NUMPY_UFUNCS[name]
    assert NUMPY_UFUNCS[ours.__name__].__name__ == ours.__name__
    for attribute in ("nin", "nout", "identity"):
        assert getattr(ours, attribute) == getattr(theirs, attribute)


@pytest.mark.parametrize("name", [name for name in TWINS if NUMPY_UFUNCS[name].nin == 2])
def test_a_function_is_associative_if_numpy_reduces_it_over_several_axes(name):
    try:
        NUMPY_UFUNCS[name].reduce(np.ones((2, 2), "int8"), axis=None)
    except (TypeError, ValueError):
        assert not TABLE[name].associative
    else:
        assert TABLE[name].associative


@pytest.mark.parametrize("name", TWINS)
def test_result_dtypes_and_refusals_are_numpys(name):
    theirs = NUMPY_UFUNCS[name]
    assert_resolves_as(theirs, name, itertools.product(EVERY_TYPE, repeat=theirs.nin))


@pytest.mark.parametrize("name", [name for name in TWINS if not name.startswith("logical_")])
def test_inputs_are_converted_to_the_types_that_numpy_computes_in(name):
    theirs = NUMPY_UFUNCS[name]
    for dtypes in itertools.product(map(np.dtype, floats.NUMPY), repeat=theirs.nin):
        if numpy_outputs(theirs, dtypes):
            expected = theirs.resolve_dtypes((*dtypes, *[None] * theirs.nout))[: theirs.nin]
            assert gm.functions[name].resolve(*dtypes).inputs == expected, dtypes


# "equiv" is left out: under it NumPy refuses Python scalars that it takes under "no".
@pytest.mark.parametrize("name", TWINS)
def test_dtype_and_casting_keywords_act_as_in_numpy(name):
    theirs = NUMPY_UFUNCS[name]
    cases = list(itertools.product(EVERY_TYPE if theirs.nin == 1 else EACH_KIND, repeat=theirs.nin))
    dtypes = [None, "bool", "uint8", "int64", "float16", "float64", "complex64"]
    if name == "absolute":
        dtypes.remove("complex64")  # libgumath's rows, which NumPy lacks
    for dtype, casting in itertools.product(dtypes, ["no", "safe", "same_kind", "unsafe"]):
        assert_resolves_as(theirs, name, cases, dtype=dtype, casting=casting)


def test_where_promotes_its_choices_as_numpy_does_whatever_the_condition():
    cases = itertools.product(["bool", "complex64", float], EVERY_TYPE, EVERY_TYPE)
    assert_resolves_as(np.where, "where", cases)


def test_clip_promotes_as_numpy_does():
    assert_resolves_as(np.clip, "clip", itertools.product(floats.NUMPY, EVERY_TYPE, EACH_KIND))
