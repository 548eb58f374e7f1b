"""cuBLAS's two general products, as its manual defines them, on raw pointers to host memory."""

import ctypes

import numpy as np

from tests import floats

HANDLE = 77
TYPES = {0: "float32", 1: "float64", 2: "float16", 4: "complex64", 5: "complex128", 14: "bfloat16"}
# The factors' type and the result's give the compute type and that of alpha and beta.
SUPPORTED = {
    ("float16", "float16"): (68, "float32"),
    ("float16", "float32"): (68, "float32"),
    ("bfloat16", "bfloat16"): (68, "float32"),
    ("bfloat16", "float32"): (68, "float32"),
    ("float32", "float32"): (68, "float32"),
    ("float64", "float64"): (70, "float64"),
    ("complex64", "complex64"): (68, "complex64"),
    ("complex128", "complex128"): (70, "complex128"),
}


def by_columns(pointer, name, rows, columns, leading):
    dtype = floats.dtype(name)
    assert 2**31 > leading >= max(rows, 1)
    assert pointer % dtype.itemsize == 0
    size = ((columns - 1) * leading + rows) * dtype.itemsize
    memory = (ctypes.c_char * size).from_address(pointer)
    strides = (dtype.itemsize, leading * dtype.itemsize)
    return np.ndarray((rows, columns), dtype, memory, strides=strides)


class Cublas:
    """It starts in modes that another user of the handle might have left: TF32, device scalars."""

    def __init__(self):
        self.math_mode, self.pointer_mode, self.calls = 3, 1, []

    def getMathMode(self, handle):
        return self.math_mode

    def setMathMode(self, handle, mode):
        self.math_mode = mode

    def getPointerMode(self, handle):
        return self.pointer_mode

    def setPointerMode(self, handle, mode):
        self.pointer_mode = mode

    def gemmEx(self, *arguments):
        *head, b, b_type, ldb, beta, c, c_type, ldc, compute, algorithm = arguments
        b, c = (b, b_type, ldb, 0), (c, c_type, ldc, 0)
        self.gemmStridedBatchedEx(*head, 0, *b, beta, *c, 1, compute, algorithm)

    def gemmStridedBatchedEx(self, handle, op_a, op_b, m, n, k, alpha, *rest):
        assert all(type(x) is int for x in (handle, op_a, op_b, m, n, k, alpha, *rest))
        a, b, beta, c, (count, compute, algorithm) = (
            *(rest[:4], rest[4:8]),
            rest[8],
            rest[9:13],
            rest[13:],
        )
        assert (handle, self.math_mode, self.pointer_mode, algorithm) == (HANDLE, 16, 0, -1)
        assert a[1] == b[1]
        assert {op_a, op_b} <= {0, 1}
        wanted, scalar = SUPPORTED[TYPES[a[1]], TYPES[c[1]]]
        assert compute == wanted
        alpha, beta = (by_columns(x, scalar, 1, 1, 1).item() for x in (alpha, beta))
        self.calls.append({"pointers": {a[0], b[0], c[0]}, "count": count})

        def operand(i, pointer, code, leading, stride, rows, columns, transposed=0):
            assert stride >= 0
            pointer += i * stride * floats.dtype(TYPES[code]).itemsize
            if transposed:
                return by_columns(pointer, TYPES[code], columns, rows, leading).T
            return by_columns(pointer, TYPES[code], rows, columns, leading)

        for i in range(count):
            x, y, z = operand(i, *a, m, k, op_a), operand(i, *b, k, n, op_b), operand(i, *c, m, n)
            with np.errstate(all="ignore"):
                total = alpha * (floats.widen(x) @ floats.widen(y)) if alpha else 0.0
                z[...] = floats.narrow(
                    total + (beta * floats.widen(z) if beta else 0), z.dtype.name
                )
