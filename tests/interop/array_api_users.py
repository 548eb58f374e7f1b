"""SciPy and scikit-learn, on the device named by the argument, against their NumPy results."""

# ruff: noqa: F401 (the calls are text)
import sys

import numpy as np
import sklearn
from scipy import fft, special, stats
from scipy.cluster import vq
from sklearn import decomposition, discriminant_analysis, linear_model, preprocessing
from sklearn.metrics import pairwise

import gumathpy as gm
from tests.clusters import refuse_host_copy

rng = np.random.default_rng(0)
LABELS = np.arange(60) % 3
SAMPLES = rng.normal(size=(60, 4)) * [1, 2, 3, 4] + LABELS[:, None]

CALLS = """
abs(decomposition.PCA(2, svd_solver="full").fit_transform(X))
abs(decomposition.PCA(2, svd_solver="covariance_eigh").fit(X).components_)
linear_model.Ridge(solver="svd").fit(X, X[:, 0] * y).predict(X)
discriminant_analysis.LinearDiscriminantAnalysis().fit(X, y).predict_proba(X)
discriminant_analysis.LinearDiscriminantAnalysis().fit(X, y).predict(X)
preprocessing.StandardScaler().fit_transform(X)
preprocessing.MinMaxScaler().fit_transform(X)
preprocessing.MaxAbsScaler().fit_transform(X)
preprocessing.Normalizer().fit_transform(X)
pairwise.rbf_kernel(X)
pairwise.polynomial_kernel(X, X[:5])
pairwise.cosine_similarity(X)
pairwise.chi2_kernel(abs(X))
pairwise.euclidean_distances(X, X[:5] + 1)
fft.fft(X[:, 0] + 0j)
fft.irfft(fft.rfft(X, axis=0), axis=0)
fft.fftshift(fft.fftn(X + 0j))
stats.zscore(X)
stats.skew(X)
stats.gmean(abs(X))
stats.describe(X).variance
stats.entropy(abs(X))
stats.pearsonr(X[:, 0], X[:, 1]).statistic
stats.ttest_ind(X[:30], X[30:]).statistic
stats.ttest_ind(X[:30], X[30:]).pvalue
vq.whiten(X)
stats.chisquare(abs(X)).pvalue
stats.normaltest(X).pvalue
special.softmax(X, axis=0)
special.ndtr(X)
special.logsumexp(X, axis=1)
special.logsumexp(X, b=abs(X))
""".strip().splitlines()

if __name__ == "__main__":
    sklearn.set_config(array_api_dispatch=True)
    device, failures = sys.argv[1], []
    operands = {"X": gm.asarray(SAMPLES, device=device), "y": gm.asarray(LABELS, device=device)}
    on_cpu = gm.asarray(SAMPLES)  # SciPy has this one for the CPU only
    assert (
        vq.vq(on_cpu, on_cpu[:3])[0].to_numpy().tolist() == vq.vq(SAMPLES, SAMPLES[:3])[0].tolist()
    )
    gm.Array.__array__ = refuse_host_copy
    for call in CALLS:
        expected = eval(call, globals(), {"X": SAMPLES, "y": LABELS})
        try:
            result = eval(call, globals(), operands)
            assert (type(result), result.device) == (gm.Array, device)
            np.testing.assert_allclose(result.to_numpy(), expected, 1e-8, 1e-10, strict=True)
        except Exception as error:
            error.add_note(call)
            failures.append(error)
    if failures:
        raise ExceptionGroup("calls failed", failures)
    print("done")
