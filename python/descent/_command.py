"""Starts the `trainer` program that lies in this package."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    os.environ.setdefault("DESCENT_PYTHON", sys.executable)
    # Python ignores it, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(Path(__file__).with_name("trainer"), ["trainer", *sys.argv[1:]])
