"""Reverse-mode derivatives of programs on `Array`s.

A tape notes the calls that depend on the arguments. Walking it backwards, each call's rule makes
ordinary calls, which fuse with the others and can be differentiated in turn.
"""

from .custom import custom_vjp
from .functions import grad, stop_gradient, value_and_grad, vjp

__all__ = ["custom_vjp", "grad", "stop_gradient", "value_and_grad", "vjp"]
