"""What a function's bytecode says of the things that it depends on."""

from __future__ import annotations

import dis
import types
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

_HANDLERS = ("CHECK_EXC_MATCH", "CHECK_EG_MATCH")


class Names(NamedTuple):
    variables: dict[str, None]
    """The globals."""
    attributes: dict[str, dict[str, None]]
    """What is read from each variable."""
    imports: dict[str, dict[str, None]]
    """The modules that it imports itself, with what it may read from each."""
    catches: bool
    """Whether it handles any exception."""
    reads_a_log: bool
    """Whether it appends to something that is no local variable, and has other uses for it too."""


@lru_cache(maxsize=4096)
def names_in(code: types.CodeType) -> Names:
    """What a function names, or any that it defines."""
    names, pending, read = Names({}, {}, {}, False, False), [code], dict[str, None]()
    appended, used = set[str](), set[str]()
    for each in pending:
        pending += [x for x in each.co_consts if isinstance(x, types.CodeType)]
        steps = [step for step in dis.get_instructions(each) if step.opname != "EXTENDED_ARG"]
        for step, following in pairwise(steps):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME", "STORE_GLOBAL"):
                names.variables[step.argval] = None
            elif step.opname == "IMPORT_NAME":
                names.imports[step.argval] = read
            elif step.opname in ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM"):
                read[step.argval] = None
            if following.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(step.argval, str):
                names.attributes.setdefault(step.argval, {})[following.argval] = None
            if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_ATTR"):
                (appended if following.argval in ("append", "extend") else used).add(step.argval)
            is_bare_except = (step.opname, following.opname) == ("PUSH_EXC_INFO", "POP_TOP")
            if is_bare_except or step.opname in _HANDLERS or step.argval == "suppress":
                names = names._replace(catches=True)
    return names._replace(reads_a_log=bool(appended & used))
