"""Tables and the numbers in them."""

import math
from collections.abc import Iterable, Sequence


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints each row as soon as it is measured."""
    print_row(header)
    print("|---" + "|--:" * (len(header) - 1) + "|")
    for row in rows:
        print_row(row)
    print()


def print_row(cells: Sequence[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def figure(value: float) -> str:
    """Three significant digits, or all those before the point."""
    decimals = max(0, 2 - math.floor(math.log10(value))) if value > 0 else 0
    return f"{value:,.{decimals}f}"


def ratio(value: float, base: float) -> str:
    return figure(value / base) + "x"


def share(value: float, whole: float) -> str:
    return f"{value / whole:.0%}"
