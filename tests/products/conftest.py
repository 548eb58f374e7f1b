import pytest

from gumathpy.cpu.device import Cpu
from gumathpy.cuda import blas
from gumathpy.plan import cache
from gumathpy.plan.views import operand_address
from tests.products import cublas_model


@pytest.fixture
def cublas(monkeypatch):
    """Sends the CPU's products through the GPU's code, to a model of cuBLAS."""
    model = cublas_model.Cublas()
    monkeypatch.setattr(blas, "library", lambda: model)
    monkeypatch.setattr(blas, "current_handle", lambda: cublas_model.HANDLE)
    monkeypatch.setattr(blas, "address", operand_address)
    monkeypatch.setattr(Cpu, "blas", lambda self: blas.Cublas(90, lambda function: function))
    cache.forget()
    yield model
    cache.forget()
    assert (model.math_mode, model.pointer_mode) == (3, 1)


@pytest.fixture(params=["cpu", "cuda", "model of cuBLAS"])
def device(request):
    if request.param == "model of cuBLAS":
        request.getfixturevalue("cublas")
    return request.getfixturevalue("gpu") if request.param == "cuda" else "cpu"
