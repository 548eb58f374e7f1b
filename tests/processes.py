"""Runs code in a new interpreter."""

import os
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).parents[1]

# A shell's background job ignores SIGINT, and so would its children, which some tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def python(*arguments, status=0, **environment):
    """What `python *arguments` prints. It must end with `status`."""
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=500,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + (done.stderr if status else "")


def run(code, **environment):
    return python("-c", textwrap.dedent(code), **environment)
