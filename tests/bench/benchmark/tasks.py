"""Tables with a target to predict."""

import csv
from dataclasses import dataclass
from pathlib import Path

HELP = """\
The sections jobs, reading, predict and accuracy use public data. DIR holds three folders,
each with a train.csv and a test.csv that have a header:

  adult/       UCI Adult: adult.data and adult.test, without the spaces after commas, the
               first line of adult.test and the dots after its labels; each ? is an empty cell.
               Columns: age, workclass, fnlwgt, education, education_num, marital_status,
               occupation, relationship, race, sex, capital_gain, capital_loss, hours_per_week,
               native_country, income (target).
  california/  California Housing, as scikit-learn fetches it, split 80/20 at random. Columns:
               median_income, house_age, rooms, bedrooms, population, occupancy, latitude,
               longitude, value (target, in $100,000).
  letter/      UCI Letter Recognition: the first 16,000 rows and the last 4,000. Columns:
               letter (target), f1 to f16.
"""


@dataclass(frozen=True)
class Task:
    folder: Path
    target: str

    @staticmethod
    def parse(word: str) -> "Task":
        folder, _, target = word.rpartition(":")
        return Task(Path(folder).absolute(), target)

    @property
    def train(self) -> Path:
        return self.folder / "train.csv"

    @property
    def test(self) -> Path:
        return self.folder / "test.csv"

    def fault(self) -> str | None:
        for path in (self.train, self.test):
            if not path.is_file():
                return f"there is no file {path}; --help describes the data"
            with path.open(newline="", encoding="utf-8-sig", errors="replace") as file:
                columns = next(csv.reader(file), [])
            if self.target not in columns:
                return f"{path} has no column '{self.target}'; it has: {', '.join(columns)}"
        return None


def standard_tasks(folder: Path) -> list[Task]:
    targets = {"adult": "income", "california": "value", "letter": "letter"}
    return [Task(folder.absolute() / name, target) for name, target in targets.items()]
