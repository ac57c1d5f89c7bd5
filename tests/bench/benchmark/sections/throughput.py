from collections.abc import Iterator
from typing import NamedTuple

from .. import micro
from ..bench import Bench, MissingError, median
from ..markdown import figure, print_table, ratio, share
from ..processes import CORES, on_cores, peer, run
from ..trainer import workload_job
from ..workloads import WORKLOADS


def throughput(bench: Bench) -> None:
    """Thousands of rows a second in the best epoch after the first, with Adam and a shuffle.
    JAX compiles the whole epoch. Both are confined to as many cores as threads."""
    print_table(
        ["Workload", "Threads", "trainer", "JAX", "Over JAX", "Over 1 thread", "Of FMA peak"],
        (row for name in WORKLOADS for row in rows_of(bench, name)),
    )


def rows_of(bench: Bench, name: str) -> Iterator[list]:
    rows = bench.sized(WORKLOADS[name].rows)
    workload = WORKLOADS[name]._replace(rows=rows)
    job = workload_job(bench.scratch, workload)

    def ours(threads: int) -> float:
        return rows / job.best_epoch(f"train.threads={threads}", launcher=on_cores(threads))

    def theirs(threads: int) -> float:
        return rows / float(run([*on_cores(threads), *peer("jax_epoch", name, rows)]))

    one, jax_one, two, jax_two, auto = bench.take_turns(
        lambda: ours(1),
        lambda: theirs(1),
        lambda: ours(2),
        lambda: theirs(2),
        lambda: rows / job.best_epoch(),
    )
    peak = micro.peak_flops(bench)
    for threads, rate, jax, limit in (
        (1, one, jax_one, peak[1]),
        (2, two, jax_two, peak[2]),
        ("auto", auto, None, max(peak.values())),
    ):
        yield [
            f"{name}: {workload.shape}, batch {workload.batch}" if threads == 1 else "",
            threads,
            figure(rate / 1e3),
            *([figure(jax / 1e3), ratio(rate, jax)] if jax else ["", ""]),
            ratio(rate, one),
            share(rate * workload.flops_per_row, limit),
        ]


def bf16(bench: Bench) -> None:
    """Thousands of rows a second on one thread, with each `train.precision`."""

    def row_of(name: str) -> list:
        workload = WORKLOADS[name]._replace(rows=bench.sized(WORKLOADS[name].rows))
        job = workload_job(bench.scratch, workload)

        def rate(precision: str) -> float:
            return workload.rows / job.best_epoch("train.threads=1", f"train.precision={precision}")

        exact, rounded = bench.take_turns(lambda: rate("float32"), lambda: rate("bf16"))
        return [name, figure(exact / 1e3), figure(rounded / 1e3), ratio(rounded, exact)]

    print_table(["Workload", "float32", "bf16", "Ratio"], map(row_of, WORKLOADS))


class Round(NamedTuple):
    nanoseconds: float
    gain: float


def threads(bench: Bench) -> None:
    """Two threads over one, by how long a cache line took from core to core before and after the
    run. A host may move virtual cores onto dies that share no cache; a round with a move is
    left out."""
    if len(CORES) < 2:
        raise MissingError("a second core")
    print_table(
        ["Workload", "Core to core, ns", "Rounds", "Over 1 thread"],
        (row for name in ("tabular", "wide") for row in gains_of(bench, name)),
    )


def gains_of(bench: Bench, name: str) -> Iterator[list]:
    workload = WORKLOADS[name]._replace(rows=bench.sized(WORKLOADS[name].rows))
    job = workload_job(bench.scratch, workload)
    rounds = []
    for _ in range(3 * bench.rounds):
        one = job.best_epoch("train.threads=1", launcher=on_cores(1))
        before = micro.core_to_core_seconds(bench)
        two = job.best_epoch("train.threads=2", launcher=on_cores(2))
        if 0.5 < micro.core_to_core_seconds(bench) / before < 2:
            rounds.append(Round(before * 1e9, one / two))
    near = [each for each in rounds if each.nanoseconds < 2 * min(rounds).nanoseconds]
    for group in filter(None, (near, [each for each in rounds if each not in near])):
        usual = median(group)
        yield [name, figure(usual.nanoseconds), len(group), figure(usual.gain) + "x"]
