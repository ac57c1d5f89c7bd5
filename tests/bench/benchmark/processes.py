"""Starting programs and timing them from start to exit."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / "build"
CORES = sorted(os.sched_getaffinity(0))

# Open MPI, kept to this machine's shared memory.
TWO_RANKS = shlex.split(
    "env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 mpirun -n 2 --oversubscribe"
    " --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo"
)


class RunError(Exception):
    pass


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def run(command: list) -> str:
    """Returns what the command printed."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    except OSError as error:
        raise RunError(f"cannot start {words[0]}: {error.strerror}") from error
    if done.returncode != 0:
        raise RunError(f"{shlex.join(words)}\nended with status {done.returncode}:\n{done.stderr}")
    return done.stdout


def cost_of(command: list) -> Cost:
    """GNU time takes the peak memory, as that of a child of ours would begin at our own size."""
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        run(["time", "--format=%M", f"--output={report.name}", *command])
        return Cost(time.perf_counter() - start, int(report.read()) / 1024)


def on_cores(count: int) -> list[str]:
    """A launcher that confines a program to so many cores."""
    return ["taskset", "--cpu-list", ",".join(map(str, CORES[:count]))]


def peer(module: str, *arguments: object) -> list:
    return [sys.executable, "-m", f"{__package__}.peers.{module}", *arguments]
