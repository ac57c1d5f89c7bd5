from functools import cache
from pathlib import Path

from ..bench import Bench
from ..markdown import figure, print_table, ratio
from ..processes import cost_of, peer, run
from ..table_jobs import TableJob
from ..trainer import TRAINER, Job
from .jobs import COST_HEADER, cost_cells


@cache
def large_file(bench: Bench) -> Path:
    header, rows = bench.need_adult().train.read_bytes().split(b"\n", 1)
    path = bench.scratch / "large.csv"
    path.write_bytes(header + b"\n" + (rows.rstrip() + b"\n") * bench.sized(60))
    return path


def label_of(path: Path) -> str:
    return f"{path.stat().st_size / 1e6:.0f} MB"


def reading(bench: Bench) -> None:
    """Adult's training rows repeated, in MB/s on all cores. The trainer's time is `--dry-run` from
    start to exit, with the split and the fitting of encoders; PyArrow's is `read_csv` alone."""
    path = large_file(bench)
    job = Job(bench.scratch, {"data": {"train": path, "target": bench.need_adult().target}})
    ours, theirs = bench.take_turns(
        lambda: cost_of([TRAINER, "--config", job.config, "--dry-run"]).seconds,
        lambda: float(run(peer("arrow_read", path))),
    )
    rates = [figure(path.stat().st_size / 1e6 / seconds) for seconds in (ours, theirs)]
    print_table(
        ["File", "trainer", "PyArrow", "Ratio"], [[label_of(path), *rates, ratio(theirs, ours)]]
    )


def predict(bench: Bench) -> None:
    """From start to exit: labels and probabilities for Adult's training rows repeated, from CSV to
    CSV, with hidden layers of 256 and 256. The peer is a script of pandas and PyTorch."""
    path, adult = large_file(bench), bench.need_adult()
    training = TableJob(adult.train, adult.target, [256, 256], 256, epochs=1)
    job, model = training.for_trainer(bench.scratch), bench.scratch / "model.pt"
    job.cost()
    run(training.for_peer(model))
    out = bench.scratch / "predictions.csv"

    def timed(command: list):
        cost = cost_of(command)
        out.unlink()
        return cost

    ours, theirs = bench.take_turns(
        lambda: timed([TRAINER, "predict", job.out, path, "--out", out]),
        lambda: timed(peer("torch_predict", model, path, out)),
    )
    print_table(["File", *COST_HEADER], [[label_of(path), *cost_cells(ours, theirs)]])
