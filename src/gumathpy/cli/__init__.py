"""The `gumathpy` command."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence

from .. import __version__
from ..errors import DeviceError
from . import check, info, table

_CANNOT_RUN = 2
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # what a shell reports for SIGINT and SIGPIPE


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    try:
        try:
            return _run(arguments)
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit
        return _PIPE_CLOSED
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (ValueError, OSError, DeviceError) as error:
        print(f"gumathpy: error: {error}", file=sys.stderr)
        return _CANNOT_RUN


def _run(arguments: Sequence[str] | None) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.command == "check":
        return 0 if check.check(options.names, options.device) else 1
    if options.command == "table":
        print(table.matrix() if options.name is None else table.page(options.name))
    elif options.command == "info":
        print(info.report())
    else:
        parser.print_help()
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gumathpy", description="NumPy's ufuncs for every dtype, on CPU and GPU."
    )
    parser.add_argument("--version", action="version", version=f"gumathpy {__version__}")
    commands = parser.add_subparsers(dest="command", title="commands")

    def command(name: str, summary: str, epilog: str | None = None) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, epilog=epilog)

    command("table", "show which functions take which dtypes").add_argument(
        "name", nargs="?", metavar="NAME", help="show this function's signatures and error bounds"
    )
    command("info", "show the devices, versions, threads and kernel cache")
    checking = command(
        "check",
        "check that this machine gives the same bits as every other",
        "The first run compiles every signature, which takes a few minutes. "
        "The exit status is 1 if a signature differs, and 2 if the check could not run.",
    )
    checking.add_argument("names", nargs="*", metavar="NAME", help="default: every function")
    checking.add_argument(
        "--device",
        action="append",
        default=[],
        help="cpu, cuda or cuda:N; may be repeated; default: every device",
    )
    return parser
