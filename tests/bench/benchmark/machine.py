"""The hardware and the versions that the figures belong to."""

import os
import platform
import re
from importlib import metadata
from pathlib import Path

from .bench import Bench
from .micro import instruction_set
from .processes import BUILD, CORES, run
from .trainer import TRAINER

PEERS = ("jax", "torch", "pandas", "pyarrow", "optuna", "scikit-learn", "xgboost", "catboost")


def processor() -> str:
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return name[1] if name else platform.machine()


def compiler() -> str:
    path = re.search(r"CMAKE_CXX_COMPILER:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text())
    return run([path[1], "--version"]).splitlines()[0]


def version_of(package: str) -> str:
    try:
        return f"{package} {metadata.version(package)}"
    except metadata.PackageNotFoundError:
        return f"no {package}"


def describe_machine(bench: Bench) -> str:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    lines = [
        f"{processor()}, {len(CORES)} cores, {memory:.0f} GiB; load {os.getloadavg()[0]:.1f}",
        f"{run([TRAINER, '--version']).strip()}, kernel {instruction_set()}, {compiler()}",
        f"Python {platform.python_version()}, {', '.join(map(version_of, PEERS))}",
        f"Rounds: {bench.rounds}; unless a section says otherwise, figures are medians",
    ]
    if bench.quick:
        lines.append("**The work was shrunk by `--quick`, so the figures mean little**")
    return "\n".join(f"- {line}" for line in lines)
