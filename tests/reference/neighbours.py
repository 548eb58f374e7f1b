"""Hard points for functions of one float."""

import numpy as np

from tests import floats


def around(points, reach=2):
    """A `hard=` of `points(precision, top exponent)`, each with `reach` floats on either side."""

    def hard(row, rng):
        name = row.input_types[0].name
        centres = floats.widen(floats.narrow(points(*floats.FORMATS[name]), name))
        steps = np.arange(-2 * reach, 2 * reach + 1)[:, None] / 2  # halves, for the binade below
        return [np.unique(centres + steps * floats.last_place(centres, name))]

    return hard
