import json
import statistics

import pandas as pd

from ..bench import Bench, MissingError
from ..markdown import figure, print_table
from ..processes import peer, run
from ..tasks import Task
from ..trainer import Job

PEERS = {"xgboost": "XGBoost", "catboost": "CatBoost", "mlp": "scikit-learn MLP"}


def accuracy(bench: Bench) -> None:
    """Test scores. The trainer has `preset: tabular`: the mean and the standard deviation over a
    seed for each round, and the mean time from start to exit. The peers run once at their defaults
    (the MLP with 256 and 256 units and early stopping), and only their fitting is timed."""
    if not bench.tasks:
        raise MissingError("`--tasks` or a FOLDER:TARGET; see `./bootstrap bench --help`")
    with_trainer = bench.only != "peers"
    peers = PEERS if bench.only != "trainer" else {}

    def row(task: Task) -> list[str]:
        targets = pd.read_csv(task.train, usecols=[task.target])[task.target].dropna()
        metric = "rmse" if targets.dtype.kind in "iuf" else "accuracy"
        cells = [task.folder.name, metric]
        if with_trainer:
            # Left to itself, the trainer may take whole numbers for classes.
            ambiguous = metric == "rmse" and (targets % 1 == 0).all()
            cells.append(trainer_cell(bench, task, metric, ambiguous))
        return cells + [peer_cell(bench, name, task, metric) for name in peers]

    ours = [" ".join(["trainer", *bench.settings])] if with_trainer else []
    print_table(["Task", "Metric", *ours, *peers.values()], map(row, bench.tasks))


def trainer_cell(bench: Bench, task: Task, metric: str, force_regression: bool) -> str:
    data = {"train": task.train, "test": task.test, "target": task.target}
    if force_regression:
        data["task"] = "regression"
    job = Job(bench.scratch, {"preset": "tabular", "data": data})
    settings = [*bench.settings, *(["train.epochs=1"] if bench.quick else [])]
    scores, seconds = [], []
    for seed in range(bench.rounds):
        seconds.append(job.cost(f"seed={seed}", *settings).seconds)
        scores.append(job.summary()["metrics"][f"test_{metric}"])
    spread = f" ± {statistics.stdev(scores):.4f}" if len(scores) > 1 else ""
    return f"{statistics.mean(scores):.4f}{spread} ({figure(statistics.mean(seconds))} s)"


def peer_cell(bench: Bench, name: str, task: Task, metric: str) -> str:
    shrunk = ["--rows=500"] if bench.quick else []
    result = json.loads(run(peer("score", name, task.folder, task.target, metric, *shrunk)))
    return f"{result['score']:.4f} ({figure(result['seconds'])} s)"
