import json
import math
from statistics import geometric_mean, mean
from typing import NamedTuple

import pandas as pd

from ..bench import Bench
from ..markdown import figure, print_table
from ..processes import run
from ..tables import Table
from ..trainer import TRAINER, Job

PRESETS = ("tabular", "tabular_best")
COVERAGE = 0.9


class Result(NamedTuple):
    error: float
    seconds: float
    coverage: float
    # In standard deviations of the target.
    width: float


def presets(bench: Bench) -> None:
    """Each preset's test error, which is the log loss or the RMSE, and its seconds from start to
    exit. Ratios are to the errors in the folder's peers.json, {table: {peer: {error}}}, and are
    averaged geometrically. `best` is each table's best peer. Intervals are of 90%."""
    tables = bench.need_tables()
    stored = tables[0].path.parent / "peers.json"
    peers = json.loads(stored.read_text()) if stored.exists() else {}
    for preset in PRESETS:
        results = {table.name: score(bench, table, preset) for table in tables}
        rows = [[name, f"{it.error:.5g}", figure(it.seconds)] for name, it in results.items()]
        rows.append(["all", "", figure(sum(it.seconds for it in results.values()))])
        print_table([f"`{preset}`", "Error", "Seconds"], rows)
        print_table(["Against", "Ratio", "Wins", "Worst"], comparison(results, peers))
        if amounts := [it for it in results.values() if not math.isnan(it.coverage)]:
            shares = [it.coverage for it in amounts]
            print(
                f"Intervals cover {mean(shares):.1%} ({min(shares):.1%} to {max(shares):.1%}),"
                f" and are {mean(it.width for it in amounts):.2f} deviations wide.\n"
            )


def comparison(results: dict[str, Result], peers: dict) -> list[list[str]]:
    ratios: dict[str, dict[str, float]] = {}
    for name in results.keys() & peers.keys():
        errors = {peer: theirs["error"] for peer, theirs in peers[name].items()}
        for peer, error in (errors | {"best": min(errors.values())}).items():
            ratios.setdefault(peer, {})[name] = results[name].error / error
    return [
        [
            peer,
            f"{geometric_mean(each.values()):.3f}",
            f"{sum(ratio < 1 for ratio in each.values())} of {len(each)}",
            f"{max(each.values()):.3f} ({max(each, key=each.__getitem__)})",
        ]
        for peer, each in sorted(ratios.items())
    ]


def score(bench: Bench, table: Table, preset: str) -> Result:
    results = []
    for data in table.splits(bench.scratch):
        test = data.pop("test")
        job = Job(bench.scratch, {"preset": preset, "data": data})
        seconds = job.cost(*(["train.epochs=1"] if bench.quick else [])).seconds
        scores = json.loads(run([TRAINER, "evaluate", job.out, test, "--json"]))
        coverage = width = math.nan
        if table.is_regression:
            out = bench.scratch / "intervals.csv"
            flags = ["--interval", COVERAGE, "--keep", table.target, "--raw", "--out", out]
            run([TRAINER, "predict", job.out, test, *flags])
            rows = pd.read_csv(out)
            truth = rows.iloc[:, 0]
            coverage = truth.between(rows["lower"], rows["upper"]).mean()
            width = (rows["upper"] - rows["lower"]).mean() / truth.std()
        results.append(Result(scores[table.metric], seconds, coverage, width))
    return Result(*map(mean, zip(*results, strict=True)))
