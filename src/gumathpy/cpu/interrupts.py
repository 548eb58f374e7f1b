"""How a user's code leaves a kernel: by an exception of its own, or by Ctrl-C."""

from __future__ import annotations

from .ir import RAISED, Builder, Counter

_STEPS_BETWEEN_POLLS = 1 << 20


def fail_if(builder: Builder, condition: str, number: int) -> None:
    """Raise `expr.effects.failures[number]`. A function for Numba gives the number instead."""
    if not builder.is_kernel:
        builder.leave_if(condition, number)
        return
    with builder.when(condition, seldom=True):
        state = builder.call_python("PyGILState_Ensure")
        argument = builder.call_python("PyLong_FromLongLong", number)
        builder.call_python("PyObject_CallOneArg", builder.python_object("fail"), argument)
        builder.call_python("Py_DecRef", argument)
        builder.call_python("PyGILState_Release", state)
    builder.leave_if(condition, RAISED)


def poll(builder: Builder, cost: int) -> None:
    """In a loop's body: now and then, let other threads run, and leave on Ctrl-C."""
    if not builder.is_kernel:
        return
    if builder.until_poll is None:
        with builder.back_at(1):
            builder.until_poll = Counter(builder, _STEPS_BETWEEN_POLLS)
    left, abandoned = builder.until_poll, builder.arguments[-1]
    left.advance(-1 - cost // 128)
    with builder.when(left.get() < 0, seldom=True):
        left.set(_STEPS_BETWEEN_POLLS)
        state = builder.call_python("PyGILState_Ensure")
        builder.call_python("PyEval_RestoreThread", builder.call_python("PyEval_SaveThread"))
        status = builder.call_python("PyErr_CheckSignals")
        builder.call_python("PyGILState_Release", state)
        builder.leave_if((status & 1) > 0, RAISED)  # it gives a C int, 0 or -1
        with builder.when(abandoned > 0):
            builder.leave_if(abandoned[0] > 0, 0)
