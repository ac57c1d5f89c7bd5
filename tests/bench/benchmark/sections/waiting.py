import csv

from ..bench import Bench
from ..markdown import figure, print_table, ratio
from ..processes import BUILD, cost_of, peer, run
from ..trainer import TRAINER, Job


def waiting(bench: Bench) -> None:
    """`preset: tabular` on Adult beside a script of pandas and default CatBoost, from start to
    exit; then both models on ten times the training rows, and on one row from C++ and Python."""
    adult = bench.need_adult()
    data = {"train": adult.train, "test": adult.test, "target": adult.target}
    job = Job(bench.scratch, {"preset": "tabular", "data": data})
    model, large, out = (bench.scratch / name for name in ("model.cbm", "rows.csv", "said.csv"))
    header, rows = adult.train.read_bytes().split(b"\n", 1)
    large.write_bytes(header + b"\n" + (rows.rstrip() + b"\n") * bench.sized(10))
    with adult.test.open() as file:
        cells = [f"{name}={cell}" for name, cell in next(csv.DictReader(file)).items()]

    def seconds(command: list) -> float:
        return cost_of(command).seconds

    training = bench.take_turns(
        lambda: job.cost().seconds,
        lambda: seconds(peer("catboost_job", "fit", model, adult.train, adult.target)),
    )
    predicting = bench.take_turns(
        lambda: seconds([TRAINER, "predict", job.out, large, "--out", out]),
        lambda: seconds(peer("catboost_job", "predict", model, large, out)),
    )
    one_row = bench.take_turns(
        lambda: 1e6 * float(run([BUILD / "tests" / "predict_row", job.out, *cells])),
        lambda: 1e6 * float(run(peer("catboost_job", "row", model, adult.test)).split()[0]),
    )
    accuracy = job.summary()["metrics"]["test_accuracy"]
    work = {
        f"training, s, to an accuracy of {accuracy:.4f}": training,
        "predicting, s": predicting,
        "one row, µs": one_row,
    }
    print_table(
        ["Work", "trainer", "CatBoost", "Ratio"],
        ([name, *map(figure, times), ratio(times[1], times[0])] for name, times in work.items()),
    )
