import os

import pytest
import torch

from parrotlet.gpu.cuda import cuda_device
from tests.gpu.pretend import cpu_device

if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"  # it then runs kernels with NumPy

ON_CUDA = pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"))


@pytest.fixture(scope="session", params=["cpu", ON_CUDA])
def device(request):
    return cpu_device() if request.param == "cpu" else cuda_device(0)


@pytest.fixture(scope="session")
def assert_alike(device):
    """A GPU rounds more: it has half precision, and TF32 in convolutions."""

    def assert_alike(found, expected, error=1e-3):
        assert found.shape == expected.shape
        limit = error if device.where.type == "cpu" else max(error, 0.03)
        assert ((found - expected) ** 2).mean() ** 0.5 < limit * expected.std()

    return assert_alike
