"""The type table: each function's signatures, and which a call takes.

The order of signatures carries no meaning. A call takes the narrowest signature that its inputs
cast to safely, which is the signature that NumPy takes.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from .dtypes import BOOL, RANK, WEAK_DEFAULTS, Casting, DType, can_cast, common_type
from .expr import Element, cast, dtype_of

Types = tuple[DType, ...]
Promoter = Callable[[Types], Types]

_MOST_RESOLVED = 1024


@dataclass(frozen=True)
class Accuracy:
    """A bound on the distance from the true value."""

    ulp: float
    """In units in the last place. 0.5 is correctly rounded, which makes integers exact."""
    of: str = "the result"
    """Whose last place is meant."""


@dataclass(eq=False, repr=False)  # not frozen, as every import makes more than a thousand
class TypeSignature:
    """One signature of a function, and the code that computes it."""

    input_types: Types
    output_types: Types
    body: Callable[..., Any]
    accuracy: Accuracy = Accuracy(0.5)
    ranges: tuple[tuple[float, float], ...] = ()
    """Intervals where the function does its usual work. Tests and benchmarks draw from them."""
    widens: bool = True
    """Whether `body` takes and may return float32 in place of 16-bit floats."""
    on_request: bool = False
    """Whether only `dtype=` reaches the signature."""

    @property
    def inputs(self) -> tuple[np.dtype[Any], ...]:
        """The NumPy dtypes that the inputs are converted to."""
        return tuple(WEAK_DEFAULTS.get(dtype, dtype).numpy for dtype in self.input_types)

    @property
    def outputs(self) -> tuple[np.dtype[Any], ...]:
        """The NumPy dtypes of the results."""
        return tuple(dtype.numpy for dtype in self.output_types)

    def __repr__(self) -> str:
        return f"{_listed(self.input_types)} -> {_listed(self.output_types)}"

    def compute(self, *elements: Element) -> list[Element]:
        """Trace the signature: convert `elements` to its inputs, and round its results once."""
        arguments = [cast(x, dtype) for x, dtype in zip(elements, self.input_types, strict=True)]
        if self.widens:
            arguments = [cast(x, dtype_of(x).working) for x in arguments]
        results = self.body(*arguments)
        if len(self.output_types) == 1:
            results = [results]
        return [cast(y, dtype) for y, dtype in zip(results, self.output_types, strict=True)]


def strengthen(types: Types) -> Types:
    """The usual promotion: each Python scalar takes the common type of all the inputs."""
    common = common_type(*types)
    return tuple(common if dtype in WEAK_DEFAULTS else dtype for dtype in types)


@dataclass(eq=False)
class Function:
    """One entry of the table."""

    name: str
    doc: str
    nin: int
    nout: int
    signatures: list[TypeSignature] = field(default_factory=list)
    aliases: tuple[str, ...] = ()
    promote: Promoter = strengthen
    """Gives the types to search the signatures with. An input that it makes bool is tested for
    truth."""
    promote_exactly: Promoter | None = None
    """Replaces `promote` under `casting="exact"`."""
    instead_of_bool: str | None = None
    """If set, inputs that are all bool are refused, with this advice."""
    compares: bool = False
    """Whether a Python int outside the signature's type is compared by value rather than
    refused."""
    check_scalar: Callable[[TypeSignature, int, Any], None] | None = None
    """Given the signature, a position and the Python scalar there; raises if the value is
    refused."""
    identity: int | float | None = None
    associative: bool = False
    """Whether a reduction may combine neighbours in a tree: NumPy's "reorderable"."""
    any_order: str = ""
    """The kinds of type for which no arrangement of a reduction's leaves changes its result."""
    keeps: Literal["greater", "lesser"] | None = None
    """Which of its two operands the function gives, NaNs and the signs of zeros aside."""
    sums_wide: bool = False
    """Whether reductions of bools and integers are done in 64 bits by default."""

    def __post_init__(self) -> None:
        self._resolved: dict[Hashable, TypeSignature] = {}

    def resolve(
        self,
        types: Types,
        fixed: Sequence[DType | None] | None = None,
        casting: Casting = "same_kind",
    ) -> TypeSignature:
        """The signature for inputs of `types`. `fixed` may pin any of the signature's inputs and
        outputs."""
        key = (
            types,
            tuple(fixed or ()),
            casting,
            len(self.signatures),
        )  # signatures are only ever added
        if (sig := self._resolved.get(key)) is None:
            if len(self._resolved) >= _MOST_RESOLVED:
                self._resolved.clear()
            sig = self._resolved[key] = self._search(types, fixed, casting)
        return sig

    def _search(
        self, types: Types, fixed: Sequence[DType | None] | None, casting: Casting
    ) -> TypeSignature:
        promote = self.promote_exactly if casting == "exact" else None
        promoted = (promote or self.promote)(types)
        sources = tuple(BOOL if new is BOOL else old for old, new in zip(types, promoted))
        if fixed is None or not any(fixed):
            sig = self._narrowest(types, promoted)
        else:
            sig = self._pinned(sources, promoted, fixed, casting)
        targets = sig.input_types
        if sig.on_request and casting != "same_kind":
            targets = sig.output_types  # such a signature is itself a conversion
        if self.nin == 1 and not sig.on_request and casting != "exact":
            # With no array beside it, a Python scalar is cast from its default type.
            sources = tuple(WEAK_DEFAULTS.get(dtype, dtype) for dtype in sources)
        for position, (source, target) in enumerate(zip(sources, targets)):
            self.check_cast(position, source, target, casting)
        return sig

    def check_cast(self, position: int, source: DType, target: DType, casting: Casting) -> None:
        if not can_cast(source, target, casting):
            raise TypeError(
                f"{self.name}: cannot cast input {position} from {source} to {target} "
                f"with casting={casting!r}"
            )

    def output_count(self) -> int:
        """`nout`, which a traced function has yet to find out."""
        return self.nout

    def _narrowest(self, types: Types, promoted: Types) -> TypeSignature:
        if self.instead_of_bool and all(dtype is BOOL for dtype in types):
            raise TypeError(f"{self.name} does not take bool: {self.instead_of_bool}")
        signatures = [
            sig
            for sig in self.signatures
            if not sig.on_request and all(map(can_cast, promoted, sig.input_types))
        ]
        if not signatures:
            raise self._no_signature(f"takes ({_listed(types)})")
        return min(signatures, key=_width)

    def _pinned(
        self, sources: Types, promoted: Types, fixed: Sequence[DType | None], casting: Casting
    ) -> TypeSignature:
        def misfit(sig: TypeSignature) -> tuple[bool, int, list[int]]:
            allowed = all(can_cast(a, b, casting) for a, b in zip(sources, sig.input_types))
            unsafe = sum(not can_cast(a, b) for a, b in zip(promoted, sig.input_types))
            return not allowed, unsafe, _width(sig)

        def is_reached(sig: TypeSignature) -> bool:
            """NumPy's rule: a free input is cast safely, or else to the type of the outputs."""
            free = [(a, b) for a, b, pin in zip(promoted, sig.input_types, fixed) if pin is None]
            return all(can_cast(a, b) for a, b in free) or all(
                b is sig.output_types[0] or a is b is BOOL for a, b in free
            )

        signatures = [
            sig
            for sig in self.signatures
            if all(pin in (None, t) for pin, t in zip(fixed, sig.input_types + sig.output_types))
            and (sig.on_request or is_reached(sig))
        ]
        if not signatures:
            pins = [pin or "any" for pin in fixed]
            wanted = f"{_listed(pins[: self.nin])} -> {_listed(pins[self.nin :])}"
            raise self._no_signature(f"is {wanted} and takes ({_listed(sources)})")
        return min(signatures, key=misfit)

    def _no_signature(self, wanted: str) -> TypeError:
        signatures = "".join(f"\n  {sig}" for sig in self.sorted_signatures())
        return TypeError(
            f"{self.name} has no signature that {wanted}. Its signatures are:{signatures}"
        )

    def sorted_signatures(self) -> list[TypeSignature]:
        """The signatures, narrowest first."""
        return sorted(self.signatures, key=_width)


def _width(sig: TypeSignature) -> list[int]:
    inputs = [RANK[dtype] for dtype in sig.input_types]
    return [max(inputs), len(set(inputs)), *inputs, *(RANK[dtype] for dtype in sig.output_types)]


def _listed(types: Sequence[object]) -> str:
    return ", ".join(map(str, types))


TABLE: dict[str, Function] = {}
"""The built-in functions by their main name. Importing `maths` fills it."""
