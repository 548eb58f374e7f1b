"""Time gumathpy against the installed peers, and print a table."""

from __future__ import annotations

import argparse
import json
import platform
import re
from pathlib import Path

import gumathpy as gm

from . import report, targets
from .cases import SUITES, USUAL
from .libraries import PEERS, installed
from .measure import copy_bandwidth, measure
from .overheads import overheads
from .schedule import Schedule, rehearse

NAMES = (*SUITES, "overheads")


def hardware(device: str) -> str:
    if device != "cpu":
        import cupy

        return cupy.cuda.runtime.getDeviceProperties(cupy.cuda.Device().id)["name"].decode()
    from gumathpy.cpu.target import host

    target, info = host(), Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    name = named[1] if named else platform.processor()
    return (
        f"{name} ({target.name}, {8 * target.register_bytes}-bit), {gm.get_num_threads()} thread(s)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument(
        "suites", nargs="*", metavar="SUITE", help=f"all, or any of {', '.join(NAMES)}"
    )
    parser.add_argument("--device", default="auto", choices=["auto", "cpu", "cuda"])
    parser.add_argument("--peers", nargs="*", choices=PEERS, help="by default, all that suit")
    parser.add_argument("--match", default="", help="only cases whose name has this pattern")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=0, help="processes to check and compile in")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also save the measurements")
    options = parser.parse_args()
    if unknown := {*options.suites} - {*NAMES, "all"}:
        parser.error(f"no such suite: {', '.join(sorted(unknown))}")
    try:
        device = gm.asarray(0, device=options.device).device
    except gm.DeviceError as error:
        parser.exit(1, f"{error}\n")
    gm.set_num_threads(options.threads)
    suites = NAMES if "all" in options.suites else tuple(options.suites) or USUAL
    peers = None if options.peers is None else tuple(options.peers)
    schedule = Schedule(device, suites, options.match, peers)
    passed = rehearse(schedule, options.jobs) if options.jobs else set()
    libraries = installed(device, options.peers)
    run: report.Run = {
        "device": device,
        "hardware": hardware(device),
        "libraries": {library.name: library.version for library in libraries},
        "copy_bandwidth": copy_bandwidth(libraries[0]),
        "rows": [],
        "overheads": {},
    }
    print(report.heading(run))
    try:
        if "overheads" in suites:
            run["overheads"].update(overheads(libraries[0]))
        for suite, case, with_peers in schedule:
            row = measure(
                case, libraries if with_peers else libraries[:1], checked=case.name in passed
            )
            run["rows"].append(row | {"suite": suite})
            print(report.summary(run, case.name, [row]), flush=True)
    finally:
        if options.json:
            options.json.write_text(json.dumps(run, indent=1) + "\n")
    print(report.means(run))
    print(f"\n{targets.table(run)}")


if __name__ == "__main__":
    main()
