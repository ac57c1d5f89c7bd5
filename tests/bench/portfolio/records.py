"""Trains candidates on tables, and keeps their out-of-fold predictions on disk."""

import hashlib
import json
import tempfile
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from benchmark.processes import CORES, run
from benchmark.tables import Table
from benchmark.trainer import Job

Settings = dict[str, Any]

MAX_ROWS = 8000
FOLDS = 4


@dataclass(frozen=True)
class Record:
    # [rows, outputs]: the classes' probabilities, or the target's predicted value.
    predictions: np.ndarray
    # Of the same shape: 1 for a row's class and 0 for the others, or the target's value.
    truth: np.ndarray
    seconds: float


def name_of(settings: Settings) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:8]


def with_sizes(value: Any, sizes: dict[str, float]) -> Any:
    """Turns each setting such as "2 epochs" into a number, as the presets do."""
    if isinstance(value, dict):
        return {key: with_sizes(item, sizes) for key, item in value.items()}
    if isinstance(value, list):
        return [with_sizes(item, sizes) for item in value]
    if not isinstance(value, str) or " " not in value:
        return value
    factor, name = value.split()
    product = float(factor) * sizes[name]
    return max(1, int(product + 0.5)) if isinstance(sizes[name], int) else float(f"{product:.2g}")


class Records:
    """One table's. They come from the training rows of its first split, and at most MAX_ROWS."""

    def __init__(self, table: Table, folder: Path):
        self.table = table
        self.folder = folder / table.name
        if not (self.folder / "table.json").exists():
            self._prepare()
        self.config, self.sizes = json.loads((self.folder / "table.json").read_text())

    def has(self, settings: Settings) -> bool:
        return self._path_of(settings).exists()

    def read(self, settings: Settings) -> Record:
        with np.load(self._path_of(settings)) as saved:
            return Record(saved["predictions"], saved["truth"], float(saved["seconds"]))

    def add(self, settings: Settings) -> None:
        # Members have seeds of their own, which adds to what a further member gains.
        member = with_sizes(settings, self.sizes) | {"seed": int(name_of(settings)[:7], 16)}
        with tempfile.TemporaryDirectory() as scratch:
            job = Job(Path(scratch), self.config | {"ensemble": {"members": [member]}})
            start = time.perf_counter()
            run(job.fresh_command(["train.threads=1"]))
            seconds = time.perf_counter() - start
            rows = pd.read_csv(job.out / "out_of_fold.csv", dtype=str, keep_default_na=False)
        if self.table.is_regression:
            predictions, truth = rows[["prediction"]], rows[["target"]].astype(float)
        else:
            predictions = rows.filter(regex="^probability_")
            truth = ("probability_" + rows["target"]).to_numpy()[:, None] == list(predictions)
        np.savez(
            self._path_of(settings),
            predictions=predictions.to_numpy().astype(np.float32),
            truth=np.asarray(truth, np.float32),
            seconds=seconds,
        )

    def _path_of(self, settings: Settings) -> Path:
        return self.folder / f"{name_of(settings)}.npz"

    def _prepare(self) -> None:
        """Samples the rows, and asks the trainer which sizes the preset gives them."""
        self.folder.mkdir(parents=True, exist_ok=True)
        data = next(self.table.splits(self.folder))
        Path(data.pop("test")).unlink()
        rows = pd.read_csv(data["train"], dtype=str, keep_default_na=False, nrows=MAX_ROWS)
        rows.to_csv(data["train"], index=False)
        config = {"preset": "tabular", "data": data, "train": {"folds": FOLDS}}
        with tempfile.TemporaryDirectory() as scratch:
            job = Job(Path(scratch), config)
            run(job.fresh_command(["ensemble=none", "train.max_steps=[1, 1, 1, 1]"]))
            first = yaml.safe_load((job.out / "config.yaml").read_text())
        model, train = first["model"], first["train"]
        sizes = {
            "units": model["hidden"][0],
            "width": model["number_embedding"]["width"],
            "bins": model["number_embedding"]["bins"],
            "batch": train["batch_size"],
            "epochs": train["epochs"],
            "patience": train["early_stopping"]["patience"],
            "noise": len(rows) ** -0.5,
        }
        # An ensemble is calibrated after its members are weighed.
        saved = [config | {"calibration": "none"}, sizes]
        (self.folder / "table.json").write_text(json.dumps(saved, default=str))


def record_all(tables: list[Records], candidates: Iterable[Settings]) -> None:
    """Trains those that have no record yet, one on each core."""
    missing = [(table, one) for one in candidates for table in tables if not table.has(one)]
    with ThreadPoolExecutor(len(CORES)) as pool:
        list(pool.map(lambda pair: pair[0].add(pair[1]), missing))
