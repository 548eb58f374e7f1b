"""Rewrite the committed digests from this CPU's results: `python -m tools.digests [NAME ...]`.

Run it after a deliberate change to a function, once the function passes its reference's tests.
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from gumathpy import conformance


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: every function")
    try:
        chosen = conformance.chosen(parser.parse_args().names)
    except ValueError as error:
        parser.error(str(error))
    found = {
        case.label: case.digest("cpu") for case in tqdm(chosen, unit="signature", disable=None)
    }
    rewrite(conformance.DIGESTS, conformance.cases(), found)
    rewrite(conformance.ROUTINE_DIGESTS, conformance.calls(), found)


def rewrite(path: Path, cases: Sequence[Any], found: dict[str, str]) -> None:
    header = path.read_text(encoding="ascii").partition("\n")[0]
    old = conformance.committed(path)
    new = old | found
    labels = [case.label for case in cases if case.label in new]
    lines = [header, *(f"{new[label]} {label}" for label in labels), ""]
    path.write_text("\n".join(lines), encoding="ascii", newline="\n")
    changed = [label for label in labels if old.get(label, new[label]) != new[label]]
    for label in changed:
        print("changed:", label)
    added, removed = len(set(labels) - set(old)), len(set(old) - set(labels))
    print(f"{path.name}, {len(labels)}: {len(changed)} changed, {added} added, {removed} removed")


if __name__ == "__main__":
    main()
