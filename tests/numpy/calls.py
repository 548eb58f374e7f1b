"""Calls of NumPy's functions, as text, and the operands that they name."""

import numpy as np

_rng = np.random.default_rng(7)


def _eighths(*shape):
    """Values that every float type holds, with ties."""
    return _rng.integers(-24, 25, shape) / 8


_square = _eighths(4, 4)
_gaps = _eighths(4, 6)
_gaps[0, 2] = _gaps[2, 1] = _gaps[2, 5] = np.nan

FLOATS = {
    "a": _eighths(4, 6),
    "b": _eighths(4, 6),
    "t": _eighths(2, 3, 4),
    "v": _eighths(6),
    "w": np.array([1, 2, 0.5, 3, 1, 0.25]),
    "up": np.array([-2, -1, -0.5, 0.5, 1, 2.5]),
    "long": _eighths(300),
    "s": np.rint(_square) @ np.rint(_square).T + 8 * np.eye(4),
    "gaps": _gaps,
    "odd": np.array([np.nan, np.inf, -0.0, -np.inf, 0.0, 1.5, np.nan, -0.0]),
    "tiny": np.array([3, 0, -1, 2, 0, 1, 2]) * 2.0**-130,
}
OTHERS = {
    "z": (_eighths(4, 6) + 1j * _eighths(4, 6)).astype(np.complex64),
    "i": np.array([3, 0, 2, 2, 1, 3]),
    "k": _rng.integers(0, 3, (4, 6)).astype(np.int16),
    "m": _rng.random((4, 6)) < 0.5,
    "u": np.array([200, 3, 17], np.uint8),
}
HOST = {"h": _rng.integers(-5, 5, (4, 6)).astype(np.int8)}


def lines(text):
    return [
        call.strip() for line in text.splitlines() for call in line.split(" ; ") if call.strip()
    ]


# Each gives a view of its first operand.
VIEWS = lines("""
    np.moveaxis(t, 0, -1) ; np.rollaxis(t, 2) ; np.swapaxes(t, 0, 2) ; t.swapaxes(0, 1) ; t.mT
    np.expand_dims(a, (0, 2)) ; np.squeeze(a[:1]) ; a[:1, :1].squeeze(1) ; np.flip(t) ; a.view()
    np.flip(m=a, axis=1) ; np.fliplr(a) ; np.flipud(a) ; np.rot90(a, 3) ; np.matrix_transpose(t)
    np.atleast_1d(a[0, 0, ...]) ; np.atleast_2d(v) ; np.atleast_3d(a) ; np.diag(a, 1)
    np.diagonal(t, 1, 1, 2) ; a.diagonal(-1) ; np.linalg.diagonal(t) ; np.split(a, 3, axis=1)
    np.array_split(a[::-1], 3) ; np.hsplit(a, [1, 4]) ; np.vsplit(a, 2) ; np.dsplit(t, 2)
    np.unstack(t, axis=1) ; windows(a, 3, axis=1) ; windows(a[:, ::-1], (2, 2))
""")

# These round nothing, so they agree with NumPy to the bit.
EXACT = lines("""
    np.concatenate([a, b]) ; np.concatenate((a[::-1], h, b), axis=1) ; np.concatenate([a, v], None)
    np.concatenate([a[:0], a]) ; np.concatenate(t) ; np.concatenate([a, b], dtype="float64")
    np.concatenate([k, k], out=np.empty((8, 6), like=a)) ; np.concatenate([z, z.T.T])
    np.stack([a, b], -1) ; np.stack([v[0], v[1]]) ; np.vstack([a, v]) ; np.hstack([v, w])
    np.hstack((a, b)) ; np.dstack([a, b]) ; np.column_stack([v, a.T]) ; np.append(a, v)
    np.block([[a, b], [b, a]]) ; np.roll(a, 2) ; np.roll(t, (1, -1), (0, 2)) ; np.tile(v, (2, 2))
    np.resize(v, (3, 5)) ; np.tril(a) ; np.triu(a.T, 1) ; np.diag(v, -1) ; np.diagflat(a[:2, :2])
    np.repeat(a, 2, 1) ; v.repeat(i) ; np.repeat(a, [1, 0, 2, 1], axis=0) ; np.fft.fftshift(a)
    np.pad(a, 1) ; np.pad(a, ((0, 1), (2, 0)), constant_values=np.nan) ; np.pad(k, 2, "edge")
    np.pad(v, 3, mode="reflect") ; np.pad(a, (1, 2), "wrap") ; np.pad(m, 1, constant_values=True)
    np.meshgrid(v, i) ; np.meshgrid(v, w, up, indexing="ij", sparse=True) ; np.ix_(i, m[0])
    np.broadcast_arrays(a, v) ; a.flatten() ; a.T.flatten("K") ; a.flatten("F") ; k.view("uint8")
    z.view("float32") ; k.T.tobytes() ; a.T.flat[3:20:4] ; a.flat[-2] ; a.flat[i] ; list(u.flat)
    np.take(a, i) ; np.take(a, [[0, -1]], axis=1) ; a.take(2, 0) ; v.take(i * 5, mode="wrap")
    np.take(v, [-3, 9], mode="clip") ; np.take(v, i, out=w) ; np.take_along_axis(a, k, 1)
    np.take_along_axis(a, i, None) ; np.compress(m[0], a, 1) ; v.compress([0, 1, 1])
    np.extract(m, a) ; np.choose(k, [a, b, v]) ; k.choose([5, 6], mode="clip")
    np.select([a > 1, m], [a, b], -1) ; np.delete(a, [0, 2], 1) ; np.delete(v, i) ; np.delete(a, 3)
    np.insert(v, 2, 7) ; np.insert(a, [1, 3], 0, axis=1) ; np.insert(a, 1, v, 0)
    np.nonzero(a) ; m.nonzero() ; np.where(m) ; np.flatnonzero(tiny) ; np.argwhere(k)
    np.unravel_index(i, (2, 2)) ; np.ravel_multi_index((i, k[0]), (4, 3), order="F")
    np.put(a, [0, 7, 0], v[:3]), a ; a.T.put(i, [1, 2]), a ; np.put(v, [9], 1, "clip"), v
    np.put_along_axis(a, k[:, :1], 9, 1), a ; np.putmask(a, m, v), a ; np.place(a, m, [1, 2]), a
    np.fill_diagonal(a, 5), a ; np.fill_diagonal(a.T, [1, 2], wrap=True), a
    np.fill_diagonal(a.T, 5, wrap=True), a ; np.fill_diagonal(a[::-1, 1:], a[0, 2]), a
    np.fill_diagonal(a.T, 2.5), a ; np.fill_diagonal(a[:0], 1), a
    a.T.flat.__setitem__(slice(None, None, 5), [1, 2]), a
    np.sort(a) ; np.sort(a[::-1], axis=0) ; np.sort(gaps, None) ; np.sort(odd, stable=True)
    np.sort(z) ; np.sort(m) ; np.sort(tiny) ; np.sort(a[:0]) ; a.T.sort(), a
    np.argsort(long, stable=True) ; a.argsort(0, kind="stable") ; np.argsort(odd, stable=True)
    np.argsort(gaps, stable=True) ; np.argsort(tiny, stable=True) ; np.lexsort((v, i))
    np.partition(long, 40)[40] ; long[long.argpartition(-7)[-7]] ; a.partition(2), a[:, 2]
    np.searchsorted(up, a) ; up.searchsorted(0.5, "right") ; np.searchsorted(up, odd)
    np.searchsorted(w, up, sorter=w.argsort()) ; np.searchsorted(np.sort(tiny), tiny)
    np.digitize(a, up) ; np.digitize(a, up[::-1], right=True) ; np.isin(a, v) ; np.isin(k, [0, 2])
    np.isin(h, i, invert=True) ; np.unique(long) ; np.unique(k, True, True, True) ; np.unique(gaps)
    np.unique(tiny) ; np.unique(k[:, :2] // 2, True, True, True, axis=0) ; np.unique_counts(i)
    np.unique_all(i) ; np.union1d(v, w) ; np.intersect1d(a, b) ; np.setdiff1d(a, b)
    np.setxor1d(v, w) ; np.bincount(i) ; np.bincount(i, w, minlength=6) ; np.bincount(m[0])
    np.histogram(k, 4) ; np.histogram(gaps, up) ; np.histogram(i, [0, 1.5, 2.5])
    np.packbits(m) ; np.unpackbits(u) ; np.packbits(k, 0, "little") ; np.packbits(m, axis=1)
    np.unpackbits(u[:, None], 0, 11) ; np.unpackbits(u, count=-3, bitorder="little")
    np.pad(a, 2, "maximum") ; np.pad(k, (1, 2), "minimum", stat_length=2) ; np.pad(k, 1, "mean")
    np.pad(a, 1, "median") ; np.pad(k, 1, "median", stat_length=((2, 3), (4, 9)))
    np.pad(k, (9, 13), "reflect", reflect_type="odd") ; np.pad(k, 0, "mean")
    np.pad(v, (14, 2), "symmetric", reflect_type="odd") ; np.pad(k * 5, 3, "linear_ramp")
    np.intersect1d(k, i, return_indices=True) ; np.setdiff1d(i, [2.0]) ; np.isin([[0, 7]], i)
    np.quantile(k, [0, 0.3, 1], 1, method="inverted_cdf", weights=i)
    np.nanquantile(gaps, 0.5, method="inverted_cdf", weights=k, keepdims=True)
    np.histogram(i, 3, weights=i) ; np.histogram(i[:0]) ; np.histogram(i * 0, 2, (0, 0))
    np.zeros_like(a) ; np.ones_like(k, bool) ; np.full_like(a, 2.5, shape=(2, 3))
    np.full_like(i, 2.7) ; np.empty_like(t, shape=0) ; np.zeros((2, 3), like=a)
    np.ones(2, "int8", like=a) ; np.full(3, 7, like=a) ; np.arange(2, 9, 3, like=a)
    np.array([[1, 2]], like=a) ; np.asarray(h, like=a) ; np.ascontiguousarray(a.T, like=a)
    np.eye(3, 4, 1, like=a) ; np.identity(2, like=a) ; np.tri(3, k=-1, like=a)
    np.result_type(k, 1.5, "int8") ; np.result_type(a, 2.0) ; np.can_cast(k, "int8")
    np.iscomplexobj(z), np.isrealobj(a) ; np.common_type(k, z)
    np.shares_memory(v[::2], v[1::2]), np.may_share_memory(v[::2], v[1::2])
    np.shares_memory(a.T, a[1]), np.may_share_memory(a[0], a[1])
    np.isclose(a, b, atol=1) ; np.isclose(odd, odd, equal_nan=True) ; np.isclose(k, 1)
    np.isclose(z, z + 1e-7) ; np.isclose(u, u[::-1], atol=200)
    np.allclose(a, a), np.allclose(a, b)
    np.array_equal(a, a), np.array_equal(a, v), np.array_equal(odd, odd, equal_nan=True)
    np.array_equiv(v, np.stack([v, v])) ; np.nan_to_num(odd, nan=2, posinf=3, neginf=-4)
    np.nan_to_num(gaps, copy=False), gaps ; np.nan_to_num(z / k)[k == 0] ; np.nan_to_num(k)
    np.isposinf(odd) ; np.isneginf(odd) ; np.iscomplex(z) ; np.isreal(a) ; np.fix(a)
    np.real_if_close(z * 0 + 1) ; np.diff(a) ; np.diff(a, 2, 0) ; np.diff(m) ; np.diff(i, prepend=0)
    np.ediff1d(v, to_end=w) ; np.trace(a) ; t.trace(1, 1, 2) ; np.linalg.trace(t)
    np.quantile(a, 0.4, 1, method="lower") ; np.percentile(k, [10, 60], method="nearest")
    np.median(a) ; np.median(gaps, 1) ; np.nanmedian(gaps, 1, keepdims=True) ; np.median(k, 0)
    np.median(t, (0, 2)) ; np.vander(i, 3) ; np.unwrap(i * 3, period=4) ; np.einsum("ii->i", s)
""")

CLOSE = lines("""
    np.average(a) ; np.average(a, 1, w, returned=True) ; np.average(k, weights=k + 1)
    np.average(t, (2, 0), abs(t[:, 0].T) + 1, keepdims=True) ; np.angle(z) ; np.angle(v, deg=True)
    np.sinc(a) ; np.sinc(i) ; np.polyval(w[:2], a) ; np.polyval([1, 2, 3], v)
    np.unwrap(v, period=2)
    np.trapezoid(a) ; np.trapezoid(a, up) ; np.trapezoid(a, dx=0.5, axis=0) ; np.gradient(a)
    np.gradient(v, up) ; np.gradient(a, 0.5, axis=0, edge_order=2) ; np.gradient(k, 2, 3)
    np.gradient(a, up, axis=1, edge_order=2) ; np.outer(v, w) ; np.linalg.outer(v, w)
    np.kron(a[:2], v) ; np.cross(a[:, :3], v[:3]) ; np.linalg.cross(t, t[::-1], axis=1)
    np.inner(a, b) ; np.vdot(z, z) ; np.vdot(a, b) ; np.linalg.vecdot(a, b) ; np.linspace(v, w, 3)
    np.linalg.norm(t) ; np.linalg.norm(a, axis=0, keepdims=True) ; np.linalg.norm(z, "fro")
    np.linalg.norm(v, 1) ; np.linalg.norm(a, np.inf, 1) ; np.linalg.norm(v, 3) ; np.linalg.norm(i)
    np.linalg.norm(a, 1) ; np.linalg.norm(a, 2) ; np.linalg.matrix_norm(t, ord="nuc")
    np.linalg.vector_norm(t, axis=(0, 2), ord=0)
    np.percentile(long, 95) ; np.percentile(a, [5, 50], axis=1, keepdims=True)
    np.quantile(a, w / 4)
    np.quantile(gaps, 0.3, 0) ; np.nanquantile(gaps, [0.25, 1], 1) ; np.nanpercentile(gaps, 30)
    np.quantile(k, 0.3, method="midpoint") ; np.interp(a.T, up, w) ; np.interp(0.25, up, w)
    np.interp(v, up, w, left=-1, right=9) ; np.histogram(k, 5, (0, 4), density=True)
    np.pad(a, (2, 3), "linear_ramp", end_values=(1, -2)) ; np.pad(a, 1, "mean", stat_length=3)
    np.interp(a, up, z[0]) ; np.interp(a, up, w, period=3.25) ; np.interp(v, [1], [2], 0)
    np.histogram(v, up, weights=z[0]) ; np.linalg.norm(w, -2) ; np.average(v, 0, w)
    np.histogram(v, up, weights=w) ; np.histogram_bin_edges(k, 3) ; np.histogram2d(i, k[0], (3, 2))
    np.histogramdd(k.T[:, :2], 2, density=True) ; np.cov(a) ; np.cov(v, w, aweights=w)
    np.cov(a.T, rowvar=False, fweights=np.arange(a.shape[1]), ddof=2)
    np.corrcoef(a, b) ; np.polyfit(up, v, 2) ; np.polyfit(i * 1.0, k[0] * 1.0, 1, w=w)
    np.einsum("ij,kj->ik", a, b) ; np.einsum("ij,j", h, v, optimize=True) ; np.einsum("ij->", k)
    np.einsum(t, [0, 1, 2], a, [2, 3], [3, 0]) ; np.einsum("...j,j->...", a, v, dtype="float64")
    np.tensordot(t, a, 1) ; np.tensordot(a, b, ([0], [0])) ; np.convolve(long, w, "same")
    np.correlate(v, w, "full") ; np.linalg.matmul(a, b.T) ; np.linalg.multi_dot([s, a, v])
    np.linalg.inv(s) ; np.linalg.solve(s, a) ; np.linalg.solve(s, v[:4]) ; np.linalg.solve(s, t.mT)
    np.linalg.det(s) ; np.linalg.slogdet(s) ; np.linalg.cholesky(s) ; np.linalg.cond(s)
    np.linalg.cholesky(np.triu(s), upper=True) ; np.linalg.eigvalsh(s)
    np.linalg.eigh(s).eigenvalues
    np.sort(np.linalg.eigvals(s).real).astype(s.dtype)
    np.linalg.svd(a, full_matrices=False).S
    np.linalg.svdvals(a)
    abs(np.linalg.qr(s).R) ; np.linalg.pinv(a) ; np.linalg.matrix_rank(s)
    np.linalg.lstsq(a.T, v)[0] ; np.linalg.svd(s, hermitian=True).S ; np.linalg.pinv(z, rtol=0.5)
    np.linalg.pinv(t, np.array([0.1, 0.9])) ; np.linalg.matrix_rank(t, rtol=0.5) ; np.cov(v, ddof=0)
    np.linalg.matrix_rank(s, 9, True) ; np.cov(z, bias=True) ; np.corrcoef(z) ; np.corrcoef(v, i)
    np.polyfit(up * i, a.T, 1, cov=True) ; np.corrcoef(a, rowvar=False, dtype="float64")
    np.linalg.matrix_power(s, 2) ; np.linalg.inv(k[:2, :2] + 5 * np.eye(2, dtype=int))
    np.fft.fft(z) ; np.fft.ifft(z, 4, 0, "ortho") ; np.fft.rfft(a) ; np.fft.irfft(z)
    np.fft.fft2(a)
    np.fft.ifftn(z) ; np.fft.rfftn(t) ; np.fft.fft(i) ; np.fft.fft(z, out=z * 0)
""")

# These are calls of `gumathpy.numpy`. NumPy would not send most of them to an `Array`.
FROM_NOTHING = lines("""
    np.zeros((2, 3)) ; np.ones(2, np.int8) ; np.full((2,), 1.5) ; np.arange(5) ; np.eye(2, k=1)
    np.array([[1, 2]], ndmin=3) ; np.asarray(3.0) ; np.array(["1.5"], float) ; np.array(range(3))
    np.linspace(0, 1, 5) ; np.logspace(0, 3, 4, base=2) ; np.logspace([0, 1], 2, 3, axis=1)
    np.geomspace(1, 1000, 4) ; np.geomspace(-8, -1, 3, False) ; np.geomspace(1j, 8j, 4)
    np.indices((2, 3)) ; np.indices((2, 3), float, True) ; np.diag_indices(3) ; np.tril_indices(3)
    np.triu_indices(3, 1, 4) ; np.mask_indices(3, np.triu, 1) ; np.triu_indices_from(a, -1)
    np.tril_indices_from(a) ; np.diag_indices_from(s) ; np.ix_([0, 1], [True, False, True])
    np.fromfunction(lambda i, j: i * 3 + j, (2, 3)) ; np.fromiter((n * n for n in range(4)), int)
    np.frombuffer(b"ab", np.uint8) ; np.fromstring("1 2", sep=" ") ; np.loadtxt(["1 2", "3 4"])
    np.mgrid[0:3, 0:1:3j] ; np.mgrid[1:7:2] ; np.ogrid[:2, :3] ; np.r_[1:4, 0, v, 0:1:3j]
    np.r_[u, 7] ; np.r_["1,2,0", v, w] ; np.r_["0,2", v, w] ; np.c_[v, a.T] ; np.c_[[1, 2], [3, 4]]
    np.hamming(6) ; np.hanning(5) ; np.blackman(7) ; np.bartlett(4) ; np.kaiser(5, 8.6)
    np.hanning(1) ; np.hanning(np.uint8(4)) ; np.eye(2, k=2**40)
    np.eye(np.uint64(2))
    np.hanning(0) ; np.fft.fftfreq(5, 0.1) ; np.fft.rfftfreq(6)
    np.sin([1, 2]) ; np.add(1, [1, 2]) ; np.maximum.accumulate([1, 3, 2]) ; np.add.reduce([1, 2])
    np.multiply.outer([1, 2], v) ; np.divmod([7, 8], 2) ; np.matmul([[1, 2]], [3, 4])
    np.round([0.5, 1.5, 2.5]) ; np.sum([[1, 2]], axis=0) ; np.mean(a=[1, 2]) ; np.tile(1.5, 3)
    np.concatenate([[1], [2, 3]]) ; np.block([[1, 2], [3, 4]]) ; np.meshgrid([1, 2], [3])
    np.where([True, False], 1, 2.5) ; np.einsum("i,i", [1, 2], [3, 4]) ; np.isclose([1], 1)
    np.linalg.solve([[2, 0], [0, 4]], [1, 1]) ; np.fft.fft([1, 2]) ; np.zeros_like([1, 2])
    np.require(a.T, "float64", ["C", "W"]) ; np.asarray_chkfinite([1, 2]) ; np.from_dlpack(v)
    np.sort_complex([3, 1]) ; np.sort_complex(u) ; np.trim_zeros(np.array([0, 1, 0, 2, 0]))
    np.trim_zeros(np.array([0, 1, 0]), "b") ; np.trim_zeros(np.zeros(3))
    np.lib.stride_tricks.as_strided(v, (4, 3), (4, 4)) ; np.lib.scimath.sqrt([4, -9])
    np.emath.log([1.0, 2.0]) ; np.emath.arccos([2.0]) ; np.emath.power([-2, 4], -2)
    np.emath.logn(2, [-4, 8]) ; np.polyadd([1, 2], [3, 4, 5]) ; np.polysub(v, [1])
    np.polymul([0, 1, 2], [3, 4]) ; np.polydiv([3, 5, 2, 1], [2, 1]) ; np.polydiv([1], [1, 2])
    np.polyder([1, 2, 3, 4], 2) ; np.polyint([3, 2], 2, [1, 5]) ; np.poly([1, 2, 3])
    np.poly([1j, -1j]) ; np.sort(np.roots([0, 1, -3, 2, 0]).real) ; np.poly1d(np.array([1, 2]))(v)
    np.apply_along_axis(np.diag, 1, t) ; np.apply_along_axis(lambda x, n: x[0] * n, 0, a, 2)
    np.apply_over_axes(np.sum, t, [0, 2]) ; np.piecewise(v, [v < 0, v > 1], [np.abs, 7, np.square])
    np.piecewise(v, v < 0, [1]) ; np.vectorize(lambda x, y: max(x, y))(i, 2)
    np.broadcast(a, v).shape ; [(at, int(x)) for at, x in np.ndenumerate(u)] ; np.array2string(v)
    np.einsum_path("ij,kj", a, b)[0] ; np.isscalar(v.sum()) ; np.isfortran(a.T) ; np.shape([1])
""")


def run(call, floats, convert, others=OTHERS):
    """The value of `call`, with the operands `floats` and `others` passed through `convert`."""
    code, given = compile(call, call, "eval"), floats | others
    operands = {name: convert(given[name].copy()) for name in code.co_names if name in given}
    names = {"np": np, "windows": np.lib.stride_tricks.sliding_window_view, **HOST, **operands}
    return eval(code, names), operands
