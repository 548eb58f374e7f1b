"""The neural-network operations of NERV and cudamat that NumPy has no name for."""

from .elementwise import axpy, safe_log, sigmoid_grad, tanh_grad, threshold_mask
from .frames import expand_frames, rearrange_frames
from .indexed import one_hot, take_rows, update_rows
from .products import gemm
from .reductions import count_equal, max_with_index, softmax_denominator, softmax_final

__all__ = [
    "axpy",
    "count_equal",
    "expand_frames",
    "gemm",
    "max_with_index",
    "one_hot",
    "rearrange_frames",
    "safe_log",
    "sigmoid_grad",
    "softmax_denominator",
    "softmax_final",
    "take_rows",
    "tanh_grad",
    "threshold_mask",
    "update_rows",
]
