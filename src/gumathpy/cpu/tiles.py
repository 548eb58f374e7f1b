"""Moves lines of complex numbers between memory and the lanes of rows of vectors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..dtypes import DType
from . import access
from .ir import Counter, Word
from .lower import Lanes
from .target import Target


def tile_width(dtype: DType, target: Target) -> int:
    """How many lines a tile holds."""
    return target.register_bytes // dtype.part.itemsize


def row_bytes(target: Target) -> int:
    """A row is a register of real parts, and one of imaginary parts."""
    return 2 * target.register_bytes


@dataclass
class Tile:
    """`count` lines, `pitch` apart from `address`, whose elements are `step` apart."""

    lanes: Lanes
    dtype: DType
    rows: Word
    swapped: Word
    """1 if the rows hold the imaginary parts first, else 0."""
    address: Word
    step: Word
    pitch: Word
    count: Word

    def load(self, length: Word) -> None:
        """Fill the first `length` rows."""
        lanes, kind, scalar = self.lanes, self._kind, access.stored_type(self.dtype)

        def across(places: Sequence[Word], address: Word) -> None:
            for place, part in zip(places, access.load(lanes, self.dtype, address)):
                place.store(kind, part)

        def along(places: Sequence[Word], addresses: Sequence[Word]) -> None:
            for place, part in zip(places, self._transposed([a.load(kind) for a in addresses])):
                place.store(kind, part)

        def singly(place: Word, address: Word) -> None:
            with lanes.builder.when(self.count < lanes.width):  # no subnormals left by chance
                place.store(kind, "zeroinitializer")
            with lanes.builder.counting(self.count) as lane:
                part = (address + lane * self.pitch).load(scalar)
                (place + lane * self.dtype.part.itemsize).store(scalar, part)

        self._move(length, across, along, singly)

    def store(self, length: Word, scale: str) -> None:
        """Write the first `length` rows, times the vector `scale`."""
        lanes, kind, scalar = self.lanes, self._kind, access.stored_type(self.dtype)

        def scaled(place: Word) -> str:
            return lanes.builder.let(f"fmul {kind} {place.load(kind)}, {scale}")

        def across(places: Sequence[Word], address: Word) -> None:
            access.store(lanes, self.dtype, list(map(scaled, places)), address)

        def along(places: Sequence[Word], addresses: Sequence[Word]) -> None:
            runs = self._transposed(list(map(scaled, places)))
            for address, run in zip(addresses[::-1], runs[::-1]):  # the spare lanes first
                address.store(kind, run)

        def singly(place: Word, address: Word) -> None:
            place.store(kind, scaled(place))
            with lanes.builder.counting(self.count) as lane:
                part = (place + lane * self.dtype.part.itemsize).load(scalar)
                (address + lane * self.pitch).store(scalar, part)

        self._move(length, across, along, singly)

    @property
    def _kind(self) -> str:
        return self.lanes.type(self.dtype.part)

    def _move(
        self,
        length: Word,
        across: Callable[[Sequence[Word], Word], None],
        along: Callable[[Sequence[Word], Sequence[Word]], None],
        singly: Callable[[Word, Word], None],
    ) -> None:
        """Move whole vectors where lines or their elements lie side by side, and then the rest."""
        builder, width, size = self.lanes.builder, self.lanes.width, self.dtype.itemsize
        row = row_bytes(self.lanes.target)
        shift = self.swapped * (row // 2)
        starts = self.rows + shift, self.rows + row // 2 - shift
        done = Counter(builder, 0)
        with builder.when(self.pitch.equals(size)), builder.when(self.count.equals(width)):
            with builder.counting(length) as i:
                across([start + i * row for start in starts], self.address + i * self.step)
            done.set(length)
        with builder.when(self.step.equals(size)):
            # Spare lanes repeat the last line.
            last, run = self.count - 1, width // 2
            lines = [self.address + last.at_most(lane) * self.pitch for lane in range(width)]
            with builder.as_long_as(lambda: done.get() + (run - 1) < length):
                i = done.get()
                firsts = [start + i * row for start in starts]
                places = [first + j * row for j in range(run) for first in firsts]
                along(places, [line + i * size for line in lines])
                done.advance(run)
        with builder.counting(length, done.get()) as i:
            for start, offset in zip(starts, (0, size // 2)):
                singly(start + i * row, self.address + i * self.step + offset)

    def _transposed(self, vectors: list[str]) -> list[str]:
        """A square of vectors. Each round exchanges one bit of a row's and of a lane's number."""
        width, bit = self.lanes.width, 1
        while bit < width:
            low = [width + lane - bit if lane & bit else lane for lane in range(width)]
            picks = low, [pick + bit for pick in low]
            vectors = [
                self.lanes.shuffle(
                    self._kind, vectors[i & ~bit], vectors[i | bit], picks[bool(i & bit)]
                )
                for i in range(width)
            ]
            bit *= 2
        return vectors
