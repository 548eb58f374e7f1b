"""Rewrite the committed digests from this CPU's results: `python -m tools.digests [NAME ...]`.

Run it after a deliberate change to a function, once the function passes its reference's tests.
"""

from __future__ import annotations

import argparse

from tqdm import tqdm

from gumathpy import conformance

_HEADER = "# Each row's outputs on the inputs of inputs.py. Written by `python -m tools.digests`.\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: every function")
    try:
        chosen = conformance.cases(parser.parse_args().names)
    except ValueError as error:
        parser.error(str(error))
    old = conformance.committed()
    new = old | {case.label: case.digest("cpu") for case in tqdm(chosen, unit="row", disable=None)}
    labels = [case.label for case in conformance.cases() if case.label in new]
    lines = [f"{new[label]} {label}\n" for label in labels]
    conformance.DIGESTS.write_text(_HEADER + "".join(lines), encoding="ascii", newline="\n")
    changed = [label for label in labels if old.get(label, new[label]) != new[label]]
    for label in changed:
        print("changed:", label)
    added, removed = len(set(labels) - set(old)), len(set(old) - set(labels))
    print(f"{len(labels)} digests: {len(changed)} changed, {added} added, {removed} removed")


if __name__ == "__main__":
    main()
