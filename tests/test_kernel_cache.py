import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

import gumathpy as gm
from gumathpy import kernel_cache
from tests import processes


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GUMATHPY_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_an_entry_is_built_once_and_is_private(folder):
    assert kernel_cache.fetch("key", lambda: b"first") == b"first"
    assert kernel_cache.fetch("key", lambda: b"second") == b"first"
    assert [path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())] == [0, 0]


@pytest.mark.parametrize("damage", [lambda b: b[:-1], lambda b: b"", lambda b: b[:-1] + b"?"])
def test_a_damaged_entry_is_built_again(folder, damage):
    kernel_cache.fetch("key", lambda: b"first")
    (path,) = folder.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert kernel_cache.fetch("key", lambda: b"second") == b"second"


def test_a_failed_write_leaves_nothing_behind(folder, monkeypatch):
    def full(*arguments):
        raise OSError("No space left on device")

    monkeypatch.setattr(kernel_cache.os, "replace", full)
    assert kernel_cache.fetch("key", lambda: b"first") == b"first"
    assert not list(folder.iterdir())


def test_a_cache_that_cannot_be_made_is_bypassed(folder):
    folder.write_text("a file in the folder's place")
    assert kernel_cache.fetch("key", lambda: b"first") == b"first"


def test_a_second_process_compiles_nothing(folder, device):
    call = f"print(gm.exp(gm.asarray([0.0, 1.0], device={device!r})).tolist())"
    first = processes.run(f"import gumathpy as gm; {call}")
    forbid = "from gumathpy.cpu import compiler as a; from gumathpy.cuda import compiler as b"
    forbid += "; a.compile_object = b._compile = None"
    assert processes.run(f"import gumathpy as gm; {forbid}; {call}") == first
    assert first == "[1.0, 2.718281828459045]\n"


def test_an_entry_that_others_could_have_written_is_not_run(folder):
    kernel_cache.fetch("key", lambda: b"first")
    (path,) = folder.iterdir()
    path.chmod(0o666)
    assert kernel_cache.fetch("key", lambda: b"second") == b"second"
    assert path.stat().st_mode & 0o077 == 0


def test_a_read_only_cache_is_read_and_then_bypassed(folder, monkeypatch):
    def refuse(*arguments, **keywords):
        raise OSError("Read-only file system")

    kernel_cache.fetch("key", lambda: b"first")
    monkeypatch.setattr(kernel_cache.os, "utime", refuse)  # permissions would not bind root
    monkeypatch.setattr(kernel_cache.tempfile, "mkstemp", refuse)
    assert kernel_cache.fetch("key", lambda: b"second") == b"first"
    assert kernel_cache.fetch("other", lambda: b"third") == b"third"


def test_the_least_recently_used_entries_go_and_other_files_stay(folder, monkeypatch):
    monkeypatch.setattr(kernel_cache, "MOST_BYTES", 100_000)
    folder.mkdir()
    for name in ("notes.txt", "crashed.kernel.partial"):
        (folder / name).touch()
        os.utime(folder / name, (0, 0))
    for number in range(300):
        kernel_cache.fetch(f"key{number}", lambda: bytes(1000))
        assert kernel_cache.fetch("key0", lambda: b"") == bytes(1000)
        assert sum(path.stat().st_size for path in folder.iterdir()) <= 100_000
    assert [path.name for path in folder.iterdir() if path.suffix != ".kernel"] == ["notes.txt"]


CALL = "import gumathpy as gm; print(gm.exp(gm.asarray([0.0, 1.0], device={!r})).tolist())"


def test_eight_processes_fill_one_cold_cache(folder, device):
    with ThreadPoolExecutor(8) as pool:
        printed = set(pool.map(processes.run, [CALL.format(device)] * 8))
    assert printed == {"[1.0, 2.718281828459045]\n"}
    assert {path.suffix for path in folder.iterdir()} == {".kernel"}


def test_entries_of_another_processor_or_compiler_are_not_used(folder):
    call, counts = CALL.format("cpu"), []
    other_compiler = f"import llvmlite.binding; llvmlite.__version__ = '0'; {call}"
    for code, settings in ((call, {}), (call, {"NUMBA_CPU_NAME": "generic"}), (other_compiler, {})):
        assert processes.run(code, **settings) == "[1.0, 2.718281828459045]\n"
        counts.append(len(list(folder.iterdir())))
    assert counts == [counts[0], 2 * counts[0], 3 * counts[0]]


def test_a_users_name_reaches_no_source_and_no_path(folder, device):
    def body(x):
        """*/ #error"""
        return x * 1.2345

    body.__name__ = '../*/ "\n#error'
    function, x = gm.ufunc(body), gm.asarray([2.0], device=device)
    assert function(x).tolist() == [2.469]
    assert function.explain(x).count("#error") == 1  # in the heading alone
    assert all(re.fullmatch(r"[0-9a-f]{40}", path.stem) for path in folder.iterdir())


def test_a_huge_file_is_neither_read_nor_allowed_to_push_entries_out(folder, monkeypatch):
    kernel_cache.fetch("kept", lambda: b"first")
    for name in ("key", "other"):
        with open(folder / f"{name}.kernel", "wb") as file:
            os.fchmod(file.fileno(), 0o600)
            file.truncate(1 << 40)  # sparse
    monkeypatch.setattr(kernel_cache, "_written", {})
    assert kernel_cache.fetch("key", lambda: b"second") == b"second"
    assert kernel_cache.fetch("kept", lambda: b"third") == b"first"
    assert sum(path.stat().st_size for path in folder.iterdir()) < 1000
