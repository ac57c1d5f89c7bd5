from functools import cache

from ..bench import Bench, MissingError
from ..markdown import figure, print_table, ratio, share
from ..processes import BUILD, CORES, TWO_RANKS, run
from ..trainer import workload_job
from ..workloads import Workload

ALL_REDUCE = BUILD / "tests" / "all_reduce_bench"
# The width of the hidden layers, and the rows of an epoch.
MODELS = {64: 32_768, 256: 16_384, 1024: 4096}
BATCHES = (64, 256, 2048)
ONE_THREAD = "train.threads=1"


def parallel(bench: Bench) -> None:
    """A step's time on one thread, and the speed-up on two cores at the same batch size. Ranks talk
    through shared memory; their all-reduce is timed alone and set against their step."""
    if len(CORES) < 2 or not ALL_REDUCE.exists():
        raise MissingError("two cores and a build with Open MPI")
    workloads = [
        Workload((108, width, width, 2), batch, max(batch, bench.sized(rows)))
        for width, rows in MODELS.items()
        for batch in BATCHES
    ]
    header = ["Model", "Parameters", "Batch", "Step, µs", "2 threads", "2 workers", "2 ranks"]
    print_table(
        [*header, "All-reduce, µs", "Its share"], (row(bench, workload) for workload in workloads)
    )


@cache
def all_reduce_seconds(bench: Bench, parameters: int) -> float:
    return bench.take_turns(lambda: float(run([*TWO_RANKS, ALL_REDUCE, parameters])))[0]


def row(bench: Bench, workload: Workload) -> list:
    job = workload_job(bench.scratch, workload)
    alone, threads, workers, ranks = bench.take_turns(
        lambda: job.best_epoch(ONE_THREAD),
        lambda: job.best_epoch("train.threads=2"),
        lambda: job.best_epoch(ONE_THREAD, "train.workers=2"),
        lambda: job.best_epoch(ONE_THREAD, launcher=TWO_RANKS),
    )
    steps = workload.rows / workload.batch
    exchange = all_reduce_seconds(bench, workload.parameters)
    return [
        workload.shape,
        f"{workload.parameters:,}",
        workload.batch,
        figure(alone / steps * 1e6),
        *(ratio(alone, seconds) for seconds in (threads, workers, ranks)),
        figure(exchange * 1e6),
        share(exchange, ranks / steps),
    ]
