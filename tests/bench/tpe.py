"""Compare descent's TPE with Optuna's default TPESampler and random search at equal budgets.

cmake --build build --target tpe_driver
python tests/bench/tpe.py build/tests/tpe_driver
"""

import argparse
import math
import random
import statistics
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import optuna

HARTMANN_DEPTHS = (1.0, 1.2, 3.0, 3.2)
HARTMANN_SLOPES = (
    (10, 3, 17, 3.5, 1.7, 8),
    (0.05, 10, 17, 0.1, 8, 14),
    (3, 3.5, 1.7, 10, 17, 8),
    (17, 8, 0.05, 10, 0.1, 14),
)
HARTMANN_CENTRES = (
    (0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886),
    (0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991),
    (0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.6650),
    (0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381),
)


def branin(point: Sequence[float]) -> float:
    x, y = 15 * point[0] - 5, 15 * point[1]
    valley = y - 5.1 * x**2 / (4 * math.pi**2) + 5 * x / math.pi - 6
    return valley**2 + 10 * (1 - 1 / (8 * math.pi)) * math.cos(x) + 10


def rosenbrock(point: Sequence[float]) -> float:
    xs = [15 * unit - 5 for unit in point]
    return sum(100 * (y - x**2) ** 2 + (1 - x) ** 2 for x, y in pairwise(xs))


def hartmann(point: Sequence[float]) -> float:
    value = 0.0
    for depth, slopes, centre in zip(
        HARTMANN_DEPTHS, HARTMANN_SLOPES, HARTMANN_CENTRES, strict=True
    ):
        distance = sum(a * (x - c) ** 2 for a, x, c in zip(slopes, point, centre, strict=True))
        value -= depth * math.exp(-distance)
    return value


@dataclass(frozen=True)
class Problem:
    """A function on the unit cube."""

    name: str
    function: Callable[[Sequence[float]], float]
    dimensions: int
    minimum: float


PROBLEMS = (
    Problem("Branin", branin, 2, 0.397887),
    Problem("Rosenbrock", rosenbrock, 4, 0.0),
    Problem("Hartmann", hartmann, 6, -3.32237),
)

Search = Callable[[Problem, int, int], list[float]]


def descent_search(driver: str, problem: Problem, seed: int, trials: int) -> list[float]:
    values = []
    pipe = subprocess.PIPE
    with subprocess.Popen([driver], stdin=pipe, stdout=pipe, text=True) as process:
        assert process.stdin and process.stdout
        print(seed, problem.dimensions, "0 " * problem.dimensions, file=process.stdin, flush=True)
        for _ in range(trials):
            point = [float(word) for word in process.stdout.readline().split()]
            values.append(problem.function(point))
            print(values[-1], file=process.stdin, flush=True)
        process.communicate()
    return values


def optuna_search(problem: Problem, seed: int, trials: int) -> list[float]:
    values = []
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    for _ in range(trials):
        trial = study.ask()
        point = [trial.suggest_float(f"x{axis}", 0, 1) for axis in range(problem.dimensions)]
        values.append(problem.function(point))
        study.tell(trial, values[-1])
    return values


def random_search(problem: Problem, seed: int, trials: int) -> list[float]:
    draw = random.Random(seed).random
    return [problem.function([draw() for _ in range(problem.dimensions)]) for _ in range(trials)]


def describe(runs: list[list[float]], budget: int, minimum: float) -> str:
    """The median and quartiles of how far the best value within the budget is from the minimum."""
    low, median, high = statistics.quantiles(min(run[:budget]) - minimum for run in runs)
    return f"{median:.3g} ({low:.3g} to {high:.3g})".replace("e+0", "e")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--budgets", type=int, nargs="+", default=[32, 100])
    args = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.WARNING)

    seeds = range(args.first_seed, args.first_seed + args.seeds)
    searches: list[Search] = [partial(descent_search, args.driver), optuna_search, random_search]
    print(f"| Function | Trials | descent | Optuna {optuna.__version__} | Random |")
    print("|---|---|---|---|---|")
    for problem in PROBLEMS:
        runs = [[search(problem, seed, max(args.budgets)) for seed in seeds] for search in searches]
        for budget in args.budgets:
            cells = " | ".join(describe(each, budget, problem.minimum) for each in runs)
            print(f"| {problem.name}, {problem.dimensions}-D | {budget} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
