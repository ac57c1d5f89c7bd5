"""Training from a config file, and what all training shares."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from . import _native

Path = str | os.PathLike[str]


def train(
    config: Path,
    out: Path | None = None,
    *,
    set: Mapping[str, Any] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    verbose: bool | None = None,
) -> dict[str, Any]:
    """Does what `trainer --config` does, and returns the run's summary.

    `set` overrides dotted keys, as in {"train.epochs": 5}. After Ctrl-C, `resume` goes on.
    """
    if resume and (overwrite or out is None):
        raise ValueError("resume needs `out`, the folder to continue in, and excludes `overwrite`")
    overrides = [f"{key}={to_json(value)}" for key, value in (set or {}).items()]
    existing = "resume" if resume else "overwrite" if overwrite else "refuse"
    with progress(verbose) as show:
        text = _native.train(os.fsencode(config), os.fsencode(out or ""), overrides, existing, show)
    return checked_summary(text)


def checked_summary(text: str) -> dict[str, Any]:
    summary: dict[str, Any] = json.loads(text)
    if summary["message"]:
        raise ValueError(summary["message"])
    return summary


def to_json(settings: object) -> str:
    """Paths, and NumPy's numbers and arrays, may stand in a config too."""

    def plain(value: Any) -> object:
        return value.tolist() if hasattr(value, "tolist") else os.fspath(value)

    return json.dumps(settings, default=plain, allow_nan=False, ensure_ascii=False)


@contextmanager
def progress(verbose: bool | None) -> Iterator[Callable[[float, str], None] | None]:
    """One line that is rewritten; by default only in a terminal or a notebook."""
    in_notebook = "ipykernel" in sys.modules
    stream = sys.stdout if in_notebook else sys.stderr
    if not (verbose or (verbose is None and stream and (in_notebook or stream.isatty()))):
        yield None
        return
    shown = ""

    def show(share: float, losses: str) -> None:
        nonlocal shown
        if (line := f"training {share:4.0%}  {losses}") != shown:
            print(f"\r{line:{len(shown)}}", end="", file=stream, flush=True)
            shown = line

    try:
        yield show
    finally:
        print(f"\r{'':{len(shown)}}\r", end="", file=stream, flush=True)
