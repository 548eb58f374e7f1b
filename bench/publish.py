"""Put saved runs in the manual: `python -m bench.publish GPU.json CPU.json ...`.

It rewrites the figures of docs/performance.md, and draws the chart, which needs matplotlib.
"""

from __future__ import annotations

import argparse
import json
import re
from pathlib import Path

from tests.processes import ROOT
from tools.functions import markdown_table

from . import report, targets

PAGE, CHART = ROOT / "docs/performance.md", ROOT / "docs/performance.svg"
_COLOURS = {"gumathpy": "#0b62a4", "cupy": "#e69f00", "torch": "#cc79a7", "jax": "#009e73"}


def section(run: report.Run) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in run["libraries"].items())
    bandwidth = f"Copy bandwidth: {run['copy_bandwidth'] / 1e9:,.0f} GB/s."
    parts = [f"## {run['hardware']}", f"{versions}. {bandwidth}", targets.table(run), losses(run)]
    return "\n\n".join(parts) + "\n"


def losses(run: report.Run) -> str:
    """Each row that a peer does at least a tenth faster."""
    lines = {}
    for row in run["rows"]:
        seconds = row["seconds"]
        best = min(seconds, key=seconds.get)
        if (ratio := seconds["gumathpy"] / seconds[best]) >= 1.1:
            lines[row["name"]] = [f"`{row['name']}`", best, f"{ratio:.2f}"]
    table = markdown_table(["row", "fastest", "times as fast"], lines.values())
    summary = f"The {len(lines)} rows where a peer is a tenth faster, or more"
    return f"<details><summary>{summary}</summary>\n\n{table}\n\n</details>"


def draw(run: report.Run) -> None:
    import matplotlib as mpl
    from matplotlib.figure import Figure

    shown = [t for t in targets.GPU if t.against == targets.BANDWIDTH and t.figure(run, "torch")]
    figure = Figure(figsize=(8, 7), layout="constrained")
    axes = figure.subplots()
    for place, (library, colour) in enumerate(_COLOURS.items()):
        rows = [row + (place - 1.5) * 0.2 for row in range(len(shown))]
        shares = [target.figure(run, library) or 0 for target in shown]
        axes.barh(rows, shares, 0.2, color=colour, label=library)
    axes.set_yticks(range(len(shown)), [target.label.replace("`", "") for target in shown])
    axes.set(ylim=(len(shown) - 0.5, -0.5), xlabel=f"share of copy bandwidth, {run['hardware']}")
    axes.axvline(1, color="grey", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=len(_COLOURS), frameon=False)
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "gumathpy"}):
        figure.savefig(CHART, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path, metavar="FILE.json")
    runs = [json.loads(path.read_text()) for path in parser.parse_args().runs]
    for run in runs:
        if run["device"] != "cpu":
            draw(run)
    figures = "\n".join(map(section, runs))
    pattern = r"(?s)(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)"
    PAGE.write_text(re.sub(pattern, lambda _: f"\n{figures}\n", PAGE.read_text()))


if __name__ == "__main__":
    main()
