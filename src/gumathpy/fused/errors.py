"""Refusals that point at the user's line."""

from __future__ import annotations

from ..locations import caller


def untraceable(problem: str, advice: str, error: BaseException | None = None) -> TypeError:
    return TypeError(f"cannot trace {problem}: {advice}\n{caller(error)}")
