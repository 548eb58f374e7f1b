"""Signatures with core dimensions, such as "(m,n),(n)->(m)", and the shapes that fit them."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.exceptions import AxisError

from .form import Form
from .shapes import Shape, Strides, broadcast_shape, broadcast_strides

Core = tuple[str, ...]
"""An operand's core dimensions: names, or digits for a fixed size."""

_DIMENSION = r"(?:[A-Za-z_][A-Za-z_0-9]*|[0-9]+)"
_CORE = rf"\((?:{_DIMENSION}(?:,{_DIMENSION})*)?\)"
_SIDE = rf"{_CORE}(?:,{_CORE})*"


@dataclass(frozen=True)
class Signature:
    inputs: tuple[Core, ...]
    outputs: tuple[Core, ...]

    @classmethod
    def parse(cls, text: str) -> Signature:
        squeezed = "".join(text.split()) if isinstance(text, str) else ""
        if not re.fullmatch(f"{_SIDE}->{_SIDE}", squeezed):
            raise ValueError(f'a signature looks like "(n),(n)->()"; got {text!r}')
        inputs, outputs = (
            tuple(tuple(re.findall(_DIMENSION, core)) for core in re.findall(_CORE, side))
            for side in squeezed.split("->")
        )
        return cls(inputs, outputs)

    def __str__(self) -> str:
        sides = (self.inputs, self.outputs)
        return "->".join(",".join(f"({','.join(core)})" for core in side) for side in sides)

    @property
    def cores(self) -> tuple[Core, ...]:
        return self.inputs + self.outputs

    @property
    def names(self) -> tuple[str, ...]:
        """Each dimension once."""
        return tuple(dict.fromkeys(name for core in self.cores for name in core))


class Placement(NamedTuple):
    """Where each operand's core dimensions are: the keywords `axis`, `axes` and `keepdims`."""

    axes: tuple[tuple[int, ...], ...]
    keepdims: bool = False

    @classmethod
    def read(
        cls, name: str, signature: Signature, axis: Any, axes: Any, keepdims: Any
    ) -> Placement:
        counts = [len(core) for core in signature.cores]
        nin, scalar_outputs = len(signature.inputs), not any(signature.outputs)
        if keepdims:
            kept = {count for count in counts[:nin] if count}
            if len(kept) != 1 or all(signature.outputs):
                raise TypeError(
                    f"{name}: keepdims= needs inputs with equally many core dimensions and an "
                    f"output with none; the signature is {signature}"
                )
            counts[nin:] = [count or max(kept) for count in counts[nin:]]
        if axis is not None:
            if axes is not None:
                raise TypeError(f"{name} takes axis= or axes=, not both")
            if len(signature.names) != 1 or max(counts) != 1:
                raise TypeError(f"{name}: axis= needs one shared core dimension; use axes=")
            return cls(tuple((operator.index(axis),) * count for count in counts), bool(keepdims))
        listed = [tuple(range(-count, 0)) for count in counts]
        if axes is not None:
            if not isinstance(axes, list | tuple):
                raise TypeError(f"{name}: axes= is a list with a tuple of axes for each operand")
            if len(axes) != len(counts) and not (scalar_outputs and len(axes) == nin):
                raise ValueError(f"{name}: axes= needs {len(counts)} entries; got {len(axes)}")
            for i, entry in enumerate(axes):
                listed[i] = tuple(
                    map(operator.index, entry if isinstance(entry, tuple) else [entry])
                )
                if len(listed[i]) != counts[i]:
                    raise AxisError(
                        f"{name}: operand {i} has {counts[i]} core dimension(s); "
                        f"axes= gives {entry}"
                    )
        return cls(tuple(listed), bool(keepdims))


class Split(NamedTuple):
    """An operand's strides, as a gufunc walks it."""

    loop: Strides
    """Broadcast to the loop's shape."""
    core: Strides


@dataclass(frozen=True)
class Fit:
    """How some operands fit a signature."""

    signature: Signature
    placement: Placement
    loop: Shape
    sizes: Mapping[str, int]

    @classmethod
    def of(
        cls,
        name: str,
        signature: Signature,
        placement: Placement,
        forms: Sequence[Form | None],
        output_sizes: Callable[[dict[str, int]], Mapping[str, int]],
    ) -> Fit:
        """`forms` has None for an output to be made. `output_sizes` is given the inputs' sizes."""
        sizes = {name: int(name) for name in signature.names if name.isdigit()}
        loops = []

        def agree(dimension: str, size: int, source: str) -> None:
            if sizes.setdefault(dimension, size) != size:
                raise ValueError(
                    f"{name}: core dimension {dimension} of {signature} is {sizes[dimension]}, "
                    f"but {size} in {source}"
                )

        for i, (form, core, axes) in enumerate(zip(forms, signature.cores, placement.axes)):
            if i == len(signature.inputs):
                for dimension, size in output_sizes(dict(sizes)).items():
                    agree(dimension, size, "the sizes given for the outputs")
            if form is not None:
                if len(form.shape) < len(axes):
                    raise ValueError(
                        f"{name}: operand {i}, of shape {form.shape}, has too few dimensions "
                        f"for {signature}"
                    )
                places = _places(axes, len(form.shape))
                loops.append(tuple(n for axis, n in enumerate(form.shape) if axis not in places))
                for dimension, axis in zip(core, places):
                    agree(dimension, form.shape[axis], f"operand {i}")
        if missing := [dimension for dimension in signature.names if dimension not in sizes]:
            raise ValueError(f"{name}: nothing gives the size of {', '.join(missing)}; pass out=")
        loop = broadcast_shape(loops)
        if loop is None:
            shapes = " ".join(map(str, loops))
            raise ValueError(
                f"{name}: the loop dimensions {shapes} could not be broadcast together"
            )
        return cls(signature, placement, loop, sizes)

    def core_shape(self, position: int) -> Shape:
        return tuple(self.sizes[name] for name in self.signature.cores[position])

    def shape(self, position: int) -> Shape:
        """The whole shape of an output."""
        axes = self.placement.axes[position]
        ndim, loop = len(self.loop) + len(axes), iter(self.loop)
        core = dict(zip(_places(axes, ndim), self.core_shape(position) or (1,) * len(axes)))
        return tuple(core[axis] if axis in core else next(loop) for axis in range(ndim))

    def split(self, position: int, form: Form) -> Split:
        places = _places(self.placement.axes[position], len(form.shape))
        rest = [axis for axis in range(len(form.shape)) if axis not in places]
        shape, strides = (tuple(row[axis] for axis in rest) for row in (form.shape, form.strides))
        core = tuple(form.strides[axis] for axis in places[: len(self.signature.cores[position])])
        return Split(broadcast_strides(shape, strides, len(self.loop)), core)


def _places(axes: Sequence[int], ndim: int) -> list[int]:
    for axis in axes:
        if not -ndim <= axis < ndim:
            raise AxisError(axis, ndim)
    places = [axis % ndim for axis in axes]
    if len(set(places)) < len(places):
        raise ValueError(f"an axis is repeated in {axes}")
    return places
