import csv
import json

from ..bench import Bench
from ..markdown import figure, print_table, ratio
from ..processes import BUILD, cost_of, peer, run
from ..trainer import TRAINER, Job


def waiting(bench: Bench) -> None:
    """`preset: tabular` on Adult beside a script of pandas and default CatBoost, from start to
    exit; then both models on ten times the training rows. The second table times one row."""
    adult = bench.need_adult()
    data = {"train": adult.train, "target": adult.target}
    job = Job(bench.scratch, {"preset": "tabular", "data": data})
    model, large, out = (bench.scratch / name for name in ("model.cbm", "rows.csv", "said.csv"))
    header, rows = adult.train.read_bytes().split(b"\n", 1)
    large.write_bytes(header + b"\n" + (rows.rstrip() + b"\n") * bench.sized(10))
    with adult.test.open() as file:
        cells = [f"{name}={cell}" for name, cell in next(csv.DictReader(file)).items()]

    def seconds(command: list) -> float:
        return cost_of(command).seconds

    def describe_model(name: str) -> list[str]:
        scores = json.loads(run([TRAINER, "evaluate", job.out, adult.test, "--json"]))
        [one_row] = bench.take_turns(
            lambda: float(run([BUILD / "tests" / "predict_row", job.out, *cells]))
        )
        return [
            name,
            f"{scores['accuracy']:.4f}",
            f"{scores['log_loss']:.4f}",
            figure(1e6 * one_row),
        ]

    training = bench.take_turns(
        lambda: job.cost().seconds,
        lambda: seconds(peer("catboost_job", "fit", model, adult.train, adult.target)),
    )
    predicting = bench.take_turns(
        lambda: seconds([TRAINER, "predict", job.out, large, "--out", out]),
        lambda: seconds(peer("catboost_job", "predict", model, large, out)),
    )
    work = {"training, s": training, "predicting, s": predicting}
    print_table(
        ["Work", "trainer", "CatBoost", "Ratio"],
        ([name, *map(figure, times), ratio(times[1], times[0])] for name, times in work.items()),
    )
    ensemble = describe_model("the preset")
    job.cost("distill={}")
    print_table(
        ["Model", "Test accuracy", "Log loss", "One row through the C API, µs"],
        [ensemble, describe_model("distilled")],
    )
