from ..bench import Bench
from ..markdown import figure, print_table, ratio
from ..processes import ROOT, Cost, cost_of
from ..table_jobs import TableJob

COST_HEADER = ["trainer, s", "Peer, s", "Ratio", "trainer, MiB", "Peer, MiB", "Ratio"]


def cost_cells(ours: Cost, theirs: Cost) -> list[str]:
    return [
        cell
        for our, their in zip(ours, theirs, strict=True)
        for cell in (figure(our), figure(their), ratio(their, our))
    ]


def jobs(bench: Bench) -> None:
    """From start to exit, with peak memory: read a CSV file, train, validate each epoch, save.
    The peer is a script of pandas and PyTorch, with Optuna for the sweep."""
    penguins = ROOT / "datasets" / "penguins.csv"
    work = {"penguins": TableJob(penguins, "species", [32], 32, bench.sized(20))}
    if adult := bench.adult:
        work["Adult"] = TableJob(adult.train, adult.target, [256, 256], 256, bench.sized(10))
        work["Adult, sweep"] = TableJob(
            adult.train, adult.target, [64, 64], 64, bench.sized(5), trials=bench.sized(16)
        )

    def row(name: str, job: TableJob) -> list[str]:
        ours, theirs = bench.take_turns(
            job.for_trainer(bench.scratch).cost,
            lambda: cost_of(job.for_peer(bench.scratch / "model.pt")),
        )
        trials = f"{job.trials} trials, " if job.trials else ""
        label = f"{name}: {trials}hidden {job.hidden}, batch {job.batch}, {job.epochs} epochs"
        return [label, *cost_cells(ours, theirs)]

    print_table(["Job", *COST_HEADER], (row(name, job) for name, job in work.items()))
    bench.need_adult()
