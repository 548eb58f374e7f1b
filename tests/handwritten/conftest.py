import pytest

from gumathpy.ufuncs import registry


@pytest.fixture(autouse=True)
def _functions_are_restored():
    before = dict(registry._by_name)
    yield
    for name in registry._by_name.keys() - before.keys():
        del registry._by_name[name]
    registry._by_name.update(before)
