"""Remake the generated constants: `python -m tools.fit [FAMILY ...]`."""

from __future__ import annotations

import argparse
import importlib
import pkgutil
import subprocess
import sys
from pathlib import Path

from mpmath import mp

from . import families

FOLDER = Path(__file__).parents[2] / "src" / "gumathpy" / "maths" / "coefficients"


def main() -> None:
    known = [module.name for module in pkgutil.iter_modules(families.__path__)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=f"any of {', '.join(known)}")
    chosen = parser.parse_args().families or known
    if unknown := sorted(set(chosen) - set(known)):
        parser.error(f"no such family: {', '.join(unknown)}")
    for family in chosen:
        mp.prec = 320
        definitions = importlib.import_module(f"{families.__name__}.{family}").definitions()
        path = FOLDER / f"{family}.py"
        path.write_text(
            "\n".join([f'"""Made by `python -m tools.fit {family}`."""\n', *definitions])
        )
        subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", str(path)], check=True)
        print(f"wrote {path}")


if __name__ == "__main__":
    main()
