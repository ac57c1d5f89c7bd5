import json
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..bench import Bench
from ..markdown import figure, print_table, ratio
from ..processes import peer, run
from ..trainer import TRAINER, Job


class Result(NamedTuple):
    seconds: float
    error: float


def mixed_table(rows: int) -> pd.DataFrame:
    """24 numbers and 4 categories, with curves, products and steps between them and the label."""
    random = np.random.default_rng(0)
    x = random.normal(size=(24, rows))
    table = pd.DataFrame({f"x{place}": column.round(4) for place, column in enumerate(x)})
    odds = np.sin(2 * x[0]) + x[1] * x[2] + x[4] * (x[3] > 0.5) - abs(x[5]) + 0.3 * sum(x[6:12])
    for numbers, size in zip(x[12:16], (5, 30, 300, 3000), strict=True):
        levels, slopes = random.normal(size=(2, size))
        codes = random.integers(size, size=rows)
        odds += 0.5 * levels[codes] + 0.3 * slopes[codes] * numbers
        table[f"of_{size}"] = np.char.add("v", codes.astype(str))
    return table.assign(y=(random.logistic(size=rows) < odds).astype(int))


def million(bench: Bench) -> None:
    """`preset: tabular` on a made-up table of a million rows, from start to exit, beside the time
    that LightGBM takes to read it and fit 500 trees. The error is the log loss on further rows."""
    rows = bench.sized(1_000_000)
    table = mixed_table(rows + rows // 10)
    train, test = bench.scratch / "train.csv", bench.scratch / "test.csv"
    table[:rows].to_csv(train, index=False)
    table[rows:].to_csv(test, index=False)
    job = Job(bench.scratch, {"preset": "tabular", "data": {"train": train, "target": "y"}})

    def ours() -> Result:
        seconds = job.cost().seconds
        scores = json.loads(run([TRAINER, "evaluate", job.out, test, "--json"]))
        return Result(seconds, scores["log_loss"])

    own, other = bench.take_turns(
        ours, lambda: Result(*map(float, run(peer("lightgbm_job", train, test)).split()))
    )
    print_table(
        ["", "trainer", "LightGBM", "Ratio"],
        [
            [
                "seconds",
                figure(own.seconds),
                figure(other.seconds),
                ratio(other.seconds, own.seconds),
            ],
            ["error", f"{own.error:.4f}", f"{other.error:.4f}", f"{own.error / other.error:.3f}"],
        ],
    )


def text(bench: Bench) -> None:
    """Fitting the text encoder to all of 50,000 made-up notes of 30 words, beside scikit-learn's
    TF-IDF, SVD and ridge. The trainer's time is that of a whole dry run, from start to exit."""
    random = np.random.default_rng(0)
    letters = list("eeeaaiioouttnnsrhldcmfpgwybvk")
    words = np.array(
        ["".join(random.choice(letters, random.integers(2, 10))) for _ in range(20_000)]
    )
    frequencies = 1 / np.arange(1, len(words) + 1)
    picks = random.choice(len(words), (bench.sized(50_000), 30), p=frequencies / frequencies.sum())
    notes = [" ".join(note) for note in words[picks]]
    targets = random.normal(size=len(words))[picks].sum(axis=1).round(3)
    path = bench.scratch / "notes.csv"
    pd.DataFrame({"note": notes, "y": targets}).to_csv(path, index=False)
    data = {
        "train": path,
        "target": "y",
        "columns": {"note": "text"},
        "validation": 0,
        "max_text_bytes": 10**9,
    }
    job = Job(bench.scratch, {"data": data}, ["--dry-run"])
    own, other = bench.take_turns(
        lambda: job.cost().seconds, lambda: float(run(peer("text_job", path)))
    )
    print_table(
        ["trainer, s", "scikit-learn, s", "Ratio"],
        [[figure(own), figure(other), ratio(other, own)]],
    )
