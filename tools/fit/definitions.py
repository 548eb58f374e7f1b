"""The kinds of thing that a family defines, each as Python source."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from mpmath import mp

from .remez import Curve, minimax


def constant(name: str, meaning: str, value: Any, bits: int = 192) -> str:
    """A constant to `bits` bits, which `polynomials.exact` reads."""
    exponent = int(mp.floor(mp.log(abs(value), 2)))
    digits = f"{int(mp.floor(mp.ldexp(abs(value), bits - exponent))):x}"
    text = f"{'-' if value < 0 else ''}0x{digits[0]}.{digits[1:]}p{exponent:+d}"
    pieces = "".join(f'    "{piece}"\n' for piece in textwrap.wrap(text, 80))
    return f"{comment(meaning)}{name} = (\n{pieces})\n"


def threshold(name: str, meaning: str, value: float) -> str:
    """A short number at which a function changes formula."""
    return f"{comment(meaning)}{name} = {value!r}\n"


def table(name: str, meaning: str, values: Mapping[str, Sequence[Any]]) -> str:
    """Floats for each type, which `polynomials.numbers` reads."""
    rows = "".join(
        f'    "{dtype}": (\n'
        + "".join(f'        "{hexadecimal(x)}",\n' for x in numbers)
        + "    ),\n"
        for dtype, numbers in values.items()
    )
    return f"{comment(meaning)}{name} = {{\n{rows}}}\n"


def polynomial(
    name: str,
    meaning: str,
    target: Curve,
    interval: tuple[Any, Any],
    weight: Curve | None = None,
    **terms: int,
) -> str:
    """A minimax polynomial for each type in `terms`, such as `float32=5`; see `minimax`."""
    fits = {dtype: minimax(target, interval, n, dtype, weight) for dtype, n in terms.items()}
    errors = ", ".join(f"2**{math.log2(fit.error):.1f} in {dtype}" for dtype, fit in fits.items())
    ends = ", ".join(mp.nstr(mp.mpf(end), 6) for end in interval)
    meaning = f"{meaning} On [{ends}]; weighted error {errors}."
    return table(name, meaning, {dtype: fit.coefficients for dtype, fit in fits.items()})


def comment(text: str) -> str:
    return textwrap.fill(text, 100, initial_indent="# ", subsequent_indent="# ") + "\n"


def hexadecimal(number: Any) -> str:
    digits, exponent = float(number).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}"
