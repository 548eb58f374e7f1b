"""The rest of a NumPy ufunc's protocol, beside NumPy's own ufuncs."""

import inspect

import numpy as np
import pytest

import gumathpy as gm

F4, I2, I8 = map(np.dtype, ("f4", "i2", "i8"))


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (gm.sin, "(x, /, out=None, *, where=True, casting='same_kind', order='K', dtype=None,"),
        (gm.divmod, "(x1, x2, /, out=(None, None), *, where=True,"),
        (gm.vecdot, "(x1, x2, /, out=None, *, axes=<no value>, axis=<no value>, keepdims=False,"),
        (gm.ufunc(lambda left, right: left), "(left, right)"),
        (gm.Ufunc, "(function:"),
    ],
)
def test_signature(function, text):
    assert str(inspect.signature(function)).startswith(text)


def outcome(call):
    try:
        return call()
    except (TypeError, ValueError) as error:
        return TypeError if isinstance(error, TypeError) else ValueError


@pytest.mark.parametrize(
    ("name", "dtypes", "keywords"),
    [
        ("add", (I2, F4, None), {}),
        ("add", (F4, complex, None), {}),
        ("add", (I8, I8, None), {"signature": (None, None, "f4")}),
        ("add", (I8, F4, None), {"casting": "no"}),
        ("add", (F4, F4, I8), {}),
        ("add", (None, F4, F4), {}),
        ("add", ("f4", "f4", None), {}),
        ("add", (F4, F4), {}),
        ("less", (I2, I8, None), {}),
        ("frexp", (I2, None, None), {}),
        ("add", (None, I2, None), {"reduction": True}),
        ("maximum", (None, I2, None), {"reduction": True}),
        ("add", (F4, I2, None), {"reduction": True}),
        ("add", (I2, I2, I2), {"reduction": True}),
    ],
)
def test_resolve_dtypes(name, dtypes, keywords):
    ours, theirs = (getattr(lib, name).resolve_dtypes for lib in (gm, np))
    assert outcome(lambda: ours(dtypes, **keywords)) == outcome(lambda: theirs(dtypes, **keywords))


class Tagged(np.ndarray):
    pass


class Wrapping:
    """No array, but it has one, and wraps results."""

    def __init__(self, array, priority=0):
        self.array, self.__array_priority__ = array, priority

    def __array__(self, dtype=None, copy=None):
        return self.array

    def __array_wrap__(self, array, context=None, return_scalar=False):
        return self.__array_priority__, array.tolist(), return_scalar


class Taking:
    def __array_ufunc__(self, ufunc, method, *inputs, **keywords):
        return method, len(inputs), keywords


class Declining:
    __array_ufunc__ = None


GRID = np.arange(6).reshape(2, 3)
CALLS = {
    "call": lambda lib, x: lib.add(GRID, x),
    "two results": lambda lib, x: lib.divmod(x, 2)[1],
    "subok": lambda lib, x: lib.add(x, 1, subok=False),
    "priority": lambda lib, x: lib.add(x, Wrapping(GRID, 5)),
    "low priority": lambda lib, x: lib.add(Wrapping(GRID, -5), x),
    "sig": lambda lib, x: lib.add(x, 0.5, sig="ii->i", casting="unsafe"),
    "both signatures": lambda lib, x: lib.add(x, 1, sig="ii->i", signature="ii->i"),
    "unknown keyword": lambda lib, x: lib.add(x, 1, colour=3),
    "reduce": lambda lib, x: lib.add.reduce(x),
    "reduce all": lambda lib, x: lib.add.reduce(x, None),
    "axis twice": lambda lib, x: lib.add.reduce(x, 0, axis=0),
    "two outs": lambda lib, x: lib.add.reduce(x, out=(None, None)),
    "accumulate": lambda lib, x: lib.add.accumulate(x, 1),
    "reduceat": lambda lib, x: lib.add.reduceat(x, [0, 1]),
    "outer": lambda lib, x: lib.add.outer([1, 2], x),
    "declined input": lambda lib, x: lib.add(x, Declining()),
    "declined out": lambda lib, x: lib.add(x, 1, out=Declining()),
    "declined where": lambda lib, x: lib.add.reduce(x, where=Declining()),
    "declined at": lambda lib, x: lib.add.at(x, [0], Declining()),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize(
    "x", [GRID, GRID.view(Tagged), Wrapping(GRID), Taking()], ids=lambda x: type(x).__name__
)
def test_subclasses_wrappers_and_overrides(call, x):
    theirs = outcome(lambda: call(np, x))
    for _ in range(2):
        assert repr(outcome(lambda: call(gm, x))) == repr(theirs)


def test_python_scalars_alone_have_numpys_types():
    assert gm.bitwise_count(2**64 - 1) == 64
    assert (gm.ldexp(2.0, 2**63 - 1), gm.ldexp(2.0, -(2**63))) == (np.inf, 0)
    with pytest.raises(OverflowError):
        gm.add(2**63, 1)


def test_outer_refuses_too_many_dimensions():
    with pytest.raises(ValueError, match="66 dimensions"):
        gm.add.outer(*[np.ones((1,) * 33)] * 2)
