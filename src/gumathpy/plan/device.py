"""What a back end offers. Adding a device means implementing this."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from numpy.typing import NDArray

from ..dtypes import DType
from ..expr import Program
from ..expr.reducer import LeftFold, Reducer, Staged
from .form import Form
from .indexing import Indexer
from .layout import Axis, Layout
from .reduction import Pieces, ReductionLayout
from .shapes import Shape, Strides

if TYPE_CHECKING:
    from .butterflies import Pass
    from .library import Library
    from .operations import AlongAxes, Map
    from .products import Product
    from .slices import Slices
    from .sweeps import Substitution, Sweep

Memory = Any
"""A device's own array: NumPy's or CuPy's."""

Operand = Any
"""Where a kernel finds an array: `Memory`, a `View`, or the address of the first element."""


class Run(Protocol):
    def __call__(self, inputs: Sequence[Any], results: Sequence[Memory] = ()) -> list[Memory]:
        """Launch kernels on some addresses and scalars. With no `results`, it makes new ones."""


class Balance(NamedTuple):
    """What things cost on a device, in instructions on one element."""

    byte: float
    """To read or write a byte of memory."""
    launch: float
    most_pieces: int
    """Assignments whose borders a reduction tests at each leaf, sooner than store the leaves."""
    least_peeled: int = 1 << 15
    """From this many elements, the borders of a stencil are worth launches of their own."""
    border: float = 0
    """What an instruction costs besides, at an element of a thin border, where it is tested."""
    patch_rows: int = 1
    """Above 1, a stencil's elements are computed in patches of so many rows of one vector."""


class Kernel(NamedTuple):
    """Compiled code, bound to a layout."""

    launch: Callable[..., object]
    """Takes each `Operand`, or its `bytes` if it is immediate and does not count."""
    loop: str
    """Which kind of loop it is, in words."""
    source: Callable[[], str]


class Resizable(NamedTuple):
    bind: Callable[[tuple[int, ...]], Callable[..., object]]
    """From a geometry to a launch."""
    most: int
    """Elements."""
    packed: bytes | None = None
    factors: tuple[int, ...] = ()
    """These two are those of a `steps.Launch`."""


class Scratch(NamedTuple):
    """The memory that one slice needs for itself: so many cells, of `cell` bytes."""

    cells: int
    cell: int

    @property
    def bytes(self) -> int:
        return self.cells * self.cell


class Blas(Protocol):
    """A device's library of matrix products."""

    @property
    def types(self) -> frozenset[DType]:
        """The factors' types. A 16-bit product is summed in float32, and may be written so."""

    @property
    def scales(self) -> bool:
        """Whether a launch may end with alpha and beta, for c = alpha * (a @ b) + beta * c."""

    @property
    def overlaps(self) -> bool:
        """Whether a factor's rows, or its columns, may overlap, as sliding windows do."""

    @property
    def nests(self) -> bool:
        """Whether one call takes all the loops over a batch, and not just the longest."""

    @property
    def multiply_any(self) -> Callable[[Any, Any, Any], None] | None:
        """If there is one: a launch for any two `View`s that suit BLAS, and new memory."""

    def multiply(self, product: Product) -> Kernel:
        """A kernel that takes the memory of a, b and c."""


class Device(Protocol):
    name: str
    alignment: int
    """Kernels care about addresses modulo this."""
    balance: Balance
    coalesces: bool
    """Whether memory is quick only if neighbouring trips touch neighbouring elements."""
    works_in_blocks: bool
    """Whether `in_blocks` keeps a few rows in a cache from one kernel to the next."""
    resizes_all: bool
    """Whether `resizable` takes more than maps over one or two axes, and totals of vectors."""
    indexes_itself: bool
    """Whether its `Memory` takes index arrays by NumPy's rules: each index is checked first, and
    of duplicates the last one wins."""

    def allocator(
        self, dtype: DType, shape: Shape, strides: Strides, pooled: bool = True
    ) -> Callable[[], Memory]:
        """A quick way to make uninitialised, aligned arrays with these dense strides.

        Unless they are `pooled`, they are as the device's own library would make them.
        """

    def allocate(self, form: Form) -> Memory:
        """One such array."""

    def address(self, x: Operand) -> int:
        """Where the first element is."""

    def view(
        self, x: Operand, dtype: DType, shape: Shape, strides: Strides, offset: int = 0
    ) -> Memory:
        """Another array in `x`'s storage, starting `offset` bytes after its first element."""

    def upload(self, host: NDArray[Any], x: Operand) -> None:
        """Copy `host` to `x`. Both are dense, with the same strides."""

    def download(self, x: Operand, host: NDArray[Any]) -> None:
        """Copy `x` to `host`, and wait. Both are dense, with the same strides."""

    def elementwise(self, program: Program, forms: Sequence[Form], layout: Layout) -> Kernel:
        """A kernel that runs `program` on each element. `forms`: the inputs, then the outputs."""

    def resizable(
        self,
        op: Map | AlongAxes,
        forms: Sequence[Form],
        outer: Sequence[Axis],
        reduced: Sequence[Axis],
        example: Sequence[int],
    ) -> Resizable:
        """A kernel for small operands with the structure of `forms`.

        The loops hold, for each extent and stride, its place in a geometry such as `example`.
        """

    def slices(
        self, program: Program, forms: Sequence[Form], layout: Layout, scratch: Scratch
    ) -> Kernel:
        """Runs `program`, which loads and stores for itself, once for each trip. It takes the
        operands of `forms`, the address of its first cell of scratch, and the step to the next."""

    def handwritten(self, kernel: Any, forms: Sequence[Form], layout: Slices) -> Kernel:
        """Runs a user's `kernel`, in this device's language, on each core slice. `forms`: the
        inputs, then the outputs, aligned and of its own types. Only a scalar may be immediate."""

    def holds_lines(self, dtype: DType, length: int, count: int, dense: bool) -> bool:
        """Whether `count` Fourier transforms of this length are best done in one pass."""

    def butterflies(self, work: Pass, forms: Sequence[Form]) -> Kernel:
        """A kernel that does one pass of a Fourier transform."""

    def sweep(self, work: Sweep, forms: Sequence[Form]) -> Kernel:
        """A kernel that sweeps the columns of each matrix."""

    def substitution(self, work: Substitution, forms: Sequence[Form]) -> Kernel:
        """A kernel that solves each triangular system."""

    def blas(self) -> Blas:
        """The vendor's library of matrix products."""

    def ordered_blas(self) -> Blas:
        """Our own, for every type, whose sums are in the order of `chains` on every device."""

    def indexer(self) -> Indexer:
        """The kernels whose addresses depend on values."""

    def library(self) -> Library:
        """What runs the routines that are not built on our kernels."""

    def reduction_span(
        self, reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout
    ) -> int:
        """The longest piece, a power of two, that `reduce` should be given."""

    def reduce(
        self, reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout, pieces: Pieces
    ) -> Kernel:
        """A kernel that reduces each piece. `forms`: the inputs, the extras, then the outputs."""

    def scan_span(self, reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout) -> int:
        """The longest piece, a power of two, that `scan` should be given."""

    def scan(
        self, reducer: Reducer, forms: Sequence[Form], layout: ReductionLayout, pieces: Pieces
    ) -> Kernel:
        """A kernel that scans each piece. `forms`: the inputs, the outputs, and, if there are
        several pieces, for each the state of the longest aligned block that ends with it."""

    def holds(self, length: int, across: bool) -> bool:
        """Whether rows of this length stay on chip while they are reduced and used again."""

    def rowwise(
        self,
        staged: Callable[[], Staged],
        along: Sequence[bool],
        forms: Sequence[Form],
        layout: ReductionLayout,
    ) -> Kernel | None:
        """One kernel for several stages, if registers can hold the rows of the inputs that are
        `along` them. `forms`: the inputs, then the outputs."""

    def in_blocks(
        self, for_trips: Callable[[int], Callable[..., object]], loop: Axis, trip_bytes: int
    ) -> Callable[..., object]:
        """Run passes over all of `loop`, whose trips are independent, in blocks that suit a cache.

        `for_trips(count)` plans the passes over the first `count` trips.
        """

    def repeating(
        self, run: Run, allocators: Sequence[Callable[[], Memory]]
    ) -> Callable[[Sequence[Any]], list[Memory]]:
        """A way to call `run` again and again. Its kernels are on this device, and none may fail.

        `allocators` make its results.
        """

    def fold(
        self,
        left_fold: LeftFold,
        forms: Sequence[Form],
        layout: ReductionLayout,
        pieces: Pieces,
        *,
        scans: bool,
    ) -> Kernel:
        """A kernel that folds each piece of one axis. `forms`: the inputs, then the outputs, which
        are written at each step if it `scans`."""
