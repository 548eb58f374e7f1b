"""The references, by function and by the kind of its inputs."""

from collections.abc import Callable
from dataclasses import dataclass

from tests import floats


@dataclass(frozen=True)
class Reference:
    """Floats reach these callables widened to float64 or complex128; integers, as they are."""

    array: Callable
    """On arrays. It is the truth for integers, for special values, and for types under float64."""
    true: Callable | None = None
    """With mpmath, on finite Python numbers; None leaves that input to `array`. Needed wherever
    float64 rows may be more than half an ULP out. A zero takes its sign from `array`."""
    always_true: bool = False
    """Whether `array` is too rough even for types under float64, so that `true` serves them too."""
    precision: int = 200
    """mpmath's working bits."""
    scale: Callable | None = None
    """`scale(result, *inputs)`: the sizes whose ULP counts, if not those of the result's parts."""
    hard: Callable | None = None
    """`hard(row, rng)`: an array of hard points for each input, to be rounded to its type."""
    domain: Callable | None = None
    """`domain(row, rng, size)`: likewise, to take the place of all other samples. It is for
    functions whose reference cannot be had at every combination of sizes."""
    typed: bool = False
    """Whether `array` takes the row as the keyword `row`."""
    either_sign: Callable | None = None
    """`either_sign(*inputs)`: a mask for each part of a complex result, true where C leaves that
    part's sign unspecified."""
    unbounded: Callable | None = None
    """`unbounded(true, *inputs)`: `scale` in mpmath, for one element. It measures the results
    whose scale is past the type's range, where one part may overflow and the other not."""


_references = {}


def reference(name, kinds, array, true=None, **details):
    """Give the function `name` a reference for rows of `kinds`; see `reference_for`."""
    for kind in kinds:
        assert (name, kind) not in _references, f"{name} has two references for kind {kind}"
        _references[name, kind] = Reference(array, true, **details)


def reference_for(name, row):
    """A row's kind is the last of "buifc" among its inputs."""
    kind = max((floats.kind(dtype.name) for dtype in row.input_types), key="buifc".index)
    assert (name, kind) in _references, f"no reference for {name} of kind {kind}"
    return _references[name, kind]
