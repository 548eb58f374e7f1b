"""What `Array` calls in this package, which it imports on first use."""

from .handover import in_library, in_numpy
from .namespace import namespace_for

__all__ = ["in_library", "in_numpy", "namespace_for"]
