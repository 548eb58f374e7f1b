import contextlib
import warnings

import numpy as np
import pytest

import gumathpy as gm
from tests import floats
from tests.devices import get, put
from tests.floats import assert_same
from tests.products.operands import assert_equal, whole
from tests.reproducible.order import normal


@pytest.fixture(params=[contextlib.nullcontext, gm.reproducible], ids=["usual", "reproducible"])
def either_scope(request):
    with request.param():
        yield


def random_subscripts(generator):
    """With diagonals, ellipses, axes of length 1 that broadcast, and a few empty ones."""
    sizes = dict(zip("abcdB", generator.choice([0, 1, *[2, 3, 4] * 5], 5)))
    terms, shapes = [], []
    for _ in range(generator.integers(1, 5)):
        labels = list(generator.choice(list(sizes), generator.integers(4)))
        own = {x: 1 if generator.random() < 0.1 else n for x, n in sizes.items()}
        shape = [own[x] for x in labels]
        if generator.random() < 0.3:
            place = generator.integers(len(labels) + 1)
            labels.insert(place, "...")
            shape[place:place] = [(), (2,), (1,), (3, 2)][generator.integers(4)]
        terms.append("".join(labels))
        shapes.append(shape)
    text = ",".join(terms)
    if generator.random() < 0.7:
        output = [
            x for x in [*sizes, "..."] if x in text and (x == "..." or generator.random() < 0.5)
        ]
        text += "->" + "".join(generator.permutation(output))
    return text, shapes


@pytest.mark.usefixtures("either_scope")
def test_einsum_is_numpys_for_random_subscripts(device):
    generator = np.random.default_rng(0)
    for _ in range(60):
        text, shapes = random_subscripts(generator)
        operands = [whole(*shape, seed=i) for i, shape in enumerate(shapes)]
        found = np.einsum(text, *(put(x, device) for x in operands))
        assert_equal(get(found), np.asarray(np.einsum(text, *operands)))


@pytest.mark.parametrize("dtype", ["bool", "int8", "bfloat16", "complex64"])
def test_einsum_computes_in_the_operands_type(dtype, device):
    a, b = whole(5, 40, dtype=dtype), whole(5, 40, dtype=dtype, seed=1)
    for text in ("ij,kj", "ij,ij->i", "ij,kl->i"):
        expected = floats.narrow(np.einsum(text, floats.widen(a), floats.widen(b)), dtype)
        assert_equal(get(np.einsum(text, put(a, device), put(b, device))), expected)


def test_einsum_takes_sublists_paths_and_keywords(device):
    a, b = whole(3, 4), whole(4, 4)
    x, y = put(a, device), put(b, device)
    assert_equal(get(np.einsum(x, [..., 30], y, [30, 2], [2, ...])), (a @ b).T)
    path, _ = np.einsum_path("ij,jk,kl", a, b, b)
    for optimize in (True, "optimal", ("greedy", 99), path, ["einsum_path", (2, 0, 1)]):
        assert_equal(get(np.einsum("ij,jk,kl", x, y, y, optimize=optimize)), a @ b @ b)
    assert np.einsum("ij,jk", x, y, order="F", dtype=float).strides == (8, 24)
    assert np.einsum("ij,jk->ik", y, y.copy(), out=y) is y
    assert_equal(get(y), b @ b)


def test_einsum_gives_a_view_where_numpy_does(device):
    x = put(np.zeros((3, 3), "float16"), device)
    np.einsum("ii->i", x)[:] = 1
    assert_same(get(x), np.eye(3, dtype="float16"))


@pytest.mark.parametrize(
    "call",
    [
        *("np.einsum('ij', a, a)", "np.einsum('ij,jk', a)", "np.einsum('i', a)"),
        *("np.einsum('ijk', a)", "np.einsum('i1', a)", "np.einsum('i.j', a)", "np.einsum('ii', a)"),
        *("np.einsum('ij->k', a)", "np.einsum('ij->ii', a)", "np.einsum('...j->j', a)"),
        *("np.einsum('...i...', a)", "np.einsum('ij,ji', a, a)", "np.einsum(a, [0, 52])"),
        *("np.einsum(a, [0, 1.5])", "np.einsum('ij,ij', a, a, dtype='i4')", "np.einsum('ij-', a)"),
        *("np.einsum('ij,kj', a, a, out=a)", "np.einsum('ij,kj', a, a, order='X')"),
        *("np.einsum('ij,kj', a, a, optimize=3)", "np.einsum('ij', a, casting='any')"),
        *("np.tensordot(a, a, 1)", "np.tensordot(a, a, 3)", "np.tensordot(a, a, ([0], [0, 1]))"),
        *("np.tensordot(a, a, ([0, 0], [0, 0]))", "np.tensordot(a, a, ([2], [0]))"),
        *("np.cov(a[None])", "np.cov(a, ddof=0.5)", "np.cov(a, a.T)"),
        *("np.convolve(a, a[0])", "np.convolve(a[0], [])", "np.correlate(a[0], a[0, :0])"),
        *("np.convolve(a[0], a[0], 'all')", "np.convolve(a[0], a[0], None)"),
    ],
)
def test_bad_arguments_raise_what_numpy_raises(call, device):
    a = whole(3, 4)
    with pytest.raises((ValueError, TypeError, IndexError)) as theirs:
        eval(call)
    with pytest.raises(theirs.type), gm.reproducible():
        eval(call, {"np": np, "a": put(a, device)})


@pytest.mark.parametrize("axes", [0, 1, ([0, 2], [1, 0]), (-1, 0), ((), ())], ids=str)
def test_tensordot_is_numpys(axes, device):
    a, b = whole(2, 3, 4), whole(4, 2, 5)
    assert_equal(get(np.tensordot(put(a, device), b, axes)), np.tensordot(a, b, axes))


def test_every_contraction_has_the_bits_of_the_matrix_product(device):
    a, b = normal(20, 600), normal(600, 20)
    x, y = put(a, device), put(np.asfortranarray(b), device)
    with gm.reproducible():
        expected = gm.matmul(a, b)
        for found in (
            np.dot(x, y),
            np.inner(x, y.T),
            gm.matvec(x, y.T).T,
            gm.vecmat(x, y),
            np.tensordot(x.reshape(20, 6, 100), y.reshape(6, 100, 20)),
            np.einsum("ij,jk", x, y),
            np.einsum("abk,iab->ik", y.reshape(6, 100, 20), x.reshape(20, 6, 100)),
        ):
            assert_same(get(found), expected)
        assert_same(get(np.einsum("ij,ji->i", x, y)), expected.diagonal())


@pytest.mark.usefixtures("either_scope")
@pytest.mark.parametrize(
    "call",
    [
        *("np.cov(a, bias=True)", "np.cov(a.T, a.T[:, :2], False, ddof=3)", "np.cov(a[0])"),
        *("np.cov(a[0], a[1:2], False)", "np.cov(z)", "np.cov(a[:, :1])", "np.cov(a[:0])"),
        *("np.cov(z, aweights=abs(a[0]))", "np.corrcoef(a, dtype='f4')", "np.corrcoef(z, a)"),
        *("np.corrcoef(a[0])", "np.corrcoef(a * 0)", "np.corrcoef(a.T > 0, rowvar=False)"),
    ],
)
def test_covariances_and_correlations_are_numpys(call, device):
    a, z = normal(4, 300), normal(3, 300, dtype="complex64")
    with warnings.catch_warnings(action="ignore"):
        found = get(eval(call, {"np": np, "a": put(a, device), "z": put(z, device)}))
        expected = np.asarray(eval(call))
    np.testing.assert_allclose(found, expected, 0, 50 * np.finfo(found.dtype).eps, strict=True)
