"""The matrix products as functions with core dimensions."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

from ..dtypes import ALL, COMPLEXES, FLOATS, DType
from ..graph.call import Call
from ..graph.resizing import Resized
from ..plan.cores import Placement, Signature
from ..plan.device import Kernel
from ..plan.form import Form
from ..plan.operations import Reduce
from ..reproducibility import is_reproducible
from ..typetable import Function, TypeSignature
from ..ufuncs.elementwise import Options
from ..ufuncs.gufunc import Binding, Gufunc, core_call
from ..ufuncs.registry import adopt
from .kernels import product_kernel, scaled_product_kernel
from .small import LONGEST_DOT, ResizedProduct, short_dot


def _function(name: str, doc: str, nin: int = 2, types: Sequence[DType] = ALL) -> Function:
    return Function(
        name, doc, nin, 1, [TypeSignature((t,) * nin, (t,), _not_traced) for t in types]
    )


def _not_traced(*elements: Any) -> Any:
    raise TypeError("a matrix product cannot be traced: call it outside the function")


class _Product(Gufunc):
    """Its signature calls the rows, the summed dimension and the columns by `names`."""

    _is_total = True

    def __init__(
        self, function: Function, signature: str, names: str = "nkm", *, conjugates: bool = False
    ) -> None:
        super().__init__(function, Signature.parse(signature))
        self._names, self._conjugates = tuple(names), conjugates

    @property
    def _key(self) -> Hashable:
        return self, is_reproducible()

    def _new_call(
        self, sources: Sequence[Form], targets: Sequence[Form | None], options: Options
    ) -> Any:
        order = "C" if options.order == "K" else options.order  # no input has the result's axes
        return core_call(self, sources, targets, options._replace(order=order))

    def _bind(self, binding: Binding) -> Kernel:
        conjugates = self._conjugates and binding.sig.output_types[0].kind == "c"
        return product_kernel(binding, *self._stacks(binding), conjugates=conjugates)

    def _stacks(self, binding: Binding) -> list[Form]:
        """The factors and the result as stacks of matrices, with no axis that only repeats."""
        fit, (n, k, m) = binding.fit, self._names
        stacks = []
        for position, dimensions in ((0, (n, k)), (1, (k, m)), (self.nin, (n, m))):
            form = binding.forms[position]
            loop, core = fit.split(position, form)
            steps = dict(zip(fit.signature.cores[position], core))
            batch = [extent if step else 1 for extent, step in zip(fit.loop, loop)]
            shape = (*batch, *(fit.sizes.get(name, 1) for name in dimensions))
            strides = (*loop, *(steps.get(name, 0) for name in dimensions))
            stacks.append(replace(form, shape=shape, strides=strides))
        return stacks


class _Matmul(_Product):
    """A 1-d operand lacks a dimension of the signature, and so does the result."""

    def __init__(self, function: Function) -> None:
        super().__init__(function, "(n,k),(k,m)->(n,m)")
        self.signature = "(n?,k),(k,m?)->(n?,m?)"
        self._with_vectors = {
            (False, False): _Product(function, "(n,k),(k,m)->(n,m)"),
            (False, True): _Product(function, "(n,k),(k)->(n)"),
            (True, False): _Product(function, "(k),(k,m)->(m)"),
            (True, True): _Product(function, "(k),(k)->()"),
        }

    def _read_options(self, keywords: dict[str, Any]) -> Options:
        """How many axes `axes=` must give depends on the operands, so it is only kept here."""
        axes = keywords.get("axes")
        if not isinstance(axes, list | tuple):
            return super()._read_options(keywords)
        listed = tuple(x if isinstance(x, tuple) else (operator.index(x),) for x in axes)
        options = super()._read_options(keywords | {"axes": None})
        return options._replace(placement=Placement(listed))

    def _new_call(
        self, sources: Sequence[Form], targets: Sequence[Form | None], options: Options
    ) -> Any:
        a, b = sources
        if options == Options() and not any(targets) and (call := short_dot(a, b)):
            return call
        variant = self._with_vectors[len(a.shape) == 1, len(b.shape) == 1]
        if options.placement:
            axes = options.placement.axes
            placement = Placement.read(self.__name__, variant._cores, None, axes, False)
            options = options._replace(placement=placement)
        return variant._new_call(sources, targets, options)

    def _resized(self, call: Call, has_out: bool) -> Any:
        if isinstance(call.op, Reduce):
            return Resized(call, has_out=False, most=LONGEST_DOT) if Resized.suits(call) else None
        return None if has_out else ResizedProduct.of(call.sources, call.targets[0])


class _Scaled(_Product):
    """After the factors it takes alpha and beta, as Python numbers."""

    _updates = True
    _is_total = False  # its launches depend on those numbers

    def _bind(self, binding: Binding) -> Kernel:
        return scaled_product_kernel(binding, *self._stacks(binding))


matmul = adopt(
    _Matmul(_function("matmul", "The matrix product, a @ b. 16-bit types accumulate in float32."))
)
matvec = adopt(
    _Product(_function("matvec", "Each matrix times each vector."), "(m,n),(n)->(m)", "mn_")
)
vecmat = adopt(
    _Product(
        _function("vecmat", "Each vector, conjugated, times each matrix."),
        "(n),(n,m)->(m)",
        "_nm",
        conjugates=True,
    )
)
scaled_product = _Scaled(
    _function("gemm", "alpha * (a @ b) + beta * out.", 4, (*FLOATS, *COMPLEXES)),
    "(n,k),(k,m),(),()->(n,m)",
)
