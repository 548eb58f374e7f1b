"""A call's operands, and the keys under which its step is found.

A key is the finder, the mode, a number that the style gives, and a part for each argument. In the
*exact* key an array's part is its form. In the *structural* key it is its structure, and in a
new array's shape any extent above 1 is as good as another.
"""

from __future__ import annotations

from collections.abc import Callable

from ...plan.buffers import Buffer
from ...plan.cache import MOST_STEPS, recent_steps
from ...plan.form import MOST_RESIZED_AXES
from ..ir import Counter, Word
from ..objects import FLOAT_DATA, items_of, length_of, list_items, slot, type_of
from .arrays import Place, borrowed, place_of
from .forms import of_form, structure_of
from .frame import MIXER, MOST_OPERANDS, Frame, spread

MOST_ARGUMENTS = MOST_OPERANDS // 2
OFTEN = 32
"""A key that has come this often is worth a step. Until then, `steps` holds its count."""
LONGEST = 1 << 31
"""More elements than any `Resizing` takes. Its square is still a word."""
_HEAD, _MOST_PARTS = 3, 64
_MAGNITUDE, _INFINITY = (1 << 63) - 1, 0x7FF << 52


class Operands:
    """Each is a `Place`. A number is its own `buffer`, and has no form."""

    def __init__(self, frame: Frame) -> None:
        self._frame, builder = frame, frame.builder
        self._table, self.count = builder.buffer(24 * MOST_OPERANDS), Counter(builder, 0)
        self.is_quiet = Counter(builder, 1)
        """Whether nothing is pending in any scope."""
        self.most = Counter(builder, 1 << 62)
        """Elements in an array of a call that runs at once. A scope records larger calls."""

    def __getitem__(self, number: Word | int) -> Place:
        entry = self._table + number * 24
        return Place(entry[0], entry[1], entry[2])

    def append(self, place: Place) -> None:
        entry = self._table + self.count.get() * 24
        entry[0], entry[1], entry[2] = place
        self.count.advance(1)

    def read_scope(self) -> None:
        """As `Scope.skips`. Any other graph must see each call."""
        frame, graphs = self._frame, self._frame.the("graphs")
        with frame.builder.when(length_of(graphs) > 0), frame.builder.block() as done_if:
            self.most.set(-1)
            done_if(length_of(graphs) > 1)
            done_if(frame.is_not_the(type_of(scope := list_items(graphs)[0]), "scope"))
            self.most.set(frame.number(frame.attribute(scope, "small")))
            is_busy = length_of(frame.attribute(scope, "nodes")) > 0
            self.is_quiet.set(frame.builder.choose(is_busy, 0, 1))

    def check(self, place: Place) -> None:
        """That a kernel of the CPU may read an array now. It then outlives the call."""
        frame = self._frame
        frame.miss_if(frame.is_not_the(type_of(place.memory), "ndarray"))
        frame.miss_if(frame.is_not_the(slot(place.buffer, Buffer, "graph")[0], "none"))
        frame.miss_if(frame.number(of_form(place.form, "size")) > self.most.get())
        with frame.builder.when(self.is_quiet.get() < 1):
            frame.miss_if(frame.is_not_the(slot(place.buffer, Buffer, "shared")[0], "none"))
        for x in (place.buffer, place.form):
            frame.own(frame.again(x))


class Keys:
    def __init__(self, frame: Frame, operands: Operands) -> None:
        self._frame, self._operands, builder = frame, operands, frame.builder
        self.exact, self.structural = (builder.buffer(8 * _MOST_PARTS) for _ in range(2))
        self._length, self.has_ours = Counter(builder, _HEAD), Counter(builder, 0)
        self._has_new_part = Counter(builder, 0)
        self.ndim = Counter(builder, 0)
        """The most axes of an operand that has a structure, or of a shape."""
        self.geometry = builder.buffer(8 * (1 + 2 * MOST_RESIZED_AXES * (MOST_ARGUMENTS + 1)))
        self.has_shape = Counter(builder, 0)
        """Whether an argument is a shape, with which the geometry then starts."""

    def begin(self, find: Word, number: Word) -> None:
        frame = self._frame
        for place, part in enumerate((find, frame.call(frame.the("mode")), frame.boxed(number))):
            self.exact[place] = self.structural[place] = part

    def add(self, part: Word, structure: Word | None = None) -> None:
        self._frame.miss_if((length := self._length.get()).equals(_MOST_PARTS))
        self.exact[length], self.structural[length] = part, structure or part
        self._length.advance(1)

    def add_array(self, place: Place) -> None:
        frame, operands = self._frame, self._operands
        frame.miss_if(operands.count.get() > MOST_ARGUMENTS - 1)
        operands.check(place)
        operands.append(place)
        self.add(place.form, structure := structure_of(frame, place.form))
        with frame.builder.when(structure.differs(place.form)):
            self.ndim.set(self.ndim.get().at_least(length_of(of_form(place.form, "shape"))))

    def add_argument(self, x: Word, by_value: str, is_shape: str) -> None:
        """By value, what is no array is two parts: its type and its value. A list or a tuple gives
        its length for a value, and its items follow."""
        frame, builder = self._frame, self._frame.builder
        items, count = Counter(builder, frame.words([x])), Counter(builder, 1)
        with builder.when(by_value):
            for name, start in {"tuple_type": items_of, "list_type": list_items}.items():
                with builder.when(frame.is_the(type_of(x), name)):
                    frame.miss_if(length_of(x) > MOST_ARGUMENTS)
                    self.add(type_of(x))
                    self.add(frame.boxed(length_of(x)))
                    items.set(start(x))
                    count.set(length_of(x))
        with builder.counting(count.get()) as i, builder.block() as continue_if:
            with builder.when(frame.is_the(kind := type_of(item := items.get()[i]), "array")):
                self.add_array(place_of(frame, item))
                self.has_ours.set(1)
                continue_if("true")
            with builder.when(by_value):
                self.add(kind)
                is_known = frame.python("PySet_Contains", frame.the("value_types"), kind)
                frame.miss_if_raised((is_known & 2) > 0)
                frame.miss_if((is_known & 1) < 1)
                value = Counter(builder, item)
                with builder.when(frame.is_the(kind, "float_type")):  # 0.0 equals -0.0
                    value.set(frame.boxed((item + FLOAT_DATA)[0]))
                    self._has_new_part.set(1)
                structure = Counter(builder, frame.own(frame.again(value.get())))
                with builder.when(is_shape), builder.when(count.get() < MOST_RESIZED_AXES + 1):
                    self._note_extent(item, i, count.get(), structure)
                self.add(value.get(), structure.get())
                continue_if("true")
            is_numpys = frame.python("PySet_Contains", frame.the("numpy_types"), kind)
            with builder.when((is_numpys & 3).equals(1)):
                self.add_array(borrowed(frame, item))
                continue_if("true")
            frame.miss_if_raised((is_numpys & 2) > 0)
            self.add(kind)
            number = Counter(builder, item)
            with builder.when(frame.is_the(kind, "float_type")):  # as `encode`, with no payload
                bits = (item + FLOAT_DATA)[0]
                nan = builder.choose(bits < 0, frame.the("negative_nan"), frame.the("nan"))
                number.set(builder.choose((bits & _MAGNITUDE) > _INFINITY, nan, item))
            self._operands.append(Place(number.get(), builder.word(0), builder.word(0)))

    def _note_extent(self, item: Word, axis: Word, ndim: Word, structure: Counter) -> None:
        frame, builder = self._frame, self._frame.builder
        with builder.block() as done_if:
            with builder.when(frame.is_not_the(type_of(item), "int_type")):
                done_if(frame.is_not_the(type_of(item), "intp_type"))
            done_if((extent := frame.python("PyNumber_AsSsize_t", item, 0)) < 2)
            self.geometry[axis + 1] = extent.at_most(LONGEST)
            structure.set(frame.the("none"))
            self.ndim.set(self.ndim.get().at_least(ndim))
            self.has_shape.set(1)

    def step(self, parts: Word, often: Word | int) -> Word:
        """What is known for the `exact` or the `structural` key: a `Step`, or else 0."""
        frame, builder, length = self._frame, self._frame.builder, self._length.get()
        mixed, found = Counter(builder, 0), Counter(builder, 0)
        with builder.counting(length) as i:
            mixed.set(mixed.get() * MIXER + parts[i])
        index, recent = spread(mixed.get(), len(recent_steps)), frame.the("recent_steps")
        with builder.block() as found_if:
            with builder.block() as other_if:
                other_if(frame.is_the(pair := list_items(recent)[index], "none"))
                other_if(length_of(key := items_of(pair)[0]).differs(length))
                with builder.counting(length) as i:
                    other_if(items_of(key)[i].differs(parts[i]))
                found.set(frame.own(frame.again(items_of(pair)[1])))
                found_if("true")
            key = self._tuple(parts)
            found.set(self._counted(key, parts, often, found_if))
            found_if(self._has_new_part.get() > 0)  # no later key will have its address
            both = frame.words([key, found.get()])
            pair = frame.tuple_of(builder.word(2), lambda i: frame.again(both[i]))
            frame.python("PyList_SetItem", recent, index, frame.again(pair))
        return builder.choose(frame.is_the(found.get(), "none"), 0, found.get())

    def _counted(
        self, key: Word, parts: Word, often: Word | int, unknown_if: Callable[[str], None]
    ) -> Word:
        """The entry in `steps`, unless that is a count."""
        frame, builder, python = self._frame, self._frame.builder, self._frame.python
        found = Counter(builder, python("PyDict_GetItem", steps := frame.the("steps"), key))
        with builder.block() as known_if:
            count = Counter(builder, 0)
            with builder.when(found.get() > 0):
                known_if(frame.is_not_the(type_of(found.get()), "int_type"))
                count.set(frame.number(found.get()))
            with builder.when(count.get().equals(often), seldom=True):
                is_exact = frame.boxed(builder.choose(parts.equals(self.exact), 1, 0))
                found.set(frame.call(frame.the("learn"), key, self._tuple(self.exact), is_exact))
                unknown_if(frame.is_the(found.get(), "none"))
                known_if("true")
            with builder.when(python("PyDict_Size", steps) > MOST_STEPS, seldom=True):
                python("PyDict_Clear", steps)
            status = python("PyDict_SetItem", steps, key, frame.boxed(count.get() + 1))
            frame.miss_if_raised((status & 1) > 0)
            unknown_if("true")
        return frame.own(frame.again(found.get()))

    def _tuple(self, parts: Word) -> Word:
        return self._frame.tuple_of(self._length.get(), lambda i: self._frame.again(parts[i]))
