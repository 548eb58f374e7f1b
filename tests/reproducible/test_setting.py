from concurrent.futures import ThreadPoolExecutor

import pytest

import gumathpy as gm
from gumathpy.reproducibility import is_reproducible
from tests import processes

ASK = "from gumathpy.reproducibility import is_reproducible; print(is_reproducible())"


def test_the_scope_nests_and_ends_with_an_exception_too():
    with gm.reproducible():
        with gm.reproducible():
            assert is_reproducible()
        assert is_reproducible()
    with pytest.raises(ZeroDivisionError), gm.reproducible():
        divmod(1, 0)
    assert not is_reproducible()


def test_the_scope_belongs_to_its_thread():
    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()
        with gm.reproducible():
            assert not pool.submit(is_reproducible).result()


def test_the_environment_puts_a_process_inside_the_scope():
    assert processes.run(ASK, GUMATHPY_REPRODUCIBLE="1").strip() == "True"
    assert "must be 0 or 1; got 'yes'" in processes.run(ASK, status=1, GUMATHPY_REPRODUCIBLE="yes")
