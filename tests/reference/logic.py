"""Truth values and bits."""

import numpy as np

from tests.reference.table import reference

for name in ("logical_and", "logical_or", "logical_xor", "logical_not", "where"):
    reference(name, "biufc", getattr(np, name))

for name in ("isnan", "isinf", "isfinite"):
    reference(name, "biufc", getattr(np, name))

for name in ("bitwise_and", "bitwise_or", "bitwise_xor", "invert"):
    reference(name, "biu", getattr(np, name))

for name in ("left_shift", "right_shift", "bitwise_count"):
    reference(name, "iu", getattr(np, name))
