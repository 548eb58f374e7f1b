"""The special functions as attributes. The stub beside this file shows them to editors."""

from .. import describing
from ..maths import special_functions
from ..ufuncs.ufunc import Ufunc

__all__ = []

for _function in special_functions().values():
    _ufunc, _names = Ufunc(_function), (_function.name, *_function.aliases)
    _ufunc.__doc__ = describing.page(_function)
    _ufunc.__module__ = __package__  # where pickle finds each by its name
    globals().update(dict.fromkeys(_names, _ufunc))
    __all__ += _names
