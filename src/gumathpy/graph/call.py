"""A call: one operation, on operands whose forms have been checked. It runs, or is recorded."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import inf
from typing import Any

from ..backends import HOST, device_for
from ..plan.buffers import Buffer, View
from ..plan.cache import plans, remember
from ..plan.device import Device, Kernel, Operand
from ..plan.form import IMMEDIATE, Form, dense_form
from ..plan.operations import AlongAxes, Map, Operation
from ..plan.overlap import clobbers, overlaps
from ..plan.shapes import broadcast_shape, memory_order
from ..plan.steps import Launch, Step, Use
from ..scalars import quick_packer
from .deferring import defer
from .scopes import graphs, skips, thread
from .transfers import Conversion, allocate, private_copy, to_device
from .wrapper import Wrapper

NO_KERNEL = Kernel(lambda *operands: None, "none, as there are no elements", lambda: "")


class Call:
    """Everything that can be decided or refused without the operands' addresses and values.

    Args:
        sources: The forms of the operation's inputs, on any device.
        targets: Those of its outputs. A new one that is to be an `Array` has that as container.
        packers: For each input in turn, what makes a Python scalar into bytes, if it is one.
        arrange: From the operands that a user gave, and the outputs, to the inputs.
        present: From a new output's memory to what the user gets, unless that is an `Array`.
        facts: What `explain` says first.
    """

    def __init__(
        self,
        op: Operation,
        device: Device,
        sources: Sequence[Form],
        targets: Sequence[Form],
        *,
        packers: Sequence[Conversion | None] = (),
        arrange: Callable[[Sequence[Any], Sequence[Any]], list[Any]] | None = None,
        present: Sequence[Conversion | None] = (),
        facts: Callable[[], dict[str, Any]] = dict,
    ) -> None:
        self.op, self.device, self.sources, self.targets = op, device, sources, targets
        self.packers = [(i, pack) for i, pack in enumerate(packers) if pack]
        self.arrange, self._facts = arrange, facts
        self._present = list(present) or [None] * len(targets)
        self._kernels: dict[tuple[Form, ...], Kernel] = {}
        self._moves: list[tuple[int, Conversion]] = []
        self._forms: tuple[Form, ...] = ()
        self.resident = [i for i, form in enumerate(sources) if form.device == device.name]
        self.is_direct = not arrange and all(
            not form.counts if form.device == IMMEDIATE else holds_ours(form) and i in self.resident
            for i, form in enumerate(sources)
        )
        """Whether the operands are the inputs, and are scalars and `Array`s on the device."""
        self._is_quick = self.is_direct and isinstance(op, Map | AlongAxes) and len(targets) == 1
        self._is_quick &= holds_ours(targets[0]) and targets[0].size > 0
        self._is_quick_map = self._is_quick and isinstance(op, Map)
        is_on_host = device is HOST and all(f.device in (HOST.name, IMMEDIATE) for f in sources)
        self.size = max(form.size for form in (*sources, *targets)) if is_on_host else inf
        """The elements of its largest operand, if it is on the CPU."""
        self._new = [None] * len(targets)
        self.run: Callable[..., Any] = self._run_slowly
        """Make the call on the operands, with no `out=`."""

    def run_into(self, operands: Sequence[Any], outputs: Sequence[Any]) -> list[Any]:
        """Gives the results that it had to make, and None for the others."""
        inputs = self.inputs(operands, outputs)
        return defer(self, inputs, outputs) if graphs else self.run_now(inputs, outputs)

    def into(self, operands: Sequence[Any], out: Any) -> bool:
        """`run_into` for one output, which is an `Array`."""
        is_quick = self._is_quick_map and self._forms
        is_now = is_quick and (not graphs or skips(self.size, operands, out))
        if not (is_now and is_apart(operands, self.resident, out)):
            self.run_into(operands, (out,))
            return True
        if self.packers:
            operands = list(operands)
            for position, pack in self.packers:
                operands[position] = pack(operands[position])
        out._buffer.reach = None
        self._launch(*operands, out)
        return True

    def launch(self, uses: Sequence[Use]) -> Launch:
        """Its kernel, as part of a step."""
        if not self._forms:
            self._bind()
        return Launch(self._launch, tuple(uses), getattr(self._launch, "packed", None))

    def step(self, inputs: Sequence[Use], output: int, *, has_out: bool) -> Step | None:
        """This call alone, as compiled code repeats it."""
        if not (self._is_quick_map if has_out else self._is_quick):
            return None
        launch = self.launch([*self.packing(inputs), Use(output)])
        return Step.of_one(launch, None if has_out else self.targets[0], size=int(self.size))

    def packing(self, inputs: Sequence[Use]) -> list[Use]:
        packers = {i: quick_packer(pack) for i, pack in self.packers}
        return [
            use._replace(pack=packers[i]) if i in packers and use.constant is None else use
            for i, use in enumerate(inputs)
        ]

    def inputs(self, operands: Sequence[Any], outputs: Sequence[Any]) -> list[Any]:
        """The operation's inputs, for the operands that a user gave."""
        inputs = self.arrange(operands, outputs) if self.arrange else list(operands)
        for position, pack in self.packers:
            inputs[position] = pack(inputs[position])
        return inputs

    def run_now(self, inputs: list[Any], outputs: Sequence[Any]) -> list[Any]:
        """`run_into`, for `inputs` of which nothing is pending."""
        if not self._forms:
            self._bind()
        for position, move in self._moves:
            inputs[position] = move(inputs[position])
        forms, launch = self._forms, self._launch
        for j, out in enumerate(outputs):
            if isinstance(out, View):
                out._buffer.reach = None
            for i in self.resident if out is not None else ():
                if forms[i] is self._forms[i] and self._clobbers(inputs[i], forms[i], out, j):
                    copy, form = private_copy(forms[i], self.device)
                    inputs[i], forms = copy(inputs[i]), (*forms[:i], form, *forms[i + 1 :])
        if forms is not self._forms:
            launch = self._kernel(forms).launch
        results = [new() if out is None else out for out, new in zip(outputs, self._allocators)]
        launch(*inputs, *results)
        return [
            None if out is not None else self._presented(j, result)
            for j, (out, result) in enumerate(zip(outputs, results))
        ]

    def without_elements(self, outputs: Sequence[Any]) -> list[Any]:
        """`run_into`, for results that are empty."""
        return [
            self._presented(j, allocate(form)) if out is None else None
            for j, (out, form) in enumerate(zip(outputs, self.targets))
        ]

    def kernel(self) -> Kernel:
        self._bind()
        return self._kernel(self._forms)

    def explain(self) -> str:
        kernel = self.kernel()
        facts = self._facts() | {"device": self.device.name, "kernel": kernel.loop}
        listed = "".join(f"{name + ':':11}{fact}\n" for name, fact in facts.items())
        return f"{listed}\n{kernel.source()}"

    def _run_slowly(self, *operands: Any) -> Any:
        if graphs and self._is_quick and (graph := thread.graph):
            inputs = self.inputs(operands, ()) if self.packers else operands
            if skips(self.size, inputs):
                if not self._forms:
                    self._bind()
                self._launch(*inputs, memory := self._allocators[0]())
                return self._presented(0, memory)
            if (result := graph.record(self.op, inputs, self.sources, self.targets[0])) is not None:
                return result
        results = self.run_into(operands, self._new)
        return results[0] if len(results) == 1 else tuple(results)

    def _clobbers(self, x: Operand, form: Form, out: Operand, position: int) -> bool:
        """Whether writing `out` could change what has yet to be read of `x`."""
        in_place = self.op.works_in_place
        if isinstance(x, View) and isinstance(out, View):
            ours, theirs = x._buffer, out._buffer
            if x is out and in_place:
                return False
            if ours is not theirs and not ours.is_alias(theirs):
                return False
        distance = self.device.address(out) - self.device.address(x)
        return (clobbers if in_place else overlaps)(form, self.targets[position], distance)

    def _presented(self, position: int, memory: Any) -> Any:
        form, present = self.targets[position], self._present[position]
        if cls := form.container:
            return cls._of(memory, form)  # type: ignore[attr-defined]
        return present(memory) if present else memory

    def _kernel(self, sources: tuple[Form, ...]) -> Kernel:
        if (kernel := self._kernels.get(sources)) is None:
            is_empty = not any(form.size for form in self.targets)
            kernel = (
                NO_KERNEL if is_empty else self.op.kernel(self.device, [*sources, *self.targets])
            )
            self._kernels[sources] = kernel
        return kernel

    def _bind(self) -> None:
        """Compile the kernel. A call that is only ever recorded needs none."""
        device = self.device
        moves, forms = zip(*(to_device(form, device) for form in self.sources))
        kernel = self._kernel(forms)
        self._moves = [(i, move) for i, move in enumerate(moves) if move]
        self._allocators = [
            device.allocator(f.dtype, f.shape, f.strides, bool(f.container)) for f in self.targets
        ]
        self._launch, self._forms = kernel.launch, forms
        if len(self.targets) == 1 and not self.arrange:
            steps = dict(self._moves) | dict(self.packers)
            self.run = _runner(self, [steps.get(i) for i in range(len(forms))])


def holds_ours(form: Form) -> bool:
    return form.container is not None and issubclass(form.container, Wrapper) and not form.is_lent


def is_apart(operands: Sequence[Any], arrays: Sequence[int], out: View) -> bool:
    """Whether it is plain at a glance that writing `out` spoils no operand at `arrays`."""
    theirs = out._buffer
    for position in arrays:
        x = operands[position]
        if (ours := x._buffer) is theirs:
            distance = out._offset - x._offset
            if distance or x._form is not out._form:
                (low, high), (start, stop) = x._form.span, out._form.span
                if low < stop + distance and start + distance < high:
                    return False
        elif ours.shared and theirs.shared and ours.is_alias(theirs):
            return False
    return True


def _runner(call: Call, conversions: Sequence[Conversion | None]) -> Callable[..., Any]:
    """A call with one new result. The commonest have no loop, which would take a third longer."""
    first, last, launch, slowly = conversions[0], conversions[-1], call._launch, call._run_slowly
    (make,), (form,), (present,) = call._allocators, call.targets, call._present
    cls, new = form.container, object.__new__

    def unary(x: Any) -> Any:
        if graphs:
            return slowly(x)
        launch(first(x) if first else x, memory := make())
        return finish(memory) if finish else memory

    def binary(x: Any, y: Any) -> Any:
        if graphs:
            return slowly(x, y)
        launch(first(x) if first else x, last(y) if last else y, memory := make())
        return finish(memory) if finish else memory

    def general(*operands: Any) -> Any:
        if graphs:
            return slowly(*operands)
        if converts:
            operands = tuple([step(x) if step else x for step, x in zip(conversions, operands)])
        launch(*operands, memory := make())
        return finish(memory) if finish else memory

    def wrap(memory: Any) -> Any:
        result: Any = new(cls)  # type: ignore[arg-type]
        result._buffer = buffer = new(Buffer)
        result._offset = 0
        result._form = buffer.form = form
        buffer.memory = memory
        buffer.shared = buffer.graph = None
        return result

    finish, converts = wrap if cls else present, any(conversions)
    return unary if len(conversions) == 1 else binary if len(conversions) == 2 else general


def mapping(op: Map, operands: Sequence[Any], forms: tuple[Form, ...] | None = None) -> Any:
    """The `Array`s that a map gives for operands of its own types, whose shapes broadcast.

    Any that is no `Array` needs its entry in `forms`.
    """
    forms = forms or tuple(x._form for x in operands)
    if (call := plans.get((op, forms))) is None:
        device, shape = device_for(op.name, forms), broadcast_shape([f.shape for f in forms])
        assert shape is not None
        stored = [form.strides_for(len(shape)) for form in forms if form.device != IMMEDIATE]
        order = memory_order(stored, len(shape))
        targets = [dense_form(device.name, t, shape, Wrapper._public, order) for t in op.outputs]
        call = remember((op, forms), Call(op, device, forms, targets))
    return call.run(*operands)
