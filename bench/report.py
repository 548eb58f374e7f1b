"""Prints measurements. On a GPU they are shares of the copy bandwidth; on a CPU, times."""

from __future__ import annotations

import math
from statistics import geometric_mean
from typing import Any

Run = dict[str, Any]
Row = dict[str, Any]


def heading(run: Run) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in run["libraries"].items())
    unit = "microseconds" if run["device"] == "cpu" else "share of copy bandwidth"
    names = list(run["libraries"])
    return "\n".join(
        [
            f"{run['hardware']}; copy bandwidth {run['copy_bandwidth'] / 1e9:.0f} GB/s",
            versions,
            f"{unit}; then how many times faster gumathpy is",
            _line("", [*names, *(f"x {name}" for name in names[1:])]),
        ]
    )


def summary(run: Run, label: str, rows: list[Row]) -> str:
    """One line for `rows`: geometric means, each over the rows that the library has."""
    names = list(run["libraries"])
    figures = [
        [_figure(run, row, name) for row in rows if name in row["seconds"]] for name in names
    ]
    figures += [
        [row["seconds"][name] / row["seconds"][names[0]] for row in rows if name in row["seconds"]]
        for name in names[1:]
    ]
    return _line(label, [f"{geometric_mean(values):.2f}" if values else "-" for values in figures])


def means(run: Run) -> str:
    groups: dict[str, list[Row]] = {}
    for row in run["rows"]:
        groups.setdefault(row["group"], []).append(row)
    lines = [
        f"{summary(run, f'{group} ({len(rows)})', rows)}  {_worst(run, rows)}"
        for group, rows in groups.items()
    ]
    return "\n".join(["", "geometric means, and gumathpy's worst row", *lines])


def _worst(run: Run, rows: list[Row]) -> str:
    """The least share of the bandwidth on a GPU; the least ratio to NumPy on a CPU."""
    if run["device"] == "cpu":
        scores = [
            (row["seconds"].get("numpy", math.inf) / row["seconds"]["gumathpy"], row["name"])
            for row in rows
        ]
    else:
        scores = [(_figure(run, row, "gumathpy"), row["name"]) for row in rows]
    return "{:.2f} {}".format(*min(scores))


def _figure(run: Run, row: Row, name: str) -> float:
    seconds = row["seconds"][name]
    if run["device"] == "cpu" or row["group"] == "small calls":
        return seconds * 1e6
    return row["bytes"] / seconds / run["copy_bandwidth"]


def _line(label: str, cells: list[str]) -> str:
    return f"{label:34}" + "".join(f"{cell:>12}" for cell in cells)
