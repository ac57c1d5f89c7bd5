import csv
import json
import math
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from ..bench import Bench
from ..markdown import figure, print_table
from ..processes import CORES, RunError, run
from ..tables import Table
from ..trainer import TRAINER, Job

RULES = (
    "adamw sgd momentum nesterov adagrad rmsprop adadelta adamax nadam radam lion lamb muon"
    " schedule_free_adamw ademamix adafactor ftrl prodigy soap lbfgs sam"
)
# `find-rate` does not take these.
OWN_RATES = {"prodigy": 1.0, "lbfgs": 1.0, "ftrl": 0.1}
FACTORS = (0.1, 0.3, 1, 3, 10)


class Trial(NamedTuple):
    validation_loss: float
    rate: float
    test_error: float
    # After each epoch: the seconds of training so far, and the validation loss.
    curve: list[tuple[float, float]]

    @property
    def epoch_seconds(self) -> float:
        return self.curve[-1][0] / len(self.curve)

    def seconds_to(self, loss: float) -> float:
        return next((seconds for seconds, own in self.curve if own <= loss), math.inf)


def rules(bench: Bench) -> None:
    """Each rule trains a 128-128 network on each table, at 0.1 to 10 times the rate that
    `find-rate` suggests (or else its default), and validation picks the rate and the epoch.
    `sam` is around AdamW. The picked runs are then timed one at a time, on one thread, until their
    validation loss is within 1% of AdamW's best."""
    tables = bench.need_tables()
    best = [best_trials(bench, table) for table in tables]

    def row(rule: str) -> list[str]:
        pairs = [(trials[rule], trials["adamw"]) for trials in best]
        errors = [own.test_error / base.test_error for own, base in pairs]
        times = [
            own.seconds_to(goal := 1.01 * base.validation_loss) / base.seconds_to(goal)
            for own, base in pairs
        ]
        reached = [time for time in times if time < math.inf]
        wins = sum(min(trials, key=lambda name: trials[name].test_error) == rule for trials in best)
        epochs = [own.epoch_seconds / base.epoch_seconds for own, base in pairs]
        return [
            f"`{rule}`",
            f"{statistics.geometric_mean(errors):.3f}",
            str(sum(error < 1 for error in errors)),
            str(wins),
            str(len(reached)),
            figure(statistics.median(reached)) + "x" if reached else "",
            figure(statistics.median(epochs)) + "x",
            f"{statistics.median(own.rate for own, _ in pairs):.1g}",
        ]

    print("Tables:", ", ".join(table.name for table in tables), end=".\n\n")
    header = ["Rule", "Test error", "Beats AdamW", "Best of all", "Reaches AdamW", "Time to that"]
    print_table([*header, "An epoch", "Rate"], sorted(map(row, RULES.split()), key=lambda r: r[1]))


def best_trials(bench: Bench, table: Table) -> dict[str, Trial]:
    data = next(table.splits(bench.scratch)) | {"normalize": "quantile_linear"}

    def config_of(rule: str) -> dict[str, object]:
        train = {"epochs": bench.sized(100), "early_stopping": {"patience": 10}, "threads": 1}
        config: dict[str, object] = {"data": data, "optimizer": rule, "train": train}
        return config | ({"optimizer": "adamw", "sam": {}} if rule == "sam" else {})

    def search(rule: str) -> float:
        config = config_of(rule)
        middle = OWN_RATES.get(rule) or suggested_rate(config)
        return min(try_rate(config, table, middle * factor) for factor in FACTORS).rate

    with ThreadPoolExecutor(len(CORES)) as pool:
        rates = dict(zip(RULES.split(), pool.map(search, RULES.split()), strict=True))
    return {rule: try_rate(config_of(rule), table, rate) for rule, rate in rates.items()}


def suggested_rate(config: dict[str, object]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        job = Job(Path(folder), config)
        found = run([TRAINER, "find-rate", "--config", job.config, "--out", job.out, "--json"])
    return float(json.loads(found)["suggested"])


def try_rate(config: dict[str, object], table: Table, rate: float) -> Trial:
    with tempfile.TemporaryDirectory() as folder:
        job = Job(Path(folder), config)
        try:
            run(job.fresh_command([f"optimizer.learning_rate={rate}"]))
        except RunError:
            if job.summary()["status"] != "diverged":
                raise
            return Trial(math.inf, rate, math.inf, [])
        with (job.out / "metrics.csv").open() as file:
            epochs = list(csv.DictReader(file))
        metrics = job.summary()["metrics"]
    seconds = accumulate(float(epoch["seconds"]) for epoch in epochs)
    curve = list(zip(seconds, (float(epoch["validation_loss"]) for epoch in epochs), strict=True))
    return Trial(metrics["validation_loss"], rate, metrics[f"test_{table.metric}"], curve)
