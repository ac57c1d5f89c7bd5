"""Training on a CSV file, described once for the trainer and for the PyTorch script."""

from pathlib import Path
from typing import NamedTuple

from .processes import peer
from .trainer import Job


class TableJob(NamedTuple):
    table: Path
    target: str
    hidden: list[int]
    batch: int
    epochs: int
    trials: int = 0

    def for_trainer(self, folder: Path) -> Job:
        config = {
            "data": {"train": self.table, "target": self.target},
            "model": {"hidden": self.hidden},
            "train": {"epochs": self.epochs, "batch_size": self.batch},
        }
        if not self.trials:
            return Job(folder, config)
        rates = {"optimizer.learning_rate": {"log_uniform": [1e-4, 1e-1]}}
        config["sweep"] = {"method": "random", "trials": self.trials, "parameters": rates}
        return Job(folder, config, ["sweep"])

    def for_peer(self, model: Path) -> list:
        sizes = [f"--batch={self.batch}", f"--epochs={self.epochs}", f"--trials={self.trials}"]
        return peer("whole_job", self.table, self.target, model, *sizes, "--hidden", *self.hidden)
