from collections.abc import Callable, Iterator
from functools import partial

from .. import micro
from ..bench import Bench
from ..markdown import figure, print_table, ratio
from ..trainer import workload_job
from ..workloads import WORKLOADS, Workload


def scaling(bench: Bench) -> None:
    """The cost of a unit of work on one thread, before and after the work grows tenfold.
    Here a ratio of 1 is linear growth, and less is better."""
    print_table(["What grows", "Unit", "Before", "After", "Ratio"], rows_of(bench))


def per_row(bench: Bench, rows: int) -> Callable[[], float]:
    job = workload_job(bench.scratch, WORKLOADS["tiny"]._replace(rows=rows))
    return lambda: job.cost("train.threads=1").seconds / rows * 1e6


def per_flop(bench: Bench, width: int, depth: int) -> Callable[[], float]:
    workload = Workload((108, *[width] * depth, 2), 256, bench.sized(4096))
    job = workload_job(bench.scratch, workload)
    flops = workload.rows * workload.flops_per_row
    return lambda: job.best_epoch("train.threads=1") / flops * 1e12


def per_tensor(bench: Bench, count: int) -> float:
    name = f"adamw/{count}x16/scan:1"
    return 16 * micro.measure(bench, f"^{name}", "ns_per_parameter")[name]


def rows_of(bench: Bench) -> Iterator[list[str]]:
    def row(growth: str, unit: str, *sizes: Callable[[], float]) -> list[str]:
        before, after = bench.take_turns(*sizes)
        return [growth, unit, figure(before), figure(after), ratio(after, before)]

    rows = bench.sized(32_768)
    yield row(
        f"rows of tiny, from {rows:,}",
        "µs a row, start to exit",
        per_row(bench, rows),
        per_row(bench, 10 * rows),
    )
    small = per_flop(bench, 128, 2)
    yield row("width of 2 layers, from 128", "ps a FLOP", small, per_flop(bench, 1280, 2))
    yield row("layers of 128, from 2", "ps a FLOP", small, per_flop(bench, 128, 20))
    yield row(
        "tensors of 16, from 200",
        "ns a tensor in an AdamW step",
        partial(per_tensor, bench, 200),
        partial(per_tensor, bench, 2000),
    )
