import json
import statistics
import tempfile
from pathlib import Path

from ..bench import Bench
from ..markdown import figure, print_table
from ..processes import run
from ..tables import Table
from ..trainer import TRAINER, Job

RULES = (
    "adamw sgd momentum nesterov adagrad rmsprop adadelta adamax nadam radam lion lamb muon"
    " schedule_free_adamw ademamix adafactor ftrl prodigy soap lbfgs"
)
# `find-rate` does not take these.
OWN_RATES = {"prodigy": 1.0, "lbfgs": 1.0, "ftrl": 0.1}
FACTORS = (0.1, 0.3, 1, 3)


def rules(bench: Bench) -> None:
    """On each table, a sweep trains a 128-128 network with each rule at 0.1 to 3 times the rate
    that `find-rate` suggests (or else its default), on eight splits. The losses and verdicts are
    those of `trainer compare --by optimizer.type`, for each rule beside AdamW. An epoch is timed
    alone, on one thread."""
    tables = bench.need_tables()
    found = [compare_rules(bench, table) for table in tables]
    data = data_of(bench, tables[0])
    seconds = {rule: epoch_seconds(data, rule) for rule in RULES.split()}

    def row(rule: str) -> list[str]:
        pairs = [(groups[rule][rule], groups[rule]["adamw"]) for groups in found]
        ratios = [own["mean"] / adamw["mean"] for own, adamw in pairs]
        better = sum(adamw["verdict"] == "worse" for _, adamw in pairs)
        worse = sum(own["verdict"] == "worse" for own, _ in pairs)
        return [
            f"`{rule}`",
            f"{statistics.geometric_mean(ratios):.3f}",
            *map(str, (better, len(pairs) - better - worse, worse)),
            figure(seconds[rule] / seconds["adamw"]) + "x",
        ]

    print("Tables:", ", ".join(table.name for table in tables), end=".\n\n")
    header = ["Rule", "Validation loss", "Better", "Tied", "Worse", "An epoch"]
    print_table(header, sorted(map(row, RULES.split()), key=lambda cells: float(cells[1])))


def data_of(bench: Bench, table: Table) -> dict:
    return next(table.splits(bench.scratch)) | {"normalize": "quantile_linear"}


def compare_rules(bench: Bench, table: Table) -> dict[str, dict]:
    """For each rule, its group and AdamW's by name."""
    data = data_of(bench, table)
    middles = {rule: OWN_RATES.get(rule) or suggested_rate(data, rule) for rule in RULES.split()}
    choices = [
        {"type": rule, "learning_rate": rate * factor}
        for rule, rate in middles.items()
        for factor in FACTORS
    ]
    config = {
        "data": data,
        "train": {"epochs": bench.sized(100), "early_stopping": {"patience": 10}},
        "sweep": {"repeats": 8, "vary": ["seed", "split"], "parameters": {"optimizer": choices}},
    }
    with tempfile.TemporaryDirectory() as folder:
        job = Job(Path(folder), config, ["sweep"])
        run(job.fresh_command([]))
        trials = sorted((job.out / "trials").glob("[0-9]*"))
        own = {rule: trials[len(FACTORS) * i :][: len(FACTORS)] for i, rule in enumerate(middles)}
        return {rule: compare([*own["adamw"], *own[rule]]) for rule in middles}


def compare(trials: list[Path]) -> dict[str, dict]:
    printed = run([TRAINER, "compare", *trials, "--by", "optimizer.type", "--json"])
    return {group["name"]: group for group in json.loads(printed)["groups"]}


def suggested_rate(data: dict, rule: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        job = Job(Path(folder), {"data": data, "optimizer": rule})
        found = run([TRAINER, "find-rate", "--config", job.config, "--out", job.out, "--json"])
    return float(json.loads(found)["suggested"])


def epoch_seconds(data: dict, rule: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        config = {"data": data, "optimizer": rule, "train": {"epochs": 4, "threads": 1}}
        return Job(Path(folder), config).best_epoch()
