"""Exponentials."""

import numpy as np
from mpmath import mp

from tests.reference.table import reference

reference("exp", "f", np.exp, lambda x: mp.exp(x) if abs(x) < 1000 else None)
