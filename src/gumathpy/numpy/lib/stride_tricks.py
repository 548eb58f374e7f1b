"""`numpy.lib.stride_tricks`, on gumathpy's arrays."""

from numpy.lib import stride_tricks as _theirs

from ..calling import function as _function

__all__ = ["as_strided", "sliding_window_view"]

as_strided = _function(_theirs.as_strided, __name__)
sliding_window_view = _function(_theirs.sliding_window_view, __name__)
