"""Draw the manual's chart from saved runs of `bench.programs`. It needs matplotlib.

python -m bench.publish GPU.json CPU.json
"""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from tests.processes import ROOT

_SERIES = {
    "jit": ("gm.jit", "#0b62a4", "o"),
    "torch": ("torch.compile", "#cc79a7", "s"),
    "jax": ("jax.jit", "#009e73", "^"),
}


def draw(axes: Any, run: dict[str, Any], names: list[str], label: str) -> None:
    for order, (library, (name, colour, marker)) in enumerate(_SERIES.items()):
        rows = [(place, run.get(program, {})) for place, program in enumerate(names)]
        points = [(row["numpy"] / row[library], y) for y, row in rows if library in row]
        axes.plot(*zip(*points), marker, color=colour, label=name, zorder=9 - order)
    axes.set(xscale="log", xlabel=label, ylim=(len(names) - 0.5, -0.5))
    axes.set_yticks(range(len(names)), names)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.axvline(1, color="grey", linewidth=0.8)
    axes.grid(axis="y", color="#e5e5e5")
    axes.spines[["top", "right"]].set_visible(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs=2, type=Path, metavar="FILE.json")
    runs = [json.loads(path.read_text()) for path in parser.parse_args().runs]
    figure = Figure(figsize=(9, 7), layout="constrained")
    labels = "GPU: times as fast as CuPy", "one CPU thread: times as fast as NumPy"
    for axes, run, label in zip(figure.subplots(1, 2, sharey=True), runs, labels):
        draw(axes, run, list(runs[0]), label)
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False
    )
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "gumathpy"}):
        figure.savefig(ROOT / "docs/performance.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
