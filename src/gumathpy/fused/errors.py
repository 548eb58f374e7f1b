"""Refusals that point at the user's line."""

from __future__ import annotations

from ..locations import Location, caller


def untraceable(problem: str, advice: str, place: Location | None = None) -> TypeError:
    return TypeError(f"cannot trace {problem}: {advice}\n{place or caller()}")


class Unreachable(Exception):
    """Every path to here has raised, in the kernel. Its argument is the last such exception."""
