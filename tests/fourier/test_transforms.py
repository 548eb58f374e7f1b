"""`np.fft` under `gm.reproducible()`: as accurate as NumPy's, and the same bits however it runs."""

import numpy as np
import pytest

import gumathpy as gm
from tests.devices import get, put

KINDS = ["fft", "ifft", "rfft", "irfft"]
LENGTHS = [1, 2, 4, 16, 64, 1024, 1 << 15, 30, 7 * 11 * 13, 2 * 31, 97, 4 * 37 * 41, 257, 2 * 1009]
"""Powers of two in one pass and several; small primes; primes summed; primes convolved."""


@pytest.fixture(autouse=True)
def scope():
    with gm.reproducible():
        yield


def noise(name, shape, dtype="complex128"):
    rng = np.random.default_rng(0)
    z = (rng.standard_normal(shape) + 1j * rng.standard_normal(shape)).astype(dtype)
    return z.real.copy() if name.startswith(("rfft", "ihfft")) else z


def error(y, truth):
    return np.sqrt((abs(y - truth) ** 2).sum() / (abs(truth) ** 2).sum())


def assert_like_numpy(name, x, device, *arguments, **keywords):
    function = getattr(np.fft, name)
    got, expected = (function(a, *arguments, **keywords) for a in (put(x, device), x))
    assert (got.device, got.dtype, got.shape) == (device, expected.dtype, expected.shape)
    slack = 8 * np.finfo(expected.dtype).eps * abs(expected).max(initial=0)
    np.testing.assert_allclose(get(got), expected, rtol=0, atol=slack)


@pytest.mark.skipif(np.finfo(np.longdouble).nmant < 60, reason="needs a long double")
@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
@pytest.mark.parametrize("n", LENGTHS)
def test_errors_are_at_numpys_level(n, dtype, device):
    for name in KINDS:
        # With no scaling, NumPy would compute single precision in double.
        x, function = noise(name, (1 + 8192 // n, n), dtype), getattr(np.fft, name)
        truth = function(x.astype(np.result_type(x, np.longdouble)), n, norm="ortho")
        ours = error(get(function(put(x, device), n, norm="ortho")), truth)
        assert ours <= 1.15 * error(function(x, n, norm="ortho"), truth), name


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("n", [8, 128, 4096, 15, 74, 514])
def test_bits_depend_on_neither_the_batch_nor_the_layout_nor_the_device(name, n, device):
    x, function = noise(name, (19, n)), getattr(np.fft, name)
    expected = get(function(gm.asarray(x), n, norm="ortho"))
    unaligned = put(np.zeros(x.nbytes + 1, np.uint8), device)[1:].view(x.dtype).reshape(x.shape)
    unaligned[...] = put(x, device)
    backwards = put(x[::-1, ::-1], device)[::-1, ::-1]
    for a in (put(x, device), put(np.asfortranarray(x), device), backwards, unaligned):
        assert get(function(a, n, norm="ortho")).tobytes() == expected.tobytes()
    assert get(function(put(x[3], device), n, norm="ortho")).tobytes() == expected[3].tobytes()
    repeated = np.broadcast_to(put(x[3], device), (2, n))
    assert get(function(repeated, n, norm="ortho")).tobytes() == 2 * expected[3].tobytes()


def test_bits_do_not_depend_on_the_threads():
    x, results, before = gm.asarray(noise("fft", (3, 1 << 17))), set(), gm.get_num_threads()
    try:
        for count in (1, 3):
            gm.set_num_threads(count)
            results.add(get(np.fft.fft(x)).tobytes())
    finally:
        gm.set_num_threads(before)
    assert len(results) == 1


def test_fusion_and_jit_give_the_same_bits(device):
    def work(x):
        spectrum = np.fft.rfft2((x * 2)[:, ::-1])
        spectrum[1:] *= 0.5
        return np.fft.irfft2(spectrum).T + 1

    x, replayed = put(noise("rfft", (8, 16)), device), gm.jit(work)
    replayed(x + x)
    with gm.fusion():
        fused = work(x)
    assert get(fused).tobytes() == get(replayed(x)).tobytes() == get(work(x)).tobytes()


@pytest.mark.parametrize(("shape", "axis"), [((101, 514), 1), ((514, 101), 0)])
def test_a_batch_too_large_for_a_cache(shape, axis, device):
    for name in ("fft", "rfft", "irfft"):
        assert_like_numpy(name, noise(name, shape), device, 514, axis)


def test_three_passes(device):
    assert_like_numpy("ifft", noise("ifft", 1 << 21, "complex64"), device)


@pytest.mark.parametrize("name", [*KINDS, "hfft", "ihfft"])
def test_one_axis_takes_numpys_arguments(name, device):
    x = noise(name, (3, 8, 5))
    assert_like_numpy(name, x, device)
    assert_like_numpy(name, x, device, 16, 1, "forward")
    assert_like_numpy(name, x, device, n=3, axis=-2, norm="backward")
    assert_like_numpy(name, x[:0], device)
    expected = getattr(np.fft, name)(x)
    out = put(np.zeros_like(expected), device)
    assert getattr(np.fft, name)(put(x, device), out=out) is out
    np.testing.assert_allclose(get(out), expected, atol=1e-14)


@pytest.mark.parametrize("name", [kind + suffix for kind in KINDS for suffix in "2n"])
def test_several_axes_take_numpys_arguments(name, device):
    x = noise(name, (3, 8, 5))
    assert_like_numpy(name, x, device)
    assert_like_numpy(name, x, device, s=(-1, 4), axes=(2, 1), norm="ortho")
    assert_like_numpy(name, x, device, axes=np.array([1, 1]))


@pytest.mark.filterwarnings("ignore:`axes` should not be:DeprecationWarning")  # NumPy's own
def test_lengths_without_axes_are_deprecated_as_in_numpy():
    with pytest.warns(DeprecationWarning, match="without axes"):
        assert_like_numpy("fftn", noise("fft", (3, 8, 5)), "cpu", (4, 4))


def test_no_elements_are_padded_with_zeros(device):
    assert get(np.fft.fft(put(np.zeros(0), device), 4)).tolist() == [0] * 4


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float16", "float32"])
def test_real_types_give_numpys_types(dtype, device):
    x = np.array([3, 0, 1, 4], dtype)
    for name in ("fft", "rfft", "irfft"):
        assert_like_numpy(name, x, device, 4)


def test_16_bit_types_are_rounded_once(device):
    z = put(noise("fft", (8, 8)), device).astype("complex32")
    got = np.fft.fft2(z)
    assert got.dtype == z.dtype
    assert get(got).tobytes() == get(np.fft.fft2(z.astype("complex64")).astype(z.dtype)).tobytes()


def test_the_output_may_be_the_input(device):
    x = noise("fft", 64)
    z = put(x, device)
    np.fft.fft(z, out=z)
    np.testing.assert_allclose(get(z), np.fft.fft(x), atol=1e-14)


@pytest.mark.parametrize("n", [16, 15, 514, 257])
def test_the_ends_of_a_real_spectrum_are_real(n, device):
    spectrum = get(np.fft.rfft(put(noise("rfft", n), device)))
    ends = [0] if n % 2 else [0, -1]
    assert spectrum[ends].imag.tobytes() == bytes(8 * len(ends))
    spoiled = spectrum.copy()
    spoiled.imag[ends] = np.nan
    first, second = (get(np.fft.irfft(put(z, device), n)) for z in (spectrum, spoiled))
    assert first.tobytes() == second.tobytes()


def test_a_nan_stays_in_its_own_row(device):
    x = noise("fft", (3, 64))
    x[1, 5] = np.nan
    assert np.isnan(get(np.fft.fft(put(x, device)))).sum(axis=1).tolist() == [0, 64, 0]


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        ("fft(z, 0)", ValueError),
        ("fft(z, 1 << 62)", ValueError),
        ("fft(z, 2.0)", TypeError),
        ("fft(z, axis=2)", IndexError),
        ("fft(z, 4, axis=2)", np.exceptions.AxisError),
        ("fft(z[0, 0, ...])", IndexError),
        ("fft(z, norm='unit')", ValueError),
        ("hfft(z, norm='unit')", ValueError),
        ("irfft(z[:, :1])", ValueError),
        ("rfft(z)", TypeError),
        ("ihfft(z)", TypeError),
        ("fft2(z[0])", IndexError),
        ("fftn(z, (4,), (0, 1))", ValueError),
        ("rfftn(z.real, axes=())", IndexError),
        ("fft(z, out=z[:, :2])", ValueError),
        ("fft(z, out=z.real)", TypeError),
    ],
)
def test_bad_arguments_raise_what_numpy_raises(call, kind, device):
    x = noise("fft", (4, 4))
    z = put(x, device)
    for a in (x.copy(), z):
        with pytest.raises(kind):
            eval(f"np.fft.{call}", {"np": np, "z": a})
    assert get(z).tobytes() == x.tobytes()
