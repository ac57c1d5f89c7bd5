"""Reading the results of micro_bench."""

import json
from functools import cache

from .bench import Bench
from .processes import BUILD, run


def report(pattern: str, seconds: float) -> dict:
    flags = [f"--benchmark_filter={pattern}", f"--benchmark_min_time={seconds}"]
    return json.loads(run([BUILD / "tests" / "micro_bench", "--benchmark_format=json", *flags]))


def instruction_set() -> str:
    return report("^peak/threads:1/", 0.001)["context"]["instruction_set"]


def measure(bench: Bench, pattern: str, counter: str, seconds: float = 0.2) -> dict[str, float]:
    """A counter of each benchmark that matches, by name."""
    results = report(pattern, 0.002 if bench.quick else seconds)["benchmarks"]
    return {result["name"].removesuffix("/real_time"): result[counter] for result in results}


def core_to_core_seconds(bench: Bench) -> float:
    """How long a cache line takes between the first two cores, as they lie now."""
    return 0.5 / measure(bench, "^round_trips", "trips", seconds=0.02)["round_trips"]


def best_by_threads(bench: Bench, name: str, counter: str) -> dict[int, float]:
    """A limit is the best that was seen, not the median."""
    rounds = [measure(bench, f"^{name}/", counter) for _ in range(bench.rounds)]
    return {int(key.split(":")[1]): max(each[key] for each in rounds) for key in rounds[0]}


@cache
def peak_flops(bench: Bench) -> dict[int, float]:
    return best_by_threads(bench, "peak", "flops")


@cache
def bandwidth(bench: Bench) -> dict[int, float]:
    return best_by_threads(bench, "bandwidth", "bytes")
