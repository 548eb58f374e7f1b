import pytest


@pytest.fixture(params=["cpu"])
def device(request):
    return request.param
