"""NVRTC needs no GPU, so each kind of product is compiled everywhere."""

import pytest

from gumathpy.cpu.device import CPU
from gumathpy.cuda import compiler
from gumathpy.cuda.launch import Hardware
from gumathpy.cuda.products import OrderedProducts
from gumathpy.dtypes import as_dtype
from gumathpy.interop.operands import new_form
from gumathpy.plan.device import Kernel
from gumathpy.plan.products import Product

HOPPER, TURING = Hardware(90, 132, 232448), Hardware(75, 40, 65536)


@pytest.mark.parametrize(
    ("hardware", "dtype", "sizes", "words"),
    [
        (HOPPER, "float32", (4096, 4096, 4096), "tiles of"),
        (HOPPER, "float64", (4096, 4096, 4096), "on tensor cores"),
        (HOPPER, "complex128", (2048, 2048, 2048), "on tensor cores"),
        (HOPPER, "complex128", (99, 999, 99), "on tensor cores, then a tree"),
        (HOPPER, "bfloat16", (1, 4096, 4096), "a tree over"),
        (HOPPER, "complex32", (1, 1 << 24, 1), "a thread to a chain"),
        (HOPPER, "bool", (4096, 333, 3), "tiles of"),
        (TURING, "float64", (999, 999, 999), "tiles of"),
        (TURING, "int64", (4096, 4096, 1), "tiles of"),
    ],
)
def test_a_product_compiles_and_fits_shared_memory(hardware, dtype, sizes, words, nvrtc):
    def bind(launch):
        assert launch.shared_memory <= hardware.shared_memory
        assert compiler.cubin(launch.code.source(), hardware.architecture).startswith(b"\x7fELF")
        return Kernel(print, launch.description, launch.code.source)

    m, k, n = sizes
    forms = (new_form("cuda:0", as_dtype(dtype), shape) for shape in ((m, k), (k, n), (m, n)))
    assert words in OrderedProducts(CPU, hardware, bind).multiply(Product.of(*forms)).loop
