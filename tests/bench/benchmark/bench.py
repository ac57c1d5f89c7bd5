"""What every section is given: the command line's choices, and the way to take turns."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .tables import Table
from .tasks import Task


class MissingError(Exception):
    """Names what a section cannot run without."""


@dataclass(frozen=True, eq=False)
class Bench:
    scratch: Path
    rounds: int
    quick: bool
    tasks: list[Task]
    adult: Task | None
    tables: list[Table]
    only: str | None
    settings: list[str]

    def sized(self, count: int) -> int:
        """A number of rows, epochs or repeats."""
        return max(1, count // 16) if self.quick else count

    def need_adult(self) -> Task:
        if self.adult is None:
            raise MissingError("the Adult table; see `--tasks` in `./bootstrap bench --help`")
        return self.adult

    def need_tables(self) -> list[Table]:
        if not self.tables:
            raise MissingError("a folder of tables; see `--tables` in `./bootstrap bench --help`")
        return self.tables

    def take_turns(self, *contenders: Callable) -> list:
        """Each one's median result. Turns spread the machine's slow moments over all of them."""
        rounds = [[contender() for contender in contenders] for _ in range(self.rounds)]
        return [median(results) for results in zip(*rounds, strict=True)]


def median(results):
    """Of numbers; or of dictionaries or named tuples of numbers, entry by entry."""
    first = results[0]
    if isinstance(first, dict):
        return {key: median([result[key] for result in results]) for key in first}
    if isinstance(first, tuple):
        return type(first)(*map(median, zip(*results, strict=True)))
    return statistics.median(results)
