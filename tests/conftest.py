import os
import shutil
import tempfile
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

import gumathpy as gm
from gumathpy.cuda import compiler
from gumathpy.graph import small
from tests import clusters

USUAL_SMALL, small.SMALL = small.SMALL, -1  # so that the tests' small arrays are fused too

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    """Unless the user names a cache, a run has its own, which its worker processes share."""
    if "GUMATHPY_CACHE_DIR" not in os.environ:
        folder = os.environ["GUMATHPY_CACHE_DIR"] = tempfile.mkdtemp(prefix="gumathpy-tests-")
        config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))


def pytest_terminal_summary(terminalreporter):
    """Each reason for skipping, once."""
    reasons = Counter(report.longrepr[2] for report in terminalreporter.stats.get("skipped", []))
    for reason, count in reasons.items():
        terminalreporter.write_line(f"{count} x {reason}")


def pytest_itemcollected(item):
    """So that `-k cuda` selects every test that needs a GPU."""
    if "gpu" in item.fixturenames:
        item.extra_keyword_matches.add("cuda")


@pytest.fixture(scope="session")
def gpu():
    try:
        return gm.asarray(0, device="cuda").device
    except gm.DeviceError as error:
        pytest.skip(f"needs a GPU: {error}")


@pytest.fixture(scope="session", params=["cpu", "cuda"])
def device(request):
    return "cpu" if request.param == "cpu" else request.getfixturevalue("gpu")


@pytest.fixture(scope="session")
def nvrtc():
    try:
        return compiler.nvrtc_version()
    except gm.DeviceError as error:
        pytest.skip(f"needs NVRTC: {error}")


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with clusters.local_cluster(tmp_path_factory.mktemp("dask")) as client:
        yield client
