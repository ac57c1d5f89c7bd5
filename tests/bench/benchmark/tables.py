"""A folder of public tables, and how each is split into training and test rows."""

import csv
import gzip
import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

HELP = """\
A folder of tables holds a NAME.csv.gz for each, and a manifest.json: a list of {name, target, task,
integer_coded_categoricals}, where the task is binary, multiclass or regression. docs/accuracy.md
names the public ones.
"""

SMALL = 2500


@dataclass(frozen=True)
class Table:
    path: Path
    name: str
    target: str
    is_regression: bool
    categorical: list[str]

    @property
    def metric(self) -> str:
        return "rmse" if self.is_regression else "log_loss"

    def splits(self, scratch: Path) -> Iterator[dict[str, object]]:
        """A config's `data` for each split. A third of the shuffled rows is for the test, and
        a small table has each third in turn."""
        with gzip.open(self.path, "rt", encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file)
        random.Random(0).shuffle(rows)
        for third in range(3 if len(rows) < SMALL else 1):
            data: dict[str, object] = {"target": self.target, "categorical": self.categorical}
            data["task"] = "regression" if self.is_regression else "classification"
            for part in ("train", "test"):
                data[part] = path = scratch / f"{self.name}_{part}.csv"
                own = [row for i, row in enumerate(rows) if (i % 3 == third) == (part == "test")]
                with path.open("w", encoding="utf-8", newline="") as out:
                    csv.writer(out).writerows([header, *own])
            yield data


def tables_in(folder: Path, names: Sequence[str]) -> list[Table]:
    """Those that are named, or all."""
    return [
        Table(
            folder / f"{entry['name']}.csv.gz",
            entry["name"],
            entry["target"],
            entry["task"] == "regression",
            entry.get("integer_coded_categoricals", []),
        )
        for entry in json.loads((folder / "manifest.json").read_text())
        if not names or entry["name"] in names
    ]
