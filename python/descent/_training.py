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
    config: Path | Mapping[str, Any],
    out: Path | None = None,
    *,
    set: Mapping[str, Any] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    verbose: bool | None = None,
    on_epoch: Callable[[dict[str, float]], object] | None = None,
) -> dict[str, Any]:
    """Does what `trainer --config` does, and returns the run's summary.

    `config` is a file, or a dict of sections whose paths are relative to the working folder.
    `on_epoch` is given each epoch's metrics, and a true result stops the run as Ctrl-C does.
    `set` overrides dotted keys, as in {"train.epochs": 5}. After Ctrl-C, `resume` goes on.
    """
    if resume and (overwrite or out is None):
        raise ValueError("resume needs `out`, the folder to continue in, and excludes `overwrite`")
    overrides = [f"{key}={to_json(value)}" for key, value in (set or {}).items()]
    existing = "resume" if resume else "overwrite" if overwrite else "refuse"
    file, text = ("run", to_json(config)) if isinstance(config, Mapping) else (config, "")
    with progress(verbose) as show:
        folder = os.fsencode(out or "")
        text = _native.train(os.fsencode(file), text, folder, overrides, existing, show, on_epoch)
    return checked_summary(json.loads(text))


def checked_summary(summary: dict[str, Any]) -> dict[str, Any]:
    if summary["message"]:
        raise ValueError(summary["message"])
    return summary


def to_json(settings: object) -> str:
    """Paths, and NumPy's numbers and arrays, may stand in a config too."""

    def plain(value: Any) -> Any:
        value = value.tolist() if hasattr(value, "tolist") else value
        if isinstance(value, Mapping):
            return {str(plain(key)): plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [plain(item) for item in value]
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    return json.dumps(plain(settings), allow_nan=False, ensure_ascii=False)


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
