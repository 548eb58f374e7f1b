import pytest


@pytest.fixture
def torch(device):
    module = pytest.importorskip("torch")
    if device != "cpu" and not module.cuda.is_available():
        pytest.skip("needs PyTorch with CUDA")
    return module
