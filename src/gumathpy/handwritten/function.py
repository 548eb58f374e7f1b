"""`Handwritten`: a function with a user's kernel for each signature and kind of device."""

from __future__ import annotations

import contextlib
import importlib
import numbers
import os
import pickle
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, NoReturn

from ..backends import device_for
from ..dtypes import BOOL
from ..graph.scopes import graphs, thread
from ..plan.cache import forget
from ..plan.cores import Signature
from ..plan.device import Kernel
from ..plan.form import Form
from ..typetable import Function, TypeSignature
from ..ufuncs import registry
from ..ufuncs.elementwise import Options, check_mask
from ..ufuncs.gufunc import Binding, Gufunc, core_call
from ..ufuncs.keywords import read_options
from . import staging
from .signatures import SignatureTypes, promote

Sizes = Callable[[dict[str, int]], Mapping[str, int]]


class _Entry(NamedTuple):
    kernel: Any
    sizes: Sizes | None
    """A kernel relies on these sizes to stay in bounds, so later callbacks do not change them."""


class Handwritten(Gufunc):
    """What `register` returns. If no operand has a core dimension, it is elementwise."""

    def __init__(self, name: str, cores: Signature, doc: str) -> None:
        function = Function(name, doc, len(cores.inputs), len(cores.outputs))
        function.promote = partial(promote, function)
        super().__init__(function, cores)
        if not cores.names:
            self.signature = None
        self._kernels: dict[tuple[SignatureTypes, str], _Entry] = {}
        self._latest_sizes: Sizes | None = None
        self._modules: list[str] = []
        self._revision: tuple[bytes, ...] = ()
        """New after each change. Dask and joblib name results by the function's pickle."""

    def __reduce__(self) -> tuple[Any, ...]:
        if registry.functions.get(self.__name__) is not self:
            raise pickle.PicklingError(
                f"{self.__name__} is pickled by name, and another function has taken that name"
            )
        return registered, (self.__name__, str(self._cores), tuple(self._modules), *self._revision)

    def _add(
        self,
        signatures: Sequence[SignatureTypes],
        kernels: Mapping[str, Any],
        sizes: Sizes | None,
        module: str,
        *,
        replacing: bool,
    ) -> None:
        """Give each of `signatures` the `kernels`, which are keyed by "cpu" or "cuda".

        Importing `module` does the same in another process.
        """
        sizes = self._latest_sizes if sizes is None else sizes
        added = {
            (sig, kind): _Entry(kernel, sizes)
            for sig in signatures
            for kind, kernel in kernels.items()
        }
        for sig, kind in added:
            if (sig, kind) in self._kernels and not replacing:
                types = TypeSignature(*sig, self._refuse_tracing)
                raise ValueError(
                    f"there is a {kind} kernel for {types} already; pass replace=True to replace it"
                )
        known = {sig for sig, _ in self._kernels}
        self._kernels |= added
        self._function.signatures += [
            TypeSignature(*sig, self._refuse_tracing) for sig in signatures if sig not in known
        ]
        self._latest_sizes = sizes
        if replacing or self._kernels.keys() != added.keys():
            self._revision = (os.urandom(8),)
        if module not in self._modules:
            self._modules.append(module)
        forget()

    def _refuse_tracing(self, *elements: Any) -> NoReturn:
        raise TypeError(
            f"{self.__name__} is hand-written, so it has no reduce, accumulate, reduceat or at, "
            "and traced or Numba code cannot call it; write it with gumathpy.ufunc for those"
        )

    def _call(self, operands: Sequence[Any], keywords: dict[str, Any]) -> Any:
        if graphs and thread.graph and thread.graph.is_traced:
            self._refuse_tracing()
        return super()._call(operands, keywords)

    def _read_options(self, keywords: dict[str, Any]) -> Options:
        if self.signature:
            return super()._read_options(keywords)
        return read_options(self._function, keywords)

    def _new_call(
        self, sources: Sequence[Form], targets: Sequence[Form | None], options: Options
    ) -> Any:
        inputs, masks = sources[: self.nin], sources[self.nin :]
        sig = self._function.resolve(tuple(f.dtype for f in inputs), options.fixed, options.casting)
        device = device_for(self.__name__, sources, filter(None, targets)).name
        kind = device.partition(":")[0]
        entry = self._kernels.get(((sig.input_types, sig.output_types), kind))
        if entry is None:
            raise TypeError(
                f"{self.__name__} has no kernel on {device} for the signature {sig}; "
                f"register one with {kind}=, or move the operands with to_device()"
            )
        for mask in masks:
            check_mask(self.__name__, mask)
        kept = [target is not None for target in targets] if masks else None
        chosen = _Chosen(self, sig, entry, kept)
        return core_call(chosen, sources, targets, options._replace(fixed=None))


class _Chosen(Gufunc):
    """The one signature and kernel that a call takes. A `where=` is one more input."""

    def __init__(
        self, owner: Handwritten, sig: TypeSignature, entry: _Entry, kept: Sequence[bool] | None
    ) -> None:
        cores = owner._cores
        if kept is not None:
            sig = replace(sig, input_types=(*sig.input_types, BOOL))
            cores = replace(cores, inputs=(*cores.inputs, ()))
        function = Function(owner.__name__, "", len(cores.inputs), owner.nout, [sig])
        function.promote = lambda types: sig.input_types
        super().__init__(function, cores)
        self._entry, self._kept = entry, kept
        self._updates = True  # a kernel may raise, and need not write every element

    def _output_sizes(self, sizes: dict[str, int]) -> Mapping[str, int]:
        if self._entry.sizes is None:
            return {}
        answer = self._entry.sizes({name: n for name, n in sizes.items() if not name.isdigit()})
        if not isinstance(answer, Mapping) or not all(
            name in self._cores.names and isinstance(size, numbers.Integral) and int(size) >= 0
            for name, size in answer.items()
        ):
            raise ValueError(
                f"{self.__name__}: sizes= must return a dict from dimensions of {self._cores} "
                f"to integers that are not negative; got {answer!r}"
            )
        return {name: int(size) for name, size in answer.items()}

    def _bind(self, binding: Binding) -> Kernel:
        try:
            return staging.bind(self._entry.kernel, binding, self._kept)
        except Exception as error:
            error.add_note(f"in {self.__name__}, for the signature {binding.sig}")
            raise


def registered(name: str, signature: str, modules: Sequence[str], *_: bytes) -> Handwritten:
    """The function that a pickle names, once the `modules` that register it are imported."""
    for module in modules:
        with contextlib.suppress(ModuleNotFoundError):  # it may have been registered another way
            importlib.import_module(module)
    found = registry.functions.get(name)
    if not isinstance(found, Handwritten) or str(found._cores) != signature:
        raise pickle.UnpicklingError(
            f"no hand-written function {name!r} with the signature {signature} is registered in "
            "this process; first import the module that calls gumathpy.register for it"
        )
    return found
