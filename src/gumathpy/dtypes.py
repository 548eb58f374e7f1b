"""The 16 element types, their limits, and which may be cast to which.

The library describes types with its own `DType` rather than `numpy.dtype`, so that the table can
name bfloat16 and complex32 without importing ml_dtypes, which takes a second.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Literal

import numpy as np

from .forks import cached_property, fork_lock

Casting = Literal["no", "equiv", "exact", "safe", "same_kind", "unsafe"]
CASTINGS = ("no", "equiv", "exact", "safe", "same_kind", "unsafe")

_KIND_ORDER = "buifc"


@dataclass(frozen=True, eq=False, repr=False)
class DType:
    """One element type. Instances are singletons: compare them with `is`."""

    name: str
    kind: str
    """NumPy's letter: b, u, i, f or c."""
    itemsize: int
    precision: int
    """Significant bits of a value (of each part, for a complex type)."""
    is_extension: bool = False
    """Whether NumPy lacks it, so that it comes from ml_dtypes and few other libraries take it."""

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> tuple[Any, ...]:
        return as_dtype, (self.name,)

    @cached_property
    def numpy(self) -> np.dtype[Any]:
        """The matching NumPy dtype."""
        if self.is_extension:
            with fork_lock:
                import ml_dtypes
            scalar: type[np.generic] = getattr(ml_dtypes, self.name)
            return np.dtype(scalar)
        return np.dtype(self.name)

    @property
    def bits(self) -> int:
        return 8 * self.itemsize

    @property
    def is_integer(self) -> bool:
        return self.kind in "iu"

    @cached_property
    def is_narrow(self) -> bool:
        """Whether the parts are 16-bit floats, which are stored but never computed in."""
        return self.kind in "fc" and self.part.itemsize < 4

    @cached_property
    def part(self) -> DType:
        """The type of the real part."""
        return _BY_NAME[f"float{self.bits // 2}"] if self.kind == "c" else self

    @property
    def parts(self) -> tuple[DType, ...]:
        """The real types that one element is stored as."""
        return (self.part, self.part) if self.kind == "c" else (self,)

    @property
    def working(self) -> DType:
        """The type that arithmetic on this type is done in."""
        if self.is_narrow:
            return COMPLEX64 if self.kind == "c" else FLOAT32
        return self

    @property
    def signed(self) -> DType:
        """The signed integer type of the same width."""
        return _BY_NAME[f"int{self.bits}"]

    @property
    def unsigned(self) -> DType:
        """The unsigned integer type of the same width."""
        return _BY_NAME[f"uint{self.bits}"]

    @property
    def min(self) -> int:
        """The least value of an integer type."""
        return -(1 << self.precision) if self.kind == "i" else 0

    @property
    def max(self) -> int:
        """The greatest value of an integer type."""
        return (1 << self.precision) - 1

    @property
    def fraction_bits(self) -> int:
        """Stored bits of a float's significand: 23 for float32."""
        return self.precision - 1

    @property
    def max_exponent(self) -> int:
        """The exponent of a float's top binade, which is also its bias: 127 for float32."""
        return (1 << (self.part.bits - self.precision - 1)) - 1

    @property
    def min_exponent(self) -> int:
        """The exponent of the smallest normal float: -126 for float32."""
        return 1 - self.max_exponent

    @property
    def epsilon(self) -> float:
        """The gap between 1 and the next float."""
        return 2.0**-self.fraction_bits

    @property
    def largest(self) -> float:
        return (2 - self.epsilon) * 2.0**self.max_exponent

    @property
    def smallest_normal(self) -> float:
        return 2.0**self.min_exponent

    @property
    def smallest_subnormal(self) -> float:
        return self.smallest_normal * self.epsilon


BOOL = DType("bool", "b", 1, 1)
INT8 = DType("int8", "i", 1, 7)
UINT8 = DType("uint8", "u", 1, 8)
INT16 = DType("int16", "i", 2, 15)
UINT16 = DType("uint16", "u", 2, 16)
INT32 = DType("int32", "i", 4, 31)
UINT32 = DType("uint32", "u", 4, 32)
INT64 = DType("int64", "i", 8, 63)
UINT64 = DType("uint64", "u", 8, 64)
FLOAT16 = DType("float16", "f", 2, 11)
BFLOAT16 = DType("bfloat16", "f", 2, 8, is_extension=True)
FLOAT32 = DType("float32", "f", 4, 24)
FLOAT64 = DType("float64", "f", 8, 53)
COMPLEX32 = DType("complex32", "c", 4, 11, is_extension=True)
COMPLEX64 = DType("complex64", "c", 8, 24)
COMPLEX128 = DType("complex128", "c", 16, 53)

INTEGERS = (INT8, UINT8, INT16, UINT16, INT32, UINT32, INT64, UINT64)
FLOATS = (FLOAT16, BFLOAT16, FLOAT32, FLOAT64)
COMPLEXES = (COMPLEX32, COMPLEX64, COMPLEX128)
ALL = (BOOL, *INTEGERS, *FLOATS, *COMPLEXES)

RANK = {dtype: rank for rank, dtype in enumerate(ALL)}
"""Of the types that can hold some values, promotion takes the one of least rank."""

_BY_NAME = {dtype.name: dtype for dtype in ALL}

# Python scalars: each has a kind, but takes its width from the arrays beside it (NEP 50).
WEAK_INT = DType("Python int", "i", 8, 63)
WEAK_FLOAT = DType("Python float", "f", 8, 53)
WEAK_COMPLEX = DType("Python complex", "c", 16, 53)
WEAK_DEFAULTS = {WEAK_INT: INT64, WEAK_FLOAT: FLOAT64, WEAK_COMPLEX: COMPLEX128}


def as_dtype(spec: Any) -> DType:
    """The `DType` for a name, a NumPy dtype, or anything else that `numpy.dtype` takes."""
    if isinstance(spec, DType):
        return spec
    if isinstance(spec, str) and spec in _BY_NAME:
        return _BY_NAME[spec]
    if isinstance(spec, type) and issubclass(spec, np.dtype) and spec is not np.dtype:
        spec = spec.type  # such as `np.dtypes.Float32DType`
    try:
        dtype = np.dtype(spec)
    except TypeError:
        raise _unsupported(repr(spec)) from None
    return _from_numpy(dtype)


def requested_dtype(spec: Any) -> DType:
    """`as_dtype`, for an array that is to be made. Ours have the machine's byte order only."""
    dtype = as_dtype(spec)
    is_name = isinstance(spec, DType | type) or (isinstance(spec, str) and spec in _BY_NAME)
    if not is_name and not np.dtype(spec).isnative:
        raise TypeError(
            f"gumathpy's arrays are in the machine's byte order, and {np.dtype(spec).str} is not: "
            f"ask for {dtype}, and use byteswap() or to_numpy().astype() for the other order"
        )
    return dtype


@lru_cache(maxsize=128)
def _from_numpy(dtype: np.dtype[Any]) -> DType:
    if dtype.name not in _BY_NAME:
        raise _unsupported(str(dtype))
    return _BY_NAME[dtype.name]


class UnsupportedDType(TypeError):
    """Raised for text, dates, objects and the other types that only NumPy's arrays hold."""


def _unsupported(name: str) -> TypeError:
    return UnsupportedDType(f"dtype {name} is not supported; gumathpy takes {', '.join(_BY_NAME)}")


def check_casting(casting: object) -> None:
    """Refuse anything but the name of a casting rule."""
    if casting not in CASTINGS:
        raise ValueError(f"casting must be one of {', '.join(CASTINGS)}; got {casting!r}")


@cache
def can_cast(source: DType, target: DType, casting: Casting = "safe") -> bool:
    """NumPy's casting rules, and "exact": every value of `source` is a value of `target`."""
    if source is target or casting == "unsafe":
        return True
    if source in WEAK_DEFAULTS:
        return _category(source) <= _category(target)
    if casting in ("no", "equiv"):
        return False
    if _KIND_ORDER.index(source.kind) > _KIND_ORDER.index(target.kind):
        return False
    if casting == "same_kind":
        return True
    if casting == "safe" and source.is_integer and target.part is FLOAT64:
        return True  # NumPy calls this safe even for 64-bit integers
    if source.kind in "fc" and source.max_exponent > target.max_exponent:
        return False
    return source.precision <= target.precision


def _category(dtype: DType) -> int:
    return "bifc".index("i" if dtype.kind == "u" else dtype.kind)


@lru_cache(maxsize=1024)
def common_type(*types: DType) -> DType:
    """NumPy's `result_type`, extended to bfloat16 and complex32. Some `types` may be weak."""
    strong = [dtype for dtype in types if dtype not in WEAK_DEFAULTS]
    common = next(target for target in ALL if all(can_cast(dtype, target) for dtype in strong))
    weak = max((dtype for dtype in types if dtype in WEAK_DEFAULTS), key=_category, default=None)
    if weak is None or _category(weak) <= _category(common):
        return common
    if common.kind == "f":
        return COMPLEX128 if common is FLOAT64 else COMPLEX64
    return WEAK_DEFAULTS[weak]
