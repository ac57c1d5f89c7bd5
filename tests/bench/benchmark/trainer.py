"""Running the real trainer binary."""

import csv
import json
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .processes import BUILD, Cost, cost_of, run
from .workloads import EPOCHS, Workload

TRAINER = BUILD / "trainer"


class Job:
    """A config, and the folder that holds its latest run."""

    def __init__(self, folder: Path, config: dict, subcommand: Sequence[str] = ()):
        self.config = folder / "run.yaml"
        self.config.write_text(json.dumps(config, default=str))
        self.out = folder / "out"
        self.subcommand = subcommand

    def fresh_command(self, settings: Sequence[str]) -> list:
        shutil.rmtree(self.out, ignore_errors=True)
        flags = [f"--set={setting}" for setting in settings]
        return [TRAINER, *self.subcommand, "--config", self.config, "--out", self.out, *flags]

    def cost(self, *settings: str) -> Cost:
        return cost_of(self.fresh_command(settings))

    def best_epoch(self, *settings: str, launcher: Sequence[str] = ()) -> float:
        """In seconds."""
        run([*launcher, *self.fresh_command(settings)])
        with (self.out / "metrics.csv").open() as metrics:
            return min([float(row["seconds"]) for row in csv.DictReader(metrics)][1:])

    def summary(self) -> dict:
        return json.loads((self.out / "summary.json").read_text())


def workload_job(scratch: Path, workload: Workload) -> Job:
    folder = scratch / f"{workload.shape}_{workload.batch}_{workload.rows}"
    folder.mkdir(exist_ok=True)
    inputs, labels = workload.make_data()
    np.save(folder / "inputs.npy", inputs)
    np.save(folder / "labels.npy", labels)
    config = {
        "data": {
            "train": "inputs.npy",
            "labels": {"train": "labels.npy"},
            "target": "label",
            "task": "classification",
            "validation": 0,
        },
        "model": {"hidden": workload.widths[1:-1]},
        "train": {"epochs": EPOCHS, "batch_size": workload.batch},
    }
    return Job(folder, config)
