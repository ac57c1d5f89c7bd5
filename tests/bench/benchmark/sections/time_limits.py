import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..bench import Bench
from ..markdown import figure, print_table
from ..trainer import Job

Columns = dict[str, Sequence[object]]


def numbers(rows: int, columns: int) -> Columns:
    random = np.random.default_rng(0)
    inputs = random.random((columns, rows)).round(4)
    target = 4 * inputs[0] * inputs[1] + (inputs[2] > 0.5) + random.normal(0, 0.3, rows)
    return {f"x{i}": column for i, column in enumerate(inputs)} | {"y": target.round(3)}


def notes(rows: int) -> Columns:
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("bcdfghklmnprstaeiou"), 6)) for _ in range(2000)]
    classes = random.integers(16, size=rows)
    texts = [
        " ".join(words[i] for i in [first, *random.integers(2000, size=19)]) for first in classes
    ]
    return {"note": texts, "y": [f"c{label}" for label in classes]}


def many_classes(rows: int) -> Columns:
    table = numbers(rows, 3)
    return table | {"y": [f"c{int(999 * x)}" for x in np.asarray(table["x0"])]}


def save(table: Columns, path: Path) -> Path:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([list(table), *zip(*table.values(), strict=True)])
    return path


def time_limits(bench: Bench) -> None:
    """`preset: tabular` on made-up tables that it cannot finish in time: the seconds from start to
    exit, as a share of `train.time_limit`."""
    size = bench.sized
    cases = [
        ("20,000 notes, 16 classes", lambda: notes(size(20_000)), {}, (2, 5)),
        ("10,000 rows, 1,000 classes", lambda: many_classes(size(10_000)), {}, (2, 5)),
        ("3,000 rows, 1,500 columns", lambda: numbers(size(3000), 1500), {}, (3, 8)),
        ("2 million rows", lambda: numbers(size(2_000_000), 8), {}, (5, 20)),
        ("200,000 rows by time", lambda: numbers(size(200_000), 8), {"split": "time"}, (3, 6)),
    ]
    lines = []
    for name, make, options, limits in cases:
        data = {"train": save(make(), bench.scratch / "rows.csv"), "target": "y"} | options
        job = Job(bench.scratch, {"preset": "tabular", "data": data})
        for limit in limits:
            setting = f"train.time_limit={limit}"
            [cost] = bench.take_turns(lambda job=job, setting=setting: job.cost(setting))
            share = f"{cost.seconds / limit:.0%}" if job.summary()["cut_short"] else "finished"
            loss = job.summary()["metrics"]["validation_loss"]
            lines.append([name, f"{limit} s", share, figure(loss)])
    print_table(["Table", "Limit", "Used", "Validation loss"], lines)
