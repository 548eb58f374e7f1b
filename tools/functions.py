"""Write docs/functions.md and the type stubs from the table: `python -m tools.functions`."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

from gumathpy import describing
from gumathpy.cli import table
from gumathpy.dtypes import BOOL, COMPLEXES, FLOATS, INTEGERS, DType
from gumathpy.maths import special_functions
from gumathpy.typetable import TABLE, Function

ROOT = Path(__file__).parents[1]

_GROUPS = {"bool": (BOOL,), "integers": INTEGERS, "floats": FLOATS, "complex": COMPLEXES}
_INTRODUCTION = """\
# Functions

<!-- Written by `python -m tools.functions`. -->

There are {functions} functions, with {rows} signatures in all, such as
`float32 -> float32`. Each runs on the CPU and on the GPU. `gm.log1p(x)` and
`gm.apply("log1p", x)` call a function, under any of its names.

The table names the dtypes that have signatures of their own. "Floats" are float16, bfloat16,
float32 and float64; "complex" is complex32, complex64 and complex128. Other dtypes are promoted
where NumPy promotes them, so `sin` of an int16 is a float32. `gumathpy table` shows every function
against every dtype, `gumathpy table NAME` lists one function's signatures, and
[accuracy.md](accuracy.md) has the errors.

The functions with core dimensions are `softmax`, `log_softmax`, `logsumexp` and `vecdot`
([own-functions.md](own-functions.md)), and `matmul`, `matvec` and `vecmat` ([nn.md](nn.md)).
"""
_SPECIAL = """
## `gm.special`

Each takes the four float types; see [special.md](special.md).
"""


def markdown_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    cells = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def as_prose(text: str) -> str:
    """`text` on one line, with the stars of its formulas kept from Markdown."""
    pieces = " ".join(text.split()).split("`")
    return "`".join(p if i % 2 else p.replace("*", r"\*") for i, p in enumerate(pieces))


def _dtypes(function: Function) -> str:
    def listed(word: str, group: Sequence[DType]) -> list[str]:
        own = [dtype.name for dtype in group if table.mark(function, dtype) == table.OWN]
        return [word] if len(own) == len(group) else own

    words = [name for word, group in _GROUPS.items() for name in listed(word, group)]
    return "all" if words == list(_GROUPS) else ", ".join(words)


def page() -> str:
    rows = [
        [
            f"`{describing.call(function)}`",
            ", ".join(f"`{alias}`" for alias in function.aliases),
            _dtypes(function),
            as_prose(function.doc),
        ]
        for _, function in sorted(TABLE.items())
    ]
    count = sum(len(function.signatures) for function in TABLE.values())
    introduction = _INTRODUCTION.format(functions=len(TABLE), rows=f"{count:,}")
    special = [
        [f"`{describing.call(function)}`", as_prose(function.doc)]
        for _, function in sorted(special_functions().items())
    ]
    parts = [introduction, markdown_table(["function", "also", "dtypes", "result"], rows), _SPECIAL]
    return "\n".join([*parts, markdown_table(["function", "result"], special), ""])


def stub(functions: Mapping[str, Function] = TABLE, root: str = ".") -> str:
    by_name = {name: f for f in functions.values() for name in (f.name, *f.aliases)}
    lines = ["# Written by `python -m tools.functions`.", "# fmt: off", ""]
    lines += [f"from {root}ufuncs.ufunc import Ufunc", ""]
    for name, function in sorted(by_name.items()):
        error = textwrap.fill(f"Error: {describing.bounds(function)}.", 100)
        text = f"`{describing.call(function)}`\n\n{function.doc}\n\n{error}"
        lines += [f"{name}: Ufunc", f'"""{text}\n"""', ""]
    names = textwrap.wrap(" ".join(f'"{name}",' for name in sorted(by_name)), 96)
    return "\n".join([*lines, "__all__ = [", *(f"    {line}" for line in names), "]", ""])


FILES = {
    ROOT / "docs/functions.md": page,
    ROOT / "src/gumathpy/_functions.pyi": stub,
    ROOT / "src/gumathpy/special/_functions.pyi": partial(stub, special_functions(), ".."),
}


def main() -> None:
    for path, contents in FILES.items():
        path.write_text(contents(), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
