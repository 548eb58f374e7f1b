import os
import subprocess
import sys
import tomllib
from pkgutil import resolve_name

import numpy as np
import pytest

import gumathpy as gm
from gumathpy import conformance
from gumathpy.cli import main
from gumathpy.typetable import TABLE
from tests import floats, processes


@pytest.fixture
def command(capsys):
    def run(*arguments, status=0):
        try:
            assert main(arguments) == status
        except SystemExit as stop:
            assert stop.code == status  # noqa: PT017
        return "".join(capsys.readouterr())

    return run


@pytest.fixture
def digests(monkeypatch, tmp_path):
    """A copy of the committed digests, to damage."""
    path = tmp_path / "digests.txt"
    path.write_text(conformance.DIGESTS.read_text())
    monkeypatch.setattr(conformance.digests, "DIGESTS", path)
    return path


def test_the_installed_command_is_the_module():
    project = tomllib.loads((processes.ROOT / "pyproject.toml").read_text())["project"]
    assert resolve_name(project["scripts"]["gumathpy"]) is main
    assert processes.python("-m", "gumathpy", "--version") == f"gumathpy {gm.__version__}\n"


def test_without_arguments_it_lists_the_commands(command):
    assert {"table", "info", "check"} <= set(command().split())


def test_the_table_marks_own_promoted_and_refused_dtypes(command):
    heading, *lines = command("table").split("\n\n")[0].splitlines()
    marks = {name: "".join(cells) for name, *cells in map(str.split, lines)}
    assert len(heading.split()) == len(floats.ALL)
    assert set(marks) == set(TABLE)
    assert marks["sin"] == "+" * 9 + "x" * 7
    assert marks["subtract"] == "." + "x" * 15
    assert marks["gcd"] == "." + "x" * 8 + "." * 7
    assert marks["ldexp"] == "+" * 8 + "." + "x" * 4 + "." * 3


def test_a_function_is_shown_under_any_of_its_names(command):
    printed = command("table", "asin")
    assert printed == command("table", "arcsin")
    assert gm.arcsin.__doc__ in printed
    assert "Also called asin" in printed
    lines = [" ".join(line.split()) for line in printed.splitlines() if "->" in line]
    assert len(lines) == gm.arcsin.ntypes
    assert "float32 -> float32 under 1 ULP" in lines
    assert "bfloat16 -> bfloat16 0.501 ULP" in lines


def test_rows_that_need_a_dtype_and_bounds_of_another_size_say_so(command):
    assert "(only with dtype=)" in command("table", "abs")
    assert "4 ULP of the result's modulus" in command("table", "multiply")


def test_info_gives_versions_devices_threads_and_the_cache(tmp_path):
    (tmp_path / "a.kernel").write_bytes(bytes(2**20))
    printed = processes.python(
        "-m", "gumathpy", "info", GUMATHPY_CACHE_DIR=tmp_path, GUMATHPY_NUM_THREADS=3
    )
    facts = dict(line.split(maxsplit=1) for line in printed.splitlines())
    assert (facts["gumathpy"], facts["numpy"]) == (gm.__version__, np.__version__)
    assert facts["threads"] == "3"
    assert facts["cache"] == f"{tmp_path}: 1 kernels, 1.0 MiB"
    assert set(gm.devices()) <= set(facts)


def test_info_says_why_there_is_no_gpu(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    monkeypatch.setattr(
        "gumathpy.cuda.driver.device_count", gm.cuda.driver.device_count.__wrapped__
    )
    assert "the GPU needs CuPy" in command("info")


def test_check_passes_on_each_device(command, device):
    printed = command("check", "--device", device, "cbrt", "fabs", "cbrt")
    assert printed == f"{device}: 8 of 8 signatures match their digests\n"


def test_check_takes_every_device_by_default(command):
    assert [line.split(": ")[0] for line in command("check", "fabs").splitlines()] == gm.devices()


def test_check_names_each_mismatch_and_fails(command, digests):
    wrong, missing = "cbrt(float32 -> float32)", "cbrt(float64 -> float64)"
    known = conformance.committed()
    text = digests.read_text().replace(f"{known[wrong]} {wrong}", f"{'0' * 16} {wrong}")
    digests.write_text(text.replace(f"{known[missing]} {missing}\n", ""))
    assert command("check", "cbrt", "--device", "cpu", status=1).splitlines() == [
        f"cpu: MISMATCH {wrong}: got {known[wrong]}, expected {'0' * 16}",
        f"cpu: MISMATCH {missing}: got {known[missing]}, expected no digest",
        "cpu: 2 of 4 signatures match their digests",
    ]


def test_check_without_its_digests_cannot_run(command, digests):
    digests.unlink()
    assert "digests.txt" in command("check", "fabs", status=2)


def test_check_shows_a_progress_bar_on_a_terminal(command, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "0/4" in command("check", "fabs", "--device", "cpu")


def test_an_interrupted_check_stops_quietly(command, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(conformance.Case, "digest", interrupt)
    assert command("check", status=130) == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["table", "lgo1p"], "did you mean 'log1p'"),
        (["table", ""], "no function is named ''"),
        (["check", "sin", "coss"], "did you mean 'cos"),
        (["check", "--device", "gpu"], 'device must be "cpu"'),
        (["check", "--device", "cuda:99"], "GPU"),
        (["tabel"], "invalid choice"),
    ],
)
def test_bad_input_is_explained(command, arguments, message):
    assert message in command(*arguments, status=2)


def test_a_bad_setting_is_explained():
    printed = processes.python("-m", "gumathpy", "info", status=2, GUMATHPY_NUM_THREADS="many")
    assert printed.startswith("gumathpy: error: GUMATHPY_NUM_THREADS must be")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes")
@pytest.mark.parametrize("arguments", [["table"], ["table", "sin"], ["check", "fabs"]])
def test_a_closed_pipe_ends_it_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        command = [sys.executable, "-m", "gumathpy", *arguments]
        done = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, timeout=500)
    assert (done.returncode, done.stderr) == (141, b"")
