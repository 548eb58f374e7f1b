"""A graph as the planner gets it: a list of nodes, each of which gives one array's value.

Nodes are plain tuples, which are quick to make and to hash. A node has the layout that the plain
call would give it, stored or not, and is read through views of that layout.
"""

from __future__ import annotations

from collections.abc import Sequence

from ..expr import Program
from .form import Form, shared_form
from .operations import AlongAxes, CallOut, Map, Operation, copying

Read = tuple[int, int, Form]
"""An earlier node, a byte offset in it, and the view there. If the form `counts`, what is read is
each element's address."""

Node = tuple[Operation, tuple[Read, ...], Form, int]
"""An operation, its inputs, the result's layout, and which of the operation's outputs it is. The
outputs of one operation are consecutive nodes."""

Root = tuple[int, int]
"""A node that must be stored, and the `SOURCE` in whose memory; or `NOWHERE`, for new memory."""

NOWHERE = -1
"""In a `Read`, the address 0: its elements' addresses are indices."""

SOURCE = Operation("memory that holds its value already")
SCALAR = Operation("a value that kernels take as an argument")
EMPTY = Operation("memory whose contents do not matter")
UPDATE = Operation("assignment")
"""Its inputs are new elements, and the view of an earlier node that they replace."""

GIVEN = (SOURCE, SCALAR)

_MOST_COMPARED = 64


def updates(op: Operation) -> bool:
    """Whether its last input is a view of an earlier node, whose memory it may change."""
    return op is UPDATE or (isinstance(op, CallOut) and op.updates)


def is_total(op: Operation) -> bool:
    """See `CallOut.is_total`."""
    if isinstance(op, AlongAxes):
        return not any(x.is_partial for x in [*vars(op.worker).values()] if isinstance(x, Program))
    if isinstance(op, Map):
        return not op.program.is_partial
    return op.is_total if isinstance(op, CallOut) else op in (*GIVEN, EMPTY, UPDATE)


def without_layout(form: Form) -> Form:
    """The form of a source that is not dense, or is not all ours: no element has a place in it."""
    size = form.dtype.itemsize
    return shared_form(form.device, form.dtype, (0,), (size,), form.misalignment)


def simplified(nodes: Sequence[Node], roots: Sequence[Root]) -> tuple[list[Node], list[bool]]:
    """The nodes, with each repeated one replaced by the first; and which of them are needed."""
    overwritten = {reads[-1][0] for op, reads, _, _ in nodes if updates(op)}
    stored = {value for value, _ in roots}
    first: dict[object, int] = {}
    same: dict[int, int] = {}
    result: list[Node] = []
    for number, (op, reads, form, output) in enumerate(nodes):
        if same:
            reads = tuple((same.get(value, value), offset, view) for value, offset, view in reads)
        node = op, reads, form, output
        if reads and not updates(op) and number not in overwritten and _is_alone(nodes, number):
            twin = first.setdefault(node, number)
            value, offset, view = reads[0]
            if op is copying(form.dtype) and not (
                offset or number in stored or value in overwritten
            ):
                twin = value if _are_alike(result[value][2], view, form) else twin
            if twin != number:
                same[number] = twin
                if number in stored:
                    node = copying(form.dtype), ((twin, 0, form),), form, 0
        result.append(node)

    needed = [number in stored for number in range(len(nodes))]
    for number in reversed(range(len(nodes))):
        if needed[number]:
            for value, _, _ in result[number][1]:
                if value != NOWHERE:
                    needed[value] = True
    return result, needed


def are_equal(nodes: Sequence[Node], first: int, second: int) -> bool:
    """Whether two nodes are the same operations on the same values."""
    pairs = [(first, second)]
    for a, b in pairs:
        if a == b:
            continue
        if NOWHERE in (a, b) or len(pairs) > _MOST_COMPARED:
            return False
        (op, reads, *rest), (other, others, *same) = nodes[a], nodes[b]
        if op is not other or rest != same or not reads:
            return False
        if [read[1:] for read in reads] != [read[1:] for read in others]:
            return False
        pairs += [(x[0], y[0]) for x, y in zip(reads, others)]
    return True


def outputs_of(nodes: Sequence[Node], number: int) -> range:
    """All the nodes of the operation that gives node `number`."""
    first = stop = number - nodes[number][3]
    while stop < len(nodes) and nodes[stop][3] == stop - first:
        stop += 1
    return range(first, stop)


def _are_alike(*forms: Form) -> bool:
    return len({(f.device, f.dtype, f.shape, f.strides, f.misalignment) for f in forms}) == 1


def _is_alone(nodes: Sequence[Node], number: int) -> bool:
    return len(outputs_of(nodes, number)) == 1
