from .. import micro
from ..bench import Bench
from ..markdown import figure, print_table, share


def limits(bench: Bench) -> None:
    """The most that this machine does: multiply-adds in registers, and the reads and writes of
    an Adam step over 256 MiB without its arithmetic. The best round counts."""
    peak, bandwidth = micro.peak_flops(bench), micro.bandwidth(bench)
    print_table(
        ["Threads", "FMA peak, GFLOP/s", "Memory, GB/s"],
        ([count, figure(peak[count] / 1e9), figure(bandwidth[count] / 1e9)] for count in peak),
    )


def products(bench: Bench) -> None:
    """Each matrix product of a step alone, in GFLOP/s and as a share of the FMA peak."""
    peak = micro.peak_flops(bench)
    [flops] = bench.take_turns(lambda: micro.measure(bench, "^product/", "flops", seconds=0.05))

    def row(name: str) -> list[str]:
        cells = name.replace("_", " ").split("/")[1:]
        for threads in (1, 2):
            rate = flops[f"{name}/threads:{threads}"]
            cells += [figure(rate / 1e9), share(rate, peak[threads])]
        return cells

    names = dict.fromkeys(name.rpartition("/")[0] for name in flops)
    header = ["Workload", "Layer", "Product", "1 thread", "Of peak", "2 threads", "Of peak"]
    print_table(header, map(row, names))
