import pytest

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
