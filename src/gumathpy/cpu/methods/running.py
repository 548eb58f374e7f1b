"""Takes a `Step`: makes its arrays, launches its kernels, and gives its result."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ...plan.buffers import Buffer
from ...plan.steps import NO_OPERAND, Launch, Resizing, Step, Use
from ...plan.views import ARRAY_DATA
from .. import launcher
from ..float_mode import default_mode
from ..ir import Counter, Word
from ..objects import BYTES_DATA, items_of, length_of, slot, type_of
from ..target import host
from . import arrays
from .arrays import Place
from .forms import Axes, copied_axes, form_like, of_form, structure_of
from .frame import MOST_OPERANDS, Frame, field
from .keys import LONGEST, OFTEN, Keys, Operands

_MOST_WORDS = 512


class Runner:
    def __init__(
        self, frame: Frame, operands: Operands, keys: Keys, overlaps: Callable[[], None]
    ) -> None:
        """`overlaps` is what to do if an input overlaps the output. It ends the call."""
        self._overlaps = overlaps
        self._frame, self._builder, self._operands = frame, frame.builder, operands
        self._keys, self._geometry = keys, keys.geometry
        self._end = Counter(frame.builder, 0)

    def choose(self) -> Word:
        """The step for the operands' structure, if it fits them, or that for their exact forms.

        The two have the same loop over vectors. With more axes the exact one is better, and it is
        always better than a call of NumPy's.
        """
        frame, builder, keys = self._frame, self._builder, self._keys
        ndim, found, numpys = keys.ndim.get(), Counter(builder, 0), Counter(builder, 0)
        with builder.block() as found_if:
            with builder.counting(2) as turn, builder.block() as continue_if:
                is_exact = turn.equals(builder.choose(ndim.equals(1), 1, 0))
                with builder.when(is_exact):
                    continue_if(frame.is_new.get() > 0)
                    found.set(keys.step(keys.exact, OFTEN))
                    found_if(found.get() > 0)
                    continue_if("true")
                continue_if(ndim.equals(0))
                found.set(keys.step(keys.structural, builder.choose(ndim > 1, 2 * OFTEN, OFTEN)))
                continue_if(found.get().equals(0))
                self._check_fit(found.get(), continue_if)
                found_if(frame.is_the(field(found.get(), Step, "is_numpys"), "false"))
                numpys.set(found.get())
            found.set(numpys.get())
            frame.miss_if(found.get().equals(0))
        step = found.get()
        frame.miss_if(frame.number(field(step, Step, "size")) > self._operands.most.get())
        return step

    def take(self, step: Word, target: Word) -> None:
        """`target` is the result if the step writes to an argument."""
        frame, builder, operands = self._frame, self._builder, self._operands
        with builder.when(frame.is_the(field(step, Step, "is_numpys"), "true")):
            self._call_numpy(step)
        written = frame.number(field(step, Step, "written"))
        with builder.when(written > -1):
            self._prepare_write(step, operands[written])
        with self._each(field(step, Step, "made")) as (_, example):
            form, resizing = Counter(builder, example), field(step, Step, "resizing")
            with builder.when(frame.is_not_the(resizing, "none")):
                form.set(self._resized(example, resizing))
            operands.append(arrays.allocated(frame, form.get()))
        with self._each(field(step, Step, "launches")) as (_, launch):
            mark = frame.held.get()
            self._launch(launch)
            frame.release(mark)
        frame.give_if(written > -1, target)
        result = arrays.as_array(frame, self._place(field(step, Step, "result")))
        with builder.when(frame.is_not_the(role := field(step, Step, "is_variable"), "none")):
            frame.python("PyObject_SetAttr", result, frame.the("is_variable"), role)
        frame.give_if("true", result)

    def _check_fit(self, step: Word, unfit_if: Callable[[str], None]) -> None:
        """It also gathers the geometry of the arguments."""
        frame, builder, geometry = self._frame, self._builder, self._geometry
        resizing = field(step, Step, "resizing")
        most = frame.number(field(resizing, Resizing, "most")).at_most(self._operands.most.get())
        geometry[0] = 0
        self._end.set(1)
        with (
            self._each(field(step, Step, "launches")) as (_, launch),
            self._each(field(launch, Launch, "uses")) as (_, use),
            builder.block() as continue_if,
        ):
            with builder.when(frame.is_the(type_of(field(use, Use, "constant")), "int_type")):
                geometry[2] = 1  # the stride of an operand that counts along the shape
                self._end.set(3)
            continue_if((number := frame.number(field(use, Use, "operand"))) < 0)
            continue_if(number > self._operands.count.get() - 1)
            continue_if((form := self._operands[number].form).equals(0))
            unfit_if(frame.number(of_form(form, "size")) > most)
            ndim = copied_axes(frame, form, geometry + self._end.get() * 8).ndim
            self._end.advance(ndim * 2)
        with builder.when((self._end.get() + self._keys.has_shape.get()).equals(1)):
            copied_axes(frame, self._operands[0].form, geometry + 8)
        equal = field(resizing, Resizing, "equal")
        with builder.counting(length_of(equal) >> 1) as i:
            left, right = (frame.number(items_of(equal)[i * 2 + side]) for side in (0, 1))
            unfit_if(geometry[left].differs(geometry[right]))
        made = Counter(builder, 1)
        with self._each(field(resizing, Resizing, "extents")) as (_, place):
            extent = geometry[frame.number(place)].at_least(1).at_most(LONGEST)
            made.set((made.get() * extent).at_most(LONGEST))
        unfit_if(made.get() > most)

    def _resized(self, example: Word, resizing: Word) -> Word:
        """The new array's form, which also ends the geometry."""
        frame, extents = self._frame, field(resizing, Resizing, "extents")
        shape, ndim = self._geometry + self._end.get() * 8, length_of(extents)
        axes = Axes(ndim, shape, shape + ndim * 8)
        with self._each(extents) as (axis, place):
            shape[axis] = self._geometry[frame.number(place)].at_least(1)
        stride = Counter(self._builder, frame.number(of_form(example, "itemsize")))
        with self._each(field(resizing, Resizing, "order")) as (_, axis):
            axes.strides[number := frame.number(axis)] = stride.get()
            stride.set(stride.get() * shape[number])
        form = form_like(frame, example, axes, 0, frame.the("false"))
        structure_of(frame, form)  # which notes whether it is new
        return form

    def _call_numpy(self, step: Word) -> None:
        """Take a step that `is_numpys`. Python words any error, and makes any other structure."""
        frame, builder, operands = self._frame, self._builder, self._operands
        function = field(items_of(field(step, Step, "launches"))[0], Launch, "function")
        count, given = operands.count.get(), builder.buffer(8 * MOST_OPERANDS)
        with builder.counting(count) as i:
            given[i] = arrays.as_ndarray(frame, operands[i])
        with default_mode(builder, host()):  # it may convert a number
            memory = frame.python("PyObject_Vectorcall", function, given, count, 0)
        frame.miss_if_raised(memory.equals(0))
        frame.miss_if(frame.is_not_the(type_of(frame.own(memory)), "ndarray"))
        like = field(result := field(step, Step, "result"), Use, "form")
        form = form_like(frame, like, arrays.numpys_axes(memory), 0, of_form(like, "readonly"))
        frame.miss_if(structure_of(frame, form).differs(structure_of(frame, like)))
        first, address = operands[0], (memory + ARRAY_DATA)[0]
        low, high = arrays.span_of(frame, first)
        viewed = builder.choose((address - low).at_most(high - address - 1) < 0, NO_OPERAND, 0)
        frame.miss_if(viewed.differs(frame.number(field(result, Use, "operand"))))
        with builder.when(viewed.equals(0)):
            view = Place(first.buffer, first.offset + (address - first.address), form)
            frame.give_if("true", arrays.as_array(frame, view))
        frame.give_if("true", arrays.as_array(frame, arrays.holding(frame, memory, form)))

    def _prepare_write(self, step: Word, out: Place) -> None:
        """As `is_apart`."""
        frame, builder = self._frame, self._builder
        frame.miss_if(self._operands.is_quiet.get() < 1)
        uses = self._uses(step)
        with builder.counting(length_of(uses) - 1) as i, builder.block() as apart_if:
            x = self._operands[frame.number(field(items_of(uses)[i], Use, "operand"))]
            apart_if(x.form.equals(0))
            with builder.when(x.buffer.differs(out.buffer)):
                for each in (x, out):
                    apart_if(frame.is_the(slot(each.buffer, Buffer, "shared")[0], "none"))
            with builder.when(x.form.equals(out.form)), builder.when(x.address.equals(out.address)):
                apart_if("true")
            (low, high), (start, stop) = (arrays.span_of(frame, each) for each in (x, out))
            apart_if(high < start + 1)
            apart_if(low > stop - 1)
            self._overlaps()
        arrays.forget_reach(frame, out)

    def _launch(self, launch: Word) -> None:
        frame, builder, python = self._frame, self._builder, self._frame.python
        uses, packed = field(launch, Launch, "uses"), field(launch, Launch, "packed")
        is_compiled, given = frame.is_not_the(packed, "none"), builder.buffer(8 * MOST_OPERANDS)
        with self._each(uses) as (i, use), builder.block() as continue_if:
            given[i] = field(use, Use, "constant")
            with builder.when((number := frame.number(field(use, Use, "operand"))) > -1):
                with builder.when(frame.is_the(pack := field(use, Use, "pack"), "none")):
                    place = self._place(use)
                    given[i] = place.address
                    continue_if(is_compiled)
                    given[i] = arrays.as_ndarray(frame, place)
                    continue_if("true")
                with default_mode(builder, host()):
                    raw = python("PyObject_CallOneArg", pack, self._operands[number].buffer)
                frame.miss_if_raised(raw.equals(0))
                given[i] = frame.own(raw)
            with builder.when(is_compiled):
                constant = given[i]
                given[i] = constant + BYTES_DATA
                with builder.when(frame.is_the(type_of(constant), "int_type")):
                    given[i] = frame.number(constant)
                with builder.when(frame.is_the(type_of(constant), "ndarray")):
                    given[i] = (constant + ARRAY_DATA)[0]
        with builder.block() as done_if:
            with builder.when(is_compiled):
                status = launcher.call_packed(builder, self._words(launch), length_of(uses), given)
                frame.end_if(status > 0)
                done_if("true")
            function = field(launch, Launch, "function")
            result = frame.own(python("PyObject_Vectorcall", function, given, length_of(uses), 0))
            frame.miss_if(frame.is_the(result, "false"))

    def _words(self, launch: Word) -> Word:
        """`packed`, with what it takes from the geometry."""
        frame, builder = self._frame, self._builder
        packed, factors = field(launch, Launch, "packed"), field(launch, Launch, "factors")
        words, copy = Counter(builder, packed + BYTES_DATA), builder.buffer(8 * _MOST_WORDS)
        with builder.when(length_of(factors) > 0):
            with builder.counting(length_of(packed) >> 3) as i:
                copy[i] = words.get()[i]
            with builder.counting(length_of(factors) >> 1) as i:
                word, place = (frame.number(items_of(factors)[i * 2 + side]) for side in (0, 1))
                copy[word] = copy[word] * self._geometry[place]
            words.set(copy)
        return words.get()

    def _place(self, use: Word) -> Place:
        frame, form = self._frame, field(use, Use, "form")
        whole = self._operands[frame.number(field(use, Use, "operand"))]
        offset = whole.offset + frame.number(field(use, Use, "offset"))
        form = self._builder.choose(frame.is_the(form, "none"), whole.form, form)
        return Place(whole.buffer, offset, form)

    def _uses(self, step: Word) -> Word:
        """Of its one launch."""
        return field(items_of(field(step, Step, "launches"))[0], Launch, "uses")

    @contextmanager
    def _each(self, sequence: Word) -> Iterator[tuple[Word, Word]]:
        """Repeat the block for each item of a tuple, and its index."""
        with self._builder.counting(length_of(sequence)) as i:
            yield i, items_of(sequence)[i]
